//! Changing the screen's size, through RandR.

use host::Display;
use model::{Code, Error, Result, Size};
use x11rb::protocol::randr::{ConnectionExt as _, ModeInfo, Rotation};
use x11rb::protocol::xproto::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use crate::connection::{X, XResult};

const MM_PER_PIXEL: f64 = 25.4 / 96.0;

/// For an X server that has just started. It blocks.
pub fn set_screen_size(display: &Display, size: Size) -> Result<()> {
    X::connect(display).and_then(|x| resize(&x, size)).map_err(|fault| fault.0)
}

pub(crate) fn resize(x: &X, size: Size) -> XResult<()> {
    let range = x.conn.randr_get_screen_size_range(x.root)?.reply()?;
    let largest = Size::new(range.max_width.into(), range.max_height.into());
    for (field, side, most) in [("width", size.width, largest.width), ("height", size.height, largest.height)] {
        if side > most {
            let error =
                Error::invalid(field, format!("must be at most {most}, since the screen can be {largest} at most"));
            return Err(error.remedy("Ask for a smaller size, or raise the setting max_screen.").into());
        }
    }
    if x.size()? == size {
        return Ok(());
    }
    // Otherwise programs would lay themselves out for the moment in which the screen has no monitor.
    x.conn.grab_server()?;
    let changed = change_mode(x, size);
    x.conn.ungrab_server()?;
    x.sync().and(changed)
}

fn change_mode(x: &X, size: Size) -> XResult<()> {
    let conn = &x.conn;
    let resources = conn.randr_get_screen_resources(x.root)?.reply()?;
    let (Some(&crtc), Some(&output)) = (resources.crtcs.first(), resources.outputs.first()) else {
        return Err(Code::Unsupported
            .error("This X server can't change its screen's size.")
            .remedy("Keep this size, or resize a window with move_window.")
            .into());
    };
    let width = size.width as u16;
    let height = size.height as u16;
    let mode = match resources.modes.iter().find(|mode| (mode.width, mode.height) == (width, height)) {
        Some(known) => known.id,
        None => {
            let name = size.to_string();
            let info = ModeInfo { width, height, name_len: name.len() as u16, ..ModeInfo::default() };
            conn.randr_create_mode(x.root, info, name.as_bytes())?.reply()?.mode
        }
    };
    let show = |mode, outputs: &[u32]| -> XResult<()> {
        let time = resources.config_timestamp;
        conn.randr_set_crtc_config(crtc, CURRENT_TIME, time, 0, 0, mode, Rotation::ROTATE0, outputs)?.reply()?;
        Ok(())
    };
    // The mode that the server started with can be neither added nor deleted, which does no harm.
    conn.randr_add_output_mode(output, mode)?.ignore_error();
    show(NONE, &[])?;
    let [mm_width, mm_height] = [width, height].map(|side| (f64::from(side) * MM_PER_PIXEL).round() as u32);
    x.confirm(conn.randr_set_screen_size(x.root, width, height, mm_width, mm_height)?)?;
    show(mode, &[output])?;
    for earlier in resources.modes.iter().filter(|earlier| earlier.id != mode) {
        conn.randr_delete_output_mode(output, earlier.id)?.ignore_error();
        conn.randr_destroy_mode(earlier.id)?.ignore_error();
    }
    Ok(())
}
