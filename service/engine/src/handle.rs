//! An element of either target.

use std::fmt;
use std::ops::Deref;

use desktop::Native;
use model::Actionable;

use crate::sight::Patch;

#[derive(Clone)]
pub(crate) enum Handle {
    Page(chromium::Element),
    Native(Native),
    Seen(Patch),
}

impl Handle {
    /// What replies and errors call it.
    pub fn called(mut self, description: String) -> Self {
        match &mut self {
            Self::Page(element) => element.description = description,
            Self::Native(native) => native.description = description,
            Self::Seen(patch) => patch.description = description,
        }
        self
    }

    pub fn key(&self) -> String {
        match self {
            Self::Page(element) => element.key(),
            Self::Native(native) => native.key(),
            Self::Seen(patch) => patch.key.clone(),
        }
    }

    pub fn page(&self) -> Option<&chromium::Element> {
        match self {
            Self::Page(element) => Some(element),
            _ => None,
        }
    }

    pub fn native(&self) -> Option<&Native> {
        match self {
            Self::Native(native) => Some(native),
            _ => None,
        }
    }
}

impl Deref for Handle {
    type Target = dyn Actionable;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Page(element) => element,
            Self::Native(native) => native,
            Self::Seen(patch) => patch,
        }
    }
}

impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(f)
    }
}
