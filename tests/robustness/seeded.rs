//! The laws of the fuzz targets on seeded noise, and the cases that fuzzing has turned up.

use fastrand::Rng;
use rtype::{ErrorKind, Reflect, json};

use crate::laws;
use crate::support::scaled;

fn holds(law: fn(&[u8]), cases: u64) {
    for seed in 0..scaled(cases, 4) {
        let mut noise = [0; 256];
        Rng::with_seed(seed).fill(&mut noise);
        assert!(std::panic::catch_unwind(|| law(&noise)).is_ok(), "broken by seed {seed}");
    }
}

#[test]
fn typed_json_agrees_with_serde_json() {
    holds(laws::typed_json, 4000);
}

#[test]
fn untyped_json_agrees_with_serde_json() {
    holds(laws::untyped_json, 1000);
}

#[test]
#[cfg(all(feature = "msgpack", feature = "cbor"))]
fn binary_formats_are_read_alike_in_every_way() {
    holds(laws::msgpack, 2000);
    holds(laws::cbor, 2000);
}

#[test]
fn a_path_leads_to_one_place_by_every_route() {
    holds(laws::paths, 2000);
}

#[test]
fn tag_strings_survive_being_written_again() {
    holds(laws::tags, 1000);
}

#[test]
fn a_patch_applies_whole_or_not_at_all() {
    holds(laws::patches, 1000);
}

#[test]
fn random_operations_leave_values_sound() {
    holds(laws::operations, 1000);
}

#[test]
fn an_empty_object_is_no_unit_even_where_serde_would_buffer_it() {
    #[derive(Reflect, Debug)]
    enum Choice {
        A,
    }
    #[derive(Reflect, Debug)]
    struct Flat {
        #[serde(flatten)]
        pub choice: Choice,
    }
    json::from_str::<Flat>(r#"{"A":null}"#).unwrap();
    assert_eq!(json::from_str::<Flat>(r#"{"A":{}}"#).unwrap_err().kind(), ErrorKind::TypeMismatch);
}
