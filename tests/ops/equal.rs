use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::panic::catch_unwind;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use rtype::{Any, Error, ErrorKind, Reflect, assert_deep_eq, deep_eq, deep_hash, diff};

use crate::failure;
use crate::sample::{Handle, Node, Ring};

#[test]
fn a_nan_is_unequal_to_itself_but_has_no_diff() -> Result<(), Error> {
    let list = Rc::new(vec![f64::NAN]);
    assert!(!deep_eq(&*list, &*list)? && !deep_eq(&list, &list)?);
    assert!(diff(&list, &list)?.is_empty());
    Ok(())
}

#[test]
fn the_two_zeros_are_equal_and_hash_alike() -> Result<(), Error> {
    let (a, b) = ((0.0_f32, [0.0_f64]), (-0.0_f32, [-0.0_f64]));
    assert!(deep_eq(&a, &b)?);
    assert_eq!(deep_hash(&a)?, deep_hash(&b)?);
    Ok(())
}

#[test]
fn each_float_of_a_list_counts() -> Result<(), Error> {
    fn check<T: Reflect + PartialEq + 'static>(make: fn([f32; 4]) -> T) -> Result<(), Error> {
        for (at, other) in (0..4).flat_map(|at| [-0.0, 1.0, f32::NAN].map(|other| (at, other))) {
            let mut floats = [0.0; 4];
            floats[at] = other;
            let (a, b) = (vec![make([0.0; 4]), make([0.0; 4])], vec![make([0.0; 4]), make(floats)]);
            assert_eq!(deep_eq(&a, &b)?, a == b);
            assert!(a != b || deep_hash(&a)? == deep_hash(&b)?);
            assert!(!diff(&a, &b)?.is_empty() && diff(&b, &rtype::deep_clone(&b)?)?.is_empty());
        }
        Ok(())
    }
    check(|all| all)?;
    check(|all| all.map(f64::from))?;
    check(|[a, b, c, d]| [[a, b], [c, d]])?;
    check(|[a, b, c, d]| (f64::from(a), [b, c], f64::from(d)))?;
    check(|[a, b, c, d]| ([a, b, c, d], 1u8))
}

#[test]
fn the_order_of_a_map_does_not_matter() -> Result<(), Error> {
    let entry = |n: u32| ((n, n.to_string()), HashSet::from([n, n + 1, n + 2]));
    let a: HashMap<_, _> = (0..200).map(entry).collect();
    let mut b: HashMap<_, _> = (0..200).rev().map(entry).collect();
    assert!(deep_eq(&a, &b)? && deep_hash(&a)? == deep_hash(&b)?);
    b.insert(entry(7).0, entry(8).1);
    b.insert(entry(8).0, entry(7).1);
    assert!(!deep_eq(&a, &b)? && deep_hash(&a)? != deep_hash(&b)?);
    Ok(())
}

#[test]
fn cycles_are_equal_however_far_they_are_unrolled() -> Result<(), Error> {
    let (short, long, other) =
        (Ring::of(&[1, 2]), Ring::of(&[1, 2, 1, 2]), Ring::of(&[1, 2, 1, 3]));
    assert!(deep_eq(&short.0, &long.0)? && !deep_eq(&short.0, &other.0)?);
    assert_eq!(deep_hash(&short.0)?, deep_hash(&long.0)?);
    assert_ne!(deep_hash(&short.0)?, deep_hash(&other.0)?);
    Ok(())
}

#[test]
fn sharing_does_not_matter() -> Result<(), Error> {
    let one = Node::new(1);
    let (shared, apart) = ([one.clone(), one], [Node::new(1), Node::new(1)]);
    assert!(deep_eq(&shared, &apart)? && deep_hash(&shared)? == deep_hash(&apart)?);
    Ok(())
}

#[test]
fn anys_are_equal_by_type_and_value() -> Result<(), Error> {
    assert!(deep_eq(&Any::new(vec![1_u8]), &Any::new(vec![1_u8]))?);
    assert!(!deep_eq(&Any::new(1_u8), &Any::new(1_i8))?);
    Ok(())
}

#[test]
fn private_fields_count_and_skipped_ones_do_not() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Cached<'a> {
        text: &'a str,
        #[reflect(skip)]
        _hits: u64,
    }
    let cached = |text, _hits| Cached { text, _hits };
    assert!(
        deep_eq(&cached("a", 1), &cached("a", 2))? && !deep_eq(&cached("a", 1), &cached("b", 1))?
    );
    assert_eq!(deep_hash(&cached("a", 1))?, deep_hash(&cached("a", 2))?);
    Ok(())
}

#[test]
fn what_cannot_be_compared_is_an_error_with_its_path() {
    let value = (1, vec![(None, 2), (Some(Handle), 3)]);
    let expected = (ErrorKind::Unsupported, "1[1].0".to_owned());
    assert_eq!(failure(deep_eq(&value, &value)), expected);
    assert_eq!(failure(deep_hash(&value)), expected);
    assert_eq!(failure(diff(&value, &value)), expected);
}

#[test]
fn a_lock_that_is_reached_twice_is_not_busy_but_one_in_use_is() -> Result<(), Error> {
    let lock = Arc::new(Mutex::new(vec![1]));
    let value = (lock.clone(), lock);
    assert!(deep_eq(&value, &value)? && diff(&value, &value)?.is_empty());

    let cells = [RefCell::new(1)];
    let _in_use = cells[0].borrow_mut();
    assert_eq!(failure(deep_eq(&cells, &cells)), (ErrorKind::Busy, "[0]".into()));
    Ok(())
}

#[test]
fn a_failed_assertion_lists_the_differences() {
    let panic = catch_unwind(|| assert_deep_eq!((1, vec!["a"]), (2, vec!["a", "b"]), "run {}", 7));
    assert_eq!(
        panic.unwrap_err().downcast_ref::<String>().unwrap(),
        "assertion `left deep_eq right` failed: run 7\n~ 0: 1 -> 2\n+ 1[1]: \"b\""
    );
}

#[test]
fn a_skipped_variant_is_compared_by_its_own_code_or_not_at_all() -> Result<(), Error> {
    #[derive(Reflect, Clone, Debug, PartialEq)]
    enum Event {
        Tick,
        #[reflect(skip)]
        Key(u32),
    }
    #[derive(Reflect)]
    enum Closed {
        #[reflect(skip)]
        Key(u32),
    }
    assert!(deep_eq(&Event::Key(1), &Event::Key(1))? && deep_eq(&Event::Tick, &Event::Tick)?);
    assert!(!deep_eq(&Event::Key(1), &Event::Key(2))?);
    let mut events = [Event::Key(1)];
    diff(&events, &[Event::Key(2)])?.apply(&mut events)?;
    assert_eq!(events, [Event::Key(2)]);
    let expected = (ErrorKind::Unsupported, "[0]".to_owned());
    assert_eq!(failure(deep_eq(&[Closed::Key(1)], &[Closed::Key(2)])), expected);
    assert_eq!(failure(diff(&[Closed::Key(1)], &[Closed::Key(2)])), expected);
    Ok(())
}

#[test]
fn ranges_and_heaps_are_compared_hashed_and_diffed() -> Result<(), Error> {
    use std::collections::BinaryHeap;

    let (a, b) = (
        (1..=2, 0.5..=1.0, BinaryHeap::from([1, 2, 3])),
        (1..=2, 0.5..=1.0, BinaryHeap::from([2, 1, 3])),
    );
    assert!(deep_eq(&a, &b)? && deep_hash(&a)? == deep_hash(&b)?);
    assert_ne!(deep_hash(&(1..=2))?, deep_hash(&(1..=3))?);
    assert!(!deep_eq(&a.2, &BinaryHeap::from([1, 1, 3]))?);
    assert_eq!(diff(&(1..=2), &(1..=3))?.to_string(), "~ 1..=2 -> 1..=3");
    Ok(())
}
