//! The text of a PDF. The file is a stranger's, so whatever it does to the library ends only this worker.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use model::{Error, Result};
use pdf_extract::{Document, PlainTextOutput, output_doc_page};
use rustix::process::{Resource, Rlimit, setrlimit};
use worker::{Channel, SharedMemory};

/// A small file can unpack to any size.
const MAX_HEAP_BYTES: u64 = 1 << 30;
const MAX_TEXT_BYTES: usize = 32 << 20;

pub fn serve(channel: &Channel, file: Option<SharedMemory>, bytes: usize) -> io::Result<()> {
    setrlimit(Resource::Data, Rlimit { current: Some(MAX_HEAP_BYTES), maximum: Some(MAX_HEAP_BYTES) })?;
    let file = file.as_ref().and_then(|file| file.as_ref().get(..bytes)).ok_or(io::ErrorKind::InvalidInput)?;
    match text_of(file) {
        Ok(text) => {
            let mut memory = SharedMemory::new(text.len().max(1))?;
            memory.as_mut()[..text.len()].copy_from_slice(text.as_bytes());
            channel.send(&Result::<_>::Ok(text.len()), Some(&memory))
        }
        Err(error) => channel.send(&Result::<usize>::Err(error), None),
    }
}

fn text_of(file: &[u8]) -> Result<String> {
    let refuse = |problem: &str| Error::invalid("path", problem);
    let document = Document::load_mem(file).map_err(|cause| refuse(&format!("is no PDF that can be read: {cause}")))?;
    if document.is_encrypted() {
        return Err(refuse("is a PDF that needs a password"));
    }
    let mut text = String::new();
    for number in document.get_pages().into_keys() {
        // The library panics on fonts and operators that it doesn't know.
        let page = catch_unwind(AssertUnwindSafe(|| {
            let mut page = String::new();
            output_doc_page(&document, &mut PlainTextOutput::new(&mut page), number).ok().map(|()| page)
        }));
        match page.ok().flatten() {
            Some(page) => text += page.trim(),
            None => text += &format!("[page {number} could not be read]"),
        }
        text += "\n\u{c}";
        if text.len() > MAX_TEXT_BYTES {
            return Err(refuse(&format!("has more than {} MiB of text", MAX_TEXT_BYTES >> 20)));
        }
    }
    Ok(text)
}
