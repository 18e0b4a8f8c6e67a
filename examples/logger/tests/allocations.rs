//! A warm logger does not allocate.
#![expect(unsafe_code, reason = "an allocator has no safe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};

use rtype::{Any, Reflect};
use rtype_logger::{Json, Logfmt, Logger, Style};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: `System` does the work. The default `realloc` calls `alloc`, so it is counted too.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's obligation is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: `alloc` took the block from `System`, and the caller gives its layout.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The allocations of the first record, and those of the next ten.
fn allocations<S: Style>(value: &impl Reflect) -> (usize, usize) {
    let mut log = Logger::<S, _>::new(io::sink());
    let mut record = || {
        let before = ALLOCATIONS.get();
        log.info("a\nmessage").field("value", value).write().unwrap();
        ALLOCATIONS.get() - before
    };
    let counts = (record(), (0..10).map(|_| record()).sum());
    assert!(!String::from_utf8_lossy(log.last_line()).contains("<error"));
    counts
}

#[track_caller]
fn allocates_nothing(value: impl Reflect) {
    for (cold, warm) in [allocations::<Logfmt>(&value), allocations::<Json>(&value)] {
        assert!(cold > 0, "the allocator does not count");
        assert_eq!(warm, 0);
    }
}

#[derive(Reflect, Default)]
struct Node {
    pub name: String,
    pub weight: f64,
    #[reflect(secret)]
    pub key: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Node>,
}

#[test]
fn structs_and_lists() {
    let parent =
        |child| Node { name: "a \"b\"\u{2028}".into(), children: vec![child], ..Node::default() };
    allocates_nothing((0..40).fold(Node::default(), |child, _| parent(child)));
    allocates_nothing((u128::MAX, 'é', [1.5f32, f32::NAN], VecDeque::from([1, 2])));
}

#[test]
fn options_and_pointers() {
    allocates_nothing([None, Some(None), Some(Some(Box::new(Node::default())))]);
    allocates_nothing(Arc::new(Node::default()));
    allocates_nothing(Mutex::new(1));
}

#[test]
fn maps_and_sets() {
    allocates_nothing(HashMap::from([("a b".to_owned(), 1), ("c".to_owned(), 2)]));
    allocates_nothing(BTreeMap::from([(1, BTreeMap::from([((2, 'x'), Node::default())]))]));
    allocates_nothing((HashSet::from([1, 2]), BTreeSet::from(["a", "b"])));
}

#[test]
fn enums_of_every_form() {
    macro_rules! check {
        ($(#[$form:meta])?) => {{
            #[derive(Reflect)]
            $(#[$form])?
            enum Event {
                Stop,
                Add(Node),
                Move { x: i32 },
            }

            allocates_nothing([Event::Stop, Event::Add(Node::default()), Event::Move { x: 1 }]);
        }};
    }
    check!();
    check!(#[serde(tag = "type")]);
    check!(#[serde(tag = "type", content = "data")]);
    check!(#[serde(untagged)]);
    allocates_nothing([Ok(1), Err("no")]);
}

#[test]
fn flattened_parts() {
    #[derive(Reflect)]
    struct Flat {
        #[serde(flatten)]
        pub node: Node,
        #[serde(flatten)]
        pub rest: BTreeMap<String, u8>,
    }

    allocates_nothing(Flat { node: Node::default(), rest: [("a".into(), 1)].into() });
}

#[test]
fn values_that_are_shown_as_text() {
    #[derive(Reflect)]
    struct Serial(#[reflect(text)] pub u64);

    #[derive(Reflect)]
    struct Version(pub u8, pub u8);

    impl serde::Serialize for Version {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_str(&format_args!("{}.{}", self.0, self.1))
        }
    }

    allocates_nothing(Serial(7));
    allocates_nothing(Version(1, 2));
    allocates_nothing(SocketAddr::from((Ipv4Addr::LOCALHOST, 80)));
    allocates_nothing(BTreeMap::from([(Ipv4Addr::LOCALHOST, 1)]));
    allocates_nothing(rtype::format::Bytes(vec![1, 2]));
}

#[test]
fn untyped_data() {
    allocates_nothing(rtype::json::from_str::<Any>(r#"{"a": [1, "b", {"c": null}]}"#).unwrap());
    allocates_nothing(Any::new(Node::default()));
}

#[test]
fn times_allocate_nothing() {
    allocates_nothing(std::time::Duration::from_millis(1500));
    allocates_nothing(std::time::UNIX_EPOCH);
}
