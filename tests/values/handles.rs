//! Handles to parts: paths that lead back, borrows of several parts, and paths from addresses.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt;
use std::hash::Hash;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::rc::{Rc, Weak};
use std::sync::{Arc, Mutex, RwLock};

use rtype::{Any, Error, ErrorKind, Kind, Location, Path, Reflect, Type, Value, ValueMut, Walk};

use crate::{error, kind};

/// `value`, and all that it holds without a step.
fn layers(value: Value<'_>) -> Vec<Location> {
    let inner = match value.kind() {
        Kind::Option => value.option().unwrap().map(layers),
        Kind::Pointer | Kind::Interface => value.deref().ok().map(layers),
        _ => None,
    };
    [vec![value.location()], inner.unwrap_or_default()].concat()
}

/// Checks each path of a walk in each of its forms, and gives how many there are.
fn assert_walk_leads_back(root: Value<'_>) -> usize {
    // The last part under each path, or the content of the last cell.
    let mut parts = BTreeMap::new();
    let mut has_cell = false;
    root.walk(|path, part| {
        has_cell |= part.kind() == Kind::Cell;
        parts.insert(path.clone(), (part.location(), part.ty().size()));
        Walk::Continue
    })
    .unwrap();
    for (path, &(location, size)) in &parts {
        let context = format!("{path:?} in {root:?}");
        let by_text = root.with_at(path.to_string(), layers).expect(&context);
        assert_eq!(by_text.last(), Some(&location), "{context}");
        assert_eq!(root.with_at(path, layers).unwrap(), by_text, "{context}");
        if !has_cell {
            assert_eq!(layers(root.at(path).unwrap()), by_text, "{context}");
            let prepared = root.ty().prepare(path).expect(&context);
            assert_eq!(layers(prepared.get(root).unwrap()), by_text, "{context}");
        }
        if size > 0 {
            assert_eq!(&root.path_to(location).expect(&context), path, "{context}");
        }
    }
    parts.len()
}

/// Checks a value whose one `u32` is `n` within what `make(n)` gives.
fn assert_paths_lead_back<T: Reflect + 'static>(make: &dyn Fn(u32) -> T) {
    assert_pair_leads_back(Any::new(make(1)), Any::new(make(2)));
}

fn assert_pair_leads_back(mut old: Any, new: Any) {
    assert_walk_leads_back(old.value());
    let patch = old.value().diff(new.value()).unwrap();
    assert!(!patch.is_empty());
    let number = |part: Value<'_>| part.option().ok().flatten().unwrap_or(part).to_u64().unwrap();
    for change in patch.changes() {
        let path = change.path().to_string();
        assert_eq!(new.value().with_at(&path, number).expect(&path), 2);
        assert_eq!(old.value().with_at(&path, number).expect(&path), 1);
        old.value_mut().with_at_mut(&path, |mut part| part.set(2u32)).unwrap().unwrap();
    }
    assert!(old.value().deep_eq(new.value()).unwrap());
}

#[derive(Reflect)]
enum Holder {
    One { inner: Any },
}

#[test]
fn paths_lead_back_through_every_nesting_of_containers() {
    let wrappers: [fn(Any) -> Any; 12] = [
        |it| Any::new(Some(it)),
        |it| Any::new(Box::new(it)),
        |it| Any::new(vec![Any::new('x'), it]),
        |it| Any::new([it]),
        |it| Any::new(VecDeque::from([it])),
        |it| Any::new(('x', it)),
        |inner| Any::new(Holder::One { inner }),
        |it| Any::new(BTreeMap::from([((-1i8, String::from("\"]")), it)])),
        |it| Any::new(HashMap::from([(None::<String>, it)])),
        |it| Any::new(RefCell::new(it)),
        |it| Any::new(Rc::new(Mutex::new(it))),
        |it| Any::new(Rc::new(RwLock::new(it))),
    ];
    let count = crate::support::scaled(12 * 12 * 12, 40);
    for choice in 0..count {
        let make = |number: u32| {
            let leaf = Any::new((number, BTreeSet::from([('a', -1i8), ('b', 2)])));
            [choice, choice / 12, choice / 144].iter().fold(leaf, |it, at| wrappers[at % 12](it))
        };
        assert_pair_leads_back(make(1), make(2));
    }
}

fn assert_keys_lead_back<K: Reflect + Ord + Hash + Clone + 'static>(keys: &[K]) {
    let keys = || keys.iter().cloned();
    let count = assert_walk_leads_back(Value::of(&BTreeMap::from_iter(keys().zip(0u8..))));
    assert_eq!(count, keys().len() + 1, "two keys have one path");
    assert_walk_leads_back(Value::of(&HashSet::<K>::from_iter(keys())));
    assert_paths_lead_back(&|n| HashMap::<K, u32>::from_iter(keys().map(|key| (key, n))));
}

#[derive(Reflect, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Slot {
    None,
    Hand,
    Bag(u8),
    Grid { x: i8, y: i8 },
}

#[derive(Reflect, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Id(pub i32);

#[derive(Reflect, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Hidden(String);

#[derive(Reflect, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Name {
    Number(u8),
    Text(String),
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

#[test]
fn paths_lead_back_through_every_kind_of_key() {
    let texts = ["", "None", "Some(\"None\")", "a.b", "\"]\\", "7", "07", "-1", "é\n", "<secret>"];
    let strings = texts.map(String::from);
    assert_keys_lead_back(&texts);
    assert_keys_lead_back(&strings);
    assert_keys_lead_back(&texts.map(PathBuf::from));
    assert_keys_lead_back(&texts.map(Box::<str>::from));
    assert_keys_lead_back(&strings.clone().map(Hidden));
    assert_keys_lead_back(&[&strings.map(Some)[..], &[None]].concat());
    assert_keys_lead_back(&[i128::MIN, -1, 0, i128::MAX]);
    assert_keys_lead_back(&['"', ']', '7']);
    assert_keys_lead_back(&[false, true]);
    assert_keys_lead_back(&[None, Some(None), Some(Some(-1)), Some(Some(1))]);
    assert_keys_lead_back(&[(1, 2), (-1, 2)]);
    assert_keys_lead_back(&[Id(-1), Id(1)]);
    assert_keys_lead_back(&[Slot::Hand, Slot::Bag(1), Slot::Bag(2), Slot::Grid { x: -1, y: 0 }]);
    assert_keys_lead_back(&[None, Some(Slot::None), Some(Slot::Hand)]);
    assert_keys_lead_back(&[Name::Number(1), Name::Text("a".into())]);
    assert_keys_lead_back(&[Ipv4Addr::LOCALHOST, Ipv4Addr::BROADCAST]);
    assert_keys_lead_back(&[(0, "a".repeat(1200) + "x"), (0, "a".repeat(1200) + "y")]);
}

#[test]
fn keys_that_display_alike_are_spelled_in_full() {
    let map = BTreeMap::from([(Name::Number(1), 1), (Name::Text("1".into()), 2)]);
    assert_eq!(assert_walk_leads_back(Value::of(&map)), 3);
    assert_eq!(Value::of(&map).at(r#"["Number(1)"]"#).unwrap().to_i64().unwrap(), 1);
    assert_eq!(kind(Value::of(&map).at("[1]")), ErrorKind::Ambiguous);
}

#[test]
fn keys_that_display_alike_are_told_apart_in_an_option() {
    let keys = [None, Some(Name::Number(1)), Some(Name::Text("1".into()))];
    assert_eq!(assert_walk_leads_back(Value::of(&BTreeMap::from(keys.map(|key| (key, 1))))), 4);
}

#[test]
fn a_key_whose_text_parses_to_another_key_leads_back() -> Result<(), Error> {
    #[derive(Reflect, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    struct ShownInHex(pub u32);

    impl fmt::Display for ShownInHex {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "{:x}", self.0)
        }
    }

    #[derive(Reflect, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    struct ReadInHex(pub u32);

    impl std::str::FromStr for ReadInHex {
        type Err = std::num::ParseIntError;

        fn from_str(text: &str) -> Result<Self, Self::Err> {
            u32::from_str_radix(text, 16).map(Self)
        }
    }

    #[derive(Reflect, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
    enum Mirrored {
        Left,
        Right,
    }

    impl fmt::Display for Mirrored {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str(if *self == Self::Left { "Right" } else { "Left" })
        }
    }

    assert_keys_lead_back(&[Mirrored::Left, Mirrored::Right]);
    assert_keys_lead_back(&[10, 16].map(ShownInHex));
    assert_keys_lead_back(&[10, 16].map(ShownInHex).map(Some));
    assert_keys_lead_back(&[10, 16].map(ReadInHex));

    let mut map = BTreeMap::from([(ShownInHex(10), 'a'), (ShownInHex(16), 'b')]);
    _ = ValueMut::of(&mut map).record(r#"["10"]"#, |mut entry| entry.set('c'))?;
    assert_eq!(String::from_iter(map.values()), "ac");
    assert_eq!(Value::of(&map).at("[16]")?.to_char()?, 'c');
    Ok(())
}

#[test]
fn a_missing_key_is_not_found_and_a_member_cannot_change() {
    let mut both = (BTreeMap::from([((1, 2), 3)]), BTreeSet::from([4u8]));
    let message = |path| error(Value::of(&both).at(path)).to_string();
    assert_eq!(message(r#"0["(2, 1)"]"#), r#"at `0`: the map has no key "(2, 1)""#);
    assert_eq!(message("1[5]"), r#"at `1`: the set has no member "5""#);
    assert_eq!(kind(ValueMut::of(&mut both).at("1[4]")), ErrorKind::ReadOnly);
    assert_eq!(kind(ValueMut::of(&mut both).with_at_mut("1[4]", |_| ())), ErrorKind::ReadOnly);
    assert_eq!(kind(ValueMut::of(&mut both).at_disjoint(["0", "1[4]"])), ErrorKind::ReadOnly);
}

#[test]
fn a_secret_key_never_shows() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Vault {
        #[reflect(secret)]
        pub pins: BTreeMap<Option<u16>, RefCell<(u8, u8)>>,
    }
    let pins = [None, Some(1815)].map(|key| (key, RefCell::new((1, 2))));
    let mut vault = Vault { pins: pins.into() };
    Value::of(&vault).walk(|path, _| {
        assert!(!path.to_string().contains("1815") && !path.to_string().contains("None"));
        Walk::Continue
    })?;
    let root = Value::of(&vault);
    let part = root.with_at("pins[1815].1", |part| part.location())?;
    let errors = [
        error(root.path_to(part)),
        error(root.at(r#"pins["<secret>"]"#)),
        error(root.with_at("pins[1815].9", |_| ())),
        error(root.with_at_mut("pins[1815].9", |_| ())),
        error(ValueMut::of(&mut vault).at_disjoint(["pins[1815]"; 2])),
    ];
    for text in errors.map(|error| error.to_string()) {
        assert!(!text.contains("1815") && !text.contains("None"), "{text}");
    }
    Ok(())
}

#[derive(Reflect, Default)]
struct Settings {
    pub hp: u32,
}

#[derive(Reflect, Default)]
struct App {
    pub own: Mutex<Settings>,
    pub shared: Arc<RwLock<Settings>>,
    pub frozen: RefCell<Rc<Settings>>,
    pub hits: Cell<(u8, u8)>,
    pub plain: u8,
    private: RefCell<Settings>,
}

#[test]
fn a_path_into_a_cell_names_the_way_that_works() -> Result<(), Error> {
    let app = App::default();
    let (root, other) = (Value::of(&app), app.shared.clone());
    for path in ["own.hp", "shared.hp", "hits.1"] {
        let refusal = error(root.at(path)).to_string();
        assert!(refusal.contains("`with_at`"), "{refusal}");
        assert_eq!(error(Type::of::<App>().prepare(path)).to_string(), refusal);
        root.with_at_mut(path, |mut part| part.set_int(7))??;
        assert_eq!(root.with_at(path, |part| part.to_u64())??, 7);
    }
    assert_eq!((other.read().unwrap().hp, app.hits.get()), (7, (0, 7)));
    Ok(())
}

#[test]
fn guards_are_refused_as_they_are_one_by_one() -> Result<(), Error> {
    let app = App::default();
    let (root, _other) = (Value::of(&app), app.frozen.borrow().clone());
    for path in ["plain", "private.hp", "frozen.hp"] {
        assert_eq!(kind(root.with_at_mut(path, |_| unreachable!())), ErrorKind::ReadOnly, "{path}");
    }
    assert!(root.with_at("private.hp", |part| part.flags().is_read_only())?);
    let reader = app.shared.read().unwrap();
    root.with_at("shared.hp", |_| ())?;
    let busy = error(root.with_at_mut("shared.hp", |_| ()));
    assert_eq!((busy.kind(), busy.path().to_string()), (ErrorKind::Busy, "shared".into()));
    drop(reader);
    assert!(root.with_at("own.hp", |_| app.own.try_lock().is_err())?);
    assert!(app.own.try_lock().is_ok());
    Ok(())
}

#[test]
fn a_path_leads_through_a_weak_pointer_while_its_target_lives() -> Result<(), Error> {
    let strong = Rc::new((1u8, RefCell::new(2u8)));
    let mut holder: (Weak<_>,) = (Rc::downgrade(&strong),);
    Value::of(&holder).with_at_mut("0.1", |mut part| part.set(3u8))??;
    assert_eq!(*strong.1.borrow(), 3);
    assert_eq!(Value::of(&holder).with_at("0.0", |part| part.to_u64())??, 1);
    assert_eq!(kind(ValueMut::of(&mut holder).with_at_mut("0.0", |_| ())), ErrorKind::ReadOnly);
    drop(strong);
    assert_eq!(kind(Value::of(&holder).with_at("0.0", |_| ())), ErrorKind::NotFound);
    assert_eq!(Value::of(&holder).with_at("0", |part| part.kind())?, Kind::Weak);
    Ok(())
}

#[test]
fn a_cell_that_holds_itself_ends_a_path() {
    let cell = Rc::new(RefCell::new(Any::new(())));
    cell.replace(Any::new(cell.clone()));
    assert_eq!(kind(Value::of(&cell).with_at("", |_| ())), ErrorKind::TooDeep);
    cell.replace(Any::new(()));
}

#[derive(Reflect, Default, Clone, Debug, PartialEq)]
struct Stats {
    pub hp: u32,
    pub mana: u32,
}

#[derive(Reflect, Default, Clone, Debug, PartialEq)]
struct Unit {
    #[reflect(embed)]
    pub stats: Box<Stats>,
    pub name: String,
    level: u8,
}

#[derive(Reflect, Clone, Debug, PartialEq)]
struct World {
    pub units: Vec<Unit>,
    pub pair: Option<Box<(u32, [u32; 2])>>,
    pub outcome: Result<(u32, u32), ()>,
    pub named: BTreeMap<u8, Stats>,
    pub queue: VecDeque<Stats>,
}

#[rtype::methods]
impl World {
    pub fn find_mut(&mut self, name: &str) -> &mut Unit {
        self.units.iter_mut().find(|unit| unit.name == name).unwrap()
    }
}

fn world() -> World {
    World {
        units: ["a", "b", "c"].map(|name| Unit { name: name.into(), ..Unit::default() }).into(),
        pair: Some(Box::default()),
        outcome: Ok((0, 0)),
        named: [(1, Stats::default()), (2, Stats::default())].into(),
        queue: vec![Stats::default(); 2].into(),
    }
}

#[test]
fn any_three_paths_are_borrowed_at_once_unless_they_meet() -> Result<(), Error> {
    // Each path, and its one plain spelling.
    let paths = [
        ("", ""),
        ("units", "units/"),
        ("units[0].hp", "units/0/stats/hp/"),
        ("units[00].stats.hp", "units/0/stats/hp/"),
        ("units[0].stats", "units/0/stats/"),
        ("units[0].mana", "units/0/stats/mana/"),
        ("units[2]", "units/2/"),
        ("pair.0", "pair/0/"),
        ("pair[0]", "pair/0/"),
        ("pair.1[1]", "pair/1/1/"),
        ("pair[1][0]", "pair/1/0/"),
        ("outcome.0.0", "outcome/0/0/"),
        ("outcome.0.1", "outcome/0/1/"),
        ("named[1].hp", "named/1/hp/"),
        ("named[\"01\"].mana", "named/1/mana/"),
        ("named[2]", "named/2/"),
        ("queue[0].hp", "queue/0/hp/"),
        ("queue[0].mana", "queue/0/mana/"),
        ("queue[1].hp", "queue/1/hp/"),
    ];
    let (mut value, len) = (world(), paths.len());
    for choice in 0..crate::support::scaled(len.pow(3), 100) {
        let chosen = [choice, choice / len, choice / len / len].map(|at| paths[at % len]);
        let pairs = [(0, 1), (0, 2), (1, 2)].map(|(a, b)| (chosen[a].1, chosen[b].1));
        let meet = pairs.iter().any(|(a, b)| a.starts_with(b) || b.starts_with(a));
        let is_refused = pairs.iter().any(|(a, b)| {
            let is_in = |it| a.starts_with(it) && b.starts_with(it);
            (is_in("named/") || is_in("queue/")) && a[..7] != b[..7]
        });
        let texts = chosen.map(|path| path.0);
        let expected = texts.map(|path| Value::of(&value).at(path).unwrap().location());
        match ValueMut::of(&mut value).at_disjoint(texts) {
            Ok(parts) => {
                assert!(!meet && !is_refused, "{texts:?}");
                assert_eq!(parts.map(|part| part.value().location()), expected);
            }
            Err(error) => {
                let is_due = match error.kind() {
                    ErrorKind::Conflict => meet,
                    other => other == ErrorKind::Unsupported && is_refused,
                };
                assert!(is_due && error.message().contains("`at`"), "{texts:?}: {error}");
            }
        }
    }
    assert_eq!(value, world());
    Ok(())
}

#[test]
fn parts_that_are_borrowed_at_once_keep_their_rights() -> Result<(), Error> {
    let mut value = world();
    let paths = ["units[2].hp", "units[0].level", "units[0].hp"];
    let [mut last, mut level, mut first] = ValueMut::of(&mut value).at_disjoint(paths)?;
    first.set_int(1)?;
    last.set_int(3)?;
    assert_eq!(kind(level.set_int(9)), ErrorKind::ReadOnly);
    assert_eq!(Vec::from_iter(value.units.iter().map(|unit| unit.stats.hp)), [1, 0, 3]);

    let missing = error(ValueMut::of(&mut value).at_disjoint(["pair", "units[3]"]));
    assert_eq!((missing.kind(), missing.path().to_string()), (ErrorKind::NotFound, "units".into()));
    assert!(ValueMut::of(&mut value).at_disjoint_vec(Vec::<Path>::new())?.is_empty());

    let mut shared = Rc::new((1, 2));
    let _other = shared.clone();
    assert_eq!(kind(ValueMut::of(&mut shared).at_disjoint(["0", "1"])), ErrorKind::ReadOnly);

    // It would not end if it went through the elements.
    let mut huge = [(); usize::MAX];
    ValueMut::of(&mut huge).at_disjoint([format!("[{}]", usize::MAX - 1), "[0]".into()])?;
    Ok(())
}

#[test]
fn the_result_of_a_method_is_kept_as_a_path() -> Result<(), Error> {
    let mut value = world();
    let location = ValueMut::of(&mut value).call("find_mut", ("b",))?.value().deref()?.location();
    let path = Value::of(&value).path_to(location)?;
    assert_eq!(path.to_string(), "units[1]");
    ValueMut::of(&mut value).at(&path)?.field("hp")?.set_int(5)?;
    assert_eq!(value.units[1].stats.hp, 5);
    assert!(assert_walk_leads_back(Value::of(&value)) > 30);
    Ok(())
}

#[test]
fn only_a_whole_part_has_a_path() -> Result<(), Error> {
    let value = world();
    let root = Value::of(&value);
    assert_eq!(root.path_to(&value.units[..])?.to_string(), "units");
    assert_eq!(root.path_to(value.units[2].name.as_str())?.to_string(), "units[2].name");
    assert_eq!(root.path_to(&value.pair.as_ref().unwrap().1[..])?.to_string(), "pair.1");
    assert!(root.at(root.path_to(&value.units[1].level)?)?.flags().is_read_only());
    let (outside, key) = (Stats::default(), value.named.keys().next().unwrap());
    let (front, back) = value.units.split_at(1);
    for location in [Location::from(&outside), key.into(), front.into(), back.into()] {
        assert_eq!(kind(root.path_to(location)), ErrorKind::NotFound, "{location:?}");
    }
    Ok(())
}

#[test]
fn an_empty_part_has_a_path_only_if_no_other_has_its_address() -> Result<(), Error> {
    let one = (7u8, [()]);
    assert_eq!(Value::of(&one).path_to(&one.1[0])?.to_string(), "1[0]");
    let many = vec![(); 3];
    assert_eq!(kind(Value::of(&many).path_to(&many[1])), ErrorKind::Ambiguous);
    let texts = [String::new(), String::new()];
    assert_eq!(kind(Value::of(&texts).path_to(texts[1].as_str())), ErrorKind::Ambiguous);
    assert_eq!(Value::of(&texts).path_to(&texts[1])?.to_string(), "[1]");
    Ok(())
}

#[test]
fn the_search_for_a_part_prefers_a_public_way_and_ends_at_cycles() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Node {
        cached: Rc<Stats>,
        pub all: Vec<Rc<Stats>>,
        pub next: RefCell<Option<Rc<Node>>>,
    }
    let stats = Rc::new(Stats::default());
    let node = Rc::new(Node { cached: stats.clone(), all: vec![stats], next: RefCell::new(None) });
    node.next.replace(Some(node.clone()));
    let root = Value::of(&node);
    assert_eq!(root.path_to(&node.cached.mana)?.to_string(), "all[0].mana");
    assert_eq!(kind(root.path_to(&7u32)), ErrorKind::NotFound);
    let mut next = node.next.borrow_mut();
    assert_eq!(kind(root.path_to(&7u32)), ErrorKind::Busy);
    next.take();
    Ok(())
}
