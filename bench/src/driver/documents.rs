//! The inputs: the five corpora, the published documents, and documents that are generated from a fixed seed.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result};
use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::published;
use crate::worker::Profile;

/// 150 bytes.
const MESSAGE: &str = r#"{"id":48151623421,"user":"river.otter","action":"order.created","amount":129.95,"quantity":3,"urgent":false,"tags":["web","europe","new"],"note":null}"#;

const ITEMS: usize = 2000;

/// Writes every document into the folder that it returns.
pub fn write(profile: Profile) -> Result<PathBuf> {
    let shared = env::var_os("RTYPE_SHARED").context("set RTYPE_SHARED; see `--help`")?;
    let corpus = |name| {
        let path = PathBuf::from(&shared).join("corpora").join(name);
        fs::read_to_string(&path).with_context(|| path.display().to_string())
    };
    let twitter = corpus("twitter.json")?;
    let search: Value = serde_json::from_str(&twitter)?;
    let random = &mut Rng::with_seed(3);
    let mut list = |item: fn(&mut Rng) -> Value| {
        Value::from_iter((0..ITEMS).map(|_| item(random))).to_string()
    };
    let documents = [
        ("twitter", twitter),
        ("citm", corpus("citm_catalog.json")?),
        ("canada", corpus("canada.json")?),
        (
            "fhir",
            with_plural_keys(serde_json::from_str(&corpus("synthea_fhir.json")?)?).to_string(),
        ),
        ("golang", corpus("golang_source.json")?),
        ("message", MESSAGE.into()),
        ("tagged", list(|random| tagged(random, true))),
        ("tagged-last", list(|random| tagged(random, false))),
        ("adjacent", list(adjacent)),
        ("untagged", list(untagged)),
        ("flattened", list(flattened)),
        ("escapes", list(log_line).replace('é', r"\u00e9").replace('🦀', r"\ud83e\udd80")),
        ("lists", lists(random).to_string()),
        ("order", order(&mut Rng::with_seed(4)).to_string()),
        ("twitter-sample", sample(search.clone())?.to_string()),
        ("twitter-shuffled", shuffled(search, random).to_string()),
    ];
    let mut published = published::documents()?;
    if profile == Profile::Check {
        for (_, text) in &mut published {
            *text = published::sample(text)?;
        }
    }
    let folder =
        crate::output_folder(if profile == Profile::Check { "samples" } else { "documents" })?;
    for (name, text) in documents.into_iter().chain(published) {
        fs::write(folder.join(name).with_extension("json"), text)?;
    }
    Ok(folder)
}

/// The search with as few statuses as use every type.
fn sample(mut search: Value) -> Result<Value> {
    let statuses = search["statuses"].as_array().context("twitter.json has no statuses")?;
    let parts = ["media", "hashtags", "urls", "user_mentions"];
    let has = |part| statuses.iter().find(|status| status["entities"][part].get(0).is_some());
    search["statuses"] = parts.into_iter().filter_map(has).cloned().collect();
    Ok(search)
}

/// Gives an `s` to the keys that hold a list in some places only, so that each key has one type.
fn with_plural_keys(value: Value) -> Value {
    let entry = |(key, item): (String, Value)| {
        let is_plural = item.is_array() && ["name", "type", "role", "total"].contains(&&*key);
        (if is_plural { key + "s" } else { key }, with_plural_keys(item))
    };
    match value {
        Value::Array(items) => items.into_iter().map(with_plural_keys).collect(),
        Value::Object(map) => map.into_iter().map(entry).collect(),
        other => other,
    }
}

fn shuffled(value: Value, random: &mut Rng) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(|item| shuffled(item, random)).collect(),
        Value::Object(map) => {
            let mut entries = Vec::from_iter(map);
            random.shuffle(&mut entries);
            entries.into_iter().map(|(key, item)| (key, shuffled(item, random))).collect()
        }
        other => other,
    }
}

fn word(random: &mut Rng) -> String {
    (0..random.usize(3..14)).map(|_| random.lowercase()).collect()
}

fn price(random: &mut Rng) -> f64 {
    f64::from(random.u32(..100_000)) / 100.0
}

/// A variant's name, and its fields if it has any.
fn event(random: &mut Rng) -> (&'static str, Option<Value>) {
    let (name, fields) = match random.u8(..7) {
        0..3 => {
            let (x, y) = (random.i32(-99..2000), random.i32(-99..2000));
            ("click", json!({"x": x, "y": y, "target": word(random)}))
        }
        3..5 => {
            let items: Vec<_> = (0..random.usize(1..4)).map(|_| word(random)).collect();
            let order = random.u64(..1 << 40);
            ("purchase", json!({"order": order, "total": price(random), "items": items}))
        }
        5 => ("rename", json!({"from": word(random), "to": word(random)})),
        _ => return ("heartbeat", None),
    };
    (name, Some(fields))
}

fn tagged(random: &mut Rng, tag_comes_first: bool) -> Value {
    let (name, fields) = event(random);
    let mut map = fields.and_then(|fields| fields.as_object().cloned()).unwrap_or_else(Map::new);
    map.shift_insert(if tag_comes_first { 0 } else { map.len() }, "type".into(), name.into());
    map.into()
}

fn adjacent(random: &mut Rng) -> Value {
    match event(random) {
        (name, Some(fields)) => json!({"type": name, "data": fields}),
        (name, None) => json!({"type": name}),
    }
}

fn untagged(random: &mut Rng) -> Value {
    event(random).1.unwrap_or_else(|| word(random).into())
}

fn flattened(random: &mut Rng) -> Value {
    json!({
        "id": random.u64(..1 << 40),
        "author": word(random),
        "revision": random.u32(..50),
        "approved": random.bool(),
        "title": format!("{} {}", word(random), word(random)),
        "offset": random.u32(..10_000),
        "limit": random.u32(1..100),
    })
}

fn log_line(random: &mut Rng) -> Value {
    const BREAKS: [&str; 8] = [" ", " ", "\n", "\t", " \"", "\" ", "é", "🦀"];
    let path = format!(r"C:\{}\{}\{}.log", word(random), word(random), word(random));
    let text: String =
        (0..12).map(|_| word(random) + BREAKS[random.usize(..BREAKS.len())]).collect();
    json!({"path": path, "text": text})
}

/// An order of 10 KB.
fn order(random: &mut Rng) -> Value {
    let mut order = json!({"id": random.u64(1..1 << 40), "customer": word(random), "lines": []});
    let mut lines = Vec::new();
    while order.to_string().len() < 10_000 {
        let letters: String = (0..3).map(|_| random.uppercase()).collect();
        lines.push(json!({
            "sku": format!("{letters}-{:04}", random.u32(..10_000)),
            "title": format!("{} {} {}", word(random), word(random), word(random)),
            "quantity": random.u32(1..100),
            "price": price(random),
            "gift": random.bool(),
            "tags": Vec::from_iter((0..random.usize(..4)).map(|_| word(random))),
            "note": random.bool().then(|| format!("{} {}", word(random), word(random))),
        }));
        order["lines"] = lines.clone().into();
    }
    order
}

fn lists(random: &mut Rng) -> Value {
    let mut list =
        |item: fn(&mut Rng) -> Value| Value::from_iter((0..5 * ITEMS).map(|_| item(random)));
    json!({
        "ids": list(|random| (random.u64(..) >> random.u32(..60)).into()),
        "deltas": list(|random| random.i32(-999..999).into()),
        "prices": list(|random| price(random).into()),
        "flags": list(|random| random.bool().into()),
        "words": list(|random| word(random).into()),
    })
}
