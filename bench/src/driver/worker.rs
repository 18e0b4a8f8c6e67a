//! Building a worker, and talking to it.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::thread;

use anyhow::{Context, Result, ensure};

use crate::plan::Peer;
use crate::{crate_folder, output_folder};

/// Otherwise the rows that ran before decide whether a call must fault its pages in again.
const KEEP_FREED_MEMORY: &str =
    "glibc.malloc.trim_threshold=1073741824:glibc.malloc.mmap_threshold=33554432";

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    /// Fat link-time optimisation, one codegen unit, and the native processor.
    Best,
    /// Quick to build, and good only for checking answers.
    Check,
}

/// A program that runs one library's cases.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Worker {
    RtypeJson,
    RtypeWhole,
    RtypeFormats,
    RtypeApi,
    NoRules,
    Axum,
    SerdeJson,
    SonicRs,
    SimdJson,
    HandWritten,
    Derived,
    RmpSerde,
    Zerompk,
    Ciborium,
    Cbor4ii,
    Postcard,
    HandLogger,
    Facet,
    BevyReflect,
    Go,
}

impl Worker {
    fn peer_and_feature(self) -> (Peer, &'static str) {
        match self {
            Self::RtypeJson => (Peer::Rtype, "rtype_json"),
            Self::RtypeWhole => (Peer::Rtype, "rtype_whole"),
            Self::RtypeFormats => (Peer::Rtype, "rtype_formats"),
            Self::RtypeApi => (Peer::Rtype, "rtype_api"),
            Self::NoRules => (Peer::NoRules, "rtype_api"),
            Self::Axum => (Peer::Axum, "axum"),
            Self::SerdeJson => (Peer::SerdeJson, "serde_json"),
            Self::SonicRs => (Peer::SonicRs, "sonic_rs"),
            Self::SimdJson => (Peer::SimdJson, "simd_json"),
            Self::HandWritten => (Peer::HandWritten, "hand_written"),
            Self::Derived => (Peer::Derived, "derived"),
            Self::RmpSerde => (Peer::RmpSerde, "rmp_serde"),
            Self::Zerompk => (Peer::Zerompk, "zerompk"),
            Self::Ciborium => (Peer::Ciborium, "ciborium"),
            Self::Cbor4ii => (Peer::Cbor4ii, "cbor4ii"),
            Self::Postcard => (Peer::Postcard, "postcard"),
            Self::HandLogger => (Peer::HandWritten, "hand_logger"),
            Self::Facet => (Peer::Facet, "facet"),
            Self::BevyReflect => (Peer::BevyReflect, "bevy_reflect"),
            Self::Go => (Peer::Go, "go"),
        }
    }

    pub fn peer(self) -> Peer {
        self.peer_and_feature().0
    }

    fn feature(self) -> &'static str {
        self.peer_and_feature().1
    }

    /// Two workers are built at a time, and cargo locks a folder, so there are two folders.
    fn lane(self) -> usize {
        use Worker::*;
        matches!(self, RtypeWhole | RtypeFormats | Facet | BevyReflect | Axum).into()
    }

    fn program(self, profile: Profile) -> Result<PathBuf> {
        let folder = match profile {
            Profile::Best => format!("lane-{}/best", self.lane()),
            Profile::Check => "debug".into(),
        };
        let name = format!("{}_worker{}", self.feature(), std::env::consts::EXE_SUFFIX);
        Ok(output_folder(&folder)?.join(name))
    }

    pub fn start(self, profile: Profile, documents: &Path) -> Result<Running> {
        let program = self.program(profile)?;
        let mut command = Command::new(&program);
        command.arg(documents).arg(self.peer().name()).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.env("GLIBC_TUNABLES", KEEP_FREED_MEMORY);
        let mut child = command.spawn().with_context(|| program.display().to_string())?;
        let replies = BufReader::new(child.stdout.take().context("the worker has no output")?);
        Ok(Running { peer: self.peer(), child, replies })
    }
}

/// Builds the workers. For timing each is built alone, so that it gets no other's features.
pub fn build(workers: &[Worker], profile: Profile) -> Result<()> {
    let (go, rust): (Vec<Worker>, Vec<Worker>) =
        workers.iter().partition(|&&worker| worker == Worker::Go);
    let features = |keep: &dyn Fn(Worker) -> bool| -> BTreeSet<_> {
        rust.iter().copied().filter(|&worker| keep(worker)).map(Worker::feature).collect()
    };
    match profile {
        Profile::Check => {
            succeed(&mut build_command(&Vec::from_iter(features(&|_| true)).join(","), "")?)?;
        }
        Profile::Best => thread::scope(|scope| {
            let lanes = [0, 1].map(|lane| {
                let features = features(&|worker| worker.lane() == lane);
                scope.spawn(move || features.iter().try_for_each(|it| build_best(it, lane)))
            });
            lanes.into_iter().try_for_each(|lane| lane.join().expect("a build does not panic"))
        })?,
    }
    for worker in go {
        let mut command = Command::new("go");
        command.args(["build", "-buildvcs=false", "-o"]).arg(worker.program(profile)?);
        succeed(command.current_dir(crate_folder().join("go")))?;
    }
    Ok(())
}

fn build_command(features: &str, folder: &str) -> Result<Command> {
    eprintln!("building {features}");
    let mut command = cargo(crate_folder());
    command.args(["build", "--quiet", "--no-default-features", "--features", features]);
    command.arg("--target-dir").arg(output_folder(folder)?);
    Ok(command)
}

fn build_best(feature: &str, lane: usize) -> Result<()> {
    let mut command = build_command(feature, &format!("lane-{lane}"))?;
    succeed(command.args(["--profile", "best"]).env("RUSTFLAGS", "-C target-cpu=native"))
}

/// Cargo, without the flags that the caller's environment may hold.
pub fn cargo(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(folder);
    for variable in ["RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS", "CARGO_TARGET_DIR"] {
        command.env_remove(variable);
    }
    command
}

pub fn succeed(command: &mut Command) -> Result<()> {
    ensure!(command.status()?.success(), "{command:?} failed");
    Ok(())
}

/// What a program prints, if it is there and succeeds.
pub fn output_of(program: &str, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

pub struct Running {
    peer: Peer,
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Running {
    pub fn ask(&mut self, request: &str, case: &str) -> Result<String> {
        let requests = self.child.stdin.as_mut().context("the worker has no input")?;
        requests.write_all(format!("{request} {case}\n").as_bytes())?;
        let mut reply = String::new();
        self.replies.read_line(&mut reply)?;
        // Pretty JSON goes on to the next line that is not indented.
        let mut goes_on = reply == "{\n" || reply == "[\n";
        while goes_on {
            let start = reply.len();
            self.replies.read_line(&mut reply)?;
            goes_on = reply[start..].starts_with(' ');
        }
        ensure!(reply.pop() == Some('\n'), "{} failed on `{case}`", self.peer.name());
        Ok(reply)
    }

    pub fn time(&mut self, request: &str, case: &str) -> Result<f64> {
        Ok(self.ask(request, case)?.parse()?)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Waiting closes the worker's input, which ends it. `ask` has reported any failure.
        let _ = self.child.wait();
    }
}
