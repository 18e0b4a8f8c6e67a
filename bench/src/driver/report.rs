//! Markdown tables, and the figures that `publish.py` reads.

use serde_json::{Map, Value, json};

use crate::figure::{Figure, geometric_mean};
use crate::measure::Measured;
use crate::plan::{Peer, Section};
use crate::worker::output_of;

fn time(result: &Measured<'_>, peer: Peer) -> Option<Figure> {
    result.time(peer).map(Figure::nanoseconds)
}

/// How many times as fast as `peer` rtype is.
fn speedup(result: &Measured<'_>, peer: Peer) -> Option<Figure> {
    Some(time(result, peer)?.over(time(result, Peer::Rtype)?))
}

/// The rows that count in a table's mean, and the others. Where some are of real documents, only
/// those count.
fn split<'m, 'r>(measured: &'m [Measured<'r>]) -> (Vec<&'m Measured<'r>>, Vec<&'m Measured<'r>>) {
    let has_real = measured.iter().any(|result| result.row.is_on_real_document());
    measured.iter().partition(|result| !has_real || result.row.is_on_real_document())
}

fn mean(counted: &[&Measured<'_>], peer: Peer) -> Option<Figure> {
    let speedups = Vec::from_iter(counted.iter().filter_map(|result| speedup(result, peer)));
    let amounts = speedups.iter().map(|speedup| speedup.amount());
    (!speedups.is_empty()).then(|| Figure::multiple(geometric_mean(amounts)))
}

pub fn table(section: &Section, measured: &[Measured<'_>]) -> String {
    let line = |name: String, cell: &dyn Fn(Peer) -> Option<String>| {
        let cells = section.workers.iter().map(|worker| cell(worker.peer()).unwrap_or("–".into()));
        [name].into_iter().chain(cells).collect::<Vec<_>>()
    };
    let row = |result: &&Measured<'_>| {
        line(result.row.name(), &|peer| match peer {
            Peer::Rtype => Some(time(result, peer)?.to_string()),
            _ => Some(format!("{}, **{}**", time(result, peer)?, speedup(result, peer)?)),
        })
    };
    let (counted, others) = split(measured);
    let mut lines = vec![line("work".into(), &|peer| Some(peer.name().into()))];
    lines.extend(counted.iter().map(row));
    if counted.len() > 1 {
        lines.push(line("geometric mean".into(), &|peer| match peer {
            Peer::Rtype => Some(String::new()),
            _ => Some(format!("**{}**", mean(&counted, peer)?)),
        }));
    }
    lines.extend(others.iter().map(row));
    format!("### {}\n\n{}\n", section.title, markdown(&lines))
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

pub fn as_json(section: &Section, measured: &[Measured<'_>]) -> Value {
    let by_peer = |figure: &dyn Fn(Peer) -> Option<Figure>| {
        let entry = |peer: Peer| {
            let figure = figure(peer)?;
            let both = json!({"amount": figure.amount(), "text": figure.to_string()});
            Some((peer.name().to_owned(), both))
        };
        Map::from_iter(section.workers.iter().filter_map(|worker| entry(worker.peer())))
    };
    let row = |result: &Measured<'_>| {
        let times = by_peer(&|peer| time(result, peer));
        let speedups = by_peer(&|peer| speedup(result, peer));
        let is_real = result.row.is_on_real_document();
        (result.row.name(), json!({"times": times, "speedups": speedups, "is_real": is_real}))
    };
    json!({
        "part": section.part,
        "title": section.title,
        "table": table(section, measured),
        "rows": Map::from_iter(measured.iter().map(row)),
        "means": by_peer(&|peer| mean(&split(measured).0, peer)),
    })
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::select;

    /// The amount that a cell such as `1.41 ms` or `**2.43×**` stands for.
    fn read(cell: &str) -> f64 {
        let cell = cell.trim_matches(['*', '×']);
        let (digits, unit) = cell.split_once(' ').unwrap_or((cell, "ns"));
        let power = ["ns", "µs", "ms", "s"].iter().position(|&known| known == unit).unwrap();
        digits.parse::<f64>().unwrap() * 1e3f64.powi(power as i32)
    }

    /// Whether `printed` is `exact`, rounded to three digits.
    fn agrees(printed: f64, exact: f64) -> bool {
        (printed - exact).abs() <= 0.005_000_1 * 10f64.powf(exact.log10().floor())
    }

    #[test]
    fn printed_ratios_and_means_follow_from_the_printed_times() {
        let section = &select(&[], &[Peer::Rtype, Peer::SerdeJson])[0];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let measure = |row| {
                let size = 10f64.powf(9.0 * random.f64());
                let mut noisy =
                    || Vec::from_iter((0..7).map(|_| size * (0.2 + 5.0 * random.f64())));
                Measured {
                    row,
                    samples: [(Peer::Rtype, noisy()), (Peer::SerdeJson, noisy())].into(),
                }
            };
            let table = table(section, &Vec::from_iter(section.rows.iter().map(measure)));
            let (mut ratios, mut means) = (Vec::new(), 0);
            for line in table.trim().lines().skip(4) {
                let cells = Vec::from_iter(line.split('|').map(str::trim));
                if let Some((theirs, ratio)) = cells[3].split_once(", ") {
                    assert!(agrees(read(ratio), read(theirs) / read(cells[2])), "{line}");
                    ratios.push(read(ratio));
                } else {
                    let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
                    assert!(agrees(read(cells[3]), mean), "{table}");
                    means += 1;
                }
            }
            assert_eq!((ratios.len(), means), (section.rows.len(), 1));
        }
    }

    #[test]
    fn a_slow_spell_or_one_slow_turn_leaves_the_ratio_as_it_is() {
        let row = &select(&[], &Peer::ALL)[0].rows[0];
        let ours = vec![700.0, 700.0, 700.0, 700.0, 500.0, 500.0, 500.0];
        let theirs = vec![1400.0, 1400.0, 1400.0, 1400.0, 1000.0, 1000.0, 9000.0];
        let samples = [(Peer::Rtype, ours), (Peer::SerdeJson, theirs)].into();
        let speedup = speedup(&Measured { row, samples }, Peer::SerdeJson).unwrap();
        assert!((speedup.amount() - 2.0).abs() < 0.02, "{speedup}");
    }
}
