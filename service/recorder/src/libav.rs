//! What every use of the libraries shares: start-up, the clock, addresses and errors.

use std::io;
use std::path::Path;
use std::sync::Once;
use std::time::Duration;

use ffmpeg_next::{Packet, Rational, ffi, log};
use model::{Code, Error, Result};

/// Every timestamp in this crate counts these.
pub const MILLISECOND: Rational = Rational(1, 1000);
/// Chromium takes a frame of one millisecond for one of unknown length, and may show it after a seek beyond it.
pub const SHORTEST_FRAME: i64 = 2;

libraries::on_demand! {
    // It brings libavcodec and libavutil.
    format!("libavformat.so.{}", ffi::LIBAVFORMAT_VERSION_MAJOR) => [
        av_codec_is_decoder av_dict_free av_dict_set av_frame_alloc av_frame_free av_frame_get_buffer av_freep
        av_init_packet av_log_set_level av_packet_rescale_ts av_packet_unref av_pix_fmt_desc_get av_read_frame
        av_rescale_q av_strerror av_write_frame av_write_trailer
        avcodec_alloc_context3 avcodec_close avcodec_find_decoder avcodec_find_encoder avcodec_find_encoder_by_name
        avcodec_free_context avcodec_open2 avcodec_parameters_alloc avcodec_parameters_copy avcodec_parameters_free
        avcodec_parameters_from_context avcodec_parameters_to_context avcodec_receive_frame avcodec_receive_packet
        avcodec_send_frame avcodec_send_packet
        avformat_alloc_output_context2 avformat_close_input avformat_find_stream_info avformat_free_context
        avformat_new_stream avformat_open_input avformat_seek_file avformat_write_header
        avio_close avio_context_free avio_flush avio_open
    ],
    format!("libswscale.so.{}", ffi::LIBSWSCALE_VERSION_MAJOR) => [sws_freeContext sws_getContext sws_scale],
}

/// Comes before any other use of the libraries.
pub fn prepare() -> Result<()> {
    static PREPARED: Once = Once::new();
    load_libraries()?;
    PREPARED.call_once(|| {
        log::set_level(log::Level::Quiet);
        // It only fills in the texts of errors.
        ffmpeg_next::init().ok();
    });
    Ok(())
}

pub fn time_of(packet: &Packet) -> i64 {
    packet.pts().unwrap_or_default()
}

pub fn duration(milliseconds: i64) -> Duration {
    Duration::from_millis(milliseconds.max(0) as u64)
}

/// With the scheme, so that no file's name is taken for another protocol.
pub fn url(file: &Path) -> Result<String> {
    let path = file.to_str().ok_or_else(|| Error::internal(format!("{} is not UTF-8.", file.display())))?;
    Ok(format!("file:{path}"))
}

pub fn failure(cause: ffmpeg_next::Error) -> Error {
    Error::internal(format!("FFmpeg failed on the video: {cause}."))
}

pub fn write_failure(cause: impl Into<io::Error>) -> Error {
    let cause = cause.into();
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Code::Unavailable
            .error("The video could not be written, because the disk is full.")
            .remedy("Make room in the data folder."),
        _ => Error::internal(format!("The video could not be written: {cause}.")),
    }
}

/// For a muxer, whose failures are mostly the file's.
pub fn mux_failure(cause: ffmpeg_next::Error) -> Error {
    match cause {
        ffmpeg_next::Error::Other { errno } => write_failure(io::Error::from_raw_os_error(errno)),
        other => failure(other),
    }
}
