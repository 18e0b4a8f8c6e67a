//! User code fails or panics at each of its calls in turn, while values are read, written, cloned
//! or patched.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use rtype::json::{self, Decoder, Encoder};
use rtype::{Error, ErrorKind, Reflect, Type};

use crate::allocator::measure;
use crate::support::ballast::{Aligned, AlignedAndEmpty, Ballast, Large};
use crate::support::faults::{
    Call, Fault, drop_panicked, fallible_call, infallible_call, sweep, unarmed,
};
use crate::support::scaled;

thread_local! {
/// How many `Tracked` values there are.
static ALIVE: Cell<isize> = const { Cell::new(0) };
}

/// Runs `work` with a fault at each call of user code in turn, and checks that all is freed.
fn inject(label: &str, work: impl Fn() -> Result<(), Error>) {
    let is_good = work().is_ok();
    for fault in [Fault::Error, Fault::Panic] {
        sweep(fault, |trial| {
            let (outcome, usage) = measure(|| trial.run(|| work().is_ok()));
            let context = format!("{label}: {trial:?}");
            assert_eq!(ALIVE.get(), 0, "{context}");
            // Rust forgets what a function is returning, here an `Error`, if a drop then panics.
            // And the first error of a type fills caches, so only a second loss is a leak.
            if usage.kept != 0 && !drop_panicked() {
                let (_, again) = measure(|| trial.clone().run(|| work().is_ok()));
                assert_eq!(again.kept, 0, "{context}");
            }
            match (trial.has_struck, fault) {
                (false, _) => assert_eq!(outcome, Some(is_good), "{context}"),
                // An untagged enum goes on to its next variant.
                (true, Fault::Error) if label.contains("Untagged") => {}
                (true, Fault::Error) => assert_eq!(outcome, Some(false), "{context}"),
                (true, _) => assert_eq!(outcome, None, "{context}"),
            }
        });
    }
}

/// A number outside, and user code at every turn inside.
#[derive(Reflect)]
#[reflect(opaque, Default, Clone, validate = Self::check)]
#[serde(try_from = "u8", into = "u8")]
struct Tracked<B: Ballast>(B);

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

impl<B: Ballast> TryFrom<u8> for Tracked<B> {
    type Error = &'static str;

    fn try_from(_: u8) -> Result<Self, Self::Error> {
        fallible_call(Call::Other).map(|()| Self::new())
    }
}

impl<B: Ballast> From<Tracked<B>> for u8 {
    fn from(_: Tracked<B>) -> Self {
        infallible_call(Call::Other);
        1
    }
}

impl<B: Ballast> Drop for Tracked<B> {
    fn drop(&mut self) {
        assert!((&raw const *self).is_aligned() && ALIVE.get() > 0);
        ALIVE.set(ALIVE.get() - 1);
        infallible_call(Call::Drop);
    }
}

/// A key with user code in its order, and perhaps in its conversion, its clone and its drop.
#[derive(Reflect, Clone)]
#[reflect(opaque, Clone)]
#[serde(try_from = "u8", into = "u8")]
struct Key<const IS_TRACKED: bool>(
    u8,
    #[expect(dead_code, reason = "it is there to be dropped")] Option<Tracked<()>>,
);

impl<const IS_TRACKED: bool> TryFrom<u8> for Key<IS_TRACKED> {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        Ok(Self(number, IS_TRACKED.then(|| number.try_into()).transpose()?))
    }
}

impl<const IS_TRACKED: bool> From<Key<IS_TRACKED>> for u8 {
    fn from(key: Key<IS_TRACKED>) -> Self {
        key.0
    }
}

impl<const IS_TRACKED: bool> Ord for Key<IS_TRACKED> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        infallible_call(Call::Other);
        self.0.cmp(&other.0)
    }
}

impl<const IS_TRACKED: bool> PartialOrd for Key<IS_TRACKED> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<const IS_TRACKED: bool> PartialEq for Key<IS_TRACKED> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<const IS_TRACKED: bool> Eq for Key<IS_TRACKED> {}

fn accept<T>(_: &T) -> Result<(), &'static str> {
    fallible_call(Call::Validator)
}

fn is_left_out<T>(_: &T) -> bool {
    infallible_call(Call::Other);
    false
}

#[derive(Reflect)]
#[reflect(open)]
struct Plain<T> {
    a: T,
    b: Option<T>,
}

#[derive(Reflect)]
#[reflect(open, validate = accept)]
struct Hooked<T: Default> {
    #[reflect(validate = accept)]
    #[serde(skip_serializing_if = "is_left_out")]
    a: T,
    #[serde(default)]
    b: T,
    #[serde(default = "T::default")]
    c: T,
    #[serde(skip)]
    _d: T,
}

#[derive(Reflect, Default)]
#[reflect(open)]
#[serde(default)]
struct Defaulted<T: Default> {
    a: T,
    b: T,
    c: T,
}

#[derive(Reflect)]
#[reflect(open)]
struct Flat<T, R> {
    z: T,
    #[serde(flatten)]
    rest: R,
}

#[derive(Reflect)]
#[reflect(open)]
struct Embedding<T> {
    #[reflect(embed)]
    inner: Option<Box<Plain<T>>>,
    z: T,
}

#[derive(Reflect)]
enum External<T> {
    A(T),
    B(T, T),
    C { a: T, b: T },
}

#[derive(Reflect)]
#[serde(tag = "t")]
enum Internal<T> {
    A(Plain<T>),
    B { a: T, b: T },
}

#[derive(Reflect)]
#[serde(tag = "t", content = "c")]
enum Adjacent<T> {
    A(T, T),
}

#[derive(Reflect)]
#[serde(untagged)]
enum Untagged<T> {
    A { a: T, c: T },
    B { a: T, b: T },
}

fn forms<T: Reflect + Default + 'static>() -> Vec<(Type, &'static str)> {
    const BOTH: &str = r#"{"a":1,"b":1}"#;
    const FLAT: &str = r#"{"a":1,"z":1,"b":1}"#;
    vec![
        (Type::of::<(T, [T; 2])>(), "[1,[1,1]]"),
        (Type::of::<Vec<T>>(), "[1,1,1,1,1]"),
        (Type::of::<(VecDeque<T>, Rc<[T]>, Box<[T]>)>(), "[[1,1],[1,1],[1,1]]"),
        (Type::of::<(Box<T>, Arc<Mutex<T>>, Option<RefCell<T>>)>(), "[1,1,1]"),
        (Type::of::<HashMap<String, T>>(), r#"{"a":1,"a":1}"#),
        (Type::of::<BTreeMap<Key<true>, T>>(), r#"{"1":1,"1":1}"#),
        (Type::list_of(Type::pointer_to(Type::of::<T>()).unwrap()).unwrap(), "[1,1]"),
        (Type::map_of(Type::of::<u8>(), Type::of::<T>()).unwrap(), r#"{"1":1,"1":1}"#),
        (Type::of::<Plain<T>>(), BOTH),
        (Type::of::<Hooked<T>>(), r#"{"a":1}"#),
        (Type::of::<Defaulted<T>>(), r#"{"b":1}"#),
        (Type::of::<Embedding<T>>(), FLAT),
        (Type::of::<Flat<T, Option<Plain<T>>>>(), FLAT),
        (Type::of::<Flat<T, BTreeMap<String, T>>>(), r#"{"a":1,"z":1}"#),
        (Type::of::<Flat<T, Untagged<T>>>(), FLAT),
        (Type::of::<[External<T>; 3]>(), r#"[{"A":1},{"B":[1,1]},{"C":{"a":1,"b":1}}]"#),
        (Type::of::<[Internal<T>; 2]>(), r#"[{"t":"A","a":1},{"a":1,"b":1,"t":"B"}]"#),
        (Type::of::<[Adjacent<T>; 2]>(), r#"[{"t":"A","c":[1,1]},{"c":[1,1],"t":"A"}]"#),
        (Type::of::<Untagged<T>>(), BOTH),
    ]
}

/// `text`, and copies that go wrong at each number and at the end, so that drops can panic too.
fn with_mistakes(text: &str) -> impl Iterator<Item = String> {
    let mistyped = text.match_indices('1').map(|(at, _)| [&text[..at], "-", &text[at..]].concat());
    [text.into(), format!("{text}?"), text[..text.len() - 1].into()]
        .into_iter()
        .chain(mistyped)
        .take(scaled(usize::MAX, 2))
}

#[cfg(feature = "serde")]
fn through_serde(ty: Type, text: &str) -> Result<(), Error> {
    use rtype::serde::{Seed, Serde};
    use serde::de::DeserializeSeed;

    let read = Seed::new(ty).deserialize(&mut serde_json::Deserializer::from_str(text));
    let written = read.and_then(|value| serde_json::to_vec(&Serde(value.value())));
    written.map(drop).map_err(|error| Error::new(ErrorKind::Invalid, error))
}

fn reading_and_writing_lose_nothing<B: Ballast>() {
    for (ty, text) in forms::<Tracked<B>>() {
        let rewrite = || json::to_vec(json::from_str_as(ty, text)?.value()).map(drop);
        rewrite().unwrap();
        inject(&format!("rewriting {ty}"), rewrite);
        let clone = || json::from_str_as(ty, text)?.value().deep_clone().map(drop);
        inject(&format!("cloning {ty}"), clone);
        #[cfg(feature = "serde")]
        for text in with_mistakes(text) {
            inject(&format!("{text} as {ty}, through serde"), || through_serde(ty, &text));
        }
        for (text, collects) in with_mistakes(text).flat_map(|it| [(it.clone(), false), (it, true)])
        {
            let decoder = Decoder::new().collect_errors(collects);
            let label = format!("{text} as {ty}, collecting: {collects}");
            inject(&label, || decoder.decode_as(ty, &text).map(drop));
        }
    }
    inject("a known type", || json::from_str::<[Tracked<B>; 2]>("[1,1]").map(drop));
}

fn changing_leaves_the_target_whole<B: Ballast>() {
    #[derive(Reflect)]
    #[reflect(open, validate = accept)]
    struct Shelf<T> {
        maybe: Option<T>,
        list: Vec<T>,
        /// A map drops a key as it removes it, so a panic there would take the entry with it.
        map: BTreeMap<Key<false>, T>,
        choice: External<T>,
    }
    const OLD: &str = r#"{"maybe":null,"list":[1,1],"map":{"1":1},"choice":{"A":1}}"#;
    const NEW: &str = r#"{"maybe":1,"list":[1],"map":{"2":1},"choice":{"B":[1,1]}}"#;
    const MERGE: &str =
        r#"{"maybe":1,"list":[1],"map":{"1":null,"2":1},"choice":{"A":null,"B":[1,1]}}"#;
    const PATCH: &str = r#"[{"op":"replace","path":"/choice","value":{"B":[1,1]}},
        {"op":"move","from":"/list/0","path":"/maybe"},{"op":"move","from":"/map/1","path":"/map/2"}]"#;
    let survives = |label, change: fn(&mut Shelf<Tracked<B>>) -> Result<(), Error>| {
        change(&mut json::from_str(OLD).unwrap()).unwrap();
        inject(label, || {
            let mut target = unarmed(|| json::from_str(OLD))?;
            let outcome = catch_unwind(AssertUnwindSafe(|| change(&mut target)));
            let text = unarmed(move || json::to_string(&target))?;
            match &outcome {
                Ok(changed) => assert_eq!(text, if changed.is_ok() { NEW } else { OLD }),
                // What a change displaces is dropped after the change is complete.
                Err(_) => assert!(text == OLD || text == NEW && drop_panicked(), "{text}"),
            }
            outcome.unwrap_or_else(|panic| resume_unwind(panic))
        });
    };
    survives("a merge", |target| json::merge(target, MERGE));
    survives("a patch", |target| json::patch(target, PATCH));
}

#[test]
fn a_merge_or_patch_leaves_values_of_any_layout_whole() {
    changing_leaves_the_target_whole::<Box<u8>>();
    changing_leaves_the_target_whole::<AlignedAndEmpty>();
    changing_leaves_the_target_whole::<Aligned>();
    changing_leaves_the_target_whole::<Large>();
}

#[test]
fn small_values_are_dropped_once() {
    reading_and_writing_lose_nothing::<Box<u8>>();
}

#[test]
fn zero_sized_values_are_dropped_once() {
    reading_and_writing_lose_nothing::<AlignedAndEmpty>();
}

#[test]
fn over_aligned_values_are_dropped_once() {
    reading_and_writing_lose_nothing::<Aligned>();
}

#[test]
fn very_large_values_are_dropped_once() {
    reading_and_writing_lose_nothing::<Large>();
}

#[test]
fn a_list_that_outgrows_its_first_room_loses_nothing() {
    let text = format!("[{}1]", "1,".repeat(10));
    inject("a long list", || json::from_str::<Vec<Tracked<[u64; 32]>>>(&text).map(drop));
}

/// Takes or gives a few bytes at a call.
struct Faulty<T>(T);

impl io::Write for Faulty<&mut Vec<u8>> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        fallible_call(Call::Other).map_err(io::Error::other)?;
        self.0.write(&bytes[..bytes.len().min(8000)])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl io::Read for Faulty<&[u8]> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        fallible_call(Call::Other).map_err(io::Error::other)?;
        self.0.read(&mut buffer[..1])
    }
}

#[test]
fn a_writer_that_fails_has_been_given_the_start_of_the_text() {
    let value = vec!["é".repeat(3000); 8];
    for encoder in [Encoder::new(), Encoder::new().pretty(true)] {
        let whole = encoder.to_vec(&value).unwrap();
        inject("a writer", || {
            let mut file = Vec::new();
            let written = encoder.to_writer(Faulty(&mut file), &value);
            assert!(whole.starts_with(&file) && written.is_ok() == (file == whole));
            written.inspect_err(|error| assert_eq!(error.kind(), ErrorKind::Io))
        });
    }
}

#[test]
fn a_reader_that_fails_loses_nothing() {
    type List = Vec<Tracked<Box<u8>>>;
    let (decoder, input) = (Decoder::new(), || io::BufReader::new(Faulty(&b"[1,1]\n"[..])));
    inject("a reader", || decoder.decode_reader::<List>(input()).map(drop));
    inject("a stream", || decoder.stream::<List, _>(input()).try_for_each(|it| it.map(drop)));
    inject("lines", || decoder.lines::<List, _>(input()).try_for_each(|it| it.map(drop)));
}
