//! User code that fails or panics at any call loses no value and drops none twice.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::panic::resume_unwind;
use std::rc::Rc;
use std::str::FromStr;
use std::sync::{Arc, Mutex};

use rtype::{Any, Builder, Error, Reflect, Type, Value, ValueMut};

use crate::support::ballast::{Aligned, AlignedAndEmpty, Ballast, Large};
use crate::support::faults::{Call, Fault, fallible_call, infallible_call, sweep, unarmed};

thread_local! {
/// How many `Tracked` values there are.
static ALIVE: Cell<isize> = const { Cell::new(0) };
}

/// Runs `work` with an error at its first call of user code, then at its second, and so on; and
/// then the same with panics.
fn inject(work: impl Fn() -> Result<(), Error>) {
    inject_as(Fault::Error, &work);
    inject_as(Fault::Panic, &work);
}

fn inject_as(fault: Fault, work: impl Fn() -> Result<(), Error>) {
    let struck = sweep(fault, |trial| {
        let outcome = trial.run(&work);
        assert_eq!(ALIVE.get(), 0, "{trial:?}");
        match outcome {
            Some(Ok(())) => assert!(!trial.has_struck, "the fault was swallowed: {trial:?}"),
            Some(Err(error)) => assert!(error.message().ends_with("injected"), "{error}"),
            None => {}
        }
    });
    assert!(struck > 0, "no user code ran");
}

#[derive(Reflect)]
#[reflect(opaque, text, validate = Self::check)]
struct Tracked<B: Ballast>(B)
where
    B: 'static;

impl<B: Ballast> Tracked<B> {
    fn new() -> Self {
        ALIVE.set(ALIVE.get() + 1);
        Self(B::default())
    }

    fn check(&self) -> Result<(), &'static str> {
        assert!((&raw const *self).is_aligned());
        fallible_call(Call::Validator)
    }
}

impl<B: Ballast> Default for Tracked<B> {
    fn default() -> Self {
        infallible_call(Call::Default);
        Self::new()
    }
}

impl<B: Ballast> Clone for Tracked<B> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<B: Ballast> FromStr for Tracked<B> {
    type Err = &'static str;

    fn from_str(_: &str) -> Result<Self, Self::Err> {
        fallible_call(Call::Other).map(|()| Self::new())
    }
}

impl<B: Ballast> fmt::Display for Tracked<B> {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        infallible_call(Call::Other);
        Ok(())
    }
}

impl<B: Ballast> Drop for Tracked<B> {
    fn drop(&mut self) {
        assert!((&raw const *self).is_aligned());
        ALIVE.set(ALIVE.get() - 1);
        infallible_call(Call::Drop);
    }
}

#[derive(Reflect)]
enum Choice<T> {
    Pair(T, T),
}

#[derive(Reflect)]
#[reflect(open, bound = "B: Ballast, Skipped: Ballast")]
#[expect(clippy::redundant_allocation, clippy::type_complexity, reason = "it nests each wrapper")]
struct Everything<B: Ballast, Skipped: Ballast> {
    plain: Tracked<B>,
    #[reflect(skip)]
    _skipped: Skipped,
    array: [Tracked<B>; 2],
    list: Vec<Tracked<B>>,
    queue: VecDeque<Tracked<B>>,
    slice: Rc<[Tracked<B>]>,
    wrapped: Option<Box<Arc<Mutex<Tracked<B>>>>>,
    choice: Choice<Tracked<B>>,
    map: BTreeMap<u8, Tracked<B>>,
    defaulted: (Tracked<B>, Rc<RefCell<[Tracked<B>; 2]>>),
}

fn outline<B: Ballast, Skipped: Ballast>() -> Result<Builder, Error> {
    let mut builder = Builder::new(Type::of::<Everything<B, Skipped>>());
    builder.field("plain")?.set_parsed("")?;
    for name in ["array", "list", "queue", "slice"] {
        builder.field(name)?.push()?.set(Tracked::<B>::new())?;
        builder.field(name)?.push()?;
    }
    builder.field("wrapped")?.inner()?.inner()?.inner()?.inner()?;
    builder.field("choice")?.variant("Pair")?.field(1)?.set_parsed("")?;
    builder.field("map")?.entry(1u8)?;
    builder.field("map")?.entry(1u8)?.set_parsed("")?;
    Ok(builder)
}

fn building<B: Ballast>() {
    inject_into(|| outline::<B, Tracked<B>>()?.build());
    inject_into(|| Type::of::<Option<Rc<Box<Tracked<B>>>>>().parse(""));
}

#[test]
fn building_survives_a_fault_at_every_call() {
    building::<Box<u8>>();
    building::<()>();
    building::<Aligned>();
    building::<AlignedAndEmpty>();
    building::<Large>();
}

/// Runs `work`, whose result is dropped with no fault in it.
fn inject_into<T>(work: impl Fn() -> Result<T, Error>) {
    inject(|| work().map(|result| unarmed(|| drop(result))));
}

/// For work whose user code, such as `Clone` or `Display`, can fail only by a panic.
fn inject_panics_into<T>(work: impl Fn() -> Result<T, Error>) {
    inject_as(Fault::Panic, || work().map(|result| unarmed(|| drop(result))));
}

/// Holds a value that is made, and dropped, with no fault in it.
struct Source<T>(Option<T>);

impl<T> Drop for Source<T> {
    fn drop(&mut self) {
        unarmed(|| self.0 = None);
    }
}

fn source<B: Ballast>() -> Result<Source<Any>, Error> {
    unarmed(|| Ok(Source(Some(outline::<B, ()>()?.build()?))))
}

fn cloning<B: Ballast>() {
    inject_panics_into(|| source::<B>()?.0.as_ref().unwrap().value().deep_clone());
}

#[test]
fn cloning_survives_a_fault_at_every_call() {
    cloning::<Box<u8>>();
    cloning::<()>();
    cloning::<Aligned>();
    cloning::<AlignedAndEmpty>();
    cloning::<Large>();
}

#[cfg(feature = "json")]
fn writing_and_reading<B: Ballast>() {
    const TEXT: &str = r#"{"list":["","",""],"plain":"","array":["",""],"queue":[""],"slice":["",""],
        "wrapped":"","choice":{"Pair":["",""]},"map":{"1":"","1":""},"defaulted":["",["",""]]}"#;
    inject_panics_into(|| rtype::json::to_string(source::<B>()?.0.as_ref().unwrap()));
    for collects_errors in [false, true] {
        let decoder = rtype::json::Decoder::new().collect_errors(collects_errors);
        inject_into(|| decoder.decode_as(Type::of::<Everything<B, Tracked<B>>>(), TEXT));
    }
}

#[test]
#[cfg(feature = "json")]
fn json_survives_a_fault_at_every_call() {
    writing_and_reading::<Box<u8>>();
    writing_and_reading::<()>();
    writing_and_reading::<Aligned>();
    writing_and_reading::<AlignedAndEmpty>();
    writing_and_reading::<Large>();
}

/// Checks, as it drops, that the values in it are all that are alive.
struct Target<B: Ballast>(Option<Sequences<Tracked<B>>>);

type Sequences<T> = ([T; 3], Vec<T>, VecDeque<T>);

impl<B: Ballast> Drop for Target<B> {
    fn drop(&mut self) {
        let parts = self.0.take();
        let held =
            parts.as_ref().map_or(0, |(array, list, queue)| array.len() + list.len() + queue.len());
        assert_eq!(held as isize, ALIVE.get());
        unarmed(|| drop(parts));
    }
}

fn editing<B: Ballast>() {
    inject(|| {
        let three = || [(); 3].map(|()| Tracked::<B>::new());
        let mut target = Target(Some((three(), three().into(), three().into())));
        let mut parts = ValueMut::of(&mut target.0).option()?.unwrap();
        let mut array = parts.reborrow().field(0)?;
        array.set_default()?;
        array.reborrow().index(0)?.set(Tracked::<B>::new())?;
        array.reborrow().index(1)?.set(Any::new(Tracked::<B>::new()))?;
        array.reborrow().index(2)?.set_parsed("")?;
        let copy = array.value().index(0)?.native_clone()?;
        array.index(0)?.replace(copy)?;
        for index in [1, 2] {
            let mut list = parts.reborrow().field(index)?;
            list.insert(1, Tracked::<B>::new())?;
            list.remove(0)?;
            list.truncate(0)?;
        }
        Ok(())
    });
}

#[test]
fn an_edit_leaves_its_target_whole_after_a_fault_at_every_call() {
    editing::<Box<u8>>();
    editing::<()>();
    editing::<Aligned>();
    editing::<AlignedAndEmpty>();
    editing::<Large>();
}

#[test]
fn a_key_whose_comparison_panics_loses_no_entry() {
    #[derive(Reflect)]
    struct Key(Box<u8>);
    impl Ord for Key {
        fn cmp(&self, other: &Self) -> Ordering {
            fallible_call(Call::Other).unwrap_or_else(|_| resume_unwind(Box::new(Fault::Error)));
            self.0.cmp(&other.0)
        }
    }
    impl PartialOrd for Key {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            Some(self.cmp(other))
        }
    }
    impl PartialEq for Key {
        fn eq(&self, other: &Self) -> bool {
            self.0 == other.0
        }
    }
    impl Eq for Key {}

    inject(|| {
        let mut map = BTreeMap::<Key, Tracked<Box<u8>>>::new();
        for key in [1, 2, 1] {
            ValueMut::of(&mut map).insert_entry(Key(Box::new(key)), Tracked::<Box<u8>>::new())?;
        }
        let removed = ValueMut::of(&mut map).remove_entry(Value::of(&Key(Box::new(2))))?;
        assert!(removed.is_some() && map.len() == 1);
        Ok(())
    });
}

#[test]
fn a_value_larger_than_the_stack_is_built_and_changed_on_the_heap() -> Result<(), Error> {
    type Huge = (u8, [[u64; 1024]; 512]);
    let work = || {
        let mut builder = Builder::new(Type::of::<Box<Huge>>());
        builder.field(0)?.set(7u8)?;
        let mut huge = builder.build()?;
        assert_eq!(huge.value().field(0)?.to_u64()?, 7);
        huge.value_mut().deref()?.set_default()?;
        huge.value().field(0)?.to_u64()
    };
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap();
    assert_eq!(thread.join().unwrap()?, 0);
    Ok(())
}
