//! What is known to be `Send`, beside what the compiler says.

#![allow(unsafe_code, reason = "some types choose their own `Send`")]

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, DefaultHasher};
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock, RwLock, mpsc};

use rtype::{Any, Error, Reflect, SendAny, Type};

/// The compiler's answer: the inherent constant exists only if `T` is `Send`.
struct Is<T>(PhantomData<T>);

trait Otherwise {
    const SEND: bool = false;
}

impl<T> Otherwise for Is<T> {}

impl<T: Send> Is<T> {
    const SEND: bool = true;
}

#[derive(Reflect)]
struct Plain<T>(T);

#[derive(Reflect)]
struct Bounded<T: Reflect, const N: usize>([Option<T>; N])
where
    Self: Sized;

#[derive(Reflect)]
struct Counted<T>(Arc<T>);

#[derive(Reflect)]
struct Hidden<T>(T, #[reflect(skip)] Rc<()>);

/// It is `Send` less often than its field.
#[derive(Reflect)]
struct Picky<T>(T);

// SAFETY: it asks more than its field needs.
unsafe impl<T: Send + Sync> Send for Picky<T> {}

#[derive(Reflect)]
enum Tree<T> {
    Leaf(T),
    Fork(Vec<Tree<T>>),
}

type Table<T> = HashMap<String, T>;
type Sorted<T> = BTreeMap<u8, T>;
type Pair<T> = (u8, T);
type Row<T> = [T; 2];
type Borrowed<T> = &'static T;
type Slots<T> = Bounded<T, 2>;

macro_rules! agree {
    ([$($outer:ident)*] $inner:tt $leaves:tt) => { $(agree!(@outer $outer $inner $leaves);)* };
    (@outer $outer:ident [$($inner:ident)*] $leaves:tt) => { $(agree!(@inner $outer $inner $leaves);)* };
    (@inner $outer:ident $inner:ident [$($leaf:ty),*]) => {$(
        let ty = Type::of::<$outer<$inner<$leaf>>>();
        assert_eq!(ty.is_send(), <Is<$outer<$inner<$leaf>>>>::SEND, "{ty}");
    )*};
}

#[test]
fn nested_types_are_send_exactly_when_the_compiler_says_so() {
    use mpsc::{Receiver, Sender};
    agree!(
        [Plain Arc Borrowed Picky]
        [Plain Slots Counted Hidden Picky Tree Table Sorted Pair Row Box Rc Option VecDeque
         RefCell Mutex RwLock OnceLock Sender Receiver]
        [u8, Cell<u8>, Rc<u8>]
    );
}

#[test]
fn other_types_agree_too() {
    #[derive(Reflect)]
    struct Borrowing<'a>(&'a str, Cow<'a, [u8]>);

    /// Its fields are not `Send`.
    #[derive(Reflect)]
    struct Promised(*const u8);

    // SAFETY: the pointer is never used.
    unsafe impl Send for Promised {}

    type Same<T> = T;
    agree!([Same Vec] [Same] [
        Borrowing<'static>, Promised, *const u8, fn(Rc<u8>), Box<str>, Arc<[u8]>, Any, SendAny,
        HashSet<u8>, Result<u8, String>, Result<u8, Rc<u8>>, std::time::Duration, std::ffi::CString
    ]);
}

#[test]
fn an_impl_that_asks_more_is_not_taken_for_granted() {
    #[allow(dead_code, reason = "nothing has it")]
    trait Rare {}

    #[derive(Reflect)]
    struct OnlyRare<T>(T);
    // SAFETY: it asks more than its field needs.
    unsafe impl<T: Send + Rare> Send for OnlyRare<T> {}

    #[derive(Reflect)]
    struct OnlyCopy<T>(T);
    // SAFETY: likewise.
    unsafe impl<T: Send + Copy> Send for OnlyCopy<T> {}

    #[derive(Default)]
    struct Local(PhantomData<Rc<()>>);

    impl BuildHasher for Local {
        type Hasher = DefaultHasher;

        fn build_hasher(&self) -> DefaultHasher {
            DefaultHasher::new()
        }
    }

    #[derive(Reflect)]
    struct Marked<T>(PhantomData<T>);

    assert!(!Type::of::<OnlyRare<u8>>().is_send());
    assert!(!Type::of::<OnlyCopy<String>>().is_send());
    assert!(!Type::of::<HashMap<u8, u8, Local>>().is_send());
    assert!(!Type::of::<Marked<Local>>().is_send());
}

#[test]
fn an_owner_knows_what_a_generic_type_cannot_tell() {
    trait Store {
        type Key;
    }

    impl Store for u8 {
        type Key = String;
    }

    #[derive(Reflect)]
    struct Keyed<S: Store>(S::Key);

    #[derive(Reflect)]
    struct Owner(Keyed<u8>);

    #[derive(Reflect)]
    #[reflect(without(Send))]
    struct Unasked(u8);

    assert!(!Type::of::<Keyed<u8>>().is_send() && Type::of::<Owner>().is_send());
    assert!(!Type::of::<Unasked>().is_send());
}

#[test]
fn a_value_crosses_or_comes_back() -> Result<(), Error> {
    let sent = Any::from(SendAny::new(Plain(vec![1u8]))).into_send().unwrap();
    let first = std::thread::spawn(move || sent.value().at("0[0]")?.to_u64());
    assert_eq!(first.join().unwrap()?, 1);
    let kept = Any::new(Plain(Rc::new(2u8))).into_send().unwrap_err();
    assert_eq!(*kept.take::<Plain<Rc<u8>>>()?.0, 2);
    assert!(Any::opaque(3u8).into_send().is_err());
    Ok(())
}

#[test]
fn run_time_types_go_by_their_parts() -> Result<(), Error> {
    for part in [Type::of::<Plain<u8>>(), Type::of::<Rc<u8>>()] {
        let made = [Type::list_of(part)?, Type::map_of(Type::of::<String>(), part)?];
        assert_eq!(made.map(Type::is_send), [part.is_send(); 2]);
    }
    Ok(())
}
