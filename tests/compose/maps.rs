//! Run-time maps and sets.

use std::collections::{BTreeMap, BTreeSet};
use std::net::Ipv4Addr;

use rtype::{Any, Error, ErrorKind, Reflect, Type, Value};

use crate::failure;
use crate::support::scaled;

#[derive(Reflect, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    None,
    Number(i8, Option<bool>),
    Text(Box<str>, char),
    Bytes(Vec<u8>),
}

fn key(rng: &mut fastrand::Rng) -> Key {
    match rng.u8(..4) {
        0 => Key::None,
        1 => Key::Number(rng.i8(-2..3), rng.bool().then(|| rng.bool())),
        2 => Key::Text("a".repeat(rng.usize(..3)).into(), rng.char('x'..='z')),
        _ => Key::Bytes((0..rng.usize(..3)).map(|_| rng.u8(..2)).collect()),
    }
}

#[test]
fn a_map_does_what_a_btree_map_does() -> Result<(), Error> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut map = Type::map_of(Type::of::<Key>(), Type::of::<String>())?.default_value()?;
    let mut model = BTreeMap::<Key, String>::new();
    for turn in 0..scaled(2000, 50) {
        let key = key(&mut rng);
        match rng.u8(..3) {
            0 => assert_eq!(
                map.value_mut().insert_entry(key.clone(), turn.to_string())?,
                model.insert(key, turn.to_string()).is_some()
            ),
            1 => assert_eq!(
                map.value_mut().remove_entry(&key)?.map(Any::take).transpose()?,
                model.remove(&key)
            ),
            _ => assert_eq!(
                map.value_mut().get(&key)?.map(|value| value.downcast()).transpose()?,
                model.get_mut(&key)
            ),
        }
        let entries = map.value().entries()?;
        let entries =
            entries.map(|(key, value)| (key.downcast().unwrap(), value.downcast().unwrap()));
        assert!(entries.eq(&model));
    }
    Ok(())
}

#[test]
fn a_set_of_opaque_members_goes_by_their_text() -> Result<(), Error> {
    let members = [Ipv4Addr::LOCALHOST, Ipv4Addr::BROADCAST];
    let mut set = Type::set_of(Type::of::<Ipv4Addr>())?.default_value()?;
    members.iter().chain(&members).try_for_each(|&member| set.value_mut().push(member))?;

    assert!(set.value().get("127.0.0.1")?.is_some() && set.value().get("127.0.0.2")?.is_none());
    let converted = set.value().convert(Type::of::<BTreeSet<Ipv4Addr>>())?;
    assert_eq!(converted.take::<BTreeSet<_>>()?, BTreeSet::from(members));
    Ok(())
}

#[test]
fn a_run_time_tuple_is_a_key() -> Result<(), Error> {
    let pair = Type::tuple_of([Type::of::<u8>(), Type::of::<String>()])?;
    let source = BTreeMap::from([((1, "b"), 1), ((1, "a"), 2)]);
    let map = Value::of(&source).convert(Type::map_of(pair, Type::of::<u8>())?)?;

    let sought = Value::of(&(1, "b")).convert(pair)?;
    assert_eq!(map.value().get(sought.value())?.unwrap().to_u64()?, 1);
    Ok(())
}

#[test]
fn keys_without_a_lasting_order_are_refused() {
    #[derive(Reflect)]
    struct Chain(Option<Box<Chain>>);

    for key in [
        Type::of::<f64>(),
        Type::of::<(u8, [f32; 1])>(),
        Type::of::<std::cell::Cell<u8>>(),
        Type::of::<Any>(),
        Type::of::<Chain>(),
    ] {
        assert_eq!(failure(Type::map_of(key, key)).0, ErrorKind::Unsupported, "{key}");
    }
}
