//! Reads any JSON file and prints it compactly, or says what is wrong with it.
//!
//! `cargo run --release --example json_check -- FILE`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use rtype::{Any, json};

fn main() -> ExitCode {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [path] = arguments.as_slice() else {
        eprintln!("usage: json_check FILE");
        return ExitCode::from(2);
    };
    match check(path) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{}: {message}", path.display());
            ExitCode::FAILURE
        }
    }
}

fn check(path: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let source = fs::read(path)?;
    let document: Any = json::from_slice(&source).map_err(|error| error.annotate(&source))?;
    let mut out = io::stdout().lock();
    json::to_writer(&mut out, &document)?;
    Ok(writeln!(out)?)
}
