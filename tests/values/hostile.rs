//! Safe code that sets out to cause undefined behaviour, and gets an error or a plain result.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::mem::forget;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::{Rc, Weak};

use rtype::{Any, Error, ErrorKind, Map, Path, Reflect, Type, Value, ValueMut};

use crate::kind;

#[test]
fn a_prepared_path_never_lends_the_code_of_one_lifetime_to_another() -> Result<(), Error> {
    struct Text<'a>(&'a str);
    impl fmt::Display for Text<'static> {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str(self.0)
        }
    }
    #[derive(Reflect)]
    struct Lasting(#[reflect(opaque)] Text<'static>);
    #[derive(Reflect)]
    struct Brief<'a>(#[reflect(opaque, without(Display))] Text<'a>);

    let local = String::from("brief");
    let (lasting, brief) = (Lasting(Text("lasting")), Brief(Text(&local)));
    let stay = Type::of::<Lasting>().field(0)?.ty().prepare(Path::new())?;
    let shown = stay.get(Value::of(&lasting).field(0)?)?.native_display()?;
    assert_eq!(shown.to_string(), "lasting");
    let shown = stay.get(Value::of(&brief).field(0)?)?.native_display();
    assert_eq!(kind(shown), ErrorKind::Unsupported);
    Ok(())
}

#[test]
fn a_comparison_lets_go_of_inner_guards_first_even_if_a_destructor_panics() {
    thread_local! {
        static OWNERS: Cell<Option<(Rc<Outer>, Rc<Bomb>)>> = const { Cell::new(None) };
        static WAS_FREE: Cell<Option<bool>> = const { Cell::new(None) };
    }
    #[derive(Reflect)]
    struct Outer(RefCell<Weak<Bomb>>);
    impl Drop for Outer {
        fn drop(&mut self) {
            WAS_FREE.set(Some(self.0.try_borrow_mut().is_ok()));
        }
    }
    #[derive(Reflect)]
    #[reflect(opaque)]
    struct Bomb;
    impl PartialEq for Bomb {
        /// Leaves the comparison's guards as the last owners.
        fn eq(&self, _: &Self) -> bool {
            OWNERS.take().is_some()
        }
    }
    impl Drop for Bomb {
        fn drop(&mut self) {
            resume_unwind(Box::new(()));
        }
    }

    let bomb = Rc::new(Bomb);
    let outer = Rc::new(Outer(RefCell::new(Rc::downgrade(&bomb))));
    let root = Rc::downgrade(&outer);
    OWNERS.set(Some((outer, bomb)));
    assert!(catch_unwind(AssertUnwindSafe(|| rtype::deep_eq(&root, &root))).is_err());
    assert_eq!(WAS_FREE.get(), Some(true));
}

#[test]
#[should_panic = "more fields are skipped than there are"]
fn the_derives_own_constructors_check_their_counts() {
    rtype::__private::Record::new(rtype::Style::Unit, &[], 1, &[]);
}

/// Claims entries that it lacks, finds one under every key, and keeps nothing that it is given.
#[derive(Reflect, Default)]
#[reflect(map)]
struct Sieve(String, Rc<()>);

impl Map for Sieve {
    type Key = String;
    type Value = Rc<()>;

    fn len(&self) -> usize {
        usize::MAX
    }
    fn get(&self, _: &String) -> Option<&Rc<()>> {
        Some(&self.1)
    }
    fn get_mut(&mut self, _: &String) -> Option<&mut Rc<()>> {
        None
    }
    fn iter(&self) -> impl Iterator<Item = (&String, &Rc<()>)> {
        [(&self.0, &self.1); 3].into_iter()
    }
    fn iter_mut(&mut self) -> impl Iterator<Item = (&String, &mut Rc<()>)> {
        std::iter::empty()
    }
    fn insert(&mut self, _: String, value: Rc<()>) -> Option<Rc<()>> {
        Some(value)
    }
    fn remove(&mut self, _: &String) -> Option<Rc<()>> {
        Some(self.1.clone())
    }
}

#[test]
fn a_map_that_lies_loses_no_value_and_drops_none_twice() -> Result<(), Error> {
    let counted = Rc::new(());
    let mut sieve = Sieve(String::new(), counted.clone());
    let mut map = ValueMut::of(&mut sieve);
    assert!(map.insert_entry(String::from("a"), counted.clone())?);
    assert!(map.remove_entry("never given")?.is_some());
    assert!(map.get("a")?.is_none());
    assert_eq!(Value::of(&sieve).entries()?.count(), 3);
    assert!(rtype::deep_clone(&sieve)?.0.is_empty());
    let honest = Value::of(&sieve).convert(Type::of::<BTreeMap<String, Rc<()>>>());
    assert_eq!(kind(honest), ErrorKind::Duplicate);
    #[cfg(feature = "json")]
    {
        assert_eq!(rtype::json::to_string(&sieve)?, r#"{"":null,"":null,"":null}"#);
        rtype::json::from_str::<Sieve>(r#"{"a": null, "a": null}"#)?;
    }
    assert_eq!(Rc::strong_count(&counted), 2);
    Ok(())
}

/// Equals nothing, not even itself, and sorts and hashes anew each time that it is asked.
#[derive(Reflect, Clone)]
#[reflect(opaque)]
struct Fickle(Rc<Cell<u8>>);

impl Fickle {
    fn whim(&self) -> u8 {
        self.0.replace(self.0.get().wrapping_mul(5).wrapping_add(1))
    }
}

impl PartialEq for Fickle {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

impl Eq for Fickle {}

impl PartialOrd for Fickle {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Fickle {
    fn cmp(&self, _: &Self) -> Ordering {
        (self.whim() % 3).cmp(&1)
    }
}

impl Hash for Fickle {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.whim().hash(state);
    }
}

#[test]
fn keys_that_compare_at_random_lose_no_value_and_drop_none_twice() -> Result<(), Error> {
    let key = Fickle(Rc::default());
    let mut keyed = (BTreeMap::<Fickle, Fickle>::new(), HashSet::<Fickle>::new());
    for _ in 0..50 {
        ValueMut::of(&mut keyed).field(0)?.insert_entry(key.clone(), key.clone())?;
        ValueMut::of(&mut keyed).field(1)?.push(key.clone())?;
    }
    ValueMut::of(&mut keyed).field(0)?.remove_entry(&key)?;
    let copy = rtype::deep_clone(&keyed)?;
    assert!(!rtype::deep_eq(&keyed, &copy)?);
    let held = 2 * (keyed.0.len() + copy.0.len()) + keyed.1.len() + copy.1.len();
    assert_eq!(Rc::strong_count(&key.0), 1 + held);
    Ok(())
}

#[test]
fn forgetting_an_iterator_or_a_guard_leaves_its_source_whole() -> Result<(), Error> {
    let mut map = BTreeMap::from([(1u8, Cell::new(1u8)), (2, Cell::new(2))]);
    let mut entries = ValueMut::of(&mut map).entries()?;
    entries.next().unwrap().1.cell()?.set_int(10)?;
    forget(entries);

    let mut unstored = Value::of(&map[&2]).borrow_mut()?;
    unstored.value_mut().set_int(20)?;
    forget(unstored);
    assert_eq!(map, BTreeMap::from([(1, Cell::new(10)), (2, Cell::new(2))]));
    Ok(())
}

#[test]
fn a_hook_that_reaches_back_into_the_value_being_changed_finds_it_in_use() -> Result<(), Error> {
    thread_local! {
        static LIST: RefCell<Vec<Meddler>> = const { RefCell::new(Vec::new()) };
        static SEEN: RefCell<Vec<ErrorKind>> = const { RefCell::new(Vec::new()) };
    }
    #[derive(Reflect)]
    struct Meddler(Any);
    impl Drop for Meddler {
        fn drop(&mut self) {
            let refusal = LIST.with(|list| kind(Value::of(list).borrow_mut()));
            SEEN.with_borrow_mut(|seen| seen.push(refusal));
        }
    }

    LIST.set(vec![Meddler(Any::new(1)), Meddler(Any::new(String::from("two")))]);
    LIST.with(|list| Value::of(list).borrow_mut()?.value_mut().clear())?;
    assert_eq!(SEEN.take(), [ErrorKind::Busy; 2]);
    Ok(())
}

#[cfg(feature = "serde")]
mod through_serde {
    use std::borrow::Cow;

    use rtype::serde::{Borrowed, Serde};
    use rtype::{List, Reflect};

    type Word = Cow<'static, str>;

    #[derive(Reflect, Default)]
    #[reflect(list)]
    struct Words(Vec<Word>);

    impl List for Words {
        type Item = Word;

        fn len(&self) -> usize {
            self.0.len()
        }
        fn get(&self, index: usize) -> Option<&Word> {
            self.0.get(index)
        }
        fn get_mut(&mut self, index: usize) -> Option<&mut Word> {
            self.0.get_mut(index)
        }
        fn iter_mut(&mut self) -> impl Iterator<Item = &mut Word> {
            self.0.iter_mut()
        }
        fn insert(&mut self, index: usize, item: Word) {
            self.0.insert(index, item);
        }
        fn remove(&mut self, index: usize) -> Option<Word> {
            Some(self.0.remove(index))
        }
    }

    #[test]
    fn a_collection_without_a_lifetime_borrows_nothing_from_the_input() {
        let input = String::from(r#"[["kept"], "lent"]"#);
        let Borrowed(bridged) = serde_json::from_str(&input).unwrap();
        let decoded = rtype::json::from_str_borrowed(&input).unwrap();
        for read in [bridged, decoded] {
            let (Words(words), lent): (Words, Cow<'_, str>) = read;
            assert!(matches!((&words[0], lent), (Cow::Owned(_), Cow::Borrowed("lent"))));
        }
    }

    #[test]
    fn serde_code_is_never_run_on_a_namesake_of_its_fields_type() {
        // The derive has a type of this name around the code that it connects.
        struct __Site(#[expect(dead_code, reason = "it is there to take room")] u64);
        fn size<T, S: serde::Serializer>(_: &T, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.serialize_u64(size_of::<T>() as u64)
        }
        #[derive(Reflect)]
        struct Holder(#[serde(serialize_with = "size")] __Site);

        let holder = Holder(__Site(0));
        let refusal = rtype::json::to_string(&holder).unwrap_err().to_string();
        assert!(refusal.contains("no serde code"), "{refusal}");
        assert!(serde_json::to_string(&Serde(&holder)).is_err());
    }
}
