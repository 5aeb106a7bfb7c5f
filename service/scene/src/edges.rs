//! Blobs of edges. Edges don't care which of ink and paper is the darker, nor about gentle gradients.

use model::{Pixels, Rect};

use crate::shapes::{Outline, outline_of};

/// Less is a gradient, or noise from compression.
const MIN_STEP: u8 = 17;
/// Anything taller is no line of text and no icon.
pub(crate) const MAX_BLOB_HEIGHT: i32 = 96;
/// A straight edge this long, and longer than its blob is tall, is no part of a letter.
const MIN_RULE_LENGTH: i32 = 24;
/// In a frame, straight edges from this length on are taken out, which frees the text that touches them.
const MIN_WALL_LENGTH: i32 = 13;

/// So many pixels are compared at once.
const CHUNK_PIXELS: usize = 16;

// What a pixel of the map is.
const OVER_A_STEP: u8 = 1;
const BEFORE_A_STEP: u8 = 2;
const EDGE: u8 = OVER_A_STEP | BEFORE_A_STEP;
const WALL: u8 = 4;

/// Edge pixels side by side.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub y: i32,
    pub start: i32,
    pub end: i32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Blob {
    pub bounds: Rect,
    pub outline: Option<Outline>,
}

pub(crate) struct Edges {
    map: Vec<u8>,
    width: usize,
    /// Letters, words and icons.
    pub blobs: Vec<Blob>,
    /// Closed outlines that are large enough to hold text.
    pub frames: Vec<Blob>,
    level_walls: Vec<Rect>,
}

impl Edges {
    pub fn of(pixels: &Pixels) -> Self {
        let width = pixels.size.width as usize;
        let mut edges =
            Self { map: steps(pixels), width, blobs: Vec::new(), frames: Vec::new(), level_walls: Vec::new() };
        let mut framed = Vec::new();
        let mut underlined = Vec::new();
        for runs in connected(&edges.runs()) {
            let (outer, bounds) = extent(&runs);
            let (across, down) = edges.longest_straight(&runs);
            let outline = outline_of(&runs, outer, across, down);
            let holds_text = outline.is_some() && bounds.height >= 14 && bounds.width > 28;
            let is_rule = across >= MIN_RULE_LENGTH.max(bounds.height) || (down >= 18 && bounds.width <= 3);
            if holds_text || is_rule || bounds.height > MAX_BLOB_HEIGHT {
                if holds_text {
                    edges.frames.push(Blob { bounds, outline });
                }
                if outline.is_none() && (8..=40).contains(&bounds.height) && down < 18 {
                    edges.take_out_walls(&runs, &mut underlined);
                } else {
                    edges.take_out_walls(&runs, &mut framed);
                }
            } else {
                edges.blobs.push(Blob { bounds, outline });
            }
        }
        // A frame's round corners are thin, but so are some letters.
        edges.add_remains(framed, |bounds, mass| {
            bounds.width.min(bounds.height) > 3 && mass * 10 > 38 * bounds.width.max(bounds.height)
        });
        edges.add_remains(underlined, |_, _| true);
        edges
    }

    fn add_remains(&mut self, mut remains: Vec<Run>, is_kept: impl Fn(Rect, i32) -> bool) {
        remains.sort_unstable_by_key(|run| (run.y, run.start));
        for runs in connected(&remains) {
            let (_, bounds) = extent(&runs);
            let mass = runs.iter().map(|run| run.end - run.start).sum();
            if bounds.height <= MAX_BLOB_HEIGHT && is_kept(bounds, mass) {
                self.blobs.push(Blob { bounds, outline: None });
            }
        }
    }

    /// The rectangles between walls. Fields that touch each other have no outline of their own.
    pub fn rooms(&self) -> Vec<Rect> {
        let mut walls = self.level_walls.clone();
        walls.sort_unstable_by_key(|wall| wall.y);
        let room_under = |(index, top): (usize, &Rect)| {
            let mut near = walls[index + 1..].iter().take(2000).take_while(|wall| wall.y <= top.y + MAX_BLOB_HEIGHT);
            let bottom =
                near.find(|wall| wall.y > top.y && wall.x < top.centre().x && wall.right() > top.centre().x)?;
            let room = Rect::new(top.x, top.y + 1, top.width, bottom.y - top.y);
            let has_side = |x: i32| self.has_wall(room.centre().y, (x - 3).max(0), x + 3);
            let is_closed = bottom.x <= top.x + 8 && bottom.right() >= top.right() - 8;
            (room.height >= 14 && is_closed && has_side(room.x) && has_side(room.right())).then_some(room)
        };
        walls.iter().enumerate().filter_map(room_under).collect()
    }

    /// Whether a frame or a separator crosses the row `y` from `start` to `end`.
    pub fn has_wall(&self, y: i32, start: i32, end: i32) -> bool {
        (start..end).any(|x| self.at(x, y) & WALL != 0)
    }

    fn at(&self, x: i32, y: i32) -> u8 {
        self.map.get((y as usize).wrapping_mul(self.width).wrapping_add(x as usize)).copied().unwrap_or(0)
    }

    fn runs(&self) -> Vec<Run> {
        let mut runs = Vec::new();
        for (y, row) in (0..).zip(self.map.chunks_exact(self.width)) {
            let mut x = 0;
            while x < row.len() {
                if row[x..].first_chunk::<16>() == Some(&[0; 16]) {
                    x += 16;
                    continue;
                }
                x += row[x..].iter().take(16).take_while(|pixel| **pixel == 0).count();
                let length = row[x..].iter().take_while(|pixel| **pixel != 0).count();
                if length > 0 {
                    runs.push(Run { y, start: x as i32, end: (x + length) as i32 });
                }
                x += length;
            }
        }
        runs
    }

    /// Calls `found` with each stretch of edge that is exactly level or upright.
    fn straight(&self, runs: &[Run], mut found: impl FnMut(Rect)) {
        for run in runs {
            let mut x = run.start;
            while x < run.end {
                let y = run.y;
                let kind = self.at(x, y);
                if kind == OVER_A_STEP {
                    let length = (x..run.end).take_while(|x| self.at(*x, y) == kind).count() as i32;
                    found(Rect::new(x, y, length, 1));
                    x += length;
                    continue;
                }
                if kind == BEFORE_A_STEP && self.at(x, y - 1) != kind {
                    found(Rect::new(x, y, 1, (y..).take_while(|y| self.at(x, *y) == kind).count() as i32));
                }
                x += 1;
            }
        }
    }

    fn longest_straight(&self, runs: &[Run]) -> (i32, i32) {
        let mut across = 0;
        let mut down = 0;
        self.straight(runs, |line| {
            across = across.max(line.width);
            down = down.max(line.height);
        });
        (across, down)
    }

    fn take_out_walls(&mut self, runs: &[Run], remains: &mut Vec<Run>) {
        let mut walls = Vec::new();
        self.straight(runs, |line| {
            if line.width.max(line.height) >= MIN_WALL_LENGTH {
                walls.push(line);
            }
        });
        for wall in walls {
            if wall.width >= MIN_RULE_LENGTH {
                self.level_walls.push(wall);
            }
            for y in wall.y..wall.bottom() {
                self.map[y as usize * self.width..][wall.x as usize..wall.right() as usize].fill(WALL);
            }
        }
        for run in runs {
            let mut start = run.start;
            let row = &self.map[run.y as usize * self.width..][run.start as usize..run.end as usize];
            for piece in row.split(|pixel| pixel & EDGE == 0) {
                let end = start + piece.len() as i32;
                if end > start {
                    remains.push(Run { y: run.y, start, end });
                }
                start = end + 1;
            }
        }
    }
}

/// Marks the pixels whose neighbour below or to the right has another colour.
fn steps(pixels: &Pixels) -> Vec<u8> {
    let width = pixels.size.width as usize;
    let all = pixels.data.as_chunks::<4>().0;
    let mut map = vec![0; all.len()];
    for (y, marks) in map.chunks_exact_mut(width).enumerate() {
        let row = &all[y * width..][..width];
        let below = all.get((y + 1) * width..(y + 2) * width).unwrap_or(row);
        let own = row.as_chunks().0;
        let right = row[1..].as_chunks().0;
        for (((marks, own), right), below) in
            marks.as_chunks_mut().0.iter_mut().zip(own).zip(right).zip(below.as_chunks().0)
        {
            // Most of a window is plain.
            if own != right || own != below {
                *marks = steps_of::<CHUNK_PIXELS>(own, right, below);
            }
        }
        for x in right.len() * CHUNK_PIXELS..width - 1 {
            [marks[x]] = steps_of(&[row[x]], &[row[x + 1]], &[below[x]]);
        }
    }
    map
}

fn steps_of<const N: usize>(own: &[[u8; 4]; N], right: &[[u8; 4]; N], below: &[[u8; 4]; N]) -> [u8; N] {
    let mut channels = [[0; 4]; N];
    let neighbours = right.as_flattened().iter().zip(below.as_flattened());
    for ((channel, own), (right, below)) in
        channels.as_flattened_mut().iter_mut().zip(own.as_flattened()).zip(neighbours)
    {
        *channel = (u8::from(own.abs_diff(*below) > MIN_STEP) * OVER_A_STEP)
            | (u8::from(own.abs_diff(*right) > MIN_STEP) * BEFORE_A_STEP);
    }
    channels.map(u32::from_le_bytes).map(|bits| (bits | bits >> 8 | bits >> 16) as u8)
}

/// The box of the runs, and of what they are the edges of: an edge is marked on the pixel before it.
fn extent(runs: &[Run]) -> (Rect, Rect) {
    let (left, right) = runs.iter().fold((i32::MAX, 0), |(left, right), run| (left.min(run.start), right.max(run.end)));
    let top = runs[0].y;
    let bottom = runs[runs.len() - 1].y + 1;
    let dx = i32::from(right - left > 1);
    let dy = i32::from(bottom - top > 1);
    let outer = Rect::new(left, top, right - left, bottom - top);
    let inner = Rect::new(left + dx, top + dy, outer.width - dx, outer.height - dy);
    (outer, inner)
}

/// Disjoint sets, with union and find.
pub(crate) struct UnionFind(Vec<u32>);

impl UnionFind {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// Its group's first member.
    pub fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] as usize != member {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    pub fn join(&mut self, one: usize, other: usize) {
        let one = self.root(one);
        let other = self.root(other);
        self.0[one.max(other)] = one.min(other) as u32;
    }
}

/// `runs` are in reading order. Returns each blob's.
fn connected(runs: &[Run]) -> Vec<Vec<Run>> {
    let mut groups = UnionFind::new(runs.len());
    let mut first_above = 0;
    for (index, run) in runs.iter().enumerate() {
        while (runs[first_above].y, runs[first_above].end) < (run.y - 1, run.start) {
            first_above += 1;
        }
        let touching = (first_above..index).take_while(|at| runs[*at].y < run.y && runs[*at].start <= run.end);
        for above in touching {
            groups.join(above, index);
        }
    }
    let mut sizes = vec![0; runs.len()];
    for index in 0..runs.len() {
        sizes[groups.root(index)] += 1;
    }
    let mut blobs: Vec<Vec<Run>> = Vec::new();
    let mut numbers = vec![0; runs.len()];
    for (index, run) in runs.iter().enumerate() {
        let root = groups.root(index);
        if root == index {
            numbers[index] = blobs.len();
            blobs.push(Vec::with_capacity(sizes[index]));
        }
        blobs[numbers[root]].push(*run);
    }
    blobs
}
