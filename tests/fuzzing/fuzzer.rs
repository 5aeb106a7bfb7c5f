//! Seeded mutation of sound input, for the parsers' tests in several crates, which include this file by its path.
//!
//! `FUZZ_SECONDS` makes each test run for that long, and `FUZZ_SEED` gives other input.

#![allow(dead_code, reason = "each crate uses a part")]

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Instant;

/// Ends of ranges, separators, and characters that are wide, invisible or change length with their case.
const ODD_TEXT: [&str; 24] = [
    "\0",
    "\n",
    "\r\n",
    "\t",
    " ",
    "\"",
    "'",
    "\\",
    "+",
    "-",
    "_",
    ",",
    "=",
    "0",
    "255",
    "1e999",
    "é",
    "İ",
    "ẞ",
    "漢",
    "🙂",
    "\u{a0}",
    "\u{feff}",
    "\u{10ffff}",
];

pub struct Fuzzer {
    seed: u64,
    drawn: u64,
    /// For the report of a panic.
    pub latest_input: String,
}

/// Calls `is_accepted` again and again. It makes an input, checks what the parser does with it, and says how that went.
pub fn fuzz(name: &str, usual_rounds: u64, mut is_accepted: impl FnMut(&mut Fuzzer) -> bool) {
    let setting = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect("a number"));
    let mut fuzzer = Fuzzer { seed: setting("FUZZ_SEED").unwrap_or(1), drawn: 0, latest_input: String::new() };
    let (seconds, started) = (setting("FUZZ_SECONDS").unwrap_or(0), Instant::now());
    let (mut rounds, mut accepted) = (0, 0);
    while rounds < usual_rounds || started.elapsed().as_secs() < seconds {
        accepted += u64::from(is_accepted(&mut fuzzer));
        rounds += 1;
    }
    println!("{name}: {rounds} inputs, {accepted} accepted");
    assert!((rounds / 50..rounds - rounds / 50).contains(&accepted), "the input is too one-sided to show anything");
}

impl Fuzzer {
    pub fn below(&mut self, end: usize) -> usize {
        self.drawn += 1;
        BuildHasherDefault::<DefaultHasher>::new().hash_one((self.seed, self.drawn)) as usize % end
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    /// One of `samples`, with a few parts removed, repeated, changed or taken from another.
    pub fn bytes(&mut self, samples: &[impl AsRef<[u8]>]) -> Vec<u8> {
        let mut bytes = self.pick(samples).as_ref().to_vec();
        for _ in 0..=self.below(3) {
            let start = self.below(bytes.len() + 1);
            let end = bytes.len().min(start + self.below(3).pow(3));
            let other = self.pick(samples).as_ref();
            let new = match self.below(6) {
                0 => Vec::new(),
                1 => bytes[start..end].repeat(2 + self.below(20)),
                2 => vec![[0, 1, 0x7f, 0x80, 0xff, self.below(256) as u8][self.below(6)]],
                3 => self.pick(&ODD_TEXT).as_bytes().into(),
                4 => other[self.below(other.len())..].iter().take(1 + self.below(16)).copied().collect(),
                _ => other.into(),
            };
            bytes.splice(start..end, new);
        }
        self.latest_input = bytes.escape_ascii().to_string();
        bytes
    }

    pub fn text(&mut self, samples: &[&str]) -> String {
        String::from_utf8_lossy(&self.bytes(samples)).into()
    }
}

impl Drop for Fuzzer {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("The input was: {}", self.latest_input);
        }
    }
}
