//! The job of writing one video. The service decides when there is a frame.

use std::io;

use model::Result;
use worker::messages::{MIN_FRAME_MS, NewVideo, RecordingStep, ScreenChange};
use worker::{Channel, SharedMemory};

use crate::canvas::Canvas;
use crate::encoder::Encoder;
use crate::writer::{Layout, Writer};

pub fn serve(channel: &mut Channel, video: &NewVideo, screen: Option<SharedMemory>) -> io::Result<()> {
    // A lowered priority can't be raised again, so the job has a thread of its own.
    std::thread::scope(|scope| scope.spawn(|| record(channel, video, screen)).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn record(channel: &mut Channel, video: &NewVideo, screen: Option<SharedMemory>) -> io::Result<()> {
    let started = Recording::start(video, screen);
    channel.send(&started.as_ref().map(|recording| recording.writer.length()), None)?;
    let Ok(mut recording) = started else { return Ok(()) };
    worker::lower_thread_priority();
    while let (RecordingStep::Frame { time, change }, screen) = channel.receive(None)? {
        channel.send(&recording.add_frame(time, change, screen), None)?;
    }
    channel.send(&recording.finish(), None)
}

struct Recording {
    canvas: Canvas,
    encoder: Encoder,
    writer: Writer,
}

impl Recording {
    fn start(video: &NewVideo, screen: Option<SharedMemory>) -> Result<Self> {
        let padded = Encoder::padded(video.format, video.size);
        let mut encoder = Encoder::open(video.format, padded, video.fps)?;
        let mut canvas = Canvas::new(video.size, padded, screen)?;
        let first = encoder.encode(&mut canvas.frame, 0)?;
        let layout = Layout::Growing { max_bytes: video.max_bytes };
        let writer = Writer::create(&video.file, video.format, layout, encoder.parameters(), first)?;
        let mut recording = Self { canvas, encoder, writer };
        // A frame reaches the file only when the next one comes.
        recording.add_frame(MIN_FRAME_MS, ScreenChange::Unchanged, None)?;
        Ok(recording)
    }

    /// Returns the file's length.
    fn add_frame(&mut self, time: i64, change: ScreenChange, screen: Option<SharedMemory>) -> Result<i64> {
        match change {
            ScreenChange::Unchanged => {}
            ScreenChange::Redrawn => self.canvas.draw()?,
            ScreenChange::Resized(size) => self.canvas.replace_screen(size, screen)?,
        }
        let packet = self.encoder.encode(&mut self.canvas.frame, time)?;
        self.writer.add(packet)?;
        Ok(self.writer.length())
    }

    /// Returns the file's length.
    fn finish(mut self) -> Result<i64> {
        self.writer.finish()?;
        Ok(self.writer.length())
    }
}
