//! The lines that have been read, by the hash of their ink, so that one that only moved is not read again.

use std::collections::HashMap;

use crate::Word;

/// With the older generation, twice as many may be kept.
const MAX_NEWER_WORDS: usize = 20_000;

/// It has two generations. When the newer is full, it replaces the older.
#[derive(Default)]
pub(crate) struct LineCache {
    newer: HashMap<u128, Vec<Word>>,
    older: HashMap<u128, Vec<Word>>,
    newer_words: usize,
}

impl LineCache {
    /// Those of `keys` that it knows, which count as new again.
    pub fn get_all(&mut self, keys: &[u128]) -> HashMap<u128, Vec<Word>> {
        if self.newer_words > MAX_NEWER_WORDS {
            self.older = std::mem::take(&mut self.newer);
            self.newer_words = 0;
        }
        for key in keys {
            if let Some(words) = self.older.remove(key) {
                self.insert(*key, words);
            }
        }
        keys.iter().filter_map(|key| Some((*key, self.newer.get(key)?.clone()))).collect()
    }

    pub fn insert(&mut self, key: u128, words: Vec<Word>) {
        self.newer_words += words.len() + 1;
        self.newer.insert(key, words);
    }
}
