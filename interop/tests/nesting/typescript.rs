//! The TypeScript compiler takes what is written in every nesting, and refuses damaged copies.

#[path = "../../../typescript/tests/declarations/tsc.rs"]
mod tsc;

use std::collections::{BTreeMap, BTreeSet};

use rtype::{Type, json};
use rtype_typescript::Declarations;
use serde_json::Value;

use crate::types::{Point, Samples, Sparse, Subject, Unit, one_deep, two_deep};

/// The copies of `value` in which one part, or the whole, is `true`, or a key is missing.
fn damaged(value: &Value) -> Vec<Value> {
    let mut copies = vec![Value::Bool(true)];
    for (key, part) in value.as_object().into_iter().flatten() {
        for part in damaged(part).into_iter().map(Some).chain([None]) {
            let mut copy = value.as_object().unwrap().clone();
            match part {
                Some(part) => copy.insert(key.clone(), part),
                None => copy.remove(key),
            };
            copies.push(copy.into());
        }
    }
    if value.get(0).is_some() {
        let mut copy = value.clone();
        copy[0] = true.into();
        copies.push(copy);
    }
    copies
}

/// Whether `copy` has the keys of a map without the rest of the flattened option that the map is in.
/// TypeScript cannot refuse that, since it has no type for an object without further keys.
fn has_stray_keys(ty: Type, copy: &Value) -> bool {
    let name = ty.name().replace("EmbedOptional<", "FlattenOptional<");
    let is_in_option = |way, map| name.starts_with(&format!("FlattenOptional<{way}<{map}"));
    let has_map = |way| is_in_option(way, "BTreeMap") || is_in_option(way, "Value");
    (has_map("Flatten") || has_map("FlattenOptional"))
        && copy["own"].is_number()
        && copy.get("mine").is_none()
}

fn subjects<T: Samples>() -> Vec<Subject> {
    one_deep::<T, u8>().into_iter().chain(two_deep::<T, u8, u8>()).collect()
}

#[test]
#[ignore = "needs RTYPE_TSC"]
fn the_compiler_takes_what_is_written_and_refuses_damage() {
    let all = [
        subjects::<Unit>(),
        subjects::<Point>(),
        subjects::<Sparse>(),
        subjects::<Vec<u8>>(),
        subjects::<BTreeMap<String, u8>>(),
        subjects::<Value>(),
    ];
    let (mut module, mut program) = (Declarations::new(), tsc::Program::default());
    let mut without_damage = Vec::new();
    for Subject { ty, samples } in all.into_iter().flatten() {
        let types =
            BTreeSet::from([module.for_writing(ty), module.for_reading(ty)].map(Result::unwrap));
        let texts = Vec::from_iter(samples.iter().filter_map(|it| json::to_string(&it.value).ok()));
        let copies = texts.iter().flat_map(|text| damaged(&serde_json::from_str(text).unwrap()));
        let copies = copies.filter(|copy| !has_stray_keys(ty, copy));
        // A change is damage if rtype does not read it.
        let mut copies = BTreeSet::from_iter(copies.map(|copy| copy.to_string()));
        copies.insert("true".into());
        copies.retain(|copy| json::from_str_as(ty, copy).is_err());
        without_damage.extend(copies.is_empty().then(|| ty.name()));
        for name in &types {
            texts.iter().for_each(|text| program.accepts(name, text));
            copies.iter().for_each(|copy| program.refuses(name, copy));
        }
    }
    program.check("nesting", &module.to_string());
    // These read every document.
    assert_eq!(without_damage, ["Untagged<Value, u8>", "Untagged<Untagged<Value, u8>, u8>"]);
}
