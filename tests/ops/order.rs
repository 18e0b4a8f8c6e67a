//! Maps that keep their order: a diff sees it, and a failed edit leaves it alone.

use std::collections::HashMap;

use fastrand::Rng;
use rtype::{Any, Error, ErrorKind, Map, Reflect, Value, diff, json};

use crate::support::scaled;

/// A map of the user's own, which says nothing of its order.
#[derive(Reflect, Default, Clone)]
#[reflect(map)]
struct Pairs(Vec<(String, u8)>);

impl Map for Pairs {
    type Key = String;
    type Value = u8;

    fn len(&self) -> usize {
        self.0.len()
    }
    fn get(&self, key: &String) -> Option<&u8> {
        self.iter().find(|it| it.0 == key).map(|it| it.1)
    }
    fn get_mut(&mut self, key: &String) -> Option<&mut u8> {
        self.iter_mut().find(|it| it.0 == key).map(|it| it.1)
    }
    fn iter(&self) -> impl Iterator<Item = (&String, &u8)> {
        self.0.iter().map(|it| (&it.0, &it.1))
    }
    fn iter_mut(&mut self) -> impl Iterator<Item = (&String, &mut u8)> {
        self.0.iter_mut().map(|it| (&it.0, &mut it.1))
    }
    fn insert(&mut self, key: String, value: u8) -> Option<u8> {
        let old = self.remove(&key);
        self.0.push((key, value));
        old
    }
    fn remove(&mut self, key: &String) -> Option<u8> {
        Some(self.0.remove(self.0.iter().position(|it| it.0 == *key)?).1)
    }
}

#[derive(Reflect)]
struct Tables {
    pub object: json::Object,
    pub pairs: Pairs,
    pub list: Vec<u8>,
    #[reflect(validate = is_even)]
    pub revision: u8,
}

fn is_even(number: &u8) -> Result<(), &'static str> {
    number.is_multiple_of(2).then_some(()).ok_or("it is odd")
}

fn tables(seed: u64, revision: u8) -> Tables {
    let rng = &mut Rng::with_seed(seed);
    let mut pairs = |most: u8| {
        let mut keys = Vec::from_iter((0..most).filter(|_| rng.u8(..4) > 0));
        for _ in 0..rng.usize(..3).min(keys.len()) {
            let key = keys.remove(rng.usize(..keys.len()));
            keys.insert(rng.usize(..=keys.len()), key);
        }
        Vec::from_iter(keys.into_iter().map(|key| (key.to_string(), rng.u8(..2))))
    };
    let object = pairs([6, 90][seed as usize / 2 % 2])
        .into_iter()
        .map(|(key, it)| (key, Any::new(i64::from(it))));
    let list = pairs(40).iter().map(|it| it.0.parse().unwrap()).collect();
    Tables { object: object.collect(), pairs: Pairs(pairs(6)), list, revision }
}

fn text(value: &Tables) -> String {
    json::to_string(value).unwrap()
}

#[test]
fn after_a_diff_is_applied_the_value_is_written_as_the_other_is() -> Result<(), Error> {
    for seed in (0..scaled(400, 8)).step_by(2) {
        let (old, new) = (tables(seed, 0), tables(seed + 1, 2));
        let (patch, mut target) = (diff(&old, &new)?, tables(seed, 0));
        patch.apply(&mut target)?;
        assert_eq!(text(&target), text(&new), "{patch}");
        patch.inverted().apply(&mut target)?;
        assert_eq!(text(&target), text(&old), "{patch}");

        let (patch, mut untyped) = (json::diff(&old, &new)?, json::to_value(&old)?);
        json::patch(&mut target, &patch)?;
        json::patch(&mut untyped, &patch)?;
        assert_eq!(
            [text(&target), json::to_string(&untyped)?],
            [text(&new), text(&new)],
            "{patch}"
        );
    }
    Ok(())
}

#[test]
fn a_failed_edit_leaves_the_order_as_it_was() -> Result<(), Error> {
    for seed in (0..scaled(400, 8)).step_by(2) {
        let (mut target, new) = (tables(seed, 0), tables(seed + 1, 1));
        let (before, typed, untyped) =
            (text(&target), diff(&target, &new)?, json::diff(&target, &new)?);
        let merge = r#"{"object": {"0": null, "3": null, "x": 1}, "pairs": {"1": null, "x": 1}, "revision": 1}"#;
        for outcome in [
            typed.apply(&mut target),
            json::patch(&mut target, &untyped),
            json::merge(&mut target, merge),
        ] {
            assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Invalid);
        }
        assert_eq!(text(&target), before);
    }
    Ok(())
}

#[test]
#[cfg_attr(miri, ignore = "it needs an input that is too large for Miri")]
fn a_large_object_with_holes_gets_its_keys_back_where_they_were() -> Result<(), Error> {
    let mut target = tables(0, 0);
    target.object = (0..5000).map(|key| (key.to_string(), Any::empty())).collect();
    (0..4000).step_by(7).for_each(|key| drop(target.object.remove(&key.to_string())));
    let before = text(&target);
    assert!(
        json::merge(&mut target, r#"{"object": {"3100": null, "4500": null}, "revision": 1}"#)
            .is_err()
    );
    assert!(text(&target) == before);
    Ok(())
}

#[test]
fn a_hash_table_of_the_users_own_has_no_order_to_differ_in() -> Result<(), Error> {
    #[derive(Reflect, Default)]
    #[reflect(map)]
    struct Table(HashMap<u8, u8>);

    impl Map for Table {
        type Key = u8;
        type Value = u8;

        fn len(&self) -> usize {
            self.0.len()
        }
        fn get(&self, key: &u8) -> Option<&u8> {
            self.0.get(key)
        }
        fn get_mut(&mut self, key: &u8) -> Option<&mut u8> {
            self.0.get_mut(key)
        }
        fn iter(&self) -> impl Iterator<Item = (&u8, &u8)> {
            self.0.iter()
        }
        fn iter_mut(&mut self) -> impl Iterator<Item = (&u8, &mut u8)> {
            self.0.iter_mut()
        }
        fn insert(&mut self, key: u8, value: u8) -> Option<u8> {
            self.0.insert(key, value)
        }
        fn remove(&mut self, key: &u8) -> Option<u8> {
            self.0.remove(key)
        }
    }

    for len in 0..30 {
        let table = || Table((0..len).map(|key| (key, key)).collect());
        let (a, b) = (table(), table());
        assert!(Value::of(&a).diff(Value::of(&b))?.is_empty() && json::diff(&a, &b)? == "[]");
    }
    Ok(())
}
