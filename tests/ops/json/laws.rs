//! On seeded random values of every wire form, a change in place gives what the RFCs give on JSON.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use fastrand::Rng;
use rtype::{Any, Error, Reflect, assert_deep_eq, json};
use serde_json::Value;

use crate::support::scaled;

#[derive(Reflect, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
struct Document {
    pub first_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<Point>,
    #[tag(json = "n,string")]
    pub quoted: u8,
    #[tag(json = ",omitempty")]
    pub rows: Vec<Vec<u8>>,
    pub pair: (u8, [Point; 2]),
    pub frozen: Box<[u8]>,
    pub set: BTreeSet<u8>,
    pub by_number: BTreeMap<i8, Point>,
    pub shared: Rc<RefCell<Point>>,
    pub wait: Duration,
    pub external: Vec<External>,
    pub outer: External,
    pub adjacent: Adjacent,
    pub untagged: Untagged,
    #[reflect(embed)]
    pub audit: Audit,
    #[serde(flatten)]
    pub internal: Internal,
    #[serde(flatten)]
    pub size: Option<Size>,
    pub open: Open,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
struct Point {
    pub x: u8,
    pub y: u8,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
struct Size {
    pub width: u8,
    pub height: u8,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
struct Audit {
    pub revision: u8,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
struct Open {
    pub id: u8,
    #[serde(flatten)]
    pub rest: BTreeMap<String, u8>,
}

macro_rules! enums {
    ($($(#[$form:meta])? $name:ident $($tuple:ident)?;)*) => {$(
        #[derive(Reflect, Clone, Debug, PartialEq)]
        $(#[$form])?
        enum $name {
            $($tuple(u8, u8), Unit,)?
            Wrapped(Point),
            Named { x: u8, z: Vec<u8> },
        }

        impl $name {
            fn random(rng: &mut Rng) -> Self {
                let all = [
                    Self::Wrapped(point(rng)),
                    Self::Named { x: byte(rng), z: several(rng, byte) },
                    $(Self::$tuple(byte(rng), byte(rng)), Self::Unit,)?
                ];
                rng.choice(all).unwrap()
            }
        }
    )*};
}

enums! {
    External Tuple;
    #[serde(tag = "t", content = "c")] Adjacent Tuple;
    #[serde(untagged)] Untagged Tuple;
    #[serde(tag = "type")] Internal;
}

fn byte(rng: &mut Rng) -> u8 {
    rng.u8(..3)
}

fn point(rng: &mut Rng) -> Point {
    Point { x: byte(rng), y: byte(rng) }
}

fn text(rng: &mut Rng) -> String {
    rng.choice(["", "a/b", "~", "x.y", "~1", "\"é\"", "0"]).unwrap().into()
}

fn several<C: FromIterator<T>, T>(rng: &mut Rng, mut item: impl FnMut(&mut Rng) -> T) -> C {
    (0..rng.usize(..4)).map(|_| item(rng)).collect()
}

fn document(rng: &mut Rng) -> Document {
    Document {
        first_name: text(rng),
        note: rng.bool().then(|| point(rng)),
        quoted: byte(rng),
        rows: several(rng, |rng| several(rng, byte)),
        pair: (byte(rng), [point(rng), point(rng)]),
        frozen: several(rng, byte),
        set: several(rng, byte),
        by_number: several(rng, |rng| (rng.i8(-2..2), point(rng))),
        shared: Rc::new(point(rng).into()),
        wait: Duration::new(byte(rng).into(), byte(rng).into()),
        external: several(rng, External::random),
        outer: External::random(rng),
        adjacent: Adjacent::random(rng),
        untagged: Untagged::random(rng),
        audit: Audit { revision: byte(rng) },
        internal: Internal::random(rng),
        size: rng.bool().then(|| Size { width: byte(rng), height: byte(rng) }),
        open: Open { id: byte(rng), rest: several(rng, |rng| (text(rng), byte(rng))) },
    }
}

fn pairs() -> impl Iterator<Item = (Document, Document)> {
    (0..scaled(300, 5)).map(Rng::with_seed).map(|mut rng| (document(&mut rng), document(&mut rng)))
}

fn plain(document: &impl Reflect) -> Value {
    serde_json::from_str(&json::to_string(document).unwrap()).unwrap()
}

/// The least merge patch from `old` to `new`.
fn merge_patch(old: &Value, new: &Value) -> Value {
    let (Value::Object(old), Value::Object(new)) = (old, new) else { return new.clone() };
    let removed = old.keys().filter(|key| !new.contains_key(*key)).map(|key| (key, Value::Null));
    let changed = (new.iter().filter(|(key, value)| old.get(*key) != Some(value)))
        .map(|(key, value)| (key, merge_patch(old.get(key).unwrap_or(&Value::Null), value)));
    removed.chain(changed).map(|(key, value)| (key.clone(), value)).collect()
}

#[test]
fn the_merge_patch_between_two_values_leads_from_one_to_the_other() -> Result<(), Error> {
    let strict = json::Decoder::new().deny_unknown_keys(true);
    for (old, new) in pairs() {
        let (patch, before) = (merge_patch(&plain(&old), &plain(&new)).to_string(), plain(&old));
        let mut target = old.clone();
        let holder = target.shared.clone();
        strict
            .merge(&mut target, &patch)
            .unwrap_or_else(|error| panic!("{error}\n{before}\n{patch}"));
        assert_deep_eq!(target, new, "\n{before}\n{patch}");
        assert_eq!(holder, new.shared, "the edit must reach every holder");
    }
    Ok(())
}

#[test]
fn a_diff_applies_to_the_typed_value_and_to_its_json() -> Result<(), Error> {
    for (mut old, new) in pairs() {
        assert_eq!(json::diff(&old, &old.clone())?, "[]");
        let (patch, mut untyped): (_, Any) = (json::diff(&old, &new)?, json::to_value(&old)?);
        json::patch(&mut untyped, &patch)?;
        assert_eq!(plain(&untyped), plain(&new), "{patch}");
        json::patch(&mut old, &patch).unwrap_or_else(|error| panic!("{error}\n{old:?}\n{patch}"));
        assert_deep_eq!(old, new, "{patch}");
    }
    Ok(())
}

fn pointers(value: &Value, pointer: &str, all: &mut Vec<String>) {
    all.push(pointer.into());
    for (key, part) in value.as_object().into_iter().flatten() {
        pointers(part, &format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1")), all);
    }
    for (index, part) in value.as_array().into_iter().flatten().enumerate() {
        pointers(part, &format!("{pointer}/{index}"), all);
    }
}

#[test]
fn random_operations_do_what_they_do_to_the_json_or_nothing() -> Result<(), Error> {
    let (rng, mut applied) = (&mut Rng::with_seed(7), 0);
    for (old, _) in pairs() {
        let mut all = Vec::new();
        pointers(&plain(&old), "", &mut all);
        for _ in 0..8 {
            let operation = |_| {
                let (from, path) = (rng.choice(&all).unwrap(), rng.choice(&all).unwrap());
                let op = rng.choice(["add", "replace", "move", "copy", "copy", "remove"]);
                serde_json::json!({"op": op, "from": from, "path": path, "value": 9})
            };
            let patch = Value::from_iter((0..=applied % 2).map(operation)).to_string();
            let (mut typed, mut untyped) = (rtype::deep_clone(&old)?, json::to_value(&old)?);
            let expected = json::patch(&mut untyped, &patch).and_then(|()| {
                json::Decoder::new()
                    .deny_unknown_keys(true)
                    .decode::<Document>(json::to_vec(&untyped)?)
            });
            match (json::patch(&mut typed, &patch), expected) {
                (Ok(()), Ok(expected)) => {
                    assert_deep_eq!(typed, expected, "{patch}");
                    applied += 1;
                }
                (Err(_), Err(_)) => assert_deep_eq!(typed, old, "{patch}"),
                (typed, expected) => panic!("{}\n{patch}\n{typed:?}\n{expected:?}", plain(&old)),
            }
        }
    }
    assert!(applied > scaled(200, 0), "{applied}");
    Ok(())
}
