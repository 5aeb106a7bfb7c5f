//! What is recorded comes back, from finished, growing and cut-off files of both formats.
//!
//! These are `recorder`'s tests. They are here because this package builds the worker that it needs.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use model::{Code, Pixels, Size};
use recorder::{Format, Recording, finished_copy, frames};
use tempfile::TempDir;

/// Blue, green, red.
type Colour = [u8; 3];

const BLACK: Colour = [0, 0, 0];
const WHITE: Colour = [255, 255, 255];
const RED: Colour = [0, 0, 255];
const GREEN: Colour = [0, 255, 0];
const BLUE: Colour = [255, 0, 0];
const SIZE: Size = Size { width: 160, height: 96 };

fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

fn painted(size: Size, mut colour_at: impl FnMut(i32, i32) -> Colour) -> Pixels {
    let colours = (0..size.width * size.height).map(|index| colour_at(index % size.width, index / size.width));
    Pixels { size, data: colours.flat_map(|[blue, green, red]| [blue, green, red, 0]).collect() }
}

fn plain(colour: Colour) -> Pixels {
    painted(SIZE, |_, _| colour)
}

fn noise(mut state: u32) -> Pixels {
    painted(SIZE, |_, _| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        [(state >> 24) as u8; 3]
    })
}

#[track_caller]
fn assert_colour(pixels: &Pixels, x: usize, y: usize, expected: Colour) {
    let found = &pixels.data[y * pixels.row_bytes() + x * 4..][..3];
    let is_close = found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 8);
    assert!(is_close, "{found:?} at {x},{y} should be {expected:?}");
}

#[track_caller]
fn assert_shows(file: &Path, expected: &[Colour]) {
    let found = frames(file, expected.len()).unwrap();
    assert_eq!(found.len(), expected.len());
    for ((_, pixels), colour) in found.iter().zip(expected) {
        assert_colour(pixels, 80, 48, *colour);
    }
}

struct Fixture {
    format: Format,
    file: PathBuf,
    copy: PathBuf,
    _folder: TempDir,
}

impl Fixture {
    fn start(&self, first: &Pixels) -> Recording {
        Recording::start(&self.file, self.format, 8, u64::MAX, first).unwrap()
    }
}

fn fixtures() -> [Fixture; 2] {
    worker::set_program(env!("CARGO_BIN_EXE_deskhand-media").into());
    [(Format::Webm, "webm"), (Format::Mp4, "mp4")].map(|(format, extension)| {
        let folder = TempDir::new().unwrap();
        let [file, copy] = ["a:film", "copy"].map(|name| folder.path().join(name).with_extension(extension));
        Fixture { format, file, copy, _folder: folder }
    })
}

fn finish_at(mut recording: Recording, end: Duration) -> Duration {
    recording.flush(end).unwrap();
    let (length, finished) = recording.finish();
    finished.unwrap();
    assert!(length >= end && length < end + ms(10), "{length:?}");
    length
}

#[test]
fn colours_and_times_come_back() {
    let colours = [RED, GREEN, BLUE, WHITE, BLACK, [200, 120, 40]];
    for fixture in fixtures() {
        let mut recording = fixture.start(&plain(colours[0]));
        for (second, colour) in (1..).zip(&colours[1..]) {
            recording.advance(ms(second * 1000 - 10), Some(&plain(*colour))).unwrap();
        }
        let length = finish_at(recording, ms(5000));
        assert_shows(&fixture.file, &colours);
        let moments: Vec<_> = frames(&fixture.file, 3).unwrap().into_iter().map(|(moment, _)| moment).collect();
        assert_eq!(moments, [ms(0), length / 2, length]);
        assert_shows(&fixture.file, &colours[5..]);
        assert_shows(&fixture.file, &[]);
    }
}

#[test]
fn an_odd_size_keeps_its_last_row_and_column() {
    for fixture in fixtures() {
        let size = Size::new(161, 97);
        finish_at(fixture.start(&painted(size, |x, y| if x == 160 || y == 96 { WHITE } else { [128; 3] })), ms(100));
        let (_, pixels) = frames(&fixture.file, 1).unwrap().remove(0);
        assert_eq!(pixels.size, if fixture.format == Format::Mp4 { Size::new(162, 98) } else { size });
        let green_at = |x: usize, y: usize| pixels.data[y * pixels.row_bytes() + x * 4 + 1];
        assert!(green_at(160, 40) > 220 && green_at(40, 96) > 220);
        assert!(green_at(159, 40) < 160 && green_at(40, 95) < 160);
    }
}

#[test]
fn a_resized_screen_is_fitted_between_black_bars() {
    for fixture in fixtures() {
        let mut recording = fixture.start(&plain(WHITE));
        recording.advance(ms(400), Some(&painted(Size::new(301, 301), |_, _| RED))).unwrap();
        recording.advance(ms(900), Some(&plain(BLUE))).unwrap();
        finish_at(recording, ms(1000));
        let found = frames(&fixture.file, 3).unwrap();
        assert_eq!(found[1].1.size, SIZE);
        for (x, colour) in [(8, BLACK), (44, RED), (116, RED), (152, BLACK)] {
            assert_colour(&found[1].1, x, 4, colour);
            assert_colour(&found[2].1, x, 4, BLUE);
        }
    }
}

#[test]
fn hours_of_stillness_repeat_their_frame_in_a_small_file() {
    const HOUR: u64 = 3_600_000;
    for fixture in fixtures() {
        let mut recording = fixture.start(&plain(RED));
        for (change, colour) in [(HOUR + 5000, GREEN), (2 * HOUR - 1000, BLUE)] {
            while recording.repeat_due() < ms(change) {
                recording.advance(recording.repeat_due(), None).unwrap();
            }
            recording.advance(ms(change), Some(&plain(colour))).unwrap();
        }
        recording.flush(ms(2 * HOUR)).unwrap();
        assert_shows(&fixture.file, &[RED, RED, RED, GREEN, BLUE]);
        finish_at(recording, ms(2 * HOUR + 100));
        assert_shows(&fixture.file, &[RED, RED, RED, GREEN, BLUE]);
        assert!(fixture.file.metadata().unwrap().len() < 500_000);
    }
}

#[test]
fn a_repaint_of_the_same_pixels_costs_no_frame() {
    for fixture in fixtures() {
        let mut recording = fixture.start(&noise(1));
        let before = fs::read(&fixture.file).unwrap();
        (1..10).for_each(|tick| recording.advance(ms(tick * 125), Some(&noise(1))).unwrap());
        assert_eq!(fs::read(&fixture.file).unwrap(), before);
    }
}

#[test]
fn a_growing_file_holds_the_first_picture_a_change_after_its_repeat_and_all_after_a_flush() {
    for fixture in fixtures() {
        let mut recording = fixture.start(&plain(RED));
        finished_copy(&fixture.file, &fixture.copy).unwrap();
        assert_shows(&fixture.copy, &[RED]);

        recording.advance(ms(1000), Some(&plain(GREEN))).unwrap();
        assert!(recording.repeat_due() < ms(2000));
        recording.advance(recording.repeat_due(), None).unwrap();
        finished_copy(&fixture.file, &fixture.copy).unwrap();
        assert_shows(&fixture.copy, &[RED, GREEN]);

        recording.advance(ms(3000), Some(&plain(BLUE))).unwrap();
        recording.flush(ms(3000)).unwrap();
        assert_eq!(finished_copy(&fixture.file, &fixture.copy).unwrap(), ms(3002));
        assert_shows(&fixture.copy, &[RED, GREEN, BLUE]);
    }
}

#[test]
fn a_file_cut_anywhere_gives_all_that_was_whole() {
    for fixture in fixtures() {
        let mut recording = fixture.start(&plain(RED));
        // The file's size, and the time of the last frame in it.
        let mut stages = vec![(fixture.file.metadata().unwrap().len(), 0)];
        for (time, written, colour) in [(100, 2, GREEN), (200, 100, BLUE), (300, 200, WHITE), (400, 300, RED)] {
            recording.advance(ms(time), Some(&plain(colour))).unwrap();
            stages.push((fixture.file.metadata().unwrap().len(), written));
        }
        drop(recording);
        let file = fs::File::options().write(true).open(&fixture.file).unwrap();
        for cut in (0..=stages[4].0).rev().step_by(3) {
            file.set_len(cut).unwrap();
            let copied = finished_copy(&fixture.file, &fixture.copy);
            match stages.iter().rfind(|(bytes, _)| *bytes <= cut) {
                Some((_, last)) => {
                    assert_eq!(copied.unwrap(), ms(last + 2), "{:?} cut at {cut}", fixture.format);
                    let last_colour = [RED, GREEN, BLUE, WHITE][*last as usize / 100];
                    assert_shows(&fixture.copy, &[last_colour]);
                    assert_shows(&fixture.file, &[last_colour]);
                }
                None => assert_eq!((copied.unwrap_err().code, fixture.copy.exists()), (Code::NotFound, false)),
            }
        }
    }
}

#[test]
fn the_size_cap_holds_and_leaves_a_finished_file() {
    const CAP: u64 = 100_000;
    for fixture in fixtures() {
        let mut recording = Recording::start(&fixture.file, fixture.format, 8, CAP, &plain(RED)).unwrap();
        let refusal = (1..100).find_map(|tick| recording.advance(ms(tick * 125), Some(&noise(tick as u32))).err());
        assert_eq!(refusal.unwrap().code, Code::TooLarge);
        let (length, finished) = recording.finish();
        finished.unwrap();
        assert!((CAP / 2..=CAP).contains(&fixture.file.metadata().unwrap().len()));
        assert_eq!(frames(&fixture.file, 1).unwrap()[0].0, length);

        let too_small = Recording::start(&fixture.file, fixture.format, 8, 100, &plain(RED));
        assert_eq!((too_small.err().unwrap().code, fixture.file.exists()), (Code::TooLarge, false));
    }
}

#[test]
fn files_are_private_and_a_copy_may_have_any_name() {
    for fixture in fixtures() {
        let length = finish_at(fixture.start(&plain(RED)), ms(1000));
        let copy = fixture.file.with_file_name("any name, %d");
        fs::write(&copy, "readable by all").unwrap();
        assert_eq!(finished_copy(&fixture.file, &copy).unwrap(), length);
        for file in [&fixture.file, &copy] {
            assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        }
        assert_eq!(fs::read_dir(copy.parent().unwrap()).unwrap().count(), 2);
    }
}
