//! A browser's date or time input, which has a spin button for each part.

use atspi::Role;
use model::{Call, Result};

use super::native::Native;

const MAX_DEPTH: usize = 4;
/// What a part's name starts with, and what it is.
const PARTS: [(&str, &str); 7] = [
    ("year", "year"),
    ("month", "month"),
    ("day", "day"),
    ("hour", "hour"),
    ("minute", "minute"),
    ("second", "second"),
    ("am/pm", "period"),
];

impl Native {
    pub(crate) async fn segments(&self, call: &Call) -> Result<Vec<(&'static str, Self)>> {
        let mut segments = Vec::new();
        let mut level = vec![self.object.clone()];
        for _ in 0..if self.around.is_web_page { MAX_DEPTH } else { 0 } {
            for object in std::mem::take(&mut level) {
                let (kind, name) = futures::try_join!(object.role(call), object.name(call))?;
                match PARTS.iter().find(|(start, _)| name.to_lowercase().starts_with(start)) {
                    Some((_, part)) if kind.is(&[Role::SpinButton, Role::Entry]) && object.path != self.object.path => {
                        let description = format!("the {part} of {self}");
                        segments.push((*part, Self { object, kind, role: "spinbutton", description, ..self.clone() }));
                    }
                    _ => level.extend(object.children(call).await?),
                }
            }
        }
        Ok(segments)
    }
}
