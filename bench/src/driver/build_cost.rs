//! What a crate of many structs costs to build, with rtype and with serde.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::worker::{cargo, succeed};
use crate::{crate_folder, output_folder, report, structs};

const STRUCTS: usize = 300;
/// Enough to bring in all of a library's shared code, so that the rest is the structs' own.
const FEW_STRUCTS: usize = 50;

/// A generated crate that uses one library, with cargo's default settings.
struct Project {
    folder: PathBuf,
    derives: &'static str,
    bound: &'static str,
    json: &'static str,
}

/// Seconds on the clock, and of processor time where the system tells.
#[derive(Clone, Copy)]
struct Time {
    elapsed: f64,
    processor: Option<f64>,
}

struct Cost {
    /// Each step's name, its time, and the share of serde's time that is the target.
    times: Vec<(&'static str, Time, f64)>,
    size: u64,
    size_per_struct: f64,
    output: Vec<u8>,
}

impl Project {
    fn rtype() -> Result<Self> {
        let dependency = format!("rtype = {{ path = {:?} }}", crate_folder().join(".."));
        let folder = Self::create("rtype", &dependency)?;
        Ok(Self { folder, derives: "rtype::Reflect", bound: "rtype::Reflect", json: "rtype::json" })
    }

    fn serde() -> Result<Self> {
        let dependencies =
            "serde = { version = \"1\", features = [\"derive\"] }\nserde_json = \"1\"";
        Ok(Self {
            folder: Self::create("serde", dependencies)?,
            derives: "serde::Serialize, serde::Deserialize",
            bound: "serde::Serialize + serde::de::DeserializeOwned",
            json: "serde_json",
        })
    }

    fn create(name: &str, dependencies: &str) -> Result<PathBuf> {
        let folder = output_folder(&format!("build-cost/{name}"))?;
        fs::create_dir_all(folder.join("src"))?;
        let package = "[package]\nname = \"many\"\nedition = \"2024\"\n\n[workspace]";
        // Cargo builds what comes from a registry this way, but not what it finds at a path.
        let profile = "[profile.dev.package.\"*\"]\nincremental = false";
        let manifest = format!("{package}\n\n{profile}\n\n[dependencies]\n{dependencies}\n");
        fs::write(folder.join("Cargo.toml"), manifest)?;
        fs::copy(crate_folder().join("Cargo.lock"), folder.join("Cargo.lock"))?;
        Ok(folder)
    }

    fn write_source(&self, count: usize) -> Result<()> {
        let Self { derives, bound, json, .. } = self;
        let (mut items, mut calls) = (String::new(), String::new());
        for structs::Struct { name, source, json } in structs::generate(count) {
            items += &format!("#[derive(Debug, Clone, PartialEq, Default, {derives})]\n{source}\n");
            calls += &format!("    round_trip::<{name}>({json:?});\n");
        }
        let source = format!(
            "{items}fn round_trip<T: {bound} + 'static>(text: &str) {{
    let value: T = {json}::from_str(std::hint::black_box(text)).unwrap();
    println!(\"{{}}\", {json}::to_string(&value).unwrap());
}}

fn main() {{\n{calls}}}\n"
        );
        Ok(fs::write(self.folder.join("src/main.rs"), source)?)
    }

    fn cargo(&self, arguments: &[&str]) -> Result<Time> {
        eprintln!("{}: cargo {}", self.json, arguments.join(" "));
        let (start, before) = (Instant::now(), processor_time_of_children());
        succeed(cargo(&self.folder).args(arguments).arg("--quiet"))?;
        let processor = processor_time_of_children().zip(before).map(|(now, then)| now - then);
        Ok(Time { elapsed: start.elapsed().as_secs_f64(), processor })
    }

    fn clean(&self, arguments: &[&str]) -> Result<Time> {
        self.cargo(&["clean"])?;
        self.cargo(arguments)
    }

    fn program(&self) -> PathBuf {
        self.folder.join("target/release/many")
    }

    fn stripped_size(&self) -> Result<u64> {
        let stripped = self.folder.join("stripped");
        fs::copy(self.program(), &stripped)?;
        succeed(Command::new("strip").arg(&stripped))?;
        Ok(fs::metadata(stripped)?.len())
    }

    /// The edit between two builds is the last struct being added.
    fn measure(&self) -> Result<Cost> {
        const RELEASE: &[&str] = &["build", "--release"];
        self.write_source(STRUCTS - 1)?;
        self.cargo(&["fetch"])?;
        let mut times = vec![("`cargo check`, clean", self.clean(&["check"])?, 1.0)];
        self.write_source(STRUCTS)?;
        times.push(("`cargo check`, after an edit", self.cargo(&["check"])?, 1.0));
        times.push(("debug build, clean", self.clean(&["build"])?, 1.0));
        times.push(("release build, clean", self.clean(RELEASE)?, 1.0));
        self.write_source(FEW_STRUCTS)?;
        self.cargo(RELEASE)?;
        let size_of_few = self.stripped_size()?;
        self.write_source(STRUCTS)?;
        times.push(("release build, after an edit", self.cargo(RELEASE)?, 0.25));
        let (size, ran) = (self.stripped_size()?, Command::new(self.program()).output()?);
        ensure!(ran.status.success(), "{} failed", self.program().display());
        let size_per_struct = (size - size_of_few) as f64 / (STRUCTS - FEW_STRUCTS) as f64;
        Ok(Cost { times, size, size_per_struct, output: ran.stdout })
    }
}

/// From fields 16 and 17 of Linux's `stat`, which count hundredths of a second.
fn processor_time_of_children() -> Option<f64> {
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    let fields = stat.rsplit_once(')')?.1.split_whitespace().skip(13).take(2);
    fields.map(|ticks| Some(ticks.parse::<f64>().ok()? / 100.0)).sum()
}

pub fn run() -> Result<()> {
    let (ours, theirs) = (Project::rtype()?.measure()?, Project::serde()?.measure()?);
    ensure!(ours.output == theirs.output, "the two programs print different JSON");

    let mut lines = vec![["cost", "rtype", "serde", "share", "target"].map(String::from).to_vec()];
    let mut add = |name: &str, [ours, theirs]: [String; 2], share: f64, target: Option<f64>| {
        let verdict = target.map_or(String::new(), |target| {
            format!("{} {target}", if share <= target { "met" } else { "**missed**" })
        });
        lines.push(vec![name.into(), ours, theirs, format!("**{share:.2}**"), verdict]);
    };
    let both = [&ours, &theirs];
    let per_struct = both.map(|cost| format!("{:.0} B", cost.size_per_struct));
    let share = ours.size_per_struct / theirs.size_per_struct;
    add("stripped binary, for each struct", per_struct, share, Some(0.25));
    let sizes = both.map(|cost| format!("{} KB", cost.size / 1000));
    add("stripped binary, in all", sizes, ours.size as f64 / theirs.size as f64, None);
    for (&(name, ours, target), &(_, theirs, _)) in ours.times.iter().zip(&theirs.times) {
        let times = [ours, theirs].map(|Time { elapsed, processor }| match processor {
            Some(processor) => format!("{elapsed:.1} s ({processor:.1} s CPU)"),
            None => format!("{elapsed:.1} s"),
        });
        add(name, times, ours.elapsed / theirs.elapsed, Some(target));
    }
    let table = format!("{}\nMeasured once on {}.\n", report::markdown(&lines), report::machine());
    print!("{table}");
    Ok(fs::write(output_folder("report")?.join("build-cost.md"), table)?)
}
