//! What holds for all values, tried on seeded random ones against the derived traits.

use std::collections::{BTreeSet, VecDeque};

use fastrand::Rng;
use rtype::{Error, Value, deep_clone, deep_eq, deep_hash, diff};

use crate::sample::Sample;
use crate::support::scaled;

/// Pairs that are equal, nearly equal and unrelated.
fn pairs() -> impl Iterator<Item = (Sample, Sample)> {
    (0..scaled(400, 8)).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let a = Sample::random(rng);
        let b = if seed % 2 == 0 { a.nudged(rng) } else { Sample::random(rng) };
        (a, b)
    })
}

#[test]
fn equality_and_hashes_agree_with_the_derived_equality() -> Result<(), Error> {
    for (a, b) in pairs() {
        assert_eq!(deep_eq(&a, &b)?, a == b, "{a:?}\n{b:?}");
        assert_eq!(deep_hash(&a)? == deep_hash(&b)?, a == b, "{a:?}\n{b:?}");
    }
    Ok(())
}

#[test]
fn a_clone_equals_its_source() -> Result<(), Error> {
    for (a, _) in pairs() {
        let copy = deep_clone(&a)?;
        assert_eq!(copy, a);
        assert_eq!(deep_hash(&copy)?, deep_hash(&a)?);
    }
    Ok(())
}

#[test]
fn a_print_is_what_derived_debug_writes() {
    for (a, _) in pairs().take(100) {
        assert_eq!(format!("{:?}", Value::of(&a)), format!("{a:?}"));
        assert_eq!(format!("{:#?}", Value::of(&a)), format!("{a:#?}"));
    }
}

#[test]
fn a_patch_leads_to_the_new_value_and_its_inverse_leads_back() -> Result<(), Error> {
    for (old, new) in pairs() {
        let (patch, mut value) = (diff(&old, &new)?, old.clone());
        assert_eq!(patch.is_empty(), old == new);
        patch.apply(&mut value)?;
        assert_eq!(value, new, "{patch}");
        patch.inverted().apply(&mut value)?;
        assert_eq!(value, old, "{patch}");
    }
    Ok(())
}

#[test]
fn a_patch_that_does_not_fit_changes_nothing() -> Result<(), Error> {
    let (rng, mut refused) = (&mut Rng::with_seed(1), 0);
    for (old, new) in pairs() {
        let before = old.nudged(rng);
        let mut target = before.clone();
        if diff(&old, &new)?.apply(&mut target).is_err() {
            assert_eq!(target, before);
            refused += 1;
        }
    }
    assert!(refused > scaled(50, 0), "{refused}");
    Ok(())
}

#[test]
fn lists_of_lists_are_patched_whatever_moves() -> Result<(), Error> {
    let rng = &mut Rng::with_seed(2);
    let mut random = || -> Vec<VecDeque<u8>> {
        (0..rng.usize(..12)).map(|_| (0..rng.usize(..4)).map(|_| rng.u8(..2)).collect()).collect()
    };
    for _ in 0..scaled(500, 10) {
        let (mut old, new) = (random(), random());
        diff(&old, &new)?.apply(&mut old)?;
        assert_eq!(old, new);
    }
    Ok(())
}

#[test]
fn texts_that_differ_in_any_one_byte_are_told_apart() -> Result<(), Error> {
    let mut hashes = BTreeSet::new();
    for len in 0..scaled(70, 18) {
        let plain = "a".repeat(len);
        assert!(hashes.insert(deep_hash(&plain)?));
        for at in 0..len {
            let other = format!("{}b{}", &plain[..at], &plain[at + 1..]);
            assert!(!deep_eq(&plain, &other)? && hashes.insert(deep_hash(&other)?), "{other}");
            assert_eq!(deep_clone(&other.clone().into_bytes())?, other.as_bytes());
        }
    }
    Ok(())
}
