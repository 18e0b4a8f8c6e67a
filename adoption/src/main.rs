//! Compares `rtype::json` with serde_json. `../run` prepares the crates and the documents, and
//! passes the folder of documents, a mode, and the starts of the names of the cases to run.

mod cases;
mod check;
mod damage;
mod time;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// One library's functions for one root type. Documents are leaked, so that a type can borrow.
struct Library<T> {
    read: fn(&'static str) -> Outcome<T>,
    write: fn(&T) -> Outcome<String>,
    write_pretty: fn(&T) -> Outcome<String>,
}

struct Case<T> {
    rtype: Library<T>,
    serde: Library<T>,
    /// Describes the difference between two values, if there is one.
    compare: fn(&T, &T) -> Outcome,
}

struct Document {
    path: PathBuf,
    text: &'static str,
}

struct Runner {
    folder: PathBuf,
    mode: String,
    /// Each name that was asked for, and whether a case has matched it.
    names: Vec<(String, bool)>,
    failed: bool,
}

impl Runner {
    fn run<T>(&mut self, name: &str, case: Case<T>) {
        if !self.select(name) {
            return;
        }
        let outcome = load(&self.folder.join(name)).and_then(|documents| match &*self.mode {
            "check" => check::run(name, &case, &documents),
            mode => time::run(mode, name, &case, &documents),
        });
        if let Err(error) = outcome {
            eprintln!("FAILED {name}: {error}");
            self.failed = true;
        }
    }

    fn select(&mut self, case: &str) -> bool {
        let matching = self.names.iter_mut().filter(|(name, _)| case.starts_with(name));
        matching.map(|(_, matched)| *matched = true).count() > 0
    }
}

/// Reads the files of a folder, and converts those in YAML to JSON.
fn load(folder: &Path) -> Outcome<Vec<Document>> {
    let mut documents = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let mut text = fs::read_to_string(&path)?;
        if path.extension().is_some_and(|end| end == "yml" || end == "yaml") {
            let mut value: serde_yaml::Value = serde_yaml::from_str(&text)?;
            value.apply_merge()?;
            text = serde_json::to_string(&value)?;
        }
        documents.push(Document { path, text: text.leak() });
    }
    documents.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(documents)
}

fn main() -> ExitCode {
    let mut args = env::args().skip(1);
    let mut runner = Runner {
        folder: args.next().expect("a folder of documents").into(),
        mode: args.next().expect("a mode"),
        names: args.map(|name| (name, false)).collect(),
        failed: false,
    };
    cases::run(&mut runner);
    for (name, _) in runner.names.iter().filter(|(_, matched)| !matched) {
        eprintln!("FAILED {name}: there is no such case");
        runner.failed = true;
    }
    ExitCode::from(u8::from(runner.failed))
}
