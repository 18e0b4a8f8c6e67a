//! What is measured, and against whom.

use anyhow::{Context, Result};

use crate::worker::Worker;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Peer {
    Rtype,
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
    Axum,
    NoRules,
    Facet,
    BevyReflect,
    Go,
}

use Peer::*;

impl Peer {
    pub const ALL: [Self; 16] = [
        Rtype,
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
        Axum,
        NoRules,
        Facet,
        BevyReflect,
        Go,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Rtype => "rtype",
            SerdeJson => "serde_json",
            SonicRs => "sonic-rs",
            SimdJson => "simd-json",
            HandWritten => "hand-written",
            Derived => "derived",
            RmpSerde => "rmp-serde",
            Zerompk => "zerompk",
            Ciborium => "ciborium",
            Cbor4ii => "cbor4ii",
            Postcard => "postcard",
            Axum => "axum",
            NoRules => "no-rules",
            Facet => "facet",
            BevyReflect => "bevy_reflect",
            Go => "Go",
        }
    }

    pub fn named(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|peer| peer.name().eq_ignore_ascii_case(name));
        found.with_context(|| format!("there is no peer `{name}`; see `--help`"))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Warm,
    Cold,
    /// The first call in a new process.
    First,
}

/// The documents that come from outside the project.
const REAL: [&str; 9] =
    ["twitter", "citm", "canada", "fhir", "golang", "github", "quakes", "prose", "emoji"];

pub struct Row {
    pub case: String,
    pub mode: Mode,
}

impl Row {
    pub fn name(&self) -> String {
        match self.mode {
            Mode::Warm => self.case.clone(),
            Mode::Cold => format!("{}:cold", self.case),
            Mode::First => format!("{}:first", self.case),
        }
    }

    pub fn is_on_real_document(&self) -> bool {
        let subject = self.case.rsplit('/').next().unwrap_or_default();
        REAL.contains(&subject.trim_end_matches("-full"))
    }
}

pub struct Section {
    /// The part of `docs/performance.md` that holds the table.
    pub part: &'static str,
    pub title: &'static str,
    /// rtype's comes first.
    pub workers: Vec<Worker>,
    pub rows: Vec<Row>,
}

/// The sections and rows that the filters leave, with the workers of these peers.
pub fn select(filters: &[String], peers: &[Peer]) -> Vec<Section> {
    let is_wanted = |row: &Row| filters.iter().any(|filter| row.name().contains(filter));
    let mut sections = Vec::new();
    let parts =
        [("json", json()), ("reflection", reflection()), ("formats", formats()), ("api", api())];
    for (part, tables) in parts {
        for (title, mut workers, mut rows) in tables {
            workers.retain(|worker| peers.contains(&worker.peer()));
            rows.retain(|row| filters.is_empty() || is_wanted(row));
            if !rows.is_empty() && workers.len() > 1 {
                sections.push(Section { part, title, workers, rows });
            }
        }
    }
    sections
}

type Table = (&'static str, Vec<Worker>, Vec<Row>);

fn table<const N: usize>(title: &'static str, workers: &[Worker], rows: [Vec<Row>; N]) -> Table {
    (title, workers.into(), rows.into_iter().flatten().collect())
}

fn rows(mode: Mode, works: &[&str], subjects: &[&str]) -> Vec<Row> {
    let row = |work, subject| Row { case: format!("{work}/{subject}"), mode };
    works.iter().flat_map(|work| subjects.iter().map(move |subject| row(work, subject))).collect()
}

fn warm(works: &[&str], subjects: &[&str]) -> Vec<Row> {
    rows(Mode::Warm, works, subjects)
}

/// One piece of work on each real document, and on the message.
fn on_all(title: &'static str, workers: &[Worker], work: &str) -> Table {
    table(title, workers, [warm(&[work], &REAL), warm(&[work], &["message"])])
}

fn json() -> Vec<Table> {
    use Worker as W;
    const BOTH_WAYS: &[&str] = &["decode", "encode"];
    let four = &[W::RtypeJson, W::SerdeJson, W::SonicRs, W::SimdJson];
    let (three, two) = (&four[..3], &four[..2]);
    let forms = ["tagged", "adjacent", "untagged", "flattened"];
    vec![
        on_all("Decoding JSON", four, "decode"),
        on_all("Encoding JSON", four, "encode"),
        on_all("Pretty printing", three, "pretty"),
        on_all("Decoding untyped JSON", four, "untyped"),
        on_all("From a borrowed untyped value", two, "from-value"),
        on_all("From an owned untyped value", two, "from-owned-value"),
        on_all("To an untyped value", two, "to-value"),
        table(
            "Tagged, untagged and flattened types",
            three,
            [warm(&["decode"], &["tagged-last"]), warm(BOTH_WAYS, &forms)],
        ),
        table(
            "Further inputs",
            three,
            [
                warm(&["decode"], &["twitter-bytes", "twitter-shuffled"]),
                warm(BOTH_WAYS, &["mix", "escapes", "lists"]),
            ],
        ),
        table("Cold, real documents", three, [rows(Mode::Cold, BOTH_WAYS, &["twitter", "quakes"])]),
        table("Cold, small documents", three, [rows(Mode::Cold, BOTH_WAYS, &["message", "mix"])]),
        table("First use", two, [rows(Mode::First, &["round-trip"], &["twitter-sample"])]),
        table("One and two threads", two, [warm(&["threads"], &["1", "2"])]),
        table(
            "Appending to a buffer",
            &[W::RtypeJson, W::HandWritten, W::SerdeJson, W::SonicRs],
            [warm(&["append"], &["message"])],
        ),
        table(
            "JSON by reflection",
            &[W::RtypeJson, W::Facet, W::Go],
            [warm(BOTH_WAYS, &REAL[..3])],
        ),
    ]
}

fn reflection() -> Vec<Table> {
    use Worker as W;
    let whole = &[W::RtypeWhole, W::Derived];
    vec![
        table(
            "Single operations",
            &[W::RtypeApi, W::BevyReflect, W::Facet, W::Go],
            [
                warm(&["field"], &["index", "name"]),
                warm(&["set"], &["name"]),
                warm(&["path"], &["text", "prepared"]),
                warm(&["call"], &["name", "prepared"]),
                warm(&["cast"], &["interface"]),
            ],
        ),
        on_all("Deep equality", whole, "equal"),
        table("Deep hash and clone", whole, [warm(&["hash", "clone"], &["twitter"])]),
    ]
}

fn formats() -> Vec<Table> {
    use Worker as W;
    let format = |title, work: &str, documents: &[&str], peers: &[W]| {
        let workers = [&[W::RtypeFormats], peers].concat();
        table(title, &workers, [warm(&[&format!("format/{work}")], documents)])
    };
    let usual = &["twitter", "citm", "canada", "fhir", "golang", "message"];
    let full = &["twitter-full", "citm", "canada", "fhir-full", "golang", "message"];
    let both = &[&["twitter-full", "fhir-full"], &usual[..]].concat();
    let built = &["twitter-full", "citm", "canada", "golang", "message"];
    let (msgpack, cbor) = (&[W::RmpSerde, W::Zerompk], &[W::Ciborium, W::Cbor4ii]);
    let (whole, postcard) = (&[W::RtypeWhole, W::Derived], &[W::Postcard]);
    vec![
        format("Reading MessagePack", "msgpack/read", both, msgpack),
        format("Writing MessagePack", "msgpack/write", both, msgpack),
        format("Reading CBOR", "cbor/read", usual, cbor),
        format("Writing CBOR", "cbor/write", usual, cbor),
        on_all("The serde bridge, reading with rmp-serde", whole, "from-msgpack"),
        on_all("The serde bridge, writing with rmp-serde", whole, "to-msgpack"),
        // postcard cannot read a type that skips fields, as twitter's does.
        table(
            "The serde bridge, with postcard",
            whole,
            [warm(&["from-postcard", "to-postcard"], &["citm", "canada", "message"])],
        ),
        format("Reading with the postcard example", "postcard/read", full, postcard),
        format("Writing with the postcard example", "postcard/write", full, postcard),
        format("Reading postcard with a builder, in order", "in-order/read", built, postcard),
        format("Reading postcard with a builder, in any order", "any-order/read", built, postcard),
        format("The logger example, as logfmt", "log/logfmt", usual, &[W::HandLogger]),
        format("The logger example, as JSON", "log/json", usual, &[W::HandLogger]),
    ]
}

fn api() -> Vec<Table> {
    use Worker as W;
    let requests = warm(&["api/axum"], &["order", "order-with-rules"]);
    let rules = warm(&["api/rules"], &["bounds", "bounds-and-pattern"]);
    vec![
        table("The axum extractor", &[W::RtypeApi, W::Axum], [requests]),
        table("Declared rules", &[W::RtypeApi, W::NoRules], [rules]),
    ]
}
