//! The lines that have been read, by the hash of their ink, so that one that only moved is not read again.

use std::collections::HashMap;

use crate::Word;

/// Twice as many may be kept.
const REMEMBERED_WORDS: usize = 20_000;

/// When the newer is full, the older goes.
#[derive(Default)]
pub(crate) struct Memory {
    newer: HashMap<u128, Vec<Word>>,
    older: HashMap<u128, Vec<Word>>,
    newer_words: usize,
}

impl Memory {
    /// Those of `keys` that it knows, which count as new again.
    pub fn recall(&mut self, keys: &[u128]) -> HashMap<u128, Vec<Word>> {
        if self.newer_words > REMEMBERED_WORDS {
            (self.older, self.newer_words) = (std::mem::take(&mut self.newer), 0);
        }
        for key in keys {
            if let Some(words) = self.older.remove(key) {
                self.keep(*key, words);
            }
        }
        keys.iter().filter_map(|key| Some((*key, self.newer.get(key)?.clone()))).collect()
    }

    pub fn keep(&mut self, key: u128, words: Vec<Word>) {
        self.newer_words += words.len() + 1;
        self.newer.insert(key, words);
    }
}
