//! Builds a worker for each library, has them take turns, and prints how they compare.

mod agreement;
mod build_cost;
mod documents;
mod figure;
mod measure;
mod plan;
mod published;
mod report;
mod structs;
mod worker;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use lexopt::prelude::*;

use measure::Bench;
use plan::{Mode, Peer};
use worker::Profile;

const USAGE: &str = "\
Times rtype beside its peers. RTYPE_SHARED names the folder that holds `corpora`. The first run
fetches further documents with `npm`.

usage: cargo run --release -- [options] [filter...]
       cargo run --release -- build
       cargo run --release -- build-cost
       cargo run -- check

  filter         only the rows whose name holds one of these, such as `decode/` or `:cold`
  --peers a,b    only these beside rtype: serde_json, sonic-rs, simd-json, hand-written, derived,
                 rmp-serde, zerompk, ciborium, cbor4ii, postcard, axum, no-rules, facet,
                 bevy_reflect, go
  --rounds n     turns that each library takes on each row (21)
  --no-build     use the workers as they were last built
  build          build the workers, and time nothing
  build-cost     the sizes and build times of generated programs
  check          build without optimising, and only check that the results agree
";

fn crate_folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A folder for what a run writes.
fn output_folder(name: &str) -> Result<PathBuf> {
    let folder = crate_folder().join("target").join(name);
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

fn main() -> Result<()> {
    let (mut filters, mut peers) = (Vec::new(), Peer::ALL.to_vec());
    let (mut rounds, mut profile, mut builds) = (21, Profile::Best, true);
    let mut only_builds = false;
    let mut arguments = lexopt::Parser::from_env();
    while let Some(argument) = arguments.next()? {
        match argument {
            Long("help") | Short('h') => {
                print!("{USAGE}");
                return Ok(());
            }
            Long("peers") => {
                let names = format!("rtype,{}", arguments.value()?.string()?);
                peers = names.split(',').map(Peer::named).collect::<Result<_>>()?;
            }
            Long("rounds") => rounds = arguments.value()?.parse()?,
            Long("no-build") => builds = false,
            Value(word) if word == "build-cost" => return build_cost::run(),
            Value(word) if word == "build" => only_builds = true,
            Value(word) if word == "check" => profile = Profile::Check,
            Value(filter) => filters.push(filter.string()?),
            _ => return Err(argument.unexpected().into()),
        }
    }
    ensure!(rounds > 0, "expected at least one round");
    let sections = plan::select(&filters, &peers);
    ensure!(!sections.is_empty(), "no row's name holds any of {filters:?}; see `--help`");

    let mut bench = Bench::start(&sections, profile, builds, documents::write(profile)?)?;
    if only_builds {
        return Ok(());
    }
    if profile == Profile::Check {
        for section in &sections {
            for row in section.rows.iter().filter(|row| row.mode != Mode::Cold) {
                println!("{}: {} libraries agree", row.case, bench.check(section, row)?.len());
            }
        }
        return Ok(());
    }

    let mut results = Vec::new();
    for section in &sections {
        let measured = section.rows.iter().map(|row| bench.measure(section, row, rounds));
        let measured = measured.collect::<Result<Vec<_>>>()?;
        print!("{}", report::table(section, &measured));
        results.push(report::as_json(section, &measured));
    }
    let setting = report::setting(rounds);
    print!("{setting}");
    // A report is fit to publish only with all its rows and peers.
    if filters.is_empty() && peers == Peer::ALL {
        save("times", &serde_json::json!({"sections": results, "setting": setting}))?;
    }
    Ok(())
}

/// Leaves a report for `publish.py`.
fn save(name: &str, report: &serde_json::Value) -> Result<()> {
    let path = output_folder("report")?.join(name).with_extension("json");
    Ok(fs::write(path, serde_json::to_vec_pretty(report)?)?)
}
