//! Times the two libraries, or runs one of them for a profiler.

use std::hint::black_box;
use std::time::{Duration, Instant};

use crate::{Case, Document, Library, Outcome, check};

/// Goes over all documents of a case once, and returns the time that took.
type Pass<'a> = &'a dyn Fn() -> Duration;

pub fn run<T>(mode: &str, name: &str, case: &Case<T>, documents: &[Document]) -> Outcome {
    // Some fixtures are invalid on purpose.
    let (mut texts, mut values) = (Vec::new(), Vec::new());
    for text in documents.iter().map(|document| document.text) {
        if (case.serde.read)(text).is_ok() {
            let value = (case.rtype.read)(text)?;
            check::same_output(Ok((case.rtype.write)(&value)?), &|| (case.serde.write)(&value))?;
            texts.push(text);
            values.push(value);
        }
    }
    if texts.is_empty() {
        return Err("no document was read".into());
    }

    let read = |library: &Library<T>| time(texts.iter().map(|text| (library.read)(text)));
    let write = |library: &Library<T>| time(values.iter().map(library.write));
    let reads: [Pass; 2] = [&|| read(&case.rtype), &|| read(&case.serde)];
    let writes: [Pass; 2] = [&|| write(&case.rtype), &|| write(&case.serde)];
    match mode {
        "bench" => {
            let size: usize = texts.iter().map(|text| text.len()).sum();
            println!("[{name:?}, {size}, {:?}, {:?}]", best(reads), best(writes));
        }
        "read-rtype" => profiled(reads[0]),
        "read-serde" => profiled(reads[1]),
        "write-rtype" => profiled(writes[0]),
        "write-serde" => profiled(writes[1]),
        _ => return Err(format!("unknown mode `{mode}`").into()),
    }
    Ok(())
}

/// The results are dropped after the clock stops.
fn time<T>(work: impl Iterator<Item = T>) -> Duration {
    let start = Instant::now();
    let _results = black_box(work.collect::<Vec<T>>());
    start.elapsed()
}

/// The shortest time of each pass in seconds. They take turns, three runs at a time.
fn best(passes: [Pass; 2]) -> [f64; 2] {
    let mut best = [Duration::MAX; 2];
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < 7 || start.elapsed() < Duration::from_millis(700) {
        for (best, pass) in best.iter_mut().zip(passes) {
            *best = pass().min(pass()).min(pass()).min(*best);
        }
        rounds += 1;
    }
    best.map(|time| time.as_secs_f64())
}

/// Callgrind counts inside the function of this name.
#[inline(never)]
fn profiled(pass: Pass) {
    black_box(pass());
}
