//! Prints the configuration of a sample service.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;

use rtype::{Reflect, Value};
use rtype_config::{Layers, help};

const USAGE: &str = "usage: rtype-config [--help] [FILE] [--set PATH=VALUE]...";
const PREFIX: &str = "APP";

#[derive(Reflect)]
struct Config {
    /// Where to accept connections.
    pub listen: SocketAddr,
    /// How much to log: `error`, `info` or `debug`.
    pub log: Level,
    pub db: Database,
    /// Attached to every metric.
    pub labels: BTreeMap<String, String>,
}

#[derive(Reflect)]
#[serde(rename_all = "lowercase")]
enum Level {
    Error,
    Info,
    Debug,
}

#[derive(Reflect)]
struct Database {
    /// Tried in this order.
    pub hosts: Vec<String>,
    /// The most connections that are open at once.
    #[reflect(validate = is_positive)]
    pub pool_size: u16,
    /// Of the service's account.
    #[reflect(secret)]
    pub password: String,
}

fn is_positive(count: &u16) -> Result<(), &'static str> {
    if *count > 0 { Ok(()) } else { Err("it must be at least 1") }
}

fn defaults() -> Config {
    Config {
        listen: ([127, 0, 0, 1], 8080).into(),
        log: Level::Info,
        db: Database { hosts: vec!["localhost".into()], pool_size: 4, password: String::new() },
        labels: BTreeMap::new(),
    }
}

fn run() -> Result<String, Box<dyn Error>> {
    let (mut file, mut assignments) = (None, Vec::new());
    let mut arguments = std::env::args_os().skip(1);
    while let Some(argument) = arguments.next() {
        if argument == "--help" {
            return Ok(format!("{USAGE}\n\n{}", help(&defaults(), PREFIX)));
        } else if argument == "--set" {
            let assignment = arguments.next().ok_or(USAGE)?.into_string();
            assignments.push(assignment.map_err(|_| "--set: it is not UTF-8")?);
        } else if file.is_none() && !argument.as_encoded_bytes().starts_with(b"-") {
            file = Some(PathBuf::from(argument));
        } else {
            return Err(USAGE.into());
        }
    }
    let layers = file.iter().try_fold(Layers::new(defaults()), |layers, path| layers.file(path))?;
    let config =
        layers.environment(PREFIX, std::env::vars_os())?.assignments(assignments)?.finish();
    Ok(format!("{:#?}\n", Value::of(&config)))
}

fn main() -> ExitCode {
    match run().and_then(|output| Ok(io::stdout().write_all(output.as_bytes())?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
