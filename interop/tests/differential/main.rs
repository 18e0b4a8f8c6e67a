//! Types that derive both serde's traits and `Reflect` must behave alike under either.

mod binary;
mod crates;
mod damage;
mod differences;
mod formats;
mod pinned;
mod random;
mod subject;
#[path = "../../../tests/support/mod.rs"]
mod support;
mod types;

use damage::Damage;
use fastrand::Rng;
use formats::{FORMATS, Format};
use rtype::serde::Serde;
use rtype::{Any, json, schema};
use serde_json::Value;
use subject::{Reader, Subject};

/// How many values of each type are tried. `RTYPE_ROUNDS` asks for a longer run.
fn rounds() -> u64 {
    std::env::var("RTYPE_ROUNDS")
        .map_or(support::scaled(40, 2), |rounds| rounds.parse().expect("a number"))
}

/// Runs `check` on every type, and reports the first disagreement of each.
fn for_each_type(check: impl Fn(&Subject) -> Result<(), String>) {
    let failed =
        |subject: Subject| check(&subject).err().map(|why| format!("{}: {why}", subject.ty));
    let failures: Vec<String> = types::all().into_iter().filter_map(failed).collect();
    assert!(failures.is_empty(), "{} types disagree:\n\n{}", failures.len(), failures.join("\n\n"));
}

fn values(subject: &Subject) -> impl Iterator<Item = Any> {
    let ty = subject.ty;
    (0..rounds()).map(move |seed| random::value(ty, &mut Rng::with_seed(seed)))
}

/// The random values that serde can write, with their JSON.
fn documents(subject: &Subject) -> impl Iterator<Item = (Any, String)> {
    values(subject).filter_map(|value| {
        let text = serde_json::to_string((subject.derived)(&value)).ok()?;
        Some((value, text))
    })
}

#[test]
fn there_are_at_least_sixty_types_and_each_has_documents() {
    assert!(types::all().len() >= 60);
    for_each_type(|subject| {
        documents(subject).next().map(drop).ok_or("it has no documents".into())
    });
}

#[test]
fn json_writes_the_bytes_of_serde_json() {
    for_each_type(|subject| {
        for value in values(subject) {
            let derived = (subject.derived)(&value);
            for (expected, found) in [
                (serde_json::to_string(derived), json::to_string(&value)),
                (serde_json::to_string_pretty(derived), json::to_string_pretty(&value)),
            ] {
                if expected.as_ref().ok() != found.as_ref().ok() {
                    return Err(format!("{value:?}\n serde: {expected:?}\n rtype: {found:?}"));
                }
            }
        }
        Ok(())
    });
}

#[test]
fn json_reads_back_what_serde_json_does() {
    for_each_type(|subject| {
        documents(subject).try_for_each(|(_, text)| subject.compare_json(&text).map(drop))
    });
}

#[test]
fn types_that_lose_nothing_come_back_whole() {
    for_each_type(|subject| {
        for (value, text) in documents(subject).filter(|_| subject.is_lossless) {
            for reader in [Reader::Json, Reader::Bridge] {
                match subject.read_json(&text, reader) {
                    Ok(copy) if (subject.are_equal)(&value, &copy) => {}
                    other => {
                        return Err(format!("{reader:?} reads {text} as {other:?}, not {value:?}"));
                    }
                }
            }
        }
        Ok(())
    });
}

#[test]
fn the_bridge_writes_what_the_derive_writes() {
    for_each_type(|subject| {
        let shown = |written: Result<Vec<u8>, String>| {
            written.map(|bytes| bytes.escape_ascii().to_string())
        };
        for value in values(subject) {
            for Format { name, write, .. } in &FORMATS {
                let (expected, found) = (write((subject.derived)(&value)), write(&Serde(&value)));
                if expected.as_ref().ok() != found.as_ref().ok() {
                    return Err(format!(
                        "{value:?} in {name}\n serde: {:?}\n rtype: {:?}",
                        shown(expected),
                        shown(found)
                    ));
                }
            }
        }
        Ok(())
    });
}

/// Each random value in each format that can be read, as the derive writes it.
fn encodings(subject: &Subject) -> impl Iterator<Item = (Any, &'static Format, Vec<u8>)> {
    FORMATS.iter().filter(|format| format.read.is_some()).flat_map(move |format| {
        values(subject).filter_map(move |value| {
            let bytes = (format.write)((subject.derived)(&value)).ok()?;
            Some((value, format, bytes))
        })
    })
}

#[test]
fn the_bridge_reads_what_the_derive_reads() {
    for_each_type(|subject| {
        encodings(subject).try_for_each(|(value, format, bytes)| {
            let found = subject.read_as(format, &bytes);
            // Where the derive cannot read its own output, the bridge may.
            match &found {
                Ok(copy) if subject.is_lossless && (subject.are_equal)(copy, &value) => Ok(()),
                _ => subject.compare(format, &bytes, &found),
            }
        })
    });
}

#[test]
fn json_and_the_bridge_judge_damaged_input_as_serde_json_does() {
    for_each_type(|subject| {
        let documents: Vec<String> = documents(subject).map(|(_, text)| text).collect();
        let (damage, rng) = (Damage::with_words_of(&documents), &mut Rng::with_seed(1));
        let mut refused = 0;
        for text in documents.iter().flat_map(|text| [text; 12]) {
            refused += usize::from(!subject.compare_json(&damage.apply(text, rng))?);
        }
        if refused == 0 { Err("no damage was refused".into()) } else { Ok(()) }
    });
}

#[test]
fn the_bridge_judges_damaged_binary_input_as_the_derive_does() {
    for_each_type(|subject| {
        let rng = &mut Rng::with_seed(2);
        // A damaged length in bincode can ask for 2⁶⁴ elements that take no bytes. In CBOR the
        // bridge and the derive take bytes for a name in different places.
        let is_tried =
            |format: &Format| format.is_binary && !["bincode", "CBOR"].contains(&format.name);
        let mut binary = encodings(subject).filter(|(_, format, _)| is_tried(format));
        binary.try_for_each(|(_, format, mut bytes)| {
            damage::bytes(&mut bytes, rng);
            subject.compare(format, &bytes, &subject.read_as(format, &bytes))
        })
    });
}

fn validator(
    schema: Result<schema::Schema, rtype::Error>,
) -> Result<(jsonschema::Validator, String), String> {
    let text = schema.map_err(|error| error.to_string())?.to_string();
    let tree = serde_json::from_str(&text).map_err(|error| error.to_string())?;
    Ok((jsonschema::draft202012::new(&tree).map_err(|error| format!("{error} in {text}"))?, text))
}

#[test]
fn every_output_is_valid_under_the_schema_for_writing() {
    for_each_type(|subject| {
        let (validator, schema) = validator(schema::for_writing(subject.ty))?;
        documents(subject).try_for_each(|(_, text)| {
            let tree = serde_json::from_str(&text).map_err(|error| error.to_string())?;
            validator.validate(&tree).map_err(|error| format!("{error}\n {text}\n {schema}"))
        })
    });
}

#[test]
fn the_schema_for_reading_allows_outputs_that_are_read_and_nothing_that_is_refused() {
    for_each_type(|subject| {
        let (validator, schema) = validator(schema::for_reading(subject.ty))?;
        let documents: Vec<String> = documents(subject).map(|(_, text)| text).collect();
        let (damage, rng) = (Damage::with_words_of(&documents), &mut Rng::with_seed(3));
        let is_valid =
            |text: &str| serde_json::from_str(text).is_ok_and(|tree| validator.is_valid(&tree));
        for text in &documents {
            if subject.read_json(text, Reader::Json).is_ok() && !is_valid(text) {
                return Err(format!("it is read, but not valid: {text}\n {schema}"));
            }
            // A validator sees only the last of a repeated key, so the reader gets the same.
            let trees = (0..8).filter_map(|_| damage.apply(text, rng).parse::<Value>().ok());
            for damaged in
                trees.filter(|tree| validator.is_valid(tree)).map(|tree| tree.to_string())
            {
                match json::from_str_as(subject.ty, &damaged) {
                    Err(error) if !differences::is_beyond_schemas(subject.ty, &damaged, &error) => {
                        return Err(format!(
                            "it is valid, but refused: {damaged}\n {error:?}\n {schema}"
                        ));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    });
}
