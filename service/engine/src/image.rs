//! An encoded picture in a reply.

use base64::prelude::*;
use bytes::Bytes;
use model::{Pixels, Result, Size};

pub struct Image {
    pub mime_type: &'static str,
    pub bytes: Bytes,
    /// So that a batch doesn't store its steps' pictures again.
    pub(crate) is_journalled: bool,
}

impl Image {
    /// A JPEG with `quality`, else a PNG. It blocks.
    pub fn encode(pixels: Pixels, size: Size, quality: Option<u8>) -> Result<Self> {
        let pixels = picture::resize(pixels, size)?;
        let (mime_type, bytes) = match quality {
            Some(quality) => ("image/jpeg", picture::jpeg(&pixels, quality)?),
            None => ("image/png", picture::png(&pixels)?),
        };
        Ok(Self::new(mime_type, bytes))
    }

    pub fn new(mime_type: &'static str, bytes: Vec<u8>) -> Self {
        Self { mime_type, bytes: bytes.into(), is_journalled: false }
    }

    /// As the best JPEG that fits, with the same size so that its frame still holds. It blocks.
    pub(crate) fn squeezed(self, bytes: usize) -> Option<Self> {
        if self.bytes.len() <= bytes {
            return Some(self);
        }
        let pixels = picture::from_png(&self.bytes).ok()?;
        let each = [85, 60, 35, 15]
            .into_iter()
            .filter_map(|quality| Self::encode(pixels.clone(), pixels.size, Some(quality)).ok());
        each.into_iter().find(|smaller| smaller.bytes.len() <= bytes)
    }

    pub fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.bytes)
    }
}
