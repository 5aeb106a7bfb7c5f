//! Deflate blocks with Huffman codes of their own (RFC 1951, section 3.2.7).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

const MIN_COPY_LENGTH: usize = 3;
pub(super) const MAX_COPY_LENGTH: usize = 258;
pub(super) const MAX_DISTANCE: usize = 32_768;

const END_OF_BLOCK: usize = 256;
const LITERALS_AND_LENGTHS: usize = 286;
const DISTANCES: usize = 30;
const MAX_CODE_LENGTH: u8 = 15;
/// How many symbols a block has: few enough to stay in the cache.
const MAX_SYMBOLS: usize = 1 << 14;
const DYNAMIC_BLOCK: u64 = 0b100;

/// Both alphabets share one table, which ends with a code that takes no bits.
const NO_CODE: u16 = (LITERALS_AND_LENGTHS + DISTANCES) as u16;
const TABLE_SIZE: usize = 512;

/// Up to three codes, each with extra bits: a pixel's literals, or a copy's length and distance.
struct Symbol {
    codes: [u16; 3],
    length_extra: u8,
    length_bits: u8,
    distance_extra: u16,
    distance_bits: u8,
}

pub(super) struct Block {
    symbols: Vec<Symbol>,
    counts: [u32; TABLE_SIZE],
    output: Bits,
}

impl Block {
    pub fn new() -> Self {
        Self { symbols: Vec::with_capacity(MAX_SYMBOLS), counts: [0; TABLE_SIZE], output: Bits::default() }
    }

    #[inline(always)]
    fn add(&mut self, symbol: Symbol) {
        symbol
            .codes
            .iter()
            .filter(|code| **code != NO_CODE)
            .for_each(|code| self.counts[usize::from(*code) % TABLE_SIZE] += 1);
        self.symbols.push(symbol);
        if self.symbols.len() == MAX_SYMBOLS {
            self.write();
        }
    }

    /// At most three.
    #[inline(always)]
    pub fn literals<const N: usize>(&mut self, bytes: [u8; N]) {
        let codes = std::array::from_fn(|index| bytes.get(index).map_or(NO_CODE, |byte| u16::from(*byte)));
        self.add(Symbol { codes, length_extra: 0, length_bits: 0, distance_extra: 0, distance_bits: 0 });
    }

    #[inline(always)]
    pub fn copy(&mut self, length: usize, distance: usize) {
        let (code, length_bits, length_extra) =
            if length == MAX_COPY_LENGTH { (28, 0, 0) } else { split(length - MIN_COPY_LENGTH, 2) };
        let (distance_code, distance_bits, distance_extra) = split(distance - 1, 1);
        let codes = [END_OF_BLOCK as u16 + 1 + code, LITERALS_AND_LENGTHS as u16 + distance_code, NO_CODE];
        self.add(Symbol { codes, length_extra: length_extra as u8, length_bits, distance_extra, distance_bits });
    }

    /// Writes the symbols so far as one block.
    fn write(&mut self) {
        let mut counts = std::mem::replace(&mut self.counts, [0; TABLE_SIZE]);
        counts[END_OF_BLOCK] = 1;
        let (literals, distances) = counts[..NO_CODE.into()].split_at(LITERALS_AND_LENGTHS);
        let mut codes = [(0, 0); TABLE_SIZE];
        codes[..NO_CODE.into()].copy_from_slice(&[huffman(literals), huffman(distances)].concat());

        let mut output = std::mem::take(&mut self.output);
        output.make_room(LITERALS_AND_LENGTHS + DISTANCES + self.symbols.len());
        output.push(DYNAMIC_BLOCK | ((LITERALS_AND_LENGTHS - 257) << 3 | (DISTANCES - 1) << 8 | 15 << 13) as u64, 17);
        // The codes' lengths are four bits each, and the three symbols that repeat one are left out.
        (0..19).for_each(|index| output.push(if index < 3 { 0 } else { 4 }, 3));
        codes[..NO_CODE.into()].iter().for_each(|(_, length)| output.push(reversed((*length).into(), 4), 4));

        for symbol in self.symbols.drain(..) {
            let [(mut bits, mut length), second, third] =
                symbol.codes.map(|code| codes[usize::from(code) % TABLE_SIZE]);
            let length_extra = (symbol.length_extra.into(), symbol.length_bits);
            let distance_extra = (u64::from(symbol.distance_extra), symbol.distance_bits);
            // No symbol has both.
            let last = (third.0 | distance_extra.0, third.1 + distance_extra.1);
            for (more, more_length) in [length_extra, second, last] {
                bits |= more << length;
                length += more_length;
            }
            output.push(bits, length);
        }
        output.push(codes[END_OF_BLOCK].0, codes[END_OF_BLOCK].1);
        self.output = output;
    }

    /// Ends with an empty stored block, which pads to a whole byte.
    pub fn finish(mut self) -> Vec<u8> {
        self.write();
        self.output.make_room(3);
        self.output.push(0, 3);
        self.output.push(0, (8 - self.output.pending_length) % 8);
        self.output.push(0xffff_0000, 32);
        self.output.bytes.truncate(self.output.written);
        self.output.bytes
    }
}

/// A length's or a distance's code, its count of extra bits, and those. Each power of two has `1 << steps` codes.
fn split(value: usize, steps: u32) -> (u16, u8, u16) {
    let extra_bits = (value | 1).ilog2().saturating_sub(steps);
    (
        ((extra_bits << steps) as usize + (value >> extra_bits)) as u16,
        extra_bits as u8,
        (value % (1 << extra_bits)) as u16,
    )
}

/// Each symbol's code as it is written, and its length.
fn huffman(counts: &[u32]) -> Vec<(u64, u8)> {
    // Rare symbols count for more until the longest code fits.
    let mut tries = (0..).map(|power| code_lengths(counts, 1 << power));
    let lengths = tries.find(|lengths| lengths.iter().all(|length| *length <= MAX_CODE_LENGTH)).unwrap_or_default();
    let mut codes = vec![(0, 0); counts.len()];
    let mut next = 0;
    for length in 1..=MAX_CODE_LENGTH {
        for symbol in (0..counts.len()).filter(|symbol| lengths[*symbol] == length) {
            codes[symbol] = (reversed(next, length), length);
            next += 1;
        }
        next <<= 1;
    }
    codes
}

fn code_lengths(counts: &[u32], min_count: u32) -> Vec<u8> {
    // Decoders want a complete code, which takes two symbols.
    let used = counts.iter().enumerate().filter(|(symbol, count)| **count > 0 || *symbol < 2);
    let mut trees: BinaryHeap<_> = used.map(|(symbol, count)| Reverse((min_count.max(*count), symbol))).collect();
    let mut parents = vec![None; counts.len()];
    while let (Some(Reverse((weight, one))), Some(Reverse((other_weight, other)))) = (trees.pop(), trees.pop()) {
        parents[one] = Some(parents.len());
        parents[other] = Some(parents.len());
        trees.push(Reverse((weight + other_weight, parents.len())));
        parents.push(None);
    }
    let mut depths = vec![0; parents.len()];
    for node in (0..parents.len()).rev() {
        depths[node] = parents[node].map_or(0, |parent: usize| depths[parent] + 1);
    }
    depths.truncate(counts.len());
    depths
}

/// Huffman codes go in with their highest bit first, and all else with its lowest.
fn reversed(code: u64, length: u8) -> u64 {
    code.reverse_bits() >> (64 - length)
}

#[derive(Default)]
struct Bits {
    bytes: Vec<u8>,
    written: usize,
    pending: u64,
    pending_length: u8,
}

impl Bits {
    fn make_room(&mut self, pushes: usize) {
        self.bytes.resize(self.written + 8 * pushes, 0);
    }

    /// At most 56 bits.
    #[inline(always)]
    fn push(&mut self, bits: u64, length: u8) {
        let pending = self.pending | bits << self.pending_length;
        let length = self.pending_length + length;
        self.bytes[self.written..self.written + 8].copy_from_slice(&pending.to_le_bytes());
        self.written += usize::from(length / 8);
        self.pending = pending >> (length & !7);
        self.pending_length = length % 8;
    }
}
