//! What a viewer sends, in VNC's protocol (RFC 6143). Only requests for pictures ever reach the VNC server.

const VERSION_BYTES: usize = 12;
const NO_AUTHENTICATION: u8 = 1;
const SHARED: u8 = 1;
const MAX_CLIPBOARD_BYTES: usize = 1 << 20;
/// Raw, CopyRect, RRE, Hextile, Tight and ZRLE.
const PICTURE_ENCODINGS: [i32; 6] = [0, 1, 2, 5, 7, 16];
const DESKTOP_SIZE: i32 = -223;
const LAST_RECTANGLE: i32 = -224;

#[derive(Debug, PartialEq)]
pub(crate) enum Message {
    /// For the VNC server.
    Forward(Vec<u8>),
    Key {
        keysym: u32,
        is_down: bool,
    },
    /// Bit 0 of `buttons` is the left one.
    Pointer {
        x: u16,
        y: u16,
        buttons: u8,
    },
    Ignored,
}

#[derive(Default)]
enum Stage {
    #[default]
    Version,
    Security,
    Greeting,
    Running,
}

/// Finds whole messages, however they are cut up or joined.
#[derive(Default)]
pub(crate) struct Parser {
    stage: Stage,
    unread: Vec<u8>,
}

impl Parser {
    /// An error ends the connection.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<Vec<Message>, &'static str> {
        self.unread.extend(bytes);
        let mut unread = std::mem::take(&mut self.unread);
        let mut start = 0;
        let mut messages = Vec::new();
        while let Some(whole) = self.length_of(&unread[start..])?.and_then(|length| unread[start..].get(..length)) {
            messages.push(self.read(whole)?);
            start += whole.len();
        }
        unread.drain(..start);
        self.unread = unread;
        Ok(messages)
    }

    /// `None` until enough has come to tell.
    fn length_of(&self, bytes: &[u8]) -> Result<Option<usize>, &'static str> {
        Ok(Some(match (&self.stage, bytes) {
            (Stage::Version, _) => VERSION_BYTES,
            (Stage::Security | Stage::Greeting, _) => 1,
            (_, [0, ..]) => 20,
            (_, [2, _, high, low, ..]) => 4 + 4 * usize::from(u16::from_be_bytes([*high, *low])),
            (_, [3, ..]) => 10,
            (_, [4, ..]) => 8,
            (_, [5, ..]) => 6,
            (_, [6, _, _, _, a, b, c, d, ..]) => match i32::from_be_bytes([*a, *b, *c, *d]).unsigned_abs() as usize {
                length if length > MAX_CLIPBOARD_BYTES => return Err("The clipboard's text is too long."),
                length => 8 + length,
            },
            (_, [] | [2 | 6, ..]) => return Ok(None),
            _ => return Err("The viewer sent a kind of message that is not allowed."),
        }))
    }

    fn read(&mut self, whole: &[u8]) -> Result<Message, &'static str> {
        let number = |at: usize| u16::from_be_bytes([whole[at], whole[at + 1]]);
        let (stage, message) = match (&self.stage, whole) {
            (Stage::Version, b"RFB 003.003\n") => (Stage::Greeting, Message::Forward(whole.into())),
            (Stage::Version, b"RFB 003.007\n" | b"RFB 003.008\n") => (Stage::Security, Message::Forward(whole.into())),
            (Stage::Security, [NO_AUTHENTICATION]) => (Stage::Greeting, Message::Forward(whole.into())),
            (Stage::Version | Stage::Security, _) => {
                return Err("The viewer does not speak RFB 3.8 without a password.");
            }
            (Stage::Greeting, _) => (Stage::Running, Message::Forward(vec![SHARED])),
            (Stage::Running, [0 | 3, ..]) => (Stage::Running, Message::Forward(whole.into())),
            (Stage::Running, [2, ..]) => (Stage::Running, Message::Forward(plain_encodings(&whole[4..]))),
            (Stage::Running, [4, down, _, _, a, b, c, d]) => {
                (Stage::Running, Message::Key { keysym: u32::from_be_bytes([*a, *b, *c, *d]), is_down: *down != 0 })
            }
            (Stage::Running, [5, buttons, ..]) => {
                (Stage::Running, Message::Pointer { x: number(2), y: number(4), buttons: *buttons })
            }
            (Stage::Running, _) => (Stage::Running, Message::Ignored),
        };
        self.stage = stage;
        Ok(message)
    }
}

/// Without the extensions, which would bring further kinds of message. The server then also draws the pointer itself.
fn plain_encodings(asked: &[u8]) -> Vec<u8> {
    let is_plain = |encoding: &&[u8; 4]| match i32::from_be_bytes(**encoding) {
        // The levels of JPEG quality and of compression.
        -32..=-23 | -256..=-247 | DESKTOP_SIZE | LAST_RECTANGLE => true,
        other => PICTURE_ENCODINGS.contains(&other),
    };
    let kept: Vec<_> = asked.as_chunks().0.iter().filter(is_plain).take(64).copied().collect();
    [&[2, 0, 0, kept.len() as u8], kept.as_flattened()].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLES: [&[u8]; 5] = [
        &[3, 1, 0, 0, 0, 0, 4, 4, 5, 5],
        &[4, 1, 0, 0, 0, 0, 0, 97],
        &[5, 1, 0, 9, 0, 8],
        &[6, 0, 0, 0, 0, 0, 0, 2, 4, 5],
        &[2, 0, 0, 2, 0, 0, 0, 7, 255, 255, 254, 254],
    ];

    fn running() -> Parser {
        let mut parser = Parser::default();
        assert_eq!(parser.feed(b"RFB 003.008\n\x01\x00").unwrap().last(), Some(&Message::Forward(vec![SHARED])));
        parser
    }

    #[test]
    fn messages_are_the_same_however_they_are_cut() {
        let expected = |index: usize| match index {
            0 => Message::Forward(SAMPLES[0].into()),
            1 => Message::Key { keysym: 97, is_down: true },
            2 => Message::Pointer { x: 9, y: 8, buttons: 1 },
            3 => Message::Ignored,
            _ => Message::Forward(vec![2, 0, 0, 1, 0, 0, 0, 7]),
        };
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..500 {
            let chosen: Vec<_> = (0..20).map(|_| rng.usize(..SAMPLES.len())).collect();
            let bytes: Vec<u8> = chosen.iter().flat_map(|index| SAMPLES[*index]).copied().collect();
            let mut parser = running();
            let read: Vec<_> = bytes.chunks(rng.usize(1..30)).flat_map(|chunk| parser.feed(chunk).unwrap()).collect();
            assert_eq!(read, chosen.into_iter().map(expected).collect::<Vec<_>>());
        }
    }

    /// The messages before the first error, and that error.
    fn read_in_pieces(bytes: &[u8], mut size: impl FnMut() -> usize) -> (Vec<Message>, Option<&'static str>) {
        let mut parser = Parser::default();
        let mut rest = bytes;
        let mut messages = Vec::new();
        while !rest.is_empty() {
            match parser.feed(rest.split_off(..size().min(rest.len())).unwrap()) {
                Ok(more) => messages.extend(more),
                Err(error) => return (messages, Some(error)),
            }
            assert!(parser.unread.len() < 8 + MAX_CLIPBOARD_BYTES);
        }
        (messages, None)
    }

    /// Reads the stream as the VNC server would, apart from how the parser divided it.
    fn asks_only_for_pictures(sent: &[u8]) -> bool {
        let mut rest = match sent.split_at_checked(VERSION_BYTES) {
            None => sent,
            Some((b"RFB 003.003\n", rest)) => rest.strip_prefix(&[SHARED]).unwrap_or(rest),
            Some((_, [] | [NO_AUTHENTICATION])) => &[],
            Some((_, [NO_AUTHENTICATION, SHARED, rest @ ..])) => rest,
            Some(_) => return false,
        };
        while !rest.is_empty() {
            let length = match rest {
                [0, ..] => 20,
                [2, _, 0, count, ..] => 4 + 4 * usize::from(*count),
                [3, ..] => 10,
                _ => return false,
            };
            let Some(message) = rest.split_off(..length) else { return false };
            // The extensions that bring input of their own: QEMU's keys, the clipboard, resizing, and power.
            let brings_input = |code: &[u8; 4]| [-258, -0x3f5e_1a32, -308, -309].contains(&i32::from_be_bytes(*code));
            if message[0] == 2 && message[4..].as_chunks().0.iter().any(brings_input) {
                return false;
            }
        }
        true
    }

    #[test]
    fn fuzz_viewers() {
        let mut samples = [b"RFB 003.008\n\x01\x00".as_slice(), b"RFB 003.003\n\x00"]
            .map(|greeting| [greeting, &[0; 20], &SAMPLES.concat(), &SAMPLES.concat()].concat())
            .to_vec();
        samples.extend(SAMPLES.map(Vec::from));
        crate::fuzzer::fuzz("RFB", 10_000, |fuzzer| {
            let bytes = fuzzer.bytes(&samples);
            let (messages, error) = read_in_pieces(&bytes, || 1);
            // A piece with an error in it gives none of its messages.
            let (coarser, same_error) = read_in_pieces(&bytes, || 1 + fuzzer.below(100));
            assert!(error == same_error && messages.starts_with(&coarser));
            assert!(error.is_some() || messages == coarser);
            let forwarded = messages.into_iter().flat_map(|message| match message {
                Message::Forward(bytes) => bytes,
                _ => Vec::new(),
            });
            assert!(asks_only_for_pictures(&forwarded.collect::<Vec<_>>()));
            error.is_none()
        });
    }

    #[test]
    fn a_clipboard_over_the_limit_is_refused_by_its_first_bytes() {
        let announce = |length: i32| running().feed(&[[6, 0, 0, 0], length.to_be_bytes()].concat());
        assert_eq!(announce(1 << 20), Ok(Vec::new()));
        assert!([(1 << 20) + 1, i32::MAX, i32::MIN].into_iter().all(|length| announce(length).is_err()));
    }
}
