//! Checks that both libraries read the same values, write the same bytes, and refuse the same text.

use std::fmt::Debug;
use std::fs;

use crate::{Case, Document, Outcome, damage};

pub fn run<T>(name: &str, case: &Case<T>, documents: &[Document]) -> Outcome {
    check(name, documents, &|text, is_damaged| agree(case, text, is_damaged))
}

fn check(
    name: &str,
    documents: &[Document],
    agree: &dyn Fn(&'static str, bool) -> Outcome<bool>,
) -> Outcome {
    let (mut read, mut damaged, mut refused, mut differences) = (0, 0, 0, 0);
    for Document { path, text } in documents {
        read += usize::from(
            agree(text, false).map_err(|error| format!("{}: {error}", path.display()))?,
        );
        for (change, copy) in damage::copies(text) {
            let copy = &*copy.leak();
            damaged += 1;
            match agree(copy, true) {
                Ok(was_read) => refused += usize::from(!was_read),
                Err(error) => {
                    let saved = path.with_extension(format!("damaged-{damaged}"));
                    fs::write(&saved, copy)?;
                    eprintln!("{}: {change}: {error}", saved.display());
                    differences += 1;
                }
            }
        }
    }
    if differences > 0 {
        return Err(
            format!("the libraries differ on {differences} of {damaged} damaged copies").into()
        );
    }
    if read == 0 || refused == 0 {
        return Err(format!("{read} documents were read and {refused} copies refused").into());
    }
    let all = documents.len();
    println!(
        "{name}: both read {read} of {all} documents, and refuse {refused} of {damaged} damaged copies"
    );
    Ok(())
}

/// Returns whether both libraries read the text, or an error if they differ.
fn agree<T>(case: &Case<T>, text: &'static str, is_damaged: bool) -> Outcome<bool> {
    match ((case.rtype.read)(text), (case.serde.read)(text)) {
        (Ok(ours), Ok(theirs)) => {
            let reread = |value| (case.compare)(value, &(case.serde.read)(text)?);
            let outcome = or_retry((case.compare)(&ours, &theirs), &|| reread(&ours));
            // In sentry-types a missing field can default to the time, which no two reads share.
            if outcome.is_err()
                && (!is_damaged || or_retry(reread(&theirs), &|| reread(&theirs)).is_ok())
            {
                outcome?;
            }
            same_output((case.rtype.write)(&ours), &|| (case.serde.write)(&ours))?;
            same_output((case.rtype.write_pretty)(&ours), &|| (case.serde.write_pretty)(&ours))?;
            Ok(true)
        }
        (Err(_), Err(_)) => Ok(false),
        (Err(error), Ok(_)) => Err(format!("only rtype refuses it: {error}").into()),
        (Ok(_), Err(error)) => Err(format!("only serde_json refuses it: {error}").into()),
    }
}

/// Hooks of oci-spec pass a list through a new `HashMap`, so serde's own result varies. rtype's
/// must be one that serde gives.
fn or_retry(outcome: Outcome, again: &dyn Fn() -> Outcome) -> Outcome {
    if outcome.is_err() && (0..32).any(|_| again().is_ok()) { Ok(()) } else { outcome }
}

/// Both must write the same instance, so that a `HashMap` in it has one order.
pub fn same_output(ours: Outcome<String>, theirs: &dyn Fn() -> Outcome<String>) -> Outcome {
    match (ours, theirs()) {
        (Ok(ours), Ok(first)) => {
            let compare = |theirs: String| same_text("the output differs", &ours, &theirs);
            or_retry(compare(first), &|| compare(theirs()?))
        }
        (Err(_), Err(_)) => Ok(()),
        (Err(error), Ok(_)) => Err(format!("only rtype does not write it: {error}").into()),
        (Ok(_), Err(error)) => Err(format!("only serde_json does not write it: {error}").into()),
    }
}

/// Compares by `Debug`, which sees the order of a map and needs no `PartialEq`.
pub fn printed<T: Debug>(ours: &T, theirs: &T) -> Outcome {
    same_text("the values differ", &format!("{ours:?}"), &format!("{theirs:?}"))
}

/// Compares by `PartialEq`, as a type with a `HashMap` needs.
#[allow(dead_code, reason = "not every feature has such a case")]
pub fn equal<T: Debug + PartialEq>(ours: &T, theirs: &T) -> Outcome {
    if ours == theirs {
        return Ok(());
    }
    printed(ours, theirs)?;
    Err("the values differ, though they print alike".into())
}

fn same_text(fault: &str, ours: &str, theirs: &str) -> Outcome {
    if ours == theirs {
        return Ok(());
    }
    let common = ours.chars().zip(theirs.chars()).take_while(|(a, b)| a == b).count();
    let near =
        |text: &str| text.chars().skip(common.saturating_sub(80)).take(160).collect::<String>();
    Err(format!("{fault}\n  rtype: {}\n  serde: {}", near(ours), near(theirs)).into())
}
