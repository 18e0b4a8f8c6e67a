//! What runs before a cold call, to push its data out of the caches and its branches out of the
//! predictor.

use std::hint::black_box;

/// More than the last-level cache of most processors.
const MEMORY: usize = 64 << 20;
const CACHE_LINE: usize = 64;

pub(crate) struct OtherWork {
    memory: Vec<u8>,
    random: fastrand::Rng,
}

impl OtherWork {
    pub(crate) fn new() -> Self {
        Self { memory: vec![1; MEMORY], random: fastrand::Rng::with_seed(1) }
    }

    pub(crate) fn run(&mut self) {
        for line in self.memory.chunks_mut(CACHE_LINE) {
            line[0] = line[0].wrapping_add(1);
        }
        black_box(&mut self.memory);
        let functions = BRANCHY.as_flattened();
        for _ in 0..8 * functions.len() {
            functions[self.random.usize(..functions.len())](self.random.u64(..));
        }
    }
}

/// Sixteen branches that nothing can predict. The parameters keep the copies apart.
fn branchy<const ROW: u64, const COLUMN: u64>(bits: u64) {
    macro_rules! branches {
        ($($bit:literal)*) => {$(
            if bits & (1 << $bit) != 0 {
                black_box(ROW << 16 | COLUMN << 8 | $bit);
            }
        )*};
    }
    branches!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
}

macro_rules! square {
    ($($index:literal)*) => { square!(@rows [$($index)*] $($index)*) };
    (@rows $columns:tt $($row:literal)*) => { [$(square!(@row $row $columns)),*] };
    (@row $row:literal [$($column:literal)*]) => { [$(branchy::<$row, $column>),*] };
}

/// About 9,000 branches in 200 KB of code.
static BRANCHY: [[fn(u64); 24]; 24] =
    square!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23);
