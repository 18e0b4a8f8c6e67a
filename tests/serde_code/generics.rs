//! Generic types beside serde's derives and impls.

use std::collections::{BTreeMap, HashSet};
use std::marker::PhantomData;
use std::ops::RangeInclusive;

use rtype::{ErrorKind, Reflect, json};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Foreign, reads_as_serde, round_trips, writes_as_serde};

#[test]
fn bounds_are_inferred_as_serde_infers_them() {
    #[derive(Serialize, Reflect)]
    struct Counts<K, T> {
        by_key: BTreeMap<K, HashSet<K>>,
        range: RangeInclusive<T>,
    }

    struct User;

    #[derive(Serialize, Reflect)]
    struct Id<T>(u8, #[serde(skip)] PhantomData<T>);

    #[derive(Serialize, Reflect)]
    #[serde(bound = "")]
    struct Link<T>(Id<T>);

    #[derive(Serialize, Deserialize, Reflect, Debug, PartialEq)]
    struct Tree<K: Ord>(BTreeMap<K, Forest<K>>);

    #[derive(Serialize, Deserialize, Reflect, Debug, PartialEq)]
    struct Forest<K: Ord>(Vec<Tree<K>>);

    writes_as_serde(&Counts { by_key: [(1, [2].into())].into(), range: 1..=2 });
    writes_as_serde(&Link::<User>(Id(1, PhantomData)));
    round_trips::<Tree<u8>>(r#"{"1":[{}]}"#);
}

#[test]
fn an_impl_that_needs_more_of_its_parameters_runs_with_an_attribute() {
    #[derive(Deserialize, Reflect)]
    #[reflect(by_serde(serialize))]
    struct Masked<T>(T);

    impl<T: Serialize> Serialize for Masked<T> {
        fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
            ("masked", &self.0).serialize(output)
        }
    }

    #[derive(Serialize, Reflect)]
    struct Outer<T>(Masked<T>);

    #[derive(Serialize, Reflect)]
    struct Root(Vec<Outer<u8>>);

    assert_eq!(writes_as_serde(&Masked(1)), r#"["masked",1]"#);
    assert_eq!(writes_as_serde(&Root(vec![Outer(Masked(1))])), r#"[["masked",1]]"#);
    assert_eq!(json::to_string(&Outer(Masked(1))).unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn an_impl_for_all_parameters_or_for_one_needs_no_attribute() {
    #[derive(Reflect)]
    struct Hidden<T>(T);

    impl<T> Serialize for Hidden<T> {
        fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
            output.serialize_unit()
        }
    }

    #[derive(Serialize, Reflect, Debug, PartialEq)]
    enum Checked<T> {
        Valid(T),
        Invalid,
    }

    impl<'de> Deserialize<'de> for Checked<u8> {
        fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
            Ok(u64::deserialize(input)?.try_into().map_or(Self::Invalid, Self::Valid))
        }
    }

    #[derive(Deserialize, Reflect, Debug, PartialEq)]
    struct Modes(Vec<Checked<u8>>);

    assert_eq!(writes_as_serde(&Hidden(1)), "null");
    assert_eq!(reads_as_serde("[1,300]"), Some(Modes(vec![Checked::Valid(1), Checked::Invalid])));
}

#[test]
fn foreign_arguments_and_containers_go_by_serde() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct NonEmpty<T>(T, Vec<T>);

    #[derive(Serialize, Deserialize, Reflect, Debug, PartialEq)]
    struct Page<T>(NonEmpty<T>);

    #[derive(Serialize, Deserialize, Reflect, Debug, PartialEq)]
    struct Book(Option<Page<u8>>, Page<Foreign>);

    round_trips::<Book>("[[1,[2]],[3,[]]]");
}
