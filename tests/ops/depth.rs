//! Values that are very deep, very long or shared very often, on a test thread's small stack.

use std::collections::{BTreeMap, VecDeque};
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rtype::{Any, Error, ErrorKind, Reflect, Value, ValueMut, Walk};
use rtype::{deep_clone, deep_eq, deep_hash, diff};

use crate::failure;
use crate::sample::Node;
use crate::support::scaled;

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
    let len = scaled(1_000_000, 1000);
    let (a, b) = (Chain::new(len, 0), Chain::new(len, 1));
    assert!(!deep_eq(&a.0, &b.0)?);
    assert_ne!(deep_hash(&a.0)?, deep_hash(&b.0)?);
    let mut links = 0;
    Value::of(&a.0).walk(|_, part| {
        links += usize::from(part.ty().is::<Link>());
        Walk::Continue
    })?;
    assert_eq!(links, len as usize);
    Ok(())
}

#[test]
#[cfg_attr(miri, ignore = "it needs an input that is too large for Miri")]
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
#[cfg_attr(miri, ignore = "it needs an input that is too large for Miri")]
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
    let all: Vec<u32> = (0..scaled(50_000, 200)).collect();
    let (even, mut list): (Vec<_>, _) = (all.iter().copied().step_by(2).collect(), all.clone());
    let patch = diff(&all, &even)?;
    patch.apply(&mut list)?;
    assert!(patch.len() == scaled(25_000, 100) && list == even);
    patch.inverted().apply(&mut list)?;
    assert!(list == all);
    Ok(())
}

#[test]
#[cfg_attr(miri, ignore = "it needs an input that is too large for Miri")]
fn a_long_list_with_private_links_is_not_left_to_its_own_recursive_clone() -> Result<(), Error> {
    #[derive(Reflect, Clone, Debug, Default)]
    struct Stack {
        below: Option<Box<Stack>>,
    }
    impl Drop for Stack {
        fn drop(&mut self) {
            while let Some(mut below) = self.below.take() {
                self.below = below.below.take();
            }
        }
    }
    #[derive(Reflect, Clone)]
    struct Closed {
        shared: Rc<Vec<Stack>>,
    }
    let stack = |len| (0..len).fold(Stack::default(), |it, _| Stack { below: Some(it.into()) });
    assert!(deep_eq(&deep_clone(&stack(128))?, &stack(128))?);
    let long = vec![stack(200_000)];
    assert_eq!(failure(deep_clone(&long)), (ErrorKind::TooDeep, "[0]".into()));
    assert!(Value::of(&long).convert(rtype::Type::of::<[Stack; 1]>()).is_err());
    assert!(diff(&Vec::new(), &long)?.to_string().starts_with("+ [0]: Stack { below: Some("));
    assert!(deep_clone(&Closed { shared: Rc::new(long) }).is_ok(), "its `Clone` only counts");
    Ok(())
}

#[test]
fn a_target_that_all_elements_share_is_not_hashed_for_each() -> Result<(), Error> {
    static HASHES: AtomicUsize = AtomicUsize::new(0);

    #[derive(Reflect, Clone, PartialEq)]
    #[reflect(opaque)]
    struct Counted;
    impl Hash for Counted {
        fn hash<H: Hasher>(&self, _: &mut H) {
            HASHES.fetch_add(1, Relaxed);
        }
    }
    let shared = Rc::new(vec![Counted; 100]);
    let list = |ids: Range<u32>| Vec::from_iter(ids.map(|id| (id, shared.clone())));
    assert_eq!(diff(&list(0..1000), &list(1..1001))?.len(), 2);
    assert_eq!(HASHES.load(Relaxed), 100);
    Ok(())
}

#[test]
#[cfg_attr(miri, ignore = "it needs an input that is too large for Miri")]
fn a_long_chain_of_shared_cells_overflows_nothing() -> Result<(), Error> {
    let mut nodes = vec![Node::new(0)];
    for id in 1..50_000 {
        let links = Vec::from_iter(nodes.last().cloned()).into();
        nodes.push(Rc::new(Node { id, links, ..Node::default() }));
    }
    // The head drops first, while the list still holds the rest.
    nodes.reverse();
    let head = &nodes[0];
    assert!(deep_eq(head, head)? && deep_hash(head)? != deep_hash(&nodes[1])?);
    Value::of(head).validate()?;
    assert_eq!(failure(deep_clone(head)).0, ErrorKind::TooDeep);
    assert_eq!(failure(diff(head, &nodes[1])).0, ErrorKind::TooDeep);
    Ok(())
}
