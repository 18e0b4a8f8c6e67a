//! Taking turns.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::agreement::{Floats, difference};
use crate::figure::geometric_mean;
use crate::plan::{Mode, Peer, Row, Section};
use crate::worker::{self, Profile, Running, Worker};

/// One sample for each round and library. Those of one round were taken back to back.
pub struct Measured<'r> {
    pub row: &'r Row,
    pub samples: BTreeMap<Peer, Vec<f64>>,
}

impl Measured<'_> {
    /// A library's geometric mean over the faster half of the rounds.
    ///
    /// The rounds are the same ones for every library, so a slow spell of the machine favours none.
    pub fn time(&self, peer: Peer) -> Option<f64> {
        let own = self.samples.get(&peer)?;
        let slowness = |&round: &usize| geometric_mean(self.samples.values().map(|it| it[round]));
        let mut rounds = Vec::from_iter(0..own.len());
        rounds.sort_by(|a, b| slowness(a).total_cmp(&slowness(b)));
        Some(geometric_mean(rounds[..own.len().div_ceil(2)].iter().map(|&round| own[round])))
    }
}

pub struct Bench {
    running: BTreeMap<Worker, Running>,
    profile: Profile,
    documents: PathBuf,
}

impl Bench {
    /// Starts the workers of these sections, leaving out Go's if Go is not installed.
    pub fn start(
        sections: &[Section],
        profile: Profile,
        builds: bool,
        documents: PathBuf,
    ) -> Result<Self> {
        let mut workers: BTreeSet<_> =
            sections.iter().flat_map(|section| &section.workers).copied().collect();
        if workers.contains(&Worker::Go) && worker::output_of("go", &["version"]).is_none() {
            eprintln!("Go is not installed, so it is left out");
            workers.remove(&Worker::Go);
        }
        if builds {
            worker::build(&Vec::from_iter(workers.iter().copied()), profile)?;
        }
        let start = |worker: Worker| Ok((worker, worker.start(profile, &documents)?));
        let running = workers.into_iter().map(start).collect::<Result<_>>()?;
        Ok(Self { running, profile, documents })
    }

    /// The workers that can do a row's work, once each has given rtype's answer.
    pub fn check(&mut self, section: &Section, row: &Row) -> Result<Vec<Worker>> {
        let case = &row.case;
        let mut answers: Vec<(Worker, Value)> = Vec::new();
        for worker in &section.workers {
            let Some(running) = self.running.get_mut(worker) else { continue };
            let (name, reply) = (worker.peer().name(), running.ask("answer", case)?);
            if reply == "absent" {
                ensure!(worker.peer() != Peer::Rtype, "rtype has no case `{case}`");
                continue;
            }
            let answer = serde_json::from_str(&reply).with_context(|| format!("{name}, {case}"))?;
            let floats = if *worker == Worker::SerdeJson { Floats::Close } else { Floats::Exact };
            if let Some(found) = answers.first().and_then(|own| difference(&own.1, &answer, floats))
            {
                bail!("rtype and {name} disagree on `{case}`, at ${found}");
            }
            answers.push((*worker, answer));
        }
        Ok(answers.into_iter().map(|(worker, _)| worker).collect())
    }

    pub fn measure<'r>(
        &mut self,
        section: &Section,
        row: &'r Row,
        rounds: usize,
    ) -> Result<Measured<'r>> {
        let mut workers = self.check(section, row)?;
        let mut samples = BTreeMap::<_, Vec<_>>::new();
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..rounds {
            random.shuffle(&mut workers);
            for &worker in &workers {
                samples.entry(worker.peer()).or_default().push(self.sample(worker, row)?);
            }
        }
        Ok(Measured { row, samples })
    }

    /// Nanoseconds.
    fn sample(&mut self, worker: Worker, row: &Row) -> Result<f64> {
        let running = self.running.get_mut(&worker).context("the worker is not running")?;
        match row.mode {
            Mode::Warm => running.time("warm", &row.case),
            Mode::Cold => running.time("cold", &row.case),
            Mode::First => worker.start(self.profile, &self.documents)?.time("once", &row.case),
        }
    }
}
