//! The numbers that rows go by. A number is for one element as it was: with its role, its name and its list row.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use model::{Result, role};

use crate::Row;

/// Numbers are reserved on disk this many at a time, so a restart skips fewer than this.
const BLOCK: u64 = 1000;

/// Where an element was read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Window(u32),
    Tab(String),
}

/// Two hashes: of the element, and of the element as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Identity(u64, u64);

impl Identity {
    pub fn of(row: &Row) -> Self {
        let mut hasher = DefaultHasher::new();
        row.node.key.hash(&mut hasher);
        let element = hasher.finish();
        // A window is still the same one when its title changes.
        let name = Some(&row.node.name).filter(|_| !["window", "document"].contains(&row.node.role.as_str()));
        (&row.node.role, name, row.list_row).hash(&mut hasher);
        Self(element, hasher.finish())
    }

    pub fn is_same_element(self, other: Self) -> bool {
        self.0 == other.0
    }
}

/// What a driver needs in order to keep an element in a read that leaves rows out.
#[derive(Clone)]
pub struct Anchor {
    pub key: String,
    pub is_list_row: bool,
}

#[derive(Default)]
struct Generation {
    numbers: HashMap<Identity, u64>,
    meanings: HashMap<u64, (Identity, Source, Anchor)>,
}

pub struct Refs {
    /// When the newer is full, the older is forgotten. A row that is read again moves to the newer.
    newer: Generation,
    older: Generation,
    capacity: usize,
    next: u64,
    reserved: u64,
    reserve: Reserve,
}

/// Stores the first number that a later run may give out.
pub type Reserve = Box<dyn FnMut(u64) -> Result<()> + Send>;

impl Refs {
    /// No earlier run can have given out `next` or a higher number.
    pub fn new(next: u64, capacity: usize, reserve: Reserve) -> Self {
        Self { newer: Generation::default(), older: Generation::default(), capacity, next, reserved: next, reserve }
    }

    pub fn number(&mut self, row: &Row, source: &Source) -> Result<u64> {
        let identity = Identity::of(row);
        let number = match self.newer.numbers.get(&identity).or(self.older.numbers.get(&identity)) {
            Some(number) => *number,
            None => self.issue()?,
        };
        if self.newer.numbers.len() >= self.capacity {
            self.older = std::mem::take(&mut self.newer);
        }
        self.newer.numbers.insert(identity, number);
        let anchor = Anchor { key: row.node.key.clone(), is_list_row: role::is_list_row(&row.node.role) };
        self.newer.meanings.insert(number, (identity, source.clone(), anchor));
        Ok(number)
    }

    /// Their numbers are never given again.
    pub fn forget(&mut self) {
        (self.newer, self.older) = Default::default();
    }

    fn issue(&mut self) -> Result<u64> {
        if self.next == self.reserved {
            (self.reserve)(self.next + BLOCK)?;
            self.reserved += BLOCK;
        }
        self.next += 1;
        Ok(self.next - 1)
    }

    fn known(&self, number: u64) -> Option<&(Identity, Source, Anchor)> {
        self.newer.meanings.get(&number).or(self.older.meanings.get(&number))
    }

    pub fn meaning(&self, number: u64) -> Option<(Identity, Source)> {
        self.known(number).map(|(identity, source, _)| (*identity, source.clone()))
    }

    pub fn anchor(&self, number: u64) -> Option<Anchor> {
        self.known(number).map(|(.., anchor)| anchor.clone())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

    use super::*;
    use crate::prune;
    use crate::samples::node;

    /// A list that shows four of many items in recycled widgets, as real rows or as plain boxes.
    fn list(first_item: usize, row_role: &str) -> Vec<(Row, usize)> {
        let mut nodes = vec![node(0, "list", "Items")];
        for item in first_item..first_item + 4 {
            nodes.extend([
                node(1, row_role, ""),
                node(2, "text", &format!("Item {item}")),
                node(2, "button", "Delete"),
            ]);
        }
        (0..).zip(&mut nodes).for_each(|(widget, node)| node.key = format!("widget {widget}"));
        let buttons = prune(nodes.iter()).into_iter().filter(|row| row.node.role == "button");
        buttons.zip(first_item..).collect()
    }

    #[test]
    fn a_ref_never_reaches_another_element() {
        let mut rng = fastrand::Rng::with_seed(11);
        let stored = Arc::new(AtomicU64::new(1));
        let open = || {
            let stored = stored.clone();
            let next = stored.load(Relaxed);
            let reserve = move |next| {
                stored.store(next, Relaxed);
                Ok(())
            };
            Refs::new(next, 16, Box::new(reserve))
        };
        let mut refs = open();
        let mut given = HashMap::new();
        let mut reached = 0;
        for _ in 0..600 {
            if rng.usize(..40) == 0 {
                refs = open();
            }
            let rows = list(rng.usize(..12), ["listitem", ""][rng.usize(..2)]);
            for (number, item) in &given {
                let identity = refs.meaning(*number).map(|(identity, _)| identity);
                if let Some((_, now)) = rows.iter().find(|(row, _)| Some(Identity::of(row)) == identity) {
                    assert_eq!(now, item);
                    reached += 1;
                }
            }
            for (row, item) in rows {
                assert_eq!(*given.entry(refs.number(&row, &Source::Window(1)).unwrap()).or_insert(item), item);
            }
        }
        assert!(reached > 100);
    }
}
