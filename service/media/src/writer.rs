//! Packets into a file. Each is held until the next tells how long it lasts.

use std::fs::{File, Permissions};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use ffmpeg_next::format::context::Output;
use ffmpeg_next::{Dictionary, Packet, codec, ffi, format};
use model::{Code, Result};
use rustix::fs::{FallocateFlags, fallocate};
use rustix::io::Errno;
use worker::messages::{Format, MIN_FRAME_MS};

use crate::libav::{self, MILLISECOND, failure, mux_failure, time_of, write_failure};

/// Older WebM muxers store no frame's length. Chromium then guesses too long a one, and a seek shows an earlier frame.
/// A stated rate gives it a short default.
const STATED_FPS: i32 = 30;
const OWNER_ONLY: u32 = 0o600;
/// More than the header, the framing of two packets and the fixed part of the index.
const OVERHEAD_BYTES: u64 = 4096;
const INDEX_BYTES_PER_KEYFRAME: u64 = 40;
const RESERVATION_STEP_BYTES: u64 = 256 * 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// Readable up to its last packet at any moment.
    Growing { max_bytes: u64 },
    /// Readable only when finished, but smaller and quicker to open.
    Whole,
}

pub struct Writer {
    output: Output,
    file: File,
    layout: Layout,
    held: Packet,
    keyframes: u64,
    reserved_bytes: u64,
    written_until: i64,
}

impl Writer {
    pub fn create(
        path: &Path,
        format: Format,
        layout: Layout,
        parameters: codec::Parameters,
        first: Packet,
    ) -> Result<Self> {
        let file = File::options().write(true).create(true).truncate(true).mode(OWNER_ONLY).open(path);
        let file = file.map_err(write_failure)?;
        file.set_permissions(Permissions::from_mode(OWNER_ONLY)).map_err(write_failure)?;
        let (muxer, options): (_, &[_]) = match (format, layout) {
            (Format::Webm, _) => ("webm", &[]),
            (Format::Mp4, Layout::Whole) => ("mp4", &[("movflags", "faststart")]),
            (Format::Mp4, _) => ("mp4", &[("movflags", "frag_custom+empty_moov+default_base_moof+skip_trailer")]),
        };
        let mut output = format::output_as(&libav::url(path)?, muxer).map_err(mux_failure)?;
        let mut stream = output.add_stream(codec::Id::None).map_err(failure)?;
        stream.set_parameters(parameters);
        stream.set_time_base(MILLISECOND);
        stream.set_avg_frame_rate((STATED_FPS, 1));
        output.write_header_with(options.iter().collect::<Dictionary>()).map_err(mux_failure)?;
        let mut writer =
            Self { output, file, layout, held: Packet::empty(), keyframes: 0, reserved_bytes: 0, written_until: 0 };
        writer.make_room_for(&first)?;
        writer.held = first;
        Ok(writer)
    }

    /// A packet that is refused for lack of room leaves enough of it to finish the file.
    pub fn add(&mut self, packet: Packet) -> Result<()> {
        self.make_room_for(&packet)?;
        self.write_held(time_of(&packet))?;
        self.held = packet;
        match self.layout {
            Layout::Growing { .. } => self.flush(),
            Layout::Whole => Ok(()),
        }
    }

    pub fn finish(&mut self) -> Result<()> {
        self.write_held(time_of(&self.held) + MIN_FRAME_MS)?;
        self.output.write_trailer().map_err(mux_failure)?;
        // Gives back what was reserved beyond the end.
        self.file.set_len(self.bytes()?).map_err(write_failure)
    }

    /// In milliseconds.
    pub fn length(&self) -> i64 {
        self.written_until
    }

    fn bytes(&self) -> Result<u64> {
        Ok(self.file.metadata().map_err(write_failure)?.len())
    }

    fn make_room_for(&mut self, packet: &Packet) -> Result<()> {
        let Layout::Growing { max_bytes } = self.layout else { return Ok(()) };
        self.keyframes += u64::from(packet.is_key());
        let unwritten = (self.held.size() + packet.size()) as u64;
        let needed = self.bytes()? + unwritten + OVERHEAD_BYTES + self.keyframes * INDEX_BYTES_PER_KEYFRAME;
        if needed > max_bytes {
            return Err(Code::TooLarge
                .error(format!("The video reached its size cap of {max_bytes} bytes."))
                .remedy("Record for a shorter time or at fewer frames a second, or raise the cap.")
                .detail("limit", max_bytes));
        }
        if needed > self.reserved_bytes {
            let wanted = needed.next_multiple_of(RESERVATION_STEP_BYTES);
            match fallocate(&self.file, FallocateFlags::KEEP_SIZE, self.reserved_bytes, wanted - self.reserved_bytes) {
                Err(full @ (Errno::NOSPC | Errno::DQUOT)) => return Err(write_failure(full)),
                // On a file system that can't reserve, a full disk cuts the file off as a crash would.
                Ok(()) | Err(_) => self.reserved_bytes = wanted,
            }
        }
        Ok(())
    }

    fn write_held(&mut self, until: i64) -> Result<()> {
        let mut packet = std::mem::replace(&mut self.held, Packet::empty());
        packet.set_dts(packet.pts());
        packet.set_duration(until - time_of(&packet));
        packet.set_stream(0);
        packet.rescale_ts(MILLISECOND, self.output.stream(0).map_or(MILLISECOND, |stream| stream.time_base()));
        packet.write(&mut self.output).map_err(mux_failure)?;
        self.written_until = until;
        Ok(())
    }

    /// Ends the muxer's cluster or fragment, and hands it to the kernel.
    fn flush(&mut self) -> Result<()> {
        // SAFETY: the context is ours alone, with its header written and its file open. Both muxers take a null packet
        // as a request to flush.
        let status = unsafe {
            let context = self.output.as_mut_ptr();
            let status = ffi::av_write_frame(context, std::ptr::null_mut());
            ffi::avio_flush((*context).pb);
            status.min((*(*context).pb).error)
        };
        if status < 0 { Err(mux_failure(status.into())) } else { Ok(()) }
    }
}
