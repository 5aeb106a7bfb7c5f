//! An encoded picture in a reply.

use base64::prelude::*;
use bytes::Bytes;
use model::{Frame, Pixels, Result, Size};

/// A PNG of text and flat colours has far fewer, and one of a photograph far more.
const PHOTO_BYTES_PER_PIXEL: f64 = 0.4;
const PHOTO_QUALITY: u8 = 80;
/// JPEG blurs small text. It makes a screen full of text 2 to 3.3 times smaller, and a photograph 5 times or more.
const MIN_SAVING: usize = 4;

/// The frame that a picture has given its session.
#[derive(Clone)]
pub(crate) struct AddedFrame {
    pub id: String,
    /// The session's current frame before it.
    pub replaced: Option<Frame>,
}

#[derive(Clone)]
pub struct Image {
    pub mime_type: &'static str,
    pub bytes: Bytes,
    /// So that a batch doesn't store its steps' pictures again.
    pub(crate) is_journalled: bool,
    pub(crate) frame: Option<AddedFrame>,
    /// What a JPEG of our own choosing was made from, so that it can be made smaller still.
    pub(crate) pixels: Option<Pixels>,
    pub(crate) has_photographs: bool,
}

impl Image {
    /// A JPEG with `quality`, else a PNG. It blocks.
    pub fn encode(pixels: Pixels, size: Size, quality: Option<u8>) -> Result<Self> {
        let pixels = picture::resize(pixels, size)?;
        let (mime_type, bytes) = match quality {
            Some(quality) => ("image/jpeg", picture::jpeg(&pixels, quality)?),
            None => ("image/png", picture::png(&pixels)?),
        };
        Ok(Self { has_photographs: picture::has_photographs(&pixels), ..Self::new(mime_type, bytes) })
    }

    /// A PNG, or a JPEG if the picture is like a photograph. It blocks.
    pub(crate) fn encode_compactly(pixels: Pixels) -> Result<Self> {
        let size = pixels.size;
        let png = Self::encode(pixels.clone(), size, None)?;
        if (png.bytes.len() as f64) < size.area() as f64 * PHOTO_BYTES_PER_PIXEL {
            return Ok(png);
        }
        let jpeg = Self::encode(pixels.clone(), size, Some(PHOTO_QUALITY))?;
        Ok(if jpeg.bytes.len() * MIN_SAVING < png.bytes.len() { Self { pixels: Some(pixels), ..jpeg } } else { png })
    }

    pub fn new(mime_type: &'static str, bytes: Vec<u8>) -> Self {
        Self { mime_type, bytes: bytes.into(), is_journalled: false, frame: None, pixels: None, has_photographs: false }
    }

    /// Each made to fit its share of `bytes`. Where that can't be, later ones take the room of earlier ones. It blocks.
    pub(crate) fn squeezed_together(images: Vec<Self>, mut bytes: usize) -> Vec<Option<Self>> {
        let mut kept = Vec::new();
        for (earlier, image) in images.into_iter().enumerate().rev() {
            let mut shares = std::iter::successors(Some(earlier + 1), |among| (*among > 1).then_some(among / 2));
            let squeezed = shares.find_map(|among| image.clone().squeezed(bytes / among));
            bytes -= squeezed.as_ref().map_or(0, |it| it.bytes.len());
            kept.insert(0, squeezed);
        }
        kept
    }

    /// As the best JPEG that fits, with the same size so that its frame still holds. It blocks.
    fn squeezed(self, bytes: usize) -> Option<Self> {
        if self.bytes.len() <= bytes {
            return Some(self);
        }
        let pixels = self.pixels.clone().or_else(|| picture::from_png(&self.bytes).ok())?;
        let mut each =
            [85, 60, 35, 15].into_iter().filter_map(|it| Self::encode(pixels.clone(), pixels.size, Some(it)).ok());
        each.find(|smaller| smaller.bytes.len() <= bytes).map(|smaller| Self { frame: self.frame, ..smaller })
    }

    pub fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.bytes)
    }
}
