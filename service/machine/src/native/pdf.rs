//! Having a media worker read a PDF.

use std::io::Read;

use host::{Host, Opened};
use model::{Call, Error, Result};
use tokio::sync::Semaphore;
use worker::messages::Job;
use worker::{SharedMemory, Worker};

const MAX_FILE_BYTES: u64 = 256 << 20;

/// Each may take a gigabyte.
static READERS: Semaphore = Semaphore::const_new(1);

pub(super) async fn text(host: &Host, call: &Call, path: &str) -> Result<String> {
    let Opened::File { file, size } = host.open(path, 0, 0).await? else {
        return Err(Error::invalid("path", "is a folder, not a PDF"));
    };
    if size == 0 || size > MAX_FILE_BYTES {
        return Err(Error::invalid("path", format!("has {size} bytes, and a PDF may have 1 to {MAX_FILE_BYTES}")));
    }
    let turn = call.bound("another PDF to be read", READERS.acquire()).await?;
    let mut file = file.into_std().await;
    let limit = call.remaining();
    let reading = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        let bytes = size as usize;
        let mut contents = SharedMemory::new(bytes).map_err(Error::internal)?;
        file.read_exact(&mut contents.as_mut()[..bytes])
            .map_err(|cause| Error::invalid("path", format!("can't be read: {cause}")))?;
        let mut worker = Worker::start()?;
        worker.send(&Job::PdfText { bytes }, Some(&contents))?;
        let (length, text) = worker.receive::<usize>(limit)?;
        let text = text.as_ref().and_then(|text| text.as_ref().get(..length));
        Ok(String::from_utf8_lossy(text.ok_or_else(|| Error::internal("The PDF's text did not come."))?).into_owned())
    });
    call.bound("the PDF to be read", reading).await?.map_err(Error::internal)?
}
