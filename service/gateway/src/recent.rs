//! A cache that is bounded in size and in age.

use std::collections::HashMap;
use std::hash::Hash;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

const GENERATION_SIZE: usize = 50_000;
const LIFE: Duration = Duration::from_secs(3600);

/// A full generation pushes out the one before it.
pub(crate) struct Recent<K, V>(Mutex<[HashMap<K, (V, Instant)>; 2]>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Recent<K, V> {
    pub fn get(&self, key: &K) -> Option<V> {
        let generations = self.0.lock();
        let (value, since) = generations.iter().find_map(|generation| generation.get(key))?;
        (since.elapsed() < LIFE).then(|| value.clone())
    }

    pub fn insert(&self, key: K, value: V) {
        let [young, old] = &mut *self.0.lock();
        if young.len() >= GENERATION_SIZE {
            *old = std::mem::take(young);
        }
        young.insert(key, (value, Instant::now()));
    }

    pub fn remove(&self, key: &K) {
        self.0.lock().iter_mut().for_each(|generation| drop(generation.remove(key)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_forgets_the_oldest_and_keeps_the_newest_value() {
        let recent = Recent::default();
        (0..=2 * GENERATION_SIZE).for_each(|key| recent.insert(key, "first"));
        assert_eq!((recent.get(&0), recent.get(&GENERATION_SIZE)), (None, Some("first")));
        recent.insert(GENERATION_SIZE, "second");
        assert_eq!(recent.get(&GENERATION_SIZE), Some("second"));
        recent.remove(&GENERATION_SIZE);
        assert_eq!(recent.get(&GENERATION_SIZE), None);
    }
}
