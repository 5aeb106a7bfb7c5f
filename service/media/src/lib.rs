//! The media worker: all code that calls FFmpeg and Tesseract. It takes jobs from the service on its standard input.

mod canvas;
mod encoder;
mod isolation;
mod libav;
mod libtesseract;
mod reader;
mod recording;
mod stills;
mod tesseract;
mod writer;

use std::io;
use std::os::fd::AsFd;
use std::path::Path;
use std::process::ExitCode;

use model::{Error, Result};
use worker::Channel;
use worker::messages::{Format, Job};

use crate::reader::Reader;
use crate::writer::{Layout, Writer};

pub fn run() -> ExitCode {
    if rustix::net::sockopt::socket_type(io::stdin()).is_err() {
        eprintln!("deskhand-media {} is started by `deskhand serve`, and is of no use alone.", worker::VERSION);
        return ExitCode::FAILURE;
    }
    match serve() {
        Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => {
            eprintln!("deskhand-media: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// An `io::Error` is the channel's, and ends the worker. A job's own failure goes to the service as its answer.
fn serve() -> io::Result<()> {
    isolation::enter()?;
    libav::init();
    let mut channel = Channel::new(io::stdin().as_fd().try_clone_to_owned()?)?;
    channel.send(&Result::<_>::Ok(worker::VERSION), None)?;
    loop {
        let (job, memory) = channel.receive(None)?;
        match job {
            Job::Record(video) => recording::serve(&mut channel, &video, memory)?,
            Job::Copy { from, to, format } => channel.send(&copy(&from, &to, format), None)?,
            Job::Stills { file, format, count } => stills::serve(&channel, &file, format, count)?,
            Job::Ocr { languages } => tesseract::serve(&mut channel, &languages)?,
        }
    }
}

/// Returns the length.
fn copy(from: &Path, to: &Path, format: Format) -> Result<i64> {
    let mut reader = Reader::open(from, format)?;
    let first = reader.next_packet()?.ok_or_else(reader::no_picture)?;
    let mut writer = Writer::create(to, format, Layout::Whole, reader.parameters(), first)?;
    while let Some(packet) = reader.next_packet()? {
        writer.add(packet)?;
    }
    writer.finish()?;
    Ok(writer.length())
}

fn no_pixels() -> Error {
    Error::internal("A request to the media worker came without its pixels.")
}
