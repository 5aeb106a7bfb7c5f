//! The codecs and their settings. Each frame gives one packet, at once.

use ffmpeg_next::format::Pixel;
use ffmpeg_next::frame::Video;
use ffmpeg_next::{Dictionary, Packet, codec, color, encoder};
use model::{Error, Result, Size};
use worker::messages::Format;

use crate::libav::{MILLISECOND, failure};

/// A seek decodes at most this many. Counting frames and not seconds keeps a still screen's file small.
const FRAMES_PER_KEYFRAME: u32 = 64;

// Quantisers are fixed: a bit rate would blur the text of the one frame that follows a click.
// scripts/benchmarks/filming.py gives its peer the same settings.
const VP8: &[(&str, &str)] = &[
    ("deadline", "realtime"),
    ("cpu-used", "-12"),
    ("lag-in-frames", "0"),
    ("static-thresh", "100"),
    ("qmin", "16"),
    ("qmax", "16"),
    ("b", "50M"),
];
const H264: &[(&str, &str)] = &[("preset", "superfast"), ("tune", "zerolatency"), ("qp", "24")];

pub struct Encoder(encoder::Video);

impl Encoder {
    /// H.264 has no odd sizes.
    pub fn padded(format: Format, size: Size) -> Size {
        match format {
            Format::Webm => size,
            Format::Mp4 => Size::new(size.width + size.width % 2, size.height + size.height % 2),
        }
    }

    pub fn open(format: Format, padded: Size, fps: u32) -> Result<Self> {
        let (name, settings) = match format {
            Format::Webm => ("libvpx", VP8),
            Format::Mp4 => ("libx264", H264),
        };
        let codec = encoder::find_by_name(name)
            .ok_or_else(|| Error::internal(format!("This machine's libavcodec was built without {name}.")))?;
        let mut video = codec::Context::new_with_codec(codec).encoder().video().map_err(failure)?;
        video.set_width(padded.width as u32);
        video.set_height(padded.height as u32);
        video.set_format(Pixel::YUV420P);
        video.set_time_base(MILLISECOND);
        video.set_frame_rate(Some((fps.max(1) as i32, 1)));
        video.set_gop(FRAMES_PER_KEYFRAME);
        video.set_flags(codec::Flags::GLOBAL_HEADER);
        // The screen is sRGB, and the scaler's matrix is BT.601, which is also the only one that VP8 has.
        video.set_colorspace(color::Space::SMPTE170M);
        video.set_color_range(color::Range::MPEG);
        video.set_color_primaries(color::Primaries::BT709);
        video.set_color_transfer_characteristic(color::TransferCharacteristic::IEC61966_2_1);
        let settings: Dictionary = settings.iter().chain(&[("threads", "1")]).collect();
        video.open_with(settings).map(Self).map_err(failure)
    }

    pub fn parameters(&self) -> codec::Parameters {
        (&self.0).into()
    }

    pub fn encode(&mut self, frame: &mut Video, time: i64) -> Result<Packet> {
        frame.set_pts(Some(time));
        let mut packet = Packet::empty();
        self.0.send_frame(frame).and_then(|()| self.0.receive_packet(&mut packet)).map_err(failure)?;
        Ok(packet)
    }
}
