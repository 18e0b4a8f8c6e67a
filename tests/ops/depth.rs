//! Values that are very deep, very long or shared very often, on a test thread's small stack.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use rtype::{Any, Error, ErrorKind, Reflect, Value, ValueMut, Walk};
use rtype::{deep_clone, deep_eq, deep_hash, diff};

use crate::failure;
use crate::sample::Node;

#[derive(Reflect)]
struct Link {
    pub id: u32,
    pub next: Option<Box<Link>>,
}

/// Drops its links one by one.
struct Chain(Link);

impl Chain {
    fn new(len: u32, last: u32) -> Self {
        let add = |next, id| Link { id, next: Some(Box::new(next)) };
        Self((1..len).fold(Link { id: last, next: None }, add))
    }
}

impl Drop for Chain {
    fn drop(&mut self) {
        while let Some(next) = self.0.next.take() {
            self.0 = *next;
        }
    }
}

#[test]
fn a_million_links_are_compared_hashed_and_walked() -> Result<(), Error> {
    let (a, b) = (Chain::new(1_000_000, 0), Chain::new(1_000_000, 1));
    assert!(!deep_eq(&a.0, &b.0)?);
    assert_ne!(deep_hash(&a.0)?, deep_hash(&b.0)?);
    let mut links = 0;
    Value::of(&a.0).walk(|_, part| {
        links += usize::from(part.ty().is::<Link>());
        Walk::Continue
    })?;
    assert_eq!(links, 1_000_000);
    Ok(())
}

#[test]
fn the_other_operations_stop_in_time() {
    let (mut a, b) = (Chain::new(10_000, 0), Chain::new(10_000, 1));
    assert_eq!(failure(deep_clone(&a.0)).0, ErrorKind::TooDeep);
    assert_eq!(failure(diff(&a.0, &b.0)).0, ErrorKind::TooDeep);
    assert_eq!(failure(ValueMut::of(&mut a.0).walk(|_, _| Walk::Continue)).0, ErrorKind::TooDeep);
    assert!(format!("{:?}", Value::of(&a.0).printer().max_depth(usize::MAX)).contains(".."));
}

#[test]
fn what_json_can_nest_is_not_too_deep() -> Result<(), Error> {
    let (a, b) = (Chain::new(128, 0), Chain::new(128, 1));
    let mut copy = deep_clone(&a.0)?;
    diff(&a.0, &b.0)?.apply(&mut copy)?;
    assert!(deep_eq(&copy, &b.0)?);
    Ok(())
}

#[test]
fn depth_through_maps_lists_and_anys_overflows_nothing() -> Result<(), Error> {
    let nest = |inner, level| match level % 2 {
        0 => Any::new(BTreeMap::from([(String::from("k"), inner)])),
        _ => Any::new(VecDeque::from([inner])),
    };
    let (a, b) = ((0..600).fold(Any::new(1), nest), (0..600).fold(Any::new(2), nest));
    assert!(deep_eq(&a, &a)? && !deep_eq(&a, &b)? && deep_hash(&a)? != deep_hash(&b)?);
    assert_eq!(failure(deep_clone(&a)).0, ErrorKind::TooDeep);
    assert_eq!(failure(diff(&a, &b)).0, ErrorKind::TooDeep);
    Ok(())
}

#[test]
fn a_target_with_a_trillion_ways_to_it_is_visited_once() -> Result<(), Error> {
    let diamonds = |last| {
        (0..40).fold(Node::new(last), |below, id| {
            Rc::new(Node { id, links: vec![below.clone(), below].into(), ..Node::default() })
        })
    };
    let (mut a, b) = (diamonds(0), diamonds(1));
    assert!(deep_eq(&a, &deep_clone(&a)?)? && deep_hash(&a)? != deep_hash(&b)?);
    Value::of(&a).walk(|_, _| Walk::Continue)?;
    assert!(format!("{:?}", Value::of(&a)).len() < 10_000_000);
    diff(&a, &b)?.apply(&mut a)?;
    assert!(deep_eq(&a, &b)?);
    Ok(())
}

#[test]
fn a_long_list_loses_every_other_element_and_gets_them_back() -> Result<(), Error> {
    let all: Vec<u32> = (0..50_000).collect();
    let (even, mut list): (Vec<_>, _) = (all.iter().copied().step_by(2).collect(), all.clone());
    let patch = diff(&all, &even)?;
    patch.apply(&mut list)?;
    assert!(patch.len() == 25_000 && list == even);
    patch.inverted().apply(&mut list)?;
    assert!(list == all);
    Ok(())
}
