//! Markdown tables, and the figures that `publish.py` plots.

use serde_json::{Map, Value, json};

use crate::measure::Measured;
use crate::plan::{Mode, Peer, Section, Target};
use crate::worker::output_of;

/// The lower quartile, the median and the upper quartile.
fn quartiles(samples: impl IntoIterator<Item = f64>) -> [f64; 3] {
    let mut sorted = Vec::from_iter(samples);
    sorted.sort_by(f64::total_cmp);
    [1, 2, 3].map(|quarter| sorted[(sorted.len() - 1) * quarter / 4])
}

impl Measured<'_> {
    /// How many times as fast as `peer` rtype is, round by round.
    fn speedup(&self, peer: Peer) -> Option<[f64; 3]> {
        let pairs = self.samples.get(&peer)?.iter().zip(&self.samples[&Peer::Rtype]);
        Some(quartiles(pairs.map(|(theirs, ours)| theirs / ours)))
    }

    fn median(&self, peer: Peer) -> f64 {
        quartiles(self.samples[&peer].iter().copied())[1]
    }

    fn amount(&self, peer: Peer) -> String {
        match self.median(peer) {
            slowdown if self.row.mode == Mode::Scaling => format!("{:.2}× one", 2.0 / slowdown),
            nanos @ ..1e3 => format!("{} ns", three_digits(nanos)),
            nanos @ ..1e6 => format!("{} µs", three_digits(nanos / 1e3)),
            nanos => format!("{} ms", three_digits(nanos / 1e6)),
        }
    }
}

fn three_digits(number: f64) -> String {
    let decimals = [100.0, 10.0, 0.1, 0.01].iter().filter(|&&limit| number < limit).count();
    format!("{number:.decimals$}")
}

pub fn table(section: &Section, measured: &[Measured<'_>], has_go: bool) -> String {
    let peers: Vec<_> = section.workers[1..].iter().map(|worker| worker.peer()).collect();
    let absent = |peer| if peer == Peer::Go && !has_go { "not installed" } else { "–" }.to_owned();
    let line = |name: String, own: String, cell: &dyn Fn(Peer) -> Option<String>, verdict| {
        let cells = peers.iter().map(|&peer| cell(peer).unwrap_or_else(|| absent(peer)));
        [name, own].into_iter().chain(cells).chain([verdict]).collect::<Vec<_>>()
    };
    let name = |peer: Peer| Some(peer.name().to_owned());
    let mut lines = vec![line("work".into(), "rtype".into(), &name, "target".into())];
    for result in measured {
        let cell = |peer| {
            let [low, median, high] = result.speedup(peer)?.map(three_digits);
            Some(format!("{}, **{median}×** ({low}–{high})", result.amount(peer)))
        };
        let verdict = verdict(&result.row.targets, |peer| Some(result.speedup(peer)?[1]));
        lines.push(line(result.row.name(), result.amount(Peer::Rtype), &cell, verdict));
    }
    if !section.mean_targets.is_empty() {
        let mean = |peer| geometric_mean(measured, peer);
        let cell = |peer| Some(format!("**{}×**", three_digits(mean(peer)?)));
        let verdict = verdict(&section.mean_targets, mean);
        lines.push(line("geometric mean".into(), String::new(), &cell, verdict));
    }
    if lines[1..].iter().all(|line| line.last().is_some_and(String::is_empty)) {
        lines.iter_mut().for_each(|line| drop(line.pop()));
    }
    format!("### {}\n\n{}\n", section.title, markdown(&lines))
}

fn geometric_mean(measured: &[Measured<'_>], peer: Peer) -> Option<f64> {
    let logs: Vec<_> = measured.iter().filter_map(|row| Some(row.speedup(peer)?[1].ln())).collect();
    (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
}

/// The targets that were missed, or else those that were met. One with no figure is neither.
fn verdict(targets: &[Target], speedup: impl Fn(Peer) -> Option<f64>) -> String {
    let (mut met, mut missed) = (Vec::new(), Vec::new());
    for &(peer, multiple) in targets {
        let Some(found) = speedup(peer) else { continue };
        let list = if found >= multiple { &mut met } else { &mut missed };
        list.push(format!("{multiple}× {}", peer.name()));
    }
    match (met.is_empty(), missed.is_empty()) {
        (_, false) => format!("**missed** {}", missed.join(", ")),
        (false, true) => format!("met {}", met.join(", ")),
        (true, true) => String::new(),
    }
}

/// A table whose columns line up in a terminal too. The first line is the heading.
pub fn markdown(lines: &[Vec<String>]) -> String {
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
    let widths: Vec<_> = (0..lines[0].len()).filter_map(width).collect();
    let rule = widths.iter().map(|&width| "-".repeat(width)).collect();
    let render = |line: &Vec<String>| {
        let cells = line.iter().zip(&widths).map(|(cell, &width)| format!("| {cell:width$} "));
        cells.chain(["|\n".into()]).collect::<String>()
    };
    [&lines[0], &rule].into_iter().chain(&lines[1..]).map(render).collect()
}

pub fn as_json(result: &Measured<'_>) -> Value {
    let entry = |&peer: &Peer| {
        let figures = json!({"median": result.median(peer), "speedup": result.speedup(peer)});
        (peer.name().to_owned(), figures)
    };
    json!({"row": result.row.name(), "peers": Map::from_iter(result.samples.keys().map(entry))})
}

/// The processor and the compiler.
pub fn machine() -> String {
    let about = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let fact = |wanted: &str| {
        let mut facts = about.lines().filter_map(|line| line.split_once(": "));
        facts.find(|(name, _)| name.trim() == wanted).map_or("unknown", |(_, fact)| fact)
    };
    // A virtual machine may give one name to several generations.
    let [name, family, model] = ["model name", "cpu family", "model"].map(fact);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let rust = output_of("rustc", &["--version"]).unwrap_or_default();
    let system = std::env::consts::OS;
    format!("{name} (family {family}, model {model}), {cores} cores, {system}; {rust}")
}

pub fn setting(rounds: usize) -> String {
    let go = output_of("go", &["env", "GOVERSION"]).unwrap_or("Go is not installed".into());
    format!("Measured in {rounds} rounds on {}; {go}.\n", machine())
}
