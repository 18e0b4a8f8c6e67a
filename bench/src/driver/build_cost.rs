//! The sizes and build times of generated programs, with rtype and with serde.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Map, json};

use crate::figure::Figure;
use crate::worker::{cargo, succeed};
use crate::{crate_folder, output_folder, report, save, structs};

const STRUCTS: usize = 300;
/// Enough to bring in all of a library's shared code, so that the rest is the structs' own.
const FEW_STRUCTS: usize = 50;
const VARIANTS: [usize; 3] = [750, 1500, 3000];
const LTO: &[&str] =
    &["--config=profile.release.lto=true", "--config=profile.release.codegen-units=1"];
const ONLY_PRINTS: &str = "fn main() {\n    println!(\"{}\", std::hint::black_box(\"text\"));\n}\n";

/// A generated crate that uses one library, with cargo's default settings.
struct Project {
    folder: PathBuf,
    derives: &'static str,
    bound: &'static str,
    json: &'static str,
}

struct Cost {
    /// Each step's name, and its time on the clock.
    times: Vec<(String, Duration)>,
    /// What one struct, a few and all of them add to a stripped program that only prints.
    added: [f64; 3],
    added_by_one_with_lto: f64,
    output: Vec<u8>,
}

impl Cost {
    fn size_per_struct(&self) -> f64 {
        (self.added[2] - self.added[1]) / (STRUCTS - FEW_STRUCTS) as f64
    }

    /// What so many structs add, on straight lines through the three measured sizes.
    fn added_by(&self, structs: usize) -> f64 {
        let [one, few, _] = self.added;
        match structs.checked_sub(FEW_STRUCTS) {
            Some(further) => few + self.size_per_struct() * further as f64,
            None => one + (few - one) * (structs - 1) as f64 / (FEW_STRUCTS - 1) as f64,
        }
    }
}

/// The fewest structs with which our program is no larger than theirs.
fn break_even(ours: &Cost, theirs: &Cost) -> Option<usize> {
    (1..100 * STRUCTS).find(|&structs| ours.added_by(structs) <= theirs.added_by(structs))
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

    fn write_structs(&self, count: usize) -> Result<()> {
        let (derives, mut items, mut calls) = (self.derives, String::new(), String::new());
        for structs::Struct { name, source, json } in structs::generate(count) {
            items += &format!("#[derive(Debug, Clone, PartialEq, Default, {derives})]\n{source}\n");
            calls += &format!("    round_trip::<{name}>({json:?});\n");
        }
        self.write_round_trips(&items, &calls)
    }

    fn write_enum(&self, count: usize) -> Result<()> {
        let variants: String = (0..count).map(|index| format!("    Code{index},\n")).collect();
        let item = format!("#[derive({})]\npub enum Code {{\n{variants}}}\n\n", self.derives);
        self.write_round_trips(&item, "    round_trip::<Code>(r#\"\"Code0\"\"#);\n")
    }

    fn write_round_trips(&self, items: &str, calls: &str) -> Result<()> {
        let Self { bound, json, .. } = self;
        self.write(&format!(
            "{items}fn round_trip<T: {bound} + 'static>(text: &str) {{
    let value: T = {json}::from_str(std::hint::black_box(text)).unwrap();
    println!(\"{{}}\", {json}::to_string(&value).unwrap());
}}

fn main() {{\n{calls}}}\n"
        ))
    }

    fn write(&self, source: &str) -> Result<()> {
        Ok(fs::write(self.folder.join("src/main.rs"), source)?)
    }

    fn cargo(&self, arguments: &[&str]) -> Result<Duration> {
        eprintln!("{}: cargo {}", self.json, arguments.join(" "));
        let start = Instant::now();
        succeed(cargo(&self.folder).args(arguments).arg("--quiet"))?;
        Ok(start.elapsed())
    }

    fn program(&self) -> PathBuf {
        self.folder.join("target/release/many")
    }

    /// The time of a release build, and the size of its program when stripped.
    fn release(&self, settings: &[&str]) -> Result<(Duration, f64)> {
        let time = self.cargo(&[&["build", "--release"], settings].concat())?;
        let stripped = self.folder.join("stripped");
        fs::copy(self.program(), &stripped)?;
        succeed(Command::new("strip").arg(&stripped))?;
        Ok((time, fs::metadata(stripped)?.len() as f64))
    }

    fn measure(&self) -> Result<Cost> {
        self.write(ONLY_PRINTS)?;
        self.cargo(&["fetch"])?;
        self.cargo(&["clean"])?;
        let (dependencies, bare) = self.release(&[])?;
        let (mut added, mut rebuild) = ([0.0; 3], Duration::ZERO);
        for (added, count) in added.iter_mut().zip([1, FEW_STRUCTS, STRUCTS]) {
            self.write_structs(count)?;
            let (time, size) = self.release(&[])?;
            (rebuild, *added) = (time, size - bare);
        }
        let ran = Command::new(self.program()).output()?;
        ensure!(ran.status.success(), "{} failed", self.program().display());

        // A release build is not incremental, and a program is compiled after its dependencies.
        let mut times = vec![
            ("release build, clean".into(), dependencies + rebuild),
            ("release build, after an edit".into(), rebuild),
            ("debug build, clean".into(), self.cargo(&["build"])?),
        ];
        self.write_structs(STRUCTS + 1)?;
        times.push(("debug build, after an edit".into(), self.cargo(&["build"])?));
        for count in VARIANTS {
            self.write_enum(count)?;
            self.cargo(&["clean", "--package", "many"])?;
            times.push((
                format!("debug build, an enum of {count} variants"),
                self.cargo(&["build"])?,
            ));
        }

        self.write(ONLY_PRINTS)?;
        let (_, bare) = self.release(LTO)?;
        self.write_structs(1)?;
        let added_by_one_with_lto = self.release(LTO)?.1 - bare;
        Ok(Cost { times, added, added_by_one_with_lto, output: ran.stdout })
    }
}

pub fn run() -> Result<()> {
    let (ours, theirs) = (Project::rtype()?.measure()?, Project::serde()?.measure()?);
    ensure!(ours.output == theirs.output, "the two programs print different JSON");

    let sizes = |size: fn(&Cost) -> f64| [&ours, &theirs].map(|cost| Figure::bytes(size(cost)));
    let mut rows = vec![
        ("size, for one struct".to_owned(), sizes(|cost| cost.added[0])),
        ("size, for one struct, with LTO".into(), sizes(|cost| cost.added_by_one_with_lto)),
        ("size, for each further struct".into(), sizes(Cost::size_per_struct)),
        (format!("size, for {STRUCTS} structs"), sizes(|cost| cost.added[2])),
    ];
    for ((name, ours), (_, theirs)) in ours.times.iter().zip(&theirs.times) {
        let times = [ours, theirs].map(|time| Figure::nanoseconds(time.as_nanos() as f64));
        rows.push((name.clone(), times));
    }
    let mut lines = vec![["cost", "rtype", "serde", "share"].map(String::from).to_vec()];
    let mut figures = Map::new();
    for (name, [ours, theirs]) in rows {
        let [ours, theirs, share] = [ours, theirs, ours.over(theirs)].map(|it| it.to_string());
        figures.insert(name.clone(), json!({"rtype": ours, "serde": theirs, "share": share}));
        lines.push(vec![name, ours, theirs, format!("**{share}**")]);
    }
    let smaller = match break_even(&ours, &theirs) {
        Some(1) => "rtype's program is the smaller with any number of structs.".into(),
        Some(structs) => format!("serde's program is the smaller below about {structs} structs."),
        None => "serde's program is the smaller with any number of structs.".into(),
    };
    let (table, machine) = (report::markdown(&lines), report::machine());
    let table = format!("{table}\n{smaller} Measured once on {machine}.\n");
    print!("{table}");
    save("build-cost", &json!({"table": table, "figures": figures, "smaller": smaller}))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cost(one: f64, each: f64) -> Cost {
        let added = [1, FEW_STRUCTS, STRUCTS].map(|count| one + each * (count - 1) as f64);
        Cost { times: Vec::new(), added, added_by_one_with_lto: one, output: Vec::new() }
    }

    #[test]
    fn the_sizes_cross_where_the_savings_pay_for_the_fixed_cost() {
        let theirs = cost(100.0, 12.0);
        assert_eq!(break_even(&cost(90.0, 2.0), &theirs), Some(1));
        assert_eq!(break_even(&cost(295.0, 2.0), &theirs), Some(21));
        assert_eq!(break_even(&cost(895.0, 2.0), &theirs), Some(81));
        assert_eq!(break_even(&cost(295.0, 12.0), &theirs), None);
    }
}
