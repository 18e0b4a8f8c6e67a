//! Hostile input costs neither the stack, nor memory or time beyond its size.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::rc::Rc;

use rtype::Reflect;
use rtype::serde::Serde;
use serde::de::value::{Error, SeqAccessDeserializer, U64Deserializer, UnitDeserializer};
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

/// A format without a limit of its own: `left` maps, each under `next` in the one before.
#[derive(Clone, Copy)]
struct Nest {
    left: usize,
    has_key: bool,
}

impl<'de> Deserializer<'de> for Nest {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.left == 0 { visitor.visit_unit() } else { visitor.visit_map(self) }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.left == 0 { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl<'de> MapAccess<'de> for Nest {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        key: K,
    ) -> Result<Option<K::Value>, Error> {
        let name = serde::de::value::StrDeserializer::new("next");
        std::mem::take(&mut self.has_key).then(|| key.deserialize(name)).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, value: V) -> Result<V::Value, Error> {
        value.deserialize(Self { left: self.left - 1, has_key: true })
    }
}

#[derive(Reflect)]
struct Chain {
    pub next: Option<Box<Chain>>,
}

#[derive(Reflect)]
#[serde(untagged)]
enum Untagged {
    End,
    Next { next: Box<Untagged> },
}

#[derive(Reflect)]
struct Flat {
    #[serde(flatten)]
    pub inner: Inner,
}

#[derive(Reflect)]
struct Inner {
    pub next: Option<Box<Flat>>,
}

/// Each level leaves the bridge for serde code, which comes back to it.
#[derive(Reflect)]
#[reflect(serde)]
struct Hooked {
    #[serde(deserialize_with = "Option::deserialize", serialize_with = "Option::serialize")]
    pub next: Option<Box<Hooked>>,
}

/// Runs `check` on the stack that a new thread has by default.
fn on_a_small_stack(check: impl FnOnce() + Send) {
    // A sanitizer's guard zones make each frame several times larger.
    let size = if option_env!("RTYPE_SANITIZED").is_some() { 32 << 20 } else { 2 << 20 };
    std::thread::scope(|scope| {
        drop(std::thread::Builder::new().stack_size(size).spawn_scoped(scope, check).unwrap())
    });
}

fn copy_nest<T: Reflect>(left: usize) -> Result<(), String> {
    let read = Serde::<T>::deserialize(Nest { left, has_key: true });
    let written = serde_json::to_string(&read.map_err(|error| error.to_string())?);
    written.map(drop).map_err(|error| error.to_string())
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    on_a_small_stack(|| {
        assert_eq!(copy_nest::<Chain>(128), Ok(()));
        assert_eq!(copy_nest::<rtype::Any>(128), Ok(()));
        for copy in [copy_nest::<Chain>, copy_nest::<Untagged>, copy_nest::<Flat>] {
            // Without optimisation, the stack ends sooner for a buffered type.
            assert_eq!(copy(if cfg!(debug_assertions) { 32 } else { 128 }), Ok(()));
            (33..=128).for_each(|depth| _ = copy(depth));
            assert!([129, 1 << 30].iter().all(|&depth| copy(depth).unwrap_err().contains("deep")));
        }
    });
}

#[test]
#[cfg_attr(miri, ignore = "it measures the real stack")]
fn nesting_in_postcard_is_limited_too() {
    #[derive(Reflect)]
    enum Tree {
        Leaf,
        Node(Vec<Tree>),
    }
    on_a_small_stack(|| {
        let nest = |depth| [vec![1; depth], vec![0]].concat();
        assert!(postcard::from_bytes::<Serde<Chain>>(&nest(127)).is_ok());
        assert!(postcard::from_bytes::<Serde<Tree>>(&nest(128)).is_ok());
        assert!(postcard::from_bytes::<Serde<Chain>>(&nest(100_000)).is_err());
        assert!(postcard::from_bytes::<Serde<Tree>>(&nest(100_000)).is_err());
        assert!(postcard::from_bytes::<Hooked>(&nest(100_000)).is_err());
    });
}

#[test]
fn serde_code_does_not_lift_the_limit() {
    on_a_small_stack(|| {
        assert!(copy_nest::<Hooked>(1 << 30).unwrap_err().contains("deep"));
        let deep = (0..1000).fold(None, |next, _| Some(Box::new(Hooked { next })));
        assert!(serde_json::to_string(&deep).unwrap_err().to_string().contains("deep"));
        assert_eq!(copy_nest::<Hooked>(8), Ok(()));
    });
}

#[test]
fn types_that_nest_without_input_and_values_that_contain_themselves_end() {
    #[derive(Reflect)]
    #[serde(untagged)]
    enum Loop {
        Again(Box<Loop>),
    }
    #[derive(Reflect)]
    struct Endless(pub Box<Endless>);
    #[derive(Reflect)]
    struct Cycle(pub Option<Rc<RefCell<Cycle>>>);

    on_a_small_stack(|| {
        assert!(Serde::<Loop>::deserialize(UnitDeserializer::<Error>::new()).is_err());
        assert!(postcard::from_bytes::<Serde<Endless>>(&[]).is_err());
        let cycle = Rc::new(RefCell::new(Cycle(None)));
        cycle.borrow_mut().0 = Some(cycle.clone());
        let error = serde_json::to_string(&Serde(&cycle)).unwrap_err();
        assert!(error.to_string().contains("contains itself"));
        cycle.borrow_mut().0 = None;
    });
}

/// A sequence that claims a million elements, and has this many.
struct Boast(usize);

impl<'de> SeqAccess<'de> for Boast {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Error> {
        let left = self.0.checked_sub(1).inspect(|&left| self.0 = left);
        left.map(|_| seed.deserialize(U64Deserializer::new(1))).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(1_000_000)
    }
}

#[test]
fn a_claimed_length_reserves_at_most_a_page_and_nothing_before_an_element() {
    fn read<T: Reflect>(len: usize) -> T {
        Serde::deserialize(SeqAccessDeserializer::new(Boast(len))).map(|Serde(list)| list).unwrap()
    }
    assert_eq!([0, 1].map(|len| read::<Vec<u64>>(len).capacity()), [0, 512]);
    assert_eq!(
        [0, 1].map(|len| read::<Vec<Box<u64>>>(len).capacity() * size_of::<usize>()),
        [0, 4096]
    );
    assert!(read::<VecDeque<u64>>(1).capacity() <= 512);
    let map = b"\xdf\xff\xff\xff\xff\x01\x01";
    assert!(rmp_serde::from_slice::<Serde<HashMap<u8, [u64; 32]>>>(map).is_err());
}

thread_local!(static READS: Cell<usize> = const { Cell::new(0) });

fn count(_: &u8) -> Result<(), &'static str> {
    READS.set(READS.get() + 1);
    Ok(())
}

/// Both variants read the nested value before they can tell which of them fits.
#[derive(Reflect)]
#[serde(untagged)]
enum Fork<T> {
    A {
        #[reflect(validate = count)]
        n: u8,
        next: Option<Box<T>>,
        a: u8,
    },
    B {
        #[reflect(validate = count)]
        n: u8,
        next: Option<Box<T>>,
        b: u8,
    },
}

#[derive(Reflect)]
struct Nested(pub Fork<Nested>);

#[derive(Reflect)]
struct Flattened {
    #[serde(flatten)]
    pub fork: Option<Fork<Flattened>>,
    #[serde(flatten)]
    pub rest: BTreeMap<String, u8>,
}

#[test]
fn nested_untagged_enums_read_each_value_a_bounded_number_of_times() {
    const DEPTH: usize = 40;
    for (core, is_good) in [("null", true), (r#"{"n":0}"#, false)] {
        let text = [&r#"{"n":0,"next":"#.repeat(DEPTH), core, &r#","b":0}"#.repeat(DEPTH)].concat();
        for read in [
            |text| serde_json::from_str::<Serde<Nested>>(text).map(drop),
            |text| serde_json::from_str::<Serde<Flattened>>(text).map(drop),
        ] {
            READS.set(0);
            let error = read(&text).err().map(|error| error.to_string());
            assert_eq!(error.is_none(), is_good, "{error:?}");
            assert!(READS.get() <= DEPTH * DEPTH, "{} reads", READS.get());
            assert!(error.is_none_or(|error| error.len() < 1000));
        }
    }
}
