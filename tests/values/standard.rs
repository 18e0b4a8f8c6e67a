//! The types of the standard library.

use std::borrow::Cow;
use std::cell::{Cell, RefCell, UnsafeCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::num::{NonZeroI8, Wrapping};
use std::ops::{Bound, Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::ptr::NonNull;
use std::rc::{Rc, Weak};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, RwLock};
use std::time::{Duration, SystemTime};

use rtype::{Error, ErrorKind, Kind, Reflect, Type, Value, ValueMut};

use crate::kind;

#[test]
fn each_has_its_kind_its_layout_and_the_name_that_the_source_gives_it() {
    macro_rules! check {
        ($($kind:ident: $($ty:ty),*;)*) => {$($(
            let ty = Type::of::<$ty>();
            assert_eq!((ty.name(), ty.kind()), (stringify!($ty), Kind::$kind));
            assert_eq!((ty.size(), ty.align()), (size_of::<$ty>(), align_of::<$ty>()), "{ty}");
            assert_eq!(ty.needs_drop(), std::mem::needs_drop::<$ty>(), "{ty}");
        )*)*};
    }
    check! {
        Bool: bool; Char: char; F32: f32; F64: f64; String: String;
        I8: i8; I16: i16; I32: i32; I64: i64; I128: i128; Isize: isize;
        U8: u8; U16: u16; U32: u32; U64: u64; U128: u128; Usize: usize;
        Tuple: (), (u8,), (u8, String, f64);
        Array: [u8; 0], [String; 33];
        List: Vec<u8>, VecDeque<()>;
        Map: HashMap<String, u8>, BTreeMap<u8, u8>;
        Set: HashSet<u8>, BTreeSet<char>;
        Option: Option<Box<u8>>;
        Enum: Result<u8, String>, Bound<u8>;
        Struct: Range<u8>, Wrapping<u8>;
        Pointer: &u8, &mut [u8], Box<str>, Rc<u8>, Arc<[u8]>, Cow<str>, Cow<Path>, Pin<Box<u8>>;
        Weak: Weak<u8>;
        Cell: Cell<u8>, RefCell<u8>, Mutex<u8>, RwLock<u8>, AtomicBool, AtomicUsize;
        RawPointer: *const u8, *mut str, NonNull<u8>;
        Opaque: Duration, SystemTime, PathBuf, IpAddr, SocketAddr, RangeInclusive<u8>;
        Opaque: ManuallyDrop<String>, MaybeUninit<u8>, UnsafeCell<u8>;
    }
    assert_eq!(Type::of::<NonZeroI8>().name(), "NonZero<i8>");
    assert_eq!(Type::of::<PhantomData<Path>>().name(), "PhantomData<_>");
    assert!(!Type::of::<str>().is_sized() && Type::of::<[u32]>().align() == 4);
}

#[test]
fn every_position_of_every_tuple_is_found_by_name() -> Result<(), Error> {
    let longest = (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    for position in 0..16 {
        let name = position.to_string();
        assert_eq!(Value::of(&longest).field(&name)?.to_i64()?, position);
        assert_eq!(Value::of(&(0, 1, 2)).field(&name).is_ok(), position < 3);
    }
    Ok(())
}

#[test]
fn unsized_targets_are_read_and_replaced() -> Result<(), Error> {
    let mut texts: (Box<str>, Rc<str>, Arc<str>, Cow<str>) = Default::default();
    for (field, mut text) in ValueMut::of(&mut texts).fields()? {
        text.set_str(field.name())?;
    }
    assert_eq!(texts, ("0".into(), "1".into(), "2".into(), "3".into()));
    let mut numbers: Arc<[u8]> = [1, 2].into();
    ValueMut::of(&mut numbers).index(1)?.set_int(3)?;
    assert_eq!(Value::of(&numbers).as_bytes()?, [1, 3]);
    Ok(())
}

#[test]
fn a_cow_takes_ownership_before_it_changes() -> Result<(), Error> {
    let original = [1, 2];
    let mut cow = Cow::Borrowed(&original[..]);
    ValueMut::of(&mut cow).index(0)?.set_int(9)?;
    assert_eq!((&*cow, original), (&[9, 2][..], [1, 2]));
    Ok(())
}

#[test]
fn a_shared_or_pinned_target_cannot_be_changed() -> Result<(), Error> {
    let mut first = Rc::new(1);
    ValueMut::of(&mut first).set_int(2)?;
    let weak = Rc::downgrade(&first);
    assert_eq!(kind(ValueMut::of(&mut first).set_int(3)), ErrorKind::ReadOnly);
    assert_eq!(weak.upgrade().as_deref(), Some(&2));
    assert_eq!(kind(ValueMut::of(&mut &1).set_int(3)), ErrorKind::ReadOnly);
    let mut pinned = Box::pin(1);
    assert_eq!(kind(ValueMut::of(&mut pinned).deref()), ErrorKind::ReadOnly);
    assert_eq!(Value::of(&pinned).to_i64()?, 1);
    Ok(())
}

#[test]
fn a_raw_pointer_shows_its_address_and_target_type_only() -> Result<(), Error> {
    let dangling = std::ptr::without_provenance::<String>(0x1000);
    let value = Value::of(&dangling);
    assert_eq!((value.data_address()?, value.ty().element()?), (0x1000, Type::of::<String>()));
    assert_eq!([kind(value.deref()), kind(value.as_str())], [ErrorKind::TypeMismatch; 2]);
    Ok(())
}

#[test]
fn what_may_be_uninitialised_has_no_way_in() {
    let uninit = MaybeUninit::<String>::uninit();
    let value = Value::of(&uninit);
    let refusals = [kind(value.deref()), kind(value.borrow()), kind(value.fields())];
    assert_eq!(refusals, [ErrorKind::TypeMismatch; 3]);
    assert_eq!(kind(value.native_debug()), ErrorKind::Unsupported);
}

#[test]
fn a_non_zero_never_becomes_zero() -> Result<(), Error> {
    let mut number = NonZeroI8::MAX;
    let mut value = ValueMut::of(&mut number);
    value.set_int(-3)?;
    assert_eq!([kind(value.set_int(0)), kind(value.set_parsed("-0"))], [ErrorKind::Overflow; 2]);
    assert_eq!(kind(value.set_default()), ErrorKind::Unsupported);
    assert_eq!(kind(value.set(0i8)), ErrorKind::TypeMismatch);
    assert_eq!(number.get(), -3);
    Ok(())
}

#[test]
fn a_map_works_with_any_hasher() -> Result<(), Error> {
    let mut map = HashMap::<String, u8, BuildHasherDefault<DefaultHasher>>::default();
    ValueMut::of(&mut map).insert_entry(String::from("a"), 1u8)?;
    assert_eq!(Value::of(&map).at("a")?.to_u64()?, 1);
    assert_ne!(Value::of(&map).ty(), Type::of::<HashMap<String, u8>>());
    Ok(())
}

#[test]
fn addresses_and_paths_are_parsed_by_their_own_code() -> Result<(), Error> {
    assert_eq!(Type::of::<IpAddr>().parse("::1")?.take::<IpAddr>()?, Ipv6Addr::LOCALHOST);
    assert_eq!(Type::of::<PathBuf>().parse("a/b")?.take::<PathBuf>()?, Path::new("a/b"));
    assert_eq!(kind(Type::of::<SocketAddr>().parse("::1")), ErrorKind::Invalid);
    let refusal = crate::error(Type::of::<Duration>().parse("1s"));
    assert!(refusal.message().starts_with("`Duration` cannot be parsed"), "{refusal}");
    Ok(())
}

#[test]
#[cfg(feature = "json")]
fn each_has_the_wire_form_that_serde_gives_it() {
    macro_rules! check {
        ($($ty:ty = $text:literal;)*) => {$(
            let theirs = serde_json::from_str::<$ty>($text).unwrap();
            let ours = rtype::json::from_str::<$ty>($text).expect($text);
            let written = serde_json::to_string(&theirs).unwrap();
            assert_eq!(serde_json::to_string(&ours).unwrap(), written);
            assert_eq!(rtype::json::to_string(&theirs).expect($text), written);
        )*};
    }
    check! {
        std::collections::BinaryHeap<u8> = "[1,2,3,4,5,6]";
        std::collections::LinkedList<u8> = "[2,1]";
        Duration = r#"{"secs":1,"nanos":1000000001}"#;
        SystemTime = r#"{"secs_since_epoch":5,"nanos_since_epoch":6}"#;
        (PathBuf, IpAddr, SocketAddr) = r#"["a/b","::1","10.0.0.1:80"]"#;
        (Range<u8>, RangeInclusive<u8>) = r#"[{"start":1,"end":2},{"start":3,"end":4}]"#;
        (Bound<u8>, Bound<u8>, Result<u8, u8>) = r#"["Unbounded",{"Excluded":1},{"Err":2}]"#;
        (Wrapping<u8>, NonZeroI8, PhantomData<u8>) = "[1,-1,null]";
        (Cell<u8>, Mutex<u8>, AtomicBool, Arc<[u8]>, Cow<str>) = r#"[1,2,true,[3],"a"]"#;
    }
}

#[test]
fn a_cell_that_is_set_once_is_an_option() -> Result<(), Error> {
    use std::sync::atomic::{AtomicPtr, Ordering::SeqCst};

    #[derive(Reflect, Default)]
    struct Cache {
        pub lock: std::sync::OnceLock<String>,
        pub cell: std::cell::OnceCell<Rc<Cache>>,
    }

    let mut cache = Cache::default();
    assert!(Value::of(&cache).field("lock")?.option()?.is_none());
    rtype::ValueMut::of(&mut cache).field("lock")?.set_some(String::from("a"))?;
    assert_eq!(rtype::deep_clone(&cache)?.lock.get().map(String::as_str), Some("a"));
    rtype::ValueMut::of(&mut cache).field("lock")?.clear()?;
    assert_eq!(cache.lock.get(), None);

    // It can close a cycle, as no `Option` can. That cannot be freed, so it stays reachable.
    static KEPT: [AtomicPtr<Cache>; 2] = [const { AtomicPtr::new(std::ptr::null_mut()) }; 2];
    let cycle = Rc::new(cache);
    cycle.cell.get_or_init(|| cycle.clone());
    assert!(rtype::deep_eq(&cycle, &cycle)? && rtype::diff(&cycle, &cycle)?.is_empty());
    assert!(format!("{:?}", Value::of(&cycle)).contains("<cycle>"));
    let copy = rtype::deep_clone(&cycle)?;
    assert!(Rc::ptr_eq(copy.cell.get().unwrap(), &copy) && !Rc::ptr_eq(&copy, &cycle));
    KEPT.iter()
        .zip([cycle, copy])
        .for_each(|(kept, it)| kept.store(Rc::into_raw(it).cast_mut(), SeqCst));
    Ok(())
}

#[cfg(all(feature = "json", any(unix, windows)))]
#[test]
fn foreign_strings_have_serdes_forms_behind_every_pointer() -> Result<(), Error> {
    use std::ffi::{CStr, CString, OsStr};

    macro_rules! check {
        ($($ty:ty = $value:expr;)*) => {$(
            let value: $ty = $value.into();
            let text = rtype::json::to_string(&value)?;
            assert_eq!(text, serde_json::to_string(&value).unwrap());
            assert_eq!(rtype::json::from_str::<$ty>(&text)?, value);
            let copy = rtype::deep_clone(&value)?;
            assert!(copy == value && rtype::deep_eq(&copy, &value)?);
            assert_eq!(format!("{:?}", Value::of(&value)), format!("{value:?}"));
        )*};
    }
    check! {
        CString = c"a"; Box<CStr> = c"a"; Rc<CStr> = c"a"; Arc<CStr> = c"a"; Cow<'static, CStr> = c"a";
        Box<OsStr> = OsStr::new("a"); Arc<OsStr> = OsStr::new("a"); Cow<'static, OsStr> = OsStr::new("a");
        Box<Path> = Path::new("a"); Arc<Path> = Path::new("a");
    }
    assert_eq!(rtype::json::to_string(&[c"a"])?, "[[97]]");
    assert!(rtype::json::from_str::<Box<CStr>>("[97, 0, 98]").is_err());
    Ok(())
}

#[test]
fn a_type_that_has_become_reflected_changes_no_fingerprint() {
    use std::ffi::CString;
    use std::sync::OnceLock;

    // Format version 1 held both alike, as opaque.
    let lenient = {
        #[derive(Reflect)]
        struct Cache(
            #[serde(skip)] OnceLock<u8>,
            #[serde(skip)] Vec<CString>,
            #[reflect(opaque)] OnceLock<u8>,
        );
        rtype::Type::of::<Cache>()
    };
    let opaque = {
        #[derive(Reflect)]
        #[reflect(open)]
        struct Cache(
            #[reflect(opaque)] OnceLock<u8>,
            #[reflect(opaque)] Vec<CString>,
            #[reflect(opaque)] OnceLock<u8>,
        );
        rtype::Type::of::<Cache>()
    };
    assert_eq!(lenient.fingerprint(), opaque.fingerprint());
}
