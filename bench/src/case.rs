//! A piece of work, and the ways to time it.

use std::fmt::Debug;
use std::hint::black_box;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

/// Long enough that reading the clock does not show.
const SHORTEST_BATCH: Duration = Duration::from_micros(50);
const SHORTEST_ROUND: Duration = Duration::from_millis(2);
/// A round that has lasted this long makes do with fewer than three batches.
const LONG_ROUND: Duration = Duration::from_millis(40);

/// A piece of work that gives a result.
pub struct Case {
    work: Box<dyn Work>,
    calls_in_batch: u32,
}

impl Case {
    /// A case that times `work`. `describe` turns a result into JSON, outside the timing.
    pub fn new<T>(
        mut work: impl FnMut() -> T + 'static,
        describe: impl Fn(T) -> String + 'static,
    ) -> Self {
        Self::of((), move |()| work(), move |(), result| describe(result))
    }

    /// A case whose result prints as JSON already: a number, a `bool` or a list of them.
    pub fn plain<T: Debug>(work: impl FnMut() -> T + 'static) -> Self {
        Self::new(work, |result| format!("{result:?}"))
    }

    /// A case whose result is what it leaves in `state`.
    pub fn changing<S: 'static>(
        state: S,
        work: impl Fn(&mut S) + 'static,
        describe: impl Fn(&S) -> String + 'static,
    ) -> Self {
        Self::of(state, move |state| work(black_box(state)), move |state, ()| describe(state))
    }

    /// A case that uses up an input in each call. `make` runs before the clock starts.
    pub fn consuming<I: 'static, T>(
        make: impl Fn() -> I + 'static,
        mut work: impl FnMut(I) -> T + 'static,
        describe: impl Fn(T) -> String + 'static,
    ) -> Self {
        let parts = Parts {
            state: Vec::new(),
            prepare: move |inputs: &mut Vec<I>, calls| inputs.extend((0..calls).map(|_| make())),
            work: move |inputs: &mut Vec<I>| work(inputs.pop().expect("each call has an input")),
            describe: move |_: &Vec<I>, result| describe(result),
        };
        Self { work: Box::new(parts), calls_in_batch: 1 }
    }

    /// A case that appends JSON to a buffer, which is cleared and used again.
    pub fn reusing_buffer(append: impl Fn(&mut Vec<u8>) + 'static) -> Self {
        let work = move |buffer: &mut Vec<u8>| {
            buffer.clear();
            append(buffer);
        };
        Self::changing(Vec::with_capacity(4096), work, |buffer| crate::text(buffer.clone()))
    }

    fn of<S: 'static, T>(
        state: S,
        work: impl FnMut(&mut S) -> T + 'static,
        describe: impl Fn(&S, T) -> String + 'static,
    ) -> Self {
        let prepare = |_: &mut S, _| {};
        Self { work: Box::new(Parts { state, prepare, work, describe }), calls_in_batch: 1 }
    }

    pub(crate) fn answer(&mut self) -> String {
        self.work.answer()
    }

    pub(crate) fn once(&mut self) -> f64 {
        // The clock's own code must not be cold.
        black_box(Instant::now().elapsed());
        self.work.time(1).as_nanos() as f64
    }

    pub(crate) fn repeat(&mut self, calls: NonZeroU32) -> f64 {
        self.work.time(calls.get()).as_nanos() as f64
    }

    /// The time of one call in the fastest of several batches, since noise only adds.
    pub(crate) fn warm(&mut self) -> f64 {
        let (start, mut batches, mut best) = (Instant::now(), 0, Duration::MAX);
        while start.elapsed() < if batches < 3 { LONG_ROUND } else { SHORTEST_ROUND }
            || batches == 0
        {
            let time = self.work.time(self.calls_in_batch);
            (batches, best) = (batches + 1, best.min(time));
            if time < SHORTEST_BATCH {
                self.calls_in_batch *= 2;
                (batches, best) = (0, Duration::MAX);
            }
        }
        best.as_nanos() as f64 / f64::from(self.calls_in_batch)
    }
}

trait Work {
    /// The time of so many calls. The last result is dropped after the clock stops.
    fn time(&mut self, calls: u32) -> Duration;

    fn answer(&mut self) -> String;
}

struct Parts<S, P, W, D> {
    state: S,
    /// Readies the state for so many calls.
    prepare: P,
    work: W,
    describe: D,
}

impl<S, T, P, W: FnMut(&mut S) -> T, D> Parts<S, P, W, D> {
    // With this as its only caller, the work is inlined into the loop.
    #[inline(never)]
    fn run(&mut self, mut calls: u32) -> (Duration, T) {
        let start = Instant::now();
        loop {
            let result = black_box((self.work)(&mut self.state));
            calls -= 1;
            if calls == 0 {
                return (start.elapsed(), result);
            }
        }
    }
}

impl<S, T, P, W, D> Work for Parts<S, P, W, D>
where
    P: Fn(&mut S, u32),
    W: FnMut(&mut S) -> T,
    D: Fn(&S, T) -> String,
{
    fn time(&mut self, calls: u32) -> Duration {
        (self.prepare)(&mut self.state, calls);
        self.run(calls).0
    }

    fn answer(&mut self) -> String {
        (self.prepare)(&mut self.state, 1);
        let (_, result) = self.run(1);
        (self.describe)(&self.state, result)
    }
}
