//! Builds a worker for each library, has them take turns, and prints how they compare.

mod agreement;
mod build_cost;
mod documents;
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
use plan::Peer;
use worker::Profile;

const USAGE: &str = "\
Times rtype beside its peers. RTYPE_SHARED names the folder that holds `corpora`.

usage: cargo run --release -- [options] [filter...]
       cargo run --release -- build-cost
       cargo run -- check

  filter         only the rows whose name holds one of these, such as `decode/` or `twitter:cold`
  --peers a,b    only these beside rtype: serde_json, sonic-rs, hand-written, derived, rmp-serde,
                 zerompk, ciborium, cbor4ii, postcard, axum, no-rules, facet, bevy_reflect, go
  --rounds n     turns that each library takes on each row (21)
  --no-build     use the workers as they were last built
  build-cost     the size and build times of a crate of 300 structs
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
    let (mut rounds, mut profile, mut builds) = (21, Profile::Release, true);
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
            Value(word) if word == "check" => profile = Profile::Check,
            Value(filter) => filters.push(filter.string()?),
            _ => return Err(argument.unexpected().into()),
        }
    }
    ensure!(rounds > 0, "expected at least one round");
    let sections = plan::select(&filters, &peers);
    ensure!(!sections.is_empty(), "no row's name holds any of {filters:?}; see `--help`");

    let mut bench = Bench::start(&sections, profile, builds, documents::write()?)?;
    if profile == Profile::Check {
        for section in &sections {
            for row in section.rows.chunk_by(|a, b| a.case == b.case).map(|same| &same[0]) {
                println!("{}: {} libraries agree", row.case, bench.check(section, row)?.len());
            }
        }
        return Ok(());
    }

    let (mut tables, mut results) = (String::new(), Vec::new());
    let mut own_tables = plan::OWN_REPORTS.map(|_| String::new());
    for section in &sections {
        let measured = section.rows.iter().map(|row| bench.measure(section, row, rounds));
        let measured = measured.collect::<Result<Vec<_>>>()?;
        let table = report::table(section, &measured, bench.has_go());
        print!("{table}");
        let case = &section.rows[0].case;
        let own = plan::OWN_REPORTS.iter().position(|(start, _)| case.starts_with(start));
        *own.map_or(&mut tables, |index| &mut own_tables[index]) += &table;
        results.extend(measured.iter().map(report::as_json));
    }
    let setting = report::setting(rounds);
    print!("{setting}");
    // A report is fit to publish only with all its rows and peers.
    let folder = output_folder("report")?;
    for ((start, name), tables) in plan::OWN_REPORTS.into_iter().zip(own_tables) {
        if (filters.is_empty() || filters.iter().any(|it| it == start)) && peers == Peer::ALL {
            fs::write(folder.join(name).with_extension("md"), tables + &setting)?;
        }
    }
    if filters.is_empty() && peers == Peer::ALL {
        fs::write(folder.join("times.md"), tables + &setting)?;
        fs::write(folder.join("times.json"), serde_json::to_vec_pretty(&results)?)?;
    }
    Ok(())
}
