//! Making values of types that are known only at run time.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::IpAddr;
use std::rc::Rc;

use rtype::{Builder, Error, ErrorKind, Reflect, Type};

use crate::{error, kind};

mod drops;
mod in_order;
mod strict;

fn build<T: Reflect + 'static>(
    give: impl FnOnce(&mut Builder) -> Result<(), Error>,
) -> Result<T, Error> {
    let mut builder = Builder::new(Type::of::<T>());
    give(&mut builder)?;
    builder.build()?.take()
}

#[derive(Reflect, Debug, PartialEq)]
struct Pool {
    pub size: u8,
    #[serde(default = "thirty")]
    pub timeout: u8,
    pub name: String,
    opened: bool,
}

fn thirty() -> u8 {
    30
}

impl Default for Pool {
    fn default() -> Self {
        Self { size: 4, timeout: 0, name: "main".into(), opened: true }
    }
}

#[test]
fn what_is_left_out_takes_the_nearest_default() -> Result<(), Error> {
    let (pool, spare): (Pool, u8) = build(|pair| pair.field([0, 0])?.set_parsed("8"))?;
    assert_eq!(
        (pool, spare),
        (Pool { size: 8, timeout: 30, name: "main".into(), opened: true }, 0)
    );
    Ok(())
}

#[test]
fn fields_go_over_a_struct_that_was_set_as_a_whole() -> Result<(), Error> {
    let pool: Pool = build(|pool| {
        pool.set(Pool { size: 1, timeout: 2, name: "given".into(), opened: false })?;
        pool.field("size")?.set(9u8)
    })?;
    assert_eq!(pool, Pool { size: 9, timeout: 2, name: "given".into(), opened: false });
    Ok(())
}

#[test]
fn a_step_that_fails_leaves_the_builder_as_it_was() -> Result<(), Error> {
    let pool: Option<(Pool,)> = build(|pool| {
        assert_eq!(kind(pool.field("missing")), ErrorKind::NotFound);
        assert_eq!(kind(pool.field([0, 3])), ErrorKind::ReadOnly);
        assert_eq!(kind(pool.field([0usize; 0])), ErrorKind::NotFound);
        let refusals = [pool.push().map(drop), pool.entry(1).map(drop), pool.set(1)];
        assert_eq!(refusals.map(kind), [ErrorKind::TypeMismatch; 3]);
        Ok(())
    })?;
    assert_eq!(pool, None);
    Ok(())
}

#[test]
fn every_kind_of_sequence_is_built_from_its_elements() -> Result<(), Error> {
    type All = (Vec<u8>, VecDeque<u8>, BTreeSet<u8>, [u8; 2], Box<[u8]>, Rc<[u8]>);
    let all: All = build(|all| {
        (0..12).try_for_each(|turn| all.field(turn % 6)?.push()?.set((turn / 6) as u8))
    })?;
    assert_eq!(
        all,
        (vec![0, 1], [0, 1].into(), [0, 1].into(), [0, 1], [0, 1].into(), [0, 1].into())
    );
    Ok(())
}

#[test]
fn an_array_needs_exactly_its_length() {
    let pushing =
        |count| build::<[String; 2]>(|array| (0..count).try_for_each(|_| array.push().map(drop)));
    assert_eq!(error(pushing(1)).message(), "expected 2 elements for `[String; 2]`, found 1");
    assert_eq!(kind(pushing(3)), ErrorKind::TypeMismatch);
}

#[test]
fn the_last_entry_for_a_key_counts() -> Result<(), Error> {
    let map: BTreeMap<char, Rc<RefCell<u8>>> = build(|map| {
        map.entry('a')?.set_parsed("1")?;
        map.entry('a')?.inner()?.inner()?.set(2u8)
    })?;
    assert_eq!(map, BTreeMap::from([('a', Rc::new(RefCell::new(2)))]));
    Ok(())
}

#[test]
fn a_variant_is_chosen_before_its_fields_and_another_one_starts_afresh() -> Result<(), Error> {
    let result: Option<Result<(u8, u8), (u8, u8)>> = build(|option| {
        assert_eq!(kind(option.field(0)), ErrorKind::MissingField);
        option.inner()?.variant("Ok")?.field([0, 0])?.set(1u8)?;
        option.inner()?.variant("Err")?;
        option.field([0, 1])?.set(2u8)
    })?;
    assert_eq!(result, Some(Err((0, 2))));
    Ok(())
}

#[test]
fn a_skipped_variant_cannot_be_built() {
    #[derive(Reflect)]
    enum State {
        #[reflect(skip)]
        _Internal(u8),
    }

    assert_eq!(kind(build::<State>(|state| state.variant(0).map(drop))), ErrorKind::ReadOnly);
}

#[test]
fn a_part_without_a_default_is_named() {
    let refusal = error(build::<Vec<(u8, IpAddr)>>(|list| list.push()?.field(0)?.set(1u8)));
    assert_eq!(refusal.to_string(), "at `[0].1`: `IpAddr` has no default");
}

#[test]
fn validators_see_given_and_defaulted_parts_alike() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Port(#[reflect(validate = positive)] pub u16);
    #[derive(Reflect)]
    #[reflect(validate = ordered)]
    struct Span(pub Port, pub Port);
    fn positive(port: &u16) -> Result<(), &'static str> {
        if *port > 0 { Ok(()) } else { Err("it is zero") }
    }
    fn ordered(span: &Span) -> Result<(), &'static str> {
        if span.0.0 <= span.1.0 { Ok(()) } else { Err("it runs backwards") }
    }

    let span = |ports: &[u16]| {
        build::<Span>(|span| {
            ports.iter().enumerate().try_for_each(|(at, &port)| span.field([at, 0])?.set(port))
        })
    };
    assert_eq!(span(&[1, 2])?.1.0, 2);
    assert_eq!(error(span(&[2, 1])).to_string(), "it runs backwards");
    assert_eq!(error(span(&[0, 1])).to_string(), "at `0.0`: it is zero");
    assert_eq!(error(span(&[1])).to_string(), "at `1.0`: it is zero");
    Ok(())
}

#[test]
fn nesting_ends_at_a_limit_that_a_small_stack_can_bear() {
    #[derive(Reflect)]
    struct Endless(pub Box<Endless>);
    #[derive(Reflect)]
    struct Nested(pub Vec<Nested>);

    let work = || {
        assert_eq!(kind(Type::of::<Endless>().default_value()), ErrorKind::TooDeep);
        let nest = |levels| {
            build::<Nested>(|root| {
                (0..levels).try_fold(root, |nested, _| nested.field(0)?.push()).map(drop)
            })
        };
        assert!(nest(128).is_ok());
        assert_eq!(kind(nest(129)), ErrorKind::TooDeep);
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn a_field_takes_its_default_attribute_also_when_nothing_is_given() -> Result<(), Error> {
    #[derive(Reflect, Default)]
    struct Limits {
        #[serde(default = "ten")]
        pub n: u32,
    }
    fn ten() -> u32 {
        10
    }
    assert_eq!(Builder::new(Type::of::<Limits>()).build()?.take::<Limits>()?.n, 10);
    assert_eq!(Builder::new(Type::of::<Box<Limits>>()).build()?.take::<Box<Limits>>()?.n, 10);
    let mut list = Builder::new(Type::of::<Vec<Limits>>());
    list.push()?;
    assert_eq!(list.build()?.take::<Vec<Limits>>()?[0].n, 10);
    Ok(())
}

#[test]
fn each_step_that_fails_has_the_path_from_the_root() -> Result<(), Error> {
    type Deep = (Vec<BTreeMap<String, Option<Box<(Pool, Result<u8, u8>)>>>>,);
    let mut root = Builder::new(Type::of::<Deep>());
    root.field(0)?.push()?;
    let map = root.field(0)?.push()?;
    assert_eq!(error(map.entry(1)).path().to_string(), "0[1]");
    let pair = map.entry(String::from("k"))?;
    assert_eq!(error(pair.field([0, 3])).path().to_string(), r#"0[1]["k"].0"#);
    assert_eq!(error(pair.field(1)?.variant("No")).path().to_string(), r#"0[1]["k"].1"#);
    let size = pair.field([0, 0])?;
    for refusal in [
        size.set('x'),
        size.set_parsed("256"),
        size.push().map(drop),
        size.inner().map(drop),
        size.entry(1).map(drop),
        size.field("a").map(drop),
        size.field([0usize; 0]).map(drop),
    ] {
        assert_eq!(error(refusal).path().to_string(), r#"0[1]["k"].0.size"#);
    }
    Ok(())
}

#[test]
fn a_path_shows_no_secret_key() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Vault(#[reflect(secret)] pub BTreeMap<String, u8>);

    let ty = Type::of::<Vault>();
    let mut vault = Builder::new(ty);
    let any_order = error(vault.field(0)?.entry(String::from("hush"))?.set_parsed("hush"));
    let in_order = error(Builder::in_order(ty, |vault| {
        vault.fields(|_, map| map.entries(1, |part| part.set_parsed("hush")))
    }));
    assert_eq!(any_order.path().segments().count(), 2);
    assert_eq!(any_order.to_string(), in_order.to_string());
    assert!(!in_order.to_string().contains("hush"), "{in_order}");
    Ok(())
}

#[test]
fn swapping_builders_does_not_lift_the_depth_limit() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Nested(pub Vec<Nested>);

    let mut deep = Builder::new(Type::of::<Nested>());
    for _ in 0..129 {
        let mut outer = Builder::new(Type::of::<Nested>());
        *outer.field(0)?.push()? = deep;
        deep = outer;
    }
    assert_eq!(kind(deep.build()), ErrorKind::TooDeep);
    Ok(())
}

#[test]
fn a_trait_object_is_set_as_a_whole() {
    let error = Builder::new(Type::of::<Box<dyn std::fmt::Debug>>()).inner().unwrap_err();
    assert!(error.message().ends_with("and `set` that here"), "{error}");
}

#[test]
fn a_struct_that_was_set_keeps_its_other_fields_behind_options_pointers_and_cells()
-> Result<(), Error> {
    fn amended<T: Reflect + 'static>(whole: T, path: &[&str]) -> Result<T, Error> {
        let mut builder = Builder::new(Type::of::<T>());
        builder.set(whole)?;
        path.iter().try_fold(&mut builder, |part, name| part.field(*name))?.set(9u8)?;
        builder.build()?.take()
    }

    assert_eq!(amended(Some(1u8..2), &["end"])?, Some(1..9));
    assert_eq!(amended(None::<std::ops::Range<u8>>, &["end"])?, Some(0..9));
    assert_eq!(
        amended(Box::new(Some(RefCell::new(1u8..2))), &["end"])?,
        Box::new(Some(RefCell::new(1..9)))
    );
    assert_eq!(amended((true, Some(Rc::new(1u8..2))), &["1", "end"])?, (true, Some(Rc::new(1..9))));
    let shared = Rc::new(1u8..2);
    assert_eq!(kind(amended(shared.clone(), &["end"])), ErrorKind::ReadOnly);
    Ok(())
}
