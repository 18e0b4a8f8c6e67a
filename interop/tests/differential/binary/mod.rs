//! rtype's own MessagePack and CBOR, against rmp-serde and ciborium.

mod python;
pub mod scalars;
mod spellings;
mod untyped;

use std::borrow::Cow;

use fastrand::Rng;
use rtype::{Any, Error, ErrorKind, Reflect, Type, cbor, msgpack};
use serde::Serialize;

use crate::formats::{Format, named};
use crate::subject::{Outcome, Subject};
use crate::{for_each_type, random, values};

/// One of rtype's formats.
struct Own {
    /// The name of the format whose bytes it writes.
    peer: &'static str,
    write: fn(&Any) -> Result<Vec<u8>, Error>,
    /// With the flag it collects errors, which takes the general path.
    read: fn(Type, &[u8], bool) -> Result<Any, Error>,
    respell: fn(&[u8], &mut Rng) -> Vec<u8>,
}

const NAMED: Own = Own {
    peer: "MessagePack with names",
    write: |value| msgpack::to_vec(value),
    read: |ty, bytes, flag| msgpack::Decoder::new().collect_errors(flag).decode_as(ty, bytes),
    respell: spellings::of_msgpack,
};

const POSITIONAL: Own = Own {
    peer: "MessagePack",
    write: |value| msgpack::Encoder::new().positional(true).to_vec(value),
    ..NAMED
};

const CBOR: Own = Own {
    peer: "CBOR",
    write: |value| cbor::to_vec(value),
    read: |ty, bytes, flag| cbor::Decoder::new().collect_errors(flag).decode_as(ty, bytes),
    respell: spellings::of_cbor,
};

impl Own {
    fn peer(&self) -> &'static Format {
        named(self.peer)
    }

    /// Reads by both paths, which must agree.
    fn outcome(&self, subject: &Subject, bytes: &[u8]) -> Result<Outcome, String> {
        let [fast, general] = [false, true]
            .map(|flag| (self.read)(subject.ty, bytes, flag).map_err(|error| error.to_string()));
        match subject.agree(&fast, &general) {
            true => Ok(fast),
            false => Err(format!("{bytes:02x?} in {}: {fast:?}, but {general:?}", self.peer)),
        }
    }
}

fn for_each_value(check: impl Fn(&Subject, &Own, &Any) -> Result<(), String>) {
    for_each_type(|subject| {
        values(subject).try_for_each(|value| {
            [NAMED, POSITIONAL, CBOR].iter().try_for_each(|own| {
                check(subject, own, &value)
                    .map_err(|why| format!("{value:?} in {}: {why}", own.peer))
            })
        })
    });
}

fn by_ciborium(value: &impl Serialize) -> Vec<u8> {
    (named("CBOR").write)(value).unwrap()
}

/// By position rmp-serde leaves out what `skip_serializing_if` names, which moves the later
/// fields. rtype writes every field.
fn omits_by_position(subject: &Subject, own: &Own) -> bool {
    own.peer == POSITIONAL.peer
        && ["SkipsSometimes", "SkipsNeeded", "Skipping"].contains(&subject.ty.name())
}

/// By position, rtype still writes names beside an internal tag whose content is another enum or
/// serde code.
fn keeps_names_by_position(subject: &Subject, own: &Own) -> bool {
    own.peer == POSITIONAL.peer
        && ["InternalWrappers", "InternalOwnImpls"].contains(&subject.ty.name())
}

/// Without names, a struct in an untagged variant is not told from an array. serde agrees.
fn needs_names(subject: &Subject, own: &Own) -> bool {
    let name = subject.ty.name();
    own.peer == POSITIONAL.peer && (name.contains("Untagged") || name == "HoldsEnums")
}

#[test]
fn the_bytes_are_those_of_the_peer() {
    for_each_value(|subject, own, value| {
        let (theirs, ours) = ((own.peer().write)((subject.derived)(value)), (own.write)(value));
        let has_more_fields = omits_by_position(subject, own)
            && matches!((&theirs, &ours), (Ok(theirs), Ok(ours)) if ours.len() > theirs.len());
        let is_map = |bytes: &Vec<u8>| bytes[0] & 0xf0 == 0x80;
        let has_names = keeps_names_by_position(subject, own) && ours.as_ref().is_ok_and(is_map);
        match theirs.as_ref().ok() == ours.as_ref().ok() || has_more_fields || has_names {
            true => Ok(()),
            false => Err(format!("\n serde: {theirs:02x?}\n rtype: {ours:02x?}")),
        }
    });
}

#[test]
fn each_reads_what_the_other_writes() {
    for_each_value(|subject, own, value| {
        let written = [(own.peer().write)((subject.derived)(value)).ok(), (own.write)(value).ok()];
        written.iter().flatten().try_for_each(|bytes| match own.outcome(subject, bytes)? {
            // Where the derive cannot read its own output, rtype may.
            Ok(copy) if subject.is_lossless && (subject.are_equal)(&copy, value) => {
                let theirs = own.peer().read.unwrap()(bytes, subject.read_derived);
                let is_same = theirs.as_ref().is_ok_and(|copy| (subject.are_equal)(copy, value));
                let fails_on_its_own = || {
                    let read = |bytes| own.peer().read.unwrap()(bytes, subject.read_derived);
                    written[0].as_deref().is_some_and(|bytes| read(bytes).is_err())
                };
                match is_same || written[0].as_ref() == Some(bytes) || fails_on_its_own() {
                    true => Ok(()),
                    false => Err(format!("serde reads {bytes:02x?} as {theirs:?}")),
                }
            }
            found => subject.compare(own.peer(), bytes, &found),
        })
    });
}

#[test]
fn types_that_lose_nothing_come_back_whole() {
    for_each_value(|subject, own, value| {
        let is_lossless = subject.is_lossless && !needs_names(subject, own);
        let (true, Ok(bytes)) = (is_lossless, (own.write)(value)) else { return Ok(()) };
        match own.outcome(subject, &bytes)? {
            Ok(copy) if (subject.are_equal)(&copy, value) => Ok(()),
            other => Err(format!("{bytes:02x?} is read as {other:?}")),
        }
    });
}

#[test]
fn every_spelling_of_a_value_reads_alike() {
    for_each_value(|subject, own, value| {
        let Ok(bytes) = (own.write)(value) else { return Ok(()) };
        let expected = own.outcome(subject, &bytes)?;
        (0..2).try_for_each(|round| {
            let seed =
                bytes.iter().fold(round, |seed: u64, &byte| seed.rotate_left(7) ^ u64::from(byte));
            let respelled = (own.respell)(&bytes, &mut Rng::with_seed(seed));
            let found = own.outcome(subject, &respelled)?;
            match subject.agree(&expected, &found) {
                true => Ok(()),
                false => Err(format!("{respelled:02x?} is read as {found:?}")),
            }
        })
    });
}

#[test]
fn untyped_data_passes_every_document_on() {
    for_each_value(|subject, own, value| {
        let Ok(bytes) = (own.write)(value) else { return Ok(()) };
        let passed = (own.read)(Type::of::<Any>(), &bytes, false).and_then(|it| (own.write)(&it));
        let passed = passed.map_err(|error| error.to_string())?;
        match subject.agree(&own.outcome(subject, &bytes)?, &own.outcome(subject, &passed)?) {
            true => Ok(()),
            false => Err(format!("{bytes:02x?} becomes {passed:02x?}")),
        }
    });
}

#[test]
fn a_run_time_type_has_the_bytes_of_its_declared_twin() {
    #[derive(Reflect, Serialize, serde::Deserialize, PartialEq)]
    #[reflect(open)]
    struct Row {
        id: i64,
        names: Vec<String>,
        score: Option<f32>,
    }
    let twin = Subject::of::<Row>(true);
    let fields = twin.ty.fields().map(|field| (field.name(), field.ty()));
    let made = Type::struct_of("Row", fields).unwrap();
    for (own, seed) in [NAMED, POSITIONAL, CBOR].iter().cycle().zip(0..30) {
        let [declared, row] =
            [twin.ty, made].map(|ty| random::value(ty, &mut Rng::with_seed(seed)));
        let bytes = (own.peer().write)((twin.derived)(&declared)).unwrap();
        assert_eq!((own.write)(&row).unwrap(), bytes);
        assert!(rtype::deep_eq(&(own.read)(made, &bytes, false).unwrap(), &row).unwrap());
    }
}

#[test]
fn text_is_borrowed_unless_it_comes_in_pieces() {
    #[derive(Reflect, Serialize, Debug, PartialEq)]
    struct Note<'a> {
        pub title: &'a str,
        pub body: Cow<'a, str>,
    }
    let body = "a \"line\"\n".repeat(40);
    let note = Note { title: "é", body: Cow::Borrowed(&body) };
    let (packed, concise) = (rmp_serde::to_vec_named(&note).unwrap(), by_ciborium(&note));
    for (bytes, copy) in [
        (&packed, msgpack::Decoder::new().decode_borrowed::<Note<'_>>(&packed).unwrap()),
        (&concise, cbor::Decoder::new().decode_borrowed::<Note<'_>>(&concise).unwrap()),
    ] {
        assert_eq!(copy, note);
        let is_lent = |text: &str| bytes.as_ptr_range().contains(&text.as_ptr());
        assert!(is_lent(copy.title) && is_lent(&copy.body));
    }

    let (decoder, pieces) = (cbor::Decoder::new(), b"\x7f\x61a\x61b\xff");
    assert_eq!(decoder.decode_borrowed::<Cow<'_, str>>(pieces).unwrap(), "ab");
    assert_eq!(
        decoder.decode_borrowed::<&str>(pieces).unwrap_err().kind(),
        ErrorKind::TypeMismatch
    );
}
