//! A missing field is an error, as in decoding.

use std::collections::{BTreeMap, BTreeSet};

use rtype::{Builder, Error, ErrorKind, Reflect, Type};

use super::{Pool, thirty};
use crate::{error, kind};

fn strict<T: Reflect + 'static>(
    give: impl FnOnce(&mut Builder) -> Result<(), Error>,
) -> Result<T, Error> {
    let mut builder = Builder::new(Type::of::<T>());
    give(&mut builder)?;
    builder.build_strict()?.take()
}

/// Gives each subset of the fields, all numbers, to a builder and to the JSON decoder.
#[cfg(feature = "json")]
fn agrees_with_json<T: Reflect + PartialEq + std::fmt::Debug + 'static>(names: &[&str]) {
    for subset in 0..1 << names.len() {
        let given = || names.iter().enumerate().filter(|(at, _)| subset >> at & 1 == 1);
        let keys: Vec<_> = given().map(|(at, name)| format!("{name:?}:{at}")).collect();
        let decoded = rtype::json::from_str::<T>(&format!("{{{}}}", keys.join(",")));
        let built = strict::<T>(|builder| {
            given().try_for_each(|(at, name)| builder.field(name)?.set_parsed(&at.to_string()))
        });
        assert_eq!(built.map_err(|e| e.kind()), decoded.map_err(|e| e.kind()), "{keys:?}");
    }
}

#[test]
#[cfg(feature = "json")]
fn the_same_fields_may_be_absent_as_in_decoding() {
    #[derive(Reflect, Debug, PartialEq, Default)]
    struct Plain {
        pub needed: u8,
        pub optional: Option<u8>,
        pub boxed: Box<Option<u8>>,
        #[serde(default = "thirty")]
        pub defaulted: u8,
        #[serde(skip_deserializing)]
        pub unread: u8,
        #[reflect(skip)]
        skipped: u8,
    }
    #[derive(Reflect, Debug, PartialEq)]
    #[serde(default = "filled")]
    struct Filled {
        pub needed: u8,
        pub optional: Option<u8>,
        pub boxed: Box<Option<u8>>,
        #[serde(default = "thirty")]
        pub defaulted: u8,
        #[reflect(skip)]
        skipped: u8,
    }
    fn filled() -> Filled {
        Filled { needed: 7, optional: Some(7), boxed: Some(7).into(), defaulted: 7, skipped: 7 }
    }

    let names = ["needed", "optional", "boxed", "defaulted"];
    agrees_with_json::<Plain>(&names);
    agrees_with_json::<Filled>(&names);
}

#[test]
fn a_missing_field_is_named_at_any_depth() {
    let refusal = error(strict::<Vec<Result<(u8, u8), u8>>>(|list| {
        list.push()?.variant("Ok")?.field([0, 0])?.set(1u8)
    }));
    assert_eq!(refusal.kind(), ErrorKind::MissingField);
    assert_eq!(
        refusal.to_string(),
        "at `[0].0.1`: `(u8, u8)` needs the field `1`; give it a value"
    );
    assert_eq!(kind(strict::<(u8,)>(|one| one.field(0).map(drop))), ErrorKind::MissingField);
    assert_eq!(kind(strict::<(Vec<u8>,)>(|_| Ok(()))), ErrorKind::MissingField);
    let refusal = error(strict::<Vec<String>>(|list| list.push().map(drop)));
    assert_eq!(refusal.to_string(), "at `[0]`: no `String` was given; `set` one");
}

#[test]
fn a_container_that_is_asked_for_and_given_nothing_is_empty() -> Result<(), Error> {
    type All = (Vec<u8>, BTreeSet<u8>, BTreeMap<u8, u8>, Box<[u8]>, Box<Vec<u8>>, [u8; 0], ());
    let all: All = strict(|all| (0..7).try_for_each(|at| all.field(at).map(drop)))?;
    assert_eq!(all, All::default());
    assert_eq!(kind(strict::<[u8; 1]>(|_| Ok(()))), ErrorKind::TypeMismatch);

    #[derive(Reflect)]
    struct Retry(#[serde(default = "three")] pub Option<u8>);
    fn three() -> Option<u8> {
        Some(3)
    }
    assert_eq!(strict::<Retry>(|_| Ok(()))?.0, Some(3));
    assert_eq!(strict::<Retry>(|retry| retry.field(0).map(drop))?.0, None);
    Ok(())
}

#[test]
fn a_private_field_comes_only_with_a_whole_value() -> Result<(), Error> {
    let give = |pool: &mut Builder| {
        pool.field("size")?.set(1u8)?;
        pool.field("name")?.set_parsed("a")
    };
    assert_eq!(kind(strict::<Pool>(give)), ErrorKind::ReadOnly);
    let pool: Pool = strict(|pool| pool.set(Pool::default()).and_then(|()| give(pool)))?;
    assert_eq!(pool, Pool { size: 1, name: "a".into(), ..Pool::default() });
    Ok(())
}
