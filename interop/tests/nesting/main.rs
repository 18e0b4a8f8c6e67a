//! In every nesting, what is written reads back, and all who read or describe it agree.

mod binary;
mod secrets;
mod types;
mod typescript;

use std::collections::BTreeMap;

use rtype::json::{self, Decoder};
use rtype::serde::{Seed, Serde};
use rtype::{Any, Error, ErrorKind, Kind, Type, Value, schema};
use serde::de::DeserializeSeed;
use types::{Point, Sample, Samples, Sparse, Subject, Unit, one_deep, two_deep};

fn same(a: &Any, b: &Any) -> bool {
    rtype::deep_eq(a, b).unwrap()
}

/// Whether the two differ only where the form is ambiguous: in an option whose content is written
/// as `null` or as no keys, or in untagged variants that overlap.
fn differ_only_by_choice(a: Value<'_>, b: Value<'_>) -> bool {
    let is_blank = |value: Value<'_>| matches!(&*json::to_string(value).unwrap(), "null" | "{}");
    match a.kind() {
        Kind::Pointer => differ_only_by_choice(a.deref().unwrap(), b.deref().unwrap()),
        Kind::Option => match (a.option().unwrap(), b.option().unwrap()) {
            (Some(a), Some(b)) => differ_only_by_choice(a, b),
            (a, b) => a.or(b).is_none_or(is_blank),
        },
        Kind::Enum if a.variant().unwrap() != b.variant().unwrap() => {
            a.ty().name().starts_with("Untagged")
        }
        Kind::Struct | Kind::Enum if !a.ty().is::<serde_json::Value>() => {
            let mut pairs = a.fields().unwrap().zip(b.fields().unwrap());
            pairs.all(|((_, a), (_, b))| differ_only_by_choice(a, b))
        }
        _ => json::to_string(a).unwrap() == json::to_string(b).unwrap(),
    }
}

fn through_bridge(ty: Type, text: &str) -> Result<Any, serde_json::Error> {
    Seed::new(ty).deserialize(&mut serde_json::Deserializer::from_str(text))
}

/// Reads `text` in every way, which must agree.
fn read(ty: Type, text: &str) -> Result<Any, Error> {
    let fast = json::from_str_as(ty, text);
    let general = Decoder::new().collect_errors(true).decode_as(ty, text);
    for (way, other) in [("general", general.ok()), ("bridge", through_bridge(ty, text).ok())] {
        let agree = match (&fast, &other) {
            (Ok(fast), Some(other)) => same(fast, other),
            (fast, other) => fast.is_err() && other.is_none(),
        };
        assert!(agree, "{ty} from {text}: {fast:?}, but {other:?} by the {way} reader");
    }
    fast
}

/// The text of a sample, and what that reads as, unless writing it is refused for good reason.
fn written(ty: Type, sample: &Sample<Any>) -> Option<(String, Any)> {
    let value = &sample.value;
    let (ours, bridged) = (json::to_string(value), serde_json::to_string(&Serde(value)));
    assert_eq!(ours.as_ref().ok(), bridged.as_ref().ok(), "{ty}: {value:?}");
    if let Err(error) = &ours {
        binary::check_refusal(value, error.kind());
    }
    let text = match ours {
        Ok(text) => text,
        // Content without keys cannot be flattened.
        Err(error) if error.kind() == ErrorKind::Unsupported => return None,
        Err(error) => {
            assert!(error.kind() == ErrorKind::Duplicate && sample.may_clash, "{value:?}: {error}");
            return None;
        }
    };
    let back = read(ty, &text).unwrap_or_else(|error| panic!("{ty} from {text}: {error}"));
    let converted =
        json::from_value_as(ty, value).unwrap_or_else(|error| panic!("{text}: {error}"));
    assert!(same(&converted, &back), "{ty}: {text} converts to {converted:?}, not {back:?}");
    let is_ambiguous = || {
        differ_only_by_choice(value.value(), back.value())
            && (json::to_string(&back).unwrap() == text || ty.name().contains("Untagged"))
    };
    assert!(same(value, &back) || is_ambiguous(), "{ty}: {value:?} is {text}, and then {back:?}");

    let packed = rmp_serde::to_vec_named(&Serde(value)).unwrap();
    let unpacked = Seed::new(ty).deserialize(&mut rmp_serde::Deserializer::from_read_ref(&packed));
    let unpacked = unpacked.unwrap_or_else(|error| panic!("{ty} from packed {text}: {error}"));
    assert!(differ_only_by_choice(value.value(), unpacked.value()), "{value:?}, then {unpacked:?}");
    binary::check(ty, value, &back);
    Some((text, back))
}

/// The merge patch from one document to another, if there is one: it cannot give a key `null`.
fn merge_patch(old: &serde_json::Value, new: &serde_json::Value) -> Option<serde_json::Value> {
    let Some(new) = new.as_object() else { return Some(new.clone()) };
    let mut patch = serde_json::Map::new();
    for key in old.as_object().into_iter().flat_map(|old| old.keys()) {
        patch.extend((!new.contains_key(key)).then(|| (key.clone(), serde_json::Value::Null)));
    }
    for (key, value) in new.iter().filter(|&(key, value)| old.get(key) != Some(value)) {
        (!value.is_null()).then_some(())?;
        patch.insert(key.clone(), merge_patch(&old[key], value)?);
    }
    Some(patch.into())
}

/// Both edits from `old` to `new` give what reading `new` gives.
fn check_edits(ty: Type, old: &str, (new, expected): &(String, Any)) {
    let start = || json::from_str_as(ty, old).unwrap();
    let check = |edit: &str, edited: Any, outcome: Result<(), Error>| {
        // An edit keeps a key that an overlapping variant would pass over.
        let data = |value: &Any| serde_json::to_value(Serde(value)).unwrap();
        let is_right = outcome.is_ok()
            && differ_only_by_choice(edited.value(), expected.value())
            && [data(expected), serde_json::from_str(new).unwrap()].contains(&data(&edited));
        assert!(is_right, "{ty}: {edit} on {old} gave {outcome:?} {edited:?}, not {expected:?}");
    };
    let parse = |text: &str| serde_json::from_str(text).unwrap();
    if let Some(patch) = merge_patch(&parse(old), &parse(new)).map(|patch| patch.to_string()) {
        let mut merged = start();
        let outcome = Decoder::new().merge(merged.value_mut(), &patch);
        check(&patch, merged, outcome);
    }
    let mut patched = start();
    let patch = json::diff(patched.value(), expected.value()).unwrap();
    let outcome = Decoder::new().patch(patched.value_mut(), &patch);
    check(&patch, patched, outcome);
}

/// Gives how many samples could be written.
fn check(Subject { ty, samples }: Subject) -> usize {
    let texts = Vec::from_iter(samples.iter().filter_map(|sample| written(ty, sample)));
    for (side, schema) in
        [("reading", schema::for_reading(ty)), ("writing", schema::for_writing(ty))]
    {
        let Ok(schema) = schema.inspect_err(|it| assert_eq!(it.kind(), ErrorKind::Unsupported))
        else {
            continue;
        };
        let schema = serde_json::from_str(&schema.to_string()).unwrap();
        let validator = jsonschema::validator_for(&schema).unwrap();
        for (text, _) in &texts {
            let is_valid = validator.is_valid(&serde_json::from_str(text).unwrap());
            assert!(is_valid, "{ty}: {text} does not meet the schema for {side}, {schema}");
        }
    }
    for (old, value) in &texts {
        // A value of the wrong type under each key in turn.
        for (at, _) in
            old.match_indices(':').filter(|&(at, _)| old.as_bytes()[at + 1].is_ascii_digit())
        {
            _ = read(ty, &format!("{}:true{}", &old[..at], &old[at + 2..]));
        }
        let old = json::to_string(value).unwrap();
        texts.iter().for_each(|new| check_edits(ty, &old, new));
    }
    texts.len()
}

/// The count shows that writing is not refused more often than it has to be.
fn check_all<T: Samples>(least_written: usize) {
    let subjects = one_deep::<T, u8>().into_iter().chain(two_deep::<T, u8, u8>());
    let written: usize = subjects.map(check).sum();
    assert!(written >= least_written, "only {written} samples were written");
}

#[test]
fn a_unit_reads_back() {
    check_all::<Unit>(278);
}

#[test]
fn a_struct_reads_back() {
    check_all::<Point>(388);
}

#[test]
fn a_struct_with_few_or_clashing_keys_reads_back() {
    check_all::<Sparse>(488);
}

#[test]
fn a_list_reads_back() {
    check_all::<Vec<u8>>(316);
}

#[test]
fn a_map_reads_back() {
    check_all::<BTreeMap<String, u8>>(999);
}

#[test]
fn untyped_data_reads_back() {
    check_all::<serde_json::Value>(732);
}
