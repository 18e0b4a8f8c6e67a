//! Differences and patches.

use rtype::json::{self, Decoder};
use rtype::{Any, Error};
use serde_json::Value;

use super::dice::Dice;
use super::document::Document;
use super::untyped::points_into;
use super::{run_time, typed};

/// A patch does all that it says, or fails and changes nothing.
pub fn patches(bytes: &[u8]) {
    let dice = &mut Dice(bytes);
    let laws = [differences, typed_changes, untyped_changes];
    dice.pick(&laws)(dice).unwrap();
}

fn differences(dice: &mut Dice<'_>) -> Result<(), Error> {
    let ty = run_time::ty(dice, 3)?;
    let (old, new) = (run_time::value(dice, ty)?, run_time::value(dice, ty)?);
    let patch = old.value().diff(new.value())?;
    assert_eq!(patch.is_empty(), old.value().deep_eq(new.value())?);

    let mut target = old.value().deep_clone()?;
    patch.apply_to(target.value_mut())?;
    assert!(target.value().deep_eq(new.value())?, "{patch}");
    patch.inverted().apply_to(target.value_mut())?;
    assert!(target.value().deep_eq(old.value())?, "{patch}");

    let mut stranger = run_time::value(dice, ty)?;
    let before = stranger.value().deep_clone()?;
    if patch.apply_to(stranger.value_mut()).is_err() {
        assert!(stranger.value().deep_eq(before.value())?, "{patch}");
    }
    Ok(())
}

/// Merges and JSON Patches, near to valid ones, on a value of any wire form or run-time type.
fn typed_changes(dice: &mut Dice<'_>) -> Result<(), Error> {
    let mut target = if dice.one_in(2) {
        let ty = run_time::ty(dice, 3)?;
        run_time::value(dice, ty)?
    } else {
        let case = dice.pick(typed::CASES);
        // One sample is there to be refused.
        let Ok(value) = json::from_str_as(case.ty, case.sample) else { return Ok(()) };
        value
    };
    let decoder = Decoder::new().ignore_case(dice.one_in(4)).deny_unknown_keys(dice.one_in(2));
    for _ in 0..=dice.below(3) {
        let before = json::to_string(target.value())?;
        let is_merge = dice.one_in(2);
        let sample = if is_merge { before.clone() } else { operations(dice, &before) };
        let patch = String::from_utf8_lossy(&Document::near(dice, &sample)).into_owned();
        let outcome = match is_merge {
            true => decoder.merge(target.value_mut(), &patch),
            false => decoder.patch(target.value_mut(), &patch),
        };
        let after = json::to_string(target.value())?;
        match outcome {
            Ok(()) => drop(json::from_str_as(target.ty(), &after)?),
            Err(error) => {
                assert_eq!(after, before, "{patch}: {error}");
                assert!(error.position().is_some(), "{before} {patch}: {error}");
                points_into(&error, patch.as_bytes());
            }
        }
    }
    Ok(())
}

/// A JSON Patch whose pointers lead into `document`, or just past its end.
fn operations(dice: &mut Dice<'_>, document: &str) -> String {
    fn pointer(dice: &mut Dice<'_>, value: &Value) -> String {
        let (token, part) = match value {
            _ if dice.below(6) == 0 => return dice.pick(&["", "", "/-", "/0", "/a"]).into(),
            Value::Array(parts) if !parts.is_empty() => {
                let at = dice.below(parts.len());
                (at.to_string(), &parts[at])
            }
            Value::Object(entries) if !entries.is_empty() => {
                let (key, part) = entries.iter().nth(dice.below(entries.len())).unwrap();
                (key.replace('~', "~0").replace('/', "~1"), part)
            }
            _ => return String::new(),
        };
        format!("/{token}{}", pointer(dice, part))
    }
    let document: Value = serde_json::from_str(document).unwrap();
    let operations = (0..=dice.below(4)).map(|_| {
        let op = dice.pick(&["add", "remove", "replace", "move", "copy", "test"]);
        let [from, path] = [(); 2].map(|()| pointer(dice, &document));
        serde_json::json!({"op": op, "from": from, "path": path, "value": document.pointer(&from)})
    });
    Value::from_iter(operations).to_string()
}

/// On untyped data, a merge does what RFC 7396 says, and a diff leads to the other document.
fn untyped_changes(dice: &mut Dice<'_>) -> Result<(), Error> {
    fn merged(target: &Value, patch: &Value) -> Value {
        let Value::Object(members) = patch else { return patch.clone() };
        let mut entries = target.as_object().cloned().unwrap_or_default();
        for (key, member) in members {
            let old = entries.remove(key).unwrap_or_default();
            entries.extend((!member.is_null()).then(|| (key.clone(), merged(&old, member))));
        }
        entries.into()
    }
    let mut document = |sample: &str| {
        serde_json::from_str::<Value>(&Document::edited(dice, sample).to_string()).ok()
    };
    let Some(old) = document(r#"{"a":[1,{"b":2},3],"b":{"c":{"d":null}}}"#) else { return Ok(()) };
    let Some(new) = document(&old.to_string()) else { return Ok(()) };
    let ours = |value: &Value| json::from_str::<Any>(&value.to_string());
    let theirs = |any: &Any| serde_json::from_str::<Value>(&json::to_string(any).unwrap()).unwrap();

    let mut target = ours(&old)?;
    json::merge(&mut target, &new.to_string())?;
    assert_eq!(theirs(&target), merged(&old, &new), "{old} {new}");

    let mut target = ours(&old)?;
    let patch = json::diff(&target, &ours(&new)?)?;
    json::patch(&mut target, &patch)?;
    assert_eq!(theirs(&target), new, "{old} {patch}");
    Ok(())
}
