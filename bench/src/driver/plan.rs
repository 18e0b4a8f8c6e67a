//! What is measured, against whom, and the targets.

use anyhow::{Context, Result};

use crate::worker::Worker;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Peer {
    Rtype,
    SerdeJson,
    SonicRs,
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
    pub const ALL: [Self; 15] = [
        Rtype,
        SerdeJson,
        SonicRs,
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
    /// rtype's first call in a new process, against a peer's warm decode of `twitter.json`.
    First,
    /// How much more two threads get done than one.
    Scaling,
}

/// rtype's speed must be at least this multiple of the peer's.
pub type Target = (Peer, f64);

pub struct Row {
    pub case: String,
    pub mode: Mode,
    pub targets: Vec<Target>,
}

impl Row {
    fn new(case: impl Into<String>, mode: Mode, targets: &[Target]) -> Self {
        Self { case: case.into(), mode, targets: targets.into() }
    }

    pub fn name(&self) -> String {
        match self.mode {
            Mode::Warm => format!("{}:warm", self.case),
            Mode::Cold => format!("{}:cold", self.case),
            Mode::First => format!("{}:first", self.case),
            Mode::Scaling => format!("{}:scaling", self.case),
        }
    }
}

pub struct Section {
    pub title: &'static str,
    /// rtype's comes first.
    pub workers: Vec<Worker>,
    pub rows: Vec<Row>,
    /// Targets for the geometric mean, which count only if no row is filtered out.
    pub mean_targets: Vec<Target>,
}

/// The sections and rows that the filters leave, with the workers of these peers.
pub fn select(filters: &[String], peers: &[Peer]) -> Vec<Section> {
    let is_wanted = |row: &Row| filters.iter().any(|filter| row.name().contains(filter));
    let mut sections = sections();
    sections.extend(formats());
    sections.extend(api());
    for section in &mut sections {
        section.workers.retain(|worker| peers.contains(&worker.peer()));
        if !filters.is_empty() && !section.rows.iter().all(is_wanted) {
            section.rows.retain(is_wanted);
            section.mean_targets.clear();
        }
    }
    sections.retain(|section| !section.rows.is_empty() && section.workers.len() > 1);
    sections
}

fn sections() -> Vec<Section> {
    use Worker as W;
    let section = |title, workers: &[W], rows, mean_targets: &[Target]| Section {
        title,
        workers: workers.into(),
        rows,
        mean_targets: mean_targets.into(),
    };
    let all_json = &[W::RtypeJson, W::SerdeJson, W::SonicRs, W::Facet, W::Go];
    let rust_json = &all_json[..3];
    let untyped = &[W::RtypeJson, W::SerdeJson, W::SonicRs, W::Go];
    let limit = &[W::RtypeJson, W::HandWritten, W::SerdeJson, W::SonicRs];
    let whole = &[W::RtypeWhole, W::Derived];
    let single = &[W::RtypeSingle, W::BevyReflect, W::Facet, W::Go];
    let twice_each = [BevyReflect, Facet, Go].map(|peer| (peer, 2.0));
    let first_use = Row::new("round-trip/twitter-sample", Mode::First, &[(SerdeJson, 1.0)]);
    // Scaling is a ratio of two noisy times, so "as nearly as serde_json" allows a twentieth.
    let scaling = Row::new("threads", Mode::Scaling, &[(SerdeJson, 0.95)]);
    vec![
        section("Typed JSON, cold", all_json, typed(Mode::Cold), &[]),
        section("Typed JSON, warm", all_json, typed(Mode::Warm), &[(SerdeJson, 3.0)]),
        section("Tagged, untagged and flattened types", rust_json, forms(), &[]),
        section("Further documents", rust_json, further(), &[]),
        section("Untyped JSON", untyped, untyped_rows(), &[]),
        section("Against a hand-written encoder", limit, hand_written(), &[]),
        section("The serde bridge, with postcard", whole, bridge(), &[]),
        section("Deep equality, hash and clone", whole, deep(), &[]),
        section("Single operations", single, single_operations(), &twice_each),
        section("First use", &all_json[..2], vec![first_use], &[]),
        section("Two threads", &all_json[..2], vec![scaling], &[]),
    ]
}

/// What the names of the rows on the format traits start with.
const FORMATS: &str = "format/";

/// The same for the rows on web requests and declared rules.
const API: &str = "api/";

/// The rows that have a report of their own: the start of their names, and the report's name.
pub const OWN_REPORTS: [(&str, &str); 2] = [(FORMATS, "formats"), (API, "api")];

fn api() -> [Section; 2] {
    let section = |title, peer: Worker, cases: [&str; 2], multiple| Section {
        title,
        workers: vec![Worker::RtypeApi, peer],
        rows: (cases.iter())
            .map(|case| Row::new(format!("{API}{case}"), Mode::Warm, &[(peer.peer(), multiple)]))
            .collect(),
        mean_targets: Vec::new(),
    };
    [
        section("The axum extractor", Worker::Axum, ["axum/order", "axum/order-with-rules"], 1.5),
        // A tenth more time is 0.91 times the speed.
        section(
            "Declared rules",
            Worker::NoRules,
            ["rules/bounds", "rules/bounds-and-pattern"],
            0.91,
        ),
    ]
}

/// Where two multiples name one peer, the first is required and the second is the aim.
fn formats() -> [Section; 10] {
    use Worker as W;
    let section =
        |title, work: &str, documents: &[&str], peers: &[W], targets: &[Target]| Section {
            title,
            workers: [&[W::RtypeFormats], peers].concat(),
            rows: cases(&[&format!("{FORMATS}{work}")], documents)
                .map(|case| Row::new(case, Mode::Warm, targets))
                .collect(),
            mean_targets: targets.into(),
        };
    let usual = ["twitter", "citm", "canada", "fhir", "golang", "message"];
    let full = ["twitter-full", "citm", "canada", "fhir-full", "golang", "message"];
    let both = [&usual[..], &["twitter-full", "fhir-full"]].concat();
    let msgpack = |title, work, required, aim| {
        let targets = [(RmpSerde, required), (RmpSerde, aim), (Zerompk, 1.0)];
        section(title, work, &both, &[W::RmpSerde, W::Zerompk], &targets)
    };
    let cbor = |title, work, required, aim| {
        let targets = [(Ciborium, required), (Ciborium, aim), (Cbor4ii, 1.0)];
        section(title, work, &usual, &[W::Ciborium, W::Cbor4ii], &targets)
    };
    let postcard = |title, work| {
        section(title, work, &full, &[W::Postcard], &[(Postcard, 0.8), (Postcard, 1.2)])
    };
    let builder = |title, work, targets: &[Target]| {
        let documents = ["twitter-full", "citm", "canada", "golang", "message"];
        let workers = vec![W::RtypeBuilder, W::Postcard];
        Section { workers, ..section(title, work, &documents, &[], targets) }
    };
    let logger = |title, work| {
        section(title, work, &usual, &[W::HandLogger], &[(HandWritten, 0.7), (HandWritten, 1.0)])
    };
    [
        msgpack("Reading MessagePack", "msgpack/read", 1.3, 1.8),
        msgpack("Writing MessagePack", "msgpack/write", 2.0, 3.0),
        cbor("Reading CBOR", "cbor/read", 2.5, 4.0),
        cbor("Writing CBOR", "cbor/write", 3.0, 6.0),
        postcard("Reading with the postcard example", "postcard/read"),
        postcard("Writing with the postcard example", "postcard/write"),
        builder("Reading postcard with a builder, in order", "in-order/read", &[(Postcard, 0.33)]),
        builder("Reading postcard with a builder, in any order", "any-order/read", &[]),
        logger("The logger example, as logfmt", "log/logfmt"),
        logger("The logger example, as JSON", "log/json"),
    ]
}

fn cases<'a>(works: &'a [&str], subjects: &'a [&str]) -> impl Iterator<Item = String> {
    works.iter().flat_map(|work| subjects.iter().map(move |subject| format!("{work}/{subject}")))
}

fn cold_and_warm(case: String, targets: &[Target]) -> [Row; 2] {
    [Mode::Cold, Mode::Warm].map(|mode| Row::new(&case, mode, targets))
}

const BOTH_WAYS: &[&str] = &["decode", "encode"];

fn typed(mode: Mode) -> Vec<Row> {
    let row = |case: String| {
        let multiple = if case == "encode/canada" { 1.2 } else { 2.0 };
        let targets = [(SerdeJson, multiple), (SonicRs, 1.0)];
        Row::new(case, mode, if mode == Mode::Cold { &targets } else { &[] })
    };
    cases(BOTH_WAYS, &["twitter", "citm", "canada", "message"]).map(row).collect()
}

fn forms() -> Vec<Row> {
    let rows = |case: String| {
        let multiple = if case.starts_with("decode") { 2.0 } else { 1.0 };
        cold_and_warm(case, &[(SerdeJson, multiple)])
    };
    let documents = ["tagged", "adjacent", "untagged", "flattened"];
    let tag_last = ["decode/tagged-last".to_owned()];
    tag_last.into_iter().chain(cases(BOTH_WAYS, &documents)).flat_map(rows).collect()
}

fn further() -> Vec<Row> {
    cases(&["decode"], &["twitter-bytes", "twitter-shuffled"])
        .chain(cases(BOTH_WAYS, &["mix", "escapes", "lists"]))
        .flat_map(|case| cold_and_warm(case, &[]))
        .collect()
}

fn untyped_rows() -> Vec<Row> {
    cases(&["untyped"], &["twitter", "citm", "canada", "message"])
        .flat_map(|case| cold_and_warm(case, &[(SerdeJson, 1.5)]))
        .collect()
}

fn hand_written() -> Vec<Row> {
    cold_and_warm("append/message".into(), &[(HandWritten, 1.0)]).into()
}

/// `twitter.json` is left out: postcard cannot read a type that skips fields.
fn bridge() -> Vec<Row> {
    cases(&["from-postcard", "to-postcard"], &["citm", "canada", "message"])
        .map(|case| Row::new(case, Mode::Warm, &[(Derived, 0.5)]))
        .collect()
}

fn deep() -> Vec<Row> {
    cases(&["equal", "hash", "clone"], &["twitter"])
        .map(|case| Row::new(case, Mode::Warm, &[(Derived, 0.8)]))
        .collect()
}

fn single_operations() -> Vec<Row> {
    let ahead = [BevyReflect, Facet, Go].map(|peer| (peer, 1.0));
    cases(&["field"], &["index", "name"])
        .chain(cases(&["set"], &["name"]))
        .chain(cases(&["path"], &["text", "prepared"]))
        .chain(cases(&["call"], &["name", "prepared"]))
        .chain(cases(&["cast"], &["interface"]))
        .map(|case| Row::new(case, Mode::Warm, &ahead))
        .collect()
}
