//! Pixels of the screen, through shared memory that the X server writes into.

use std::sync::Arc;

use bytes::Bytes;
use memmap2::Mmap;
use model::{Code, Error, Pixels, Point, Rect};
use parking_lot::Mutex;
use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, ftruncate, memfd_create};
use x11rb::connection::Connection;
use x11rb::errors::ReplyError;
use x11rb::protocol::shm::{self, ConnectionExt as _};
use x11rb::protocol::xfixes::{ConnectionExt as _, GetCursorImageReply};
use x11rb::protocol::xproto::ImageFormat;

use crate::connection::{X, XResult};

const MAX_IDLE_SEGMENTS: usize = 2;

struct Segment {
    id: shm::Seg,
    memory: Mmap,
}

/// Lends a segment to a picture, which saves copying it.
struct SegmentLoan {
    segment: Option<Segment>,
    length: usize,
    idle: Arc<Mutex<Vec<Segment>>>,
}

impl AsRef<[u8]> for SegmentLoan {
    fn as_ref(&self) -> &[u8] {
        self.segment.as_ref().map_or(&[], |segment| &segment.memory[..self.length])
    }
}

impl Drop for SegmentLoan {
    fn drop(&mut self) {
        self.idle.lock().extend(self.segment.take());
    }
}

pub(crate) struct Capturer {
    x: X,
    idle: Arc<Mutex<Vec<Segment>>>,
}

impl Capturer {
    pub fn new(x: X) -> XResult<Self> {
        x.conn.xfixes_query_version(5, 0)?.reply()?;
        Ok(Self { x, idle: Arc::default() })
    }

    pub fn capture(&self, area: Rect, with_cursor: bool) -> XResult<Pixels> {
        let conn = &self.x.conn;
        let screen = self.x.size()?;
        if !Rect::from(screen).encloses(area) {
            return Err(Code::OutOfBounds.error(format!("{area} is not inside the screen of {screen}.")).into());
        }
        let segment = self.segment(screen.area() as usize * 4)?;
        let id = segment.id;
        let length = area.size().area() as usize * 4;
        let loan = SegmentLoan { segment: Some(segment), length, idle: self.idle.clone() };
        let x = area.x as i16;
        let y = area.y as i16;
        let width = area.width as u16;
        let height = area.height as u16;
        let image =
            conn.shm_get_image(self.x.root, x, y, width, height, !0, ImageFormat::Z_PIXMAP.into(), id, 0)?.reply()?;
        if image.size as usize != length || image.depth == 30 {
            return Err(Error::internal(format!(
                "The display has a depth of {} bits, and deskhand needs 24.",
                image.depth
            ))
            .into());
        }
        let pixels = Pixels { size: area.size(), data: Bytes::from_owner(loan) };
        let Some(cursor) = (if with_cursor { self.cursor_image()? } else { None }) else { return Ok(pixels) };
        let place = Rect::new(cursor.x.into(), cursor.y.into(), cursor.width.into(), cursor.height.into());
        let place = place.moved(-area.x - i32::from(cursor.xhot), -area.y - i32::from(cursor.yhot));
        Ok(picture::overlay(&pixels, &cursor.cursor_image, place))
    }

    pub fn capture_screen_with_cursor(&self) -> XResult<Pixels> {
        self.capture(self.x.size()?.into(), true)
    }

    /// Where the pointer is, and a number that stands for its shape.
    pub fn cursor(&self) -> XResult<(Point, u32)> {
        Ok(match self.cursor_image()? {
            Some(cursor) => (Point::new(cursor.x.into(), cursor.y.into()), cursor.cursor_serial),
            None => (self.x.pointer()?, 0),
        })
    }

    /// The server refuses a cursor whose maker has left, such as one that `xsetroot` set.
    fn cursor_image(&self) -> XResult<Option<GetCursorImageReply>> {
        match self.x.conn.xfixes_get_cursor_image()?.reply() {
            Err(ReplyError::X11Error(_)) => Ok(None),
            image => Ok(Some(image?)),
        }
    }

    fn segment(&self, length: usize) -> XResult<Segment> {
        let mut idle = self.idle.lock();
        while let Some(segment) = idle.pop() {
            if segment.memory.len() == length && idle.len() < MAX_IDLE_SEGMENTS {
                return Ok(segment);
            }
            self.x.conn.shm_detach(segment.id)?;
        }
        drop(idle);
        let file = memfd_create("deskhand-capture", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)
            .map_err(Error::internal)?;
        ftruncate(&file, length as u64)
            .and_then(|()| fcntl_add_seals(&file, SealFlags::SHRINK))
            .map_err(Error::internal)?;
        // SAFETY: the file can't shrink, and the server writes to it only during a request that we wait for.
        let memory = unsafe { Mmap::map(&file) }.map_err(Error::internal)?;
        let id = self.x.conn.generate_id()?;
        self.x.confirm(self.x.conn.shm_attach_fd(id, file, false)?)?;
        Ok(Segment { id, memory })
    }
}
