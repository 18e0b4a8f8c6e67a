//! Recording changes, and taking them back.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use rtype::{Any, Error, ErrorKind, Kind, Patch, Path, Recorder, Reflect, Value, ValueMut, Walk};

use crate::allocator::measure;
use crate::failure;
use crate::sample::{Handle, Node, Sample};

pub fn record<T: Reflect + 'static>(
    value: &mut T,
    path: &str,
    edit: impl FnOnce(Recorder<'_>) -> Result<(), Error>,
) -> Result<Patch, Error> {
    ValueMut::of_static(value).record(path, edit)
}

fn refuse<T>() -> Result<T, Error> {
    Err(Error::new(ErrorKind::Invalid, "refused"))
}

/// Makes one change to some part of a `Sample`, with values from `donor`. It may fail.
fn random_edit(root: &mut Recorder<'_>, donor: &Sample, rng: &mut Rng) -> Result<(), Error> {
    let mut paths = Vec::<Path>::new();
    root.read(|root| {
        root.walk(|path, _| {
            paths.push(path.clone());
            Walk::Continue
        })
    })?;
    let mut part = root.at(&paths[rng.usize(..paths.len())])?;
    let (ty, len) = part.read(|part| Ok((part.ty(), part.len().unwrap_or(0))))?;
    let (choice, index) = (rng.u8(..4), rng.usize(..=len));
    let mut other = |ty| {
        let mut found = Vec::new();
        Value::of(donor).walk(|_, part| {
            found.extend((part.ty() == ty).then(|| part.deep_clone().ok()).flatten());
            Walk::Continue
        })?;
        if found.is_empty() { refuse() } else { Ok(found.swap_remove(rng.usize(..found.len()))) }
    };
    match (ty.kind(), choice) {
        (Kind::List, 0) => part.insert(index, other(ty.element()?)?),
        (Kind::List, 1) => part.remove(index),
        (Kind::Set, 0) => part.push(other(ty.key()?)?),
        (Kind::Map, 0) => part.insert_entry(other(ty.key()?)?, other(ty.element()?)?),
        (Kind::Map | Kind::Set, 1) => part.remove_entry(other(ty.key()?)?.value()),
        (_, 2) => part.change(|mut part| part.set(other(ty)?)),
        _ => part.set(other(ty)?),
    }
}

/// Records a few random changes. Those that fail are passed over.
pub fn random_patch(sample: &mut Sample, rng: &mut Rng, fails: bool) -> Result<Patch, Error> {
    let donor = Sample::random(rng);
    record(sample, "", |mut root| {
        (0..rng.usize(1..6)).for_each(|_| _ = random_edit(&mut root, &donor, rng));
        if fails { refuse() } else { Ok(()) }
    })
}

#[test]
fn a_recording_undoes_and_redoes_whatever_was_done() -> Result<(), Error> {
    let mut changed = 0;
    for seed in 0..120 {
        let rng = &mut Rng::with_seed(seed);
        let old = Sample::random(rng);
        let mut value = old.clone();
        assert!(random_patch(&mut value, rng, true).is_err());
        assert_eq!(value, old, "seed {seed}");

        let patch = random_patch(&mut value, rng, false)?;
        let new = value.clone();
        changed += usize::from(new != old);
        patch.inverted().apply(&mut value)?;
        assert_eq!(value, old, "seed {seed}");
        patch.apply(&mut value)?;
        assert_eq!(value, new, "seed {seed}");
    }
    assert!(changed > 70, "{changed}");
    Ok(())
}

#[rtype::interface]
trait Part {}

#[derive(Reflect)]
#[reflect(implements(Part))]
struct Bolt(pub u32);

impl Part for Bolt {}

#[test]
fn the_cost_of_a_change_does_not_grow_with_its_list() {
    fn cost<T: Reflect + 'static>(len: u32, make: fn(u32) -> T) -> usize {
        let mut list = Vec::with_capacity(len as usize + 1);
        list.extend((0..len).map(make));
        let mut holders = [Arc::new(Mutex::new(list))].map(|it| (it.clone(), it));
        let (outcome, usage) = measure(|| {
            let patch = record(&mut holders, "[0].1", |mut list| {
                list.push(make(7))?;
                list.remove(3)?;
                list.at("[5]")?.set(make(1))
            })?;
            assert_eq!(patch.len(), 3);
            patch.inverted().apply(&mut holders)
        });
        outcome.unwrap();
        usage.allocations
    }
    fn check<T: Reflect + 'static>(large: u32, make: fn(u32) -> T) {
        cost(10, make);
        assert_eq!(cost(10, make), cost(large, make));
    }
    check(1_000_000, |it| it);
    check(10_000, |it| Box::new(Bolt(it)) as Box<dyn Part>);
}

#[test]
fn only_what_goes_in_or_out_is_cloned() -> Result<(), Error> {
    thread_local!(static CLONED: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) });

    #[derive(Reflect)]
    struct Counted(u32);

    impl Clone for Counted {
        fn clone(&self) -> Self {
            CLONED.with_borrow_mut(|cloned| cloned.push(self.0));
            Self(self.0)
        }
    }

    let mut list = Vec::from_iter((0..1000).map(Counted));
    let patch = record(&mut list, "", |mut list| list.push(Counted(5000)).and(list.remove(3)))?;
    patch.inverted().apply(&mut list)?;
    assert!(list.iter().map(|it| it.0).eq(0..1000));
    assert_eq!(CLONED.take(), [5000, 3, 3]);
    Ok(())
}

#[derive(Reflect, Default)]
struct Unit {
    pub hp: u8,
    pub team: Rc<RefCell<Vec<u8>>>,
    pub score: Arc<Mutex<u8>>,
    #[reflect(skip)]
    pub cache: u8,
}

#[test]
fn every_holder_sees_a_change_and_its_undoing() -> Result<(), Error> {
    let mut unit = Unit::default();
    let (team, score) = (unit.team.clone(), unit.score.clone());
    let seen = || (team.borrow().clone(), *score.lock().unwrap());
    let patch = record(&mut unit, "", |mut unit| {
        unit.at("team")?.push(4u8)?;
        unit.at("score")?.set(9u8)
    })?;
    assert_eq!(seen(), (vec![4], 9));
    patch.inverted().apply(&mut unit)?;
    assert_eq!(seen(), (vec![], 0));
    Ok(())
}

#[test]
fn what_is_removed_comes_back_with_its_sharing_and_hidden_state() -> Result<(), Error> {
    let mut units = vec![Unit { cache: 3, ..Unit::default() }];
    let team = units[0].team.clone();
    let patch = record(&mut units, "", |mut units| units.remove(0))?;
    team.borrow_mut().push(1);
    patch.inverted().apply(&mut units)?;
    assert!(Rc::ptr_eq(&units[0].team, &team) && units[0].cache == 3);

    let other = Rc::new(RefCell::new(vec![1u8]));
    let patch = record(&mut units, "[0].team", |mut team| team.set(other.clone()))?;
    assert!(Rc::ptr_eq(&units[0].team, &other));
    patch.inverted().apply(&mut units)?;
    assert!(Rc::ptr_eq(&units[0].team, &team));
    Ok(())
}

#[test]
fn any_code_can_change_a_part_and_its_shared_cells() -> Result<(), Error> {
    let mut unit = Unit::default();
    let (team, score) = (unit.team.clone(), unit.score.clone());
    let play = |part: ValueMut<'_>| {
        let unit = part.downcast::<Unit>()?;
        (unit.hp, unit.cache) = (1, 2);
        unit.team.borrow_mut().push(3);
        *unit.score.lock().unwrap() = 4;
        Ok(())
    };
    let seen = |it: &Unit| (it.hp, it.cache, team.borrow().clone(), *score.lock().unwrap());

    assert!(record(&mut unit, "", |mut it| it.change(|it| play(it).and(refuse()))).is_err());
    assert_eq!(seen(&unit), (0, 0, vec![], 0));
    let patch = record(&mut unit, "", |mut unit| unit.change(play))?;
    assert_eq!(patch.to_string(), "+ team[0]: 3\n~ score: 0 -> 4\n~ hp: 0 -> 1");
    assert_eq!(seen(&unit), (1, 2, vec![3], 4));
    assert!(Rc::ptr_eq(&unit.team, &team) && Arc::ptr_eq(&unit.score, &score));
    patch.inverted().apply(&mut unit)?;
    assert_eq!(seen(&unit), (0, 0, vec![], 0));
    Ok(())
}

#[test]
fn pointers_that_code_puts_in_lead_to_the_real_targets() -> Result<(), Error> {
    let (mut root, outsider) = (Node::new(0), Node::new(2));
    let first = root.clone();
    let patch = record(&mut root, "", |mut root| {
        root.change(|root| {
            let (root, child) = (root.downcast::<Rc<Node>>()?, Node::new(1));
            child.parent.replace(Rc::downgrade(root));
            root.links.borrow_mut().extend([child, outsider.clone()]);
            Ok(())
        })
    })?;
    assert!(Rc::ptr_eq(&root.next().parent.borrow().upgrade().unwrap(), &first));
    assert!(Rc::ptr_eq(&first.links.borrow()[1], &outsider));
    patch.inverted().apply(&mut root)?;
    assert!(first.links.borrow().is_empty());
    Ok(())
}

#[test]
fn a_failure_undoes_a_change_behind_a_pointer_that_was_cloned_since() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Mixed(pub u8, pub Cell<u8>);

    let make = || vec![(Rc::new(1u8), Rc::new(RefCell::new(2u8)), Rc::new(Mixed(3, 4.into())))];
    for path in ["[0].0", "[0].1", "[0].2.0", "[0].2.1"] {
        let mut list = make();
        let outcome = record(&mut list, "", |mut list| {
            list.at(path)?.set(9u8)?;
            list.remove(0).and(refuse())
        });
        assert_eq!(outcome.unwrap_err().message(), "refused");
        assert_eq!(list, make(), "{path}");
    }
}

#[test]
fn a_panic_leaves_the_value_as_it_was() {
    let mut unit = Unit::default();
    let edit = |mut team: Recorder<'_>| team.push(1u8).map(|()| panic!("half way"));
    assert!(catch_unwind(AssertUnwindSafe(|| record(&mut unit, "team", edit))).is_err());
    assert!(unit.team.borrow().is_empty());
}

#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(validate = is_ordered)]
pub struct Span {
    pub low: u8,
    pub high: u8,
}

fn is_ordered(span: &Span) -> Result<(), &'static str> {
    (span.low <= span.high).then_some(()).ok_or("it is reversed")
}

#[test]
fn rules_judge_the_final_value_wherever_it_has_moved() -> Result<(), Error> {
    let old = vec![Span { low: 1, high: 2 }];
    for high in [2u8, 6] {
        let mut spans = old.clone();
        let patch = record(&mut spans, "", |mut spans| {
            spans.at("[0].low")?.set(5u8)?;
            spans.insert(0, Span { low: 0, high: 0 })?;
            spans.at("[1].high")?.set(high)
        });
        match high {
            2 => assert_eq!(failure(patch), (ErrorKind::Invalid, "[1]".into())),
            _ => patch?.inverted().apply(&mut spans)?,
        }
        assert_eq!(spans, old);
    }
    Ok(())
}

#[derive(Reflect, Default)]
struct Vault {
    pub handles: Vec<Handle>,
    pub names: BTreeMap<u8, Option<(u8,)>>,
    #[reflect(secret)]
    pub keys: BTreeMap<String, String>,
    list: Vec<u8>,
    cell: Rc<Cell<u8>>,
}

#[test]
fn misuse_is_an_error_with_a_path() {
    use ErrorKind::{NotFound, ReadOnly, TypeMismatch, Unsupported};
    type Edit = fn(Recorder<'_>) -> Result<(), Error>;

    let mut vault = Vault { handles: vec![Handle], names: [(1, None)].into(), ..Vault::default() };
    let cases: [(&str, Edit, _, &str); 11] = [
        ("list", |mut it| it.push(1u8), ReadOnly, "list"),
        ("list", |mut it| it.change(|_| Ok(())), ReadOnly, "list"),
        ("cell", |mut it| it.set(1u8), ReadOnly, "cell"),
        ("handles", |mut it| it.remove(0), Unsupported, "handles"),
        ("handles", |mut it| it.push(Handle), Unsupported, "handles[1]"),
        ("handles", |mut it| it.remove(1), NotFound, "handles"),
        ("handles", |mut it| it.insert(2, Handle), NotFound, "handles"),
        ("names", |mut it| it.push(1u8), TypeMismatch, "names"),
        ("names[1]", |mut it| it.set('a'), TypeMismatch, "names[1]"),
        ("names[1].0", |mut it| it.set(1u8), NotFound, "names[1]"),
        ("nmaes", |mut it| it.set(1u8), NotFound, ""),
    ];
    for (path, edit, kind, at) in cases {
        assert_eq!(failure(record(&mut vault, path, edit)), (kind, at.into()), "{path}");
    }
    assert_eq!((vault.handles.len(), vault.list.len(), vault.cell.get()), (1, 0, 0));
}

#[test]
fn nothing_that_may_borrow_gets_into_a_patch() {
    let text = String::from("local");
    let mut list = vec![text.as_str()];
    let outcome = ValueMut::of(&mut list).record("", |mut list| list.remove(0));
    assert_eq!((failure(outcome).0, list.len()), (ErrorKind::Lifetime, 1));
}

#[test]
fn a_recording_shows_no_secret() -> Result<(), Error> {
    let (mut vault, text) = (Vault::default(), String::from);
    let patch = record(&mut vault, "keys", |mut keys| {
        keys.insert_entry(text("hunter1"), text("hunter2"))?;
        keys.insert_entry(text("hunter1"), text("hunter3"))?;
        keys.at("hunter1")?.set(Any::new(text("hunter4")))?;
        keys.change(|mut keys| keys.insert_entry(text("hunter5"), text("hunter6")))?;
        let error = keys.at("hunter1.x")?.set(1).unwrap_err();
        assert!(!error.to_string().contains("hunter"), "{error}");
        keys.remove_entry("hunter1")
    })?;
    let steps = Vec::from_iter(patch.changes().flat_map(|change| change.steps()));
    let shown = format!("{patch} {:?} {steps:?}", patch.inverted());
    assert!(patch.len() == 5 && !shown.contains("hunter"), "{shown}");
    patch.inverted().apply(&mut vault)?;
    assert!(vault.keys.is_empty());
    Ok(())
}

#[test]
fn what_cannot_be_compared_can_still_be_undone() -> Result<(), Error> {
    #[derive(Reflect, Clone)]
    #[reflect(opaque)]
    struct Token(u8);

    let mut tokens = vec![Token(1), Token(2)];
    let patch = record(&mut tokens, "", |mut it| it.remove(0).and(it.at("[0]")?.set(Token(3))))?;
    patch.inverted().apply(&mut tokens)?;
    assert!(tokens.iter().map(|token| token.0).eq([1, 2]));
    Ok(())
}

#[test]
fn threads_that_record_under_one_lock_lose_no_update() {
    let count = Arc::new(Mutex::new(0u32));
    std::thread::scope(|scope| {
        for mut count in [count.clone(), count.clone()] {
            let add = |it: ValueMut<'_>| it.downcast::<u32>().map(|it| *it += 1);
            scope.spawn(move || {
                (0..200)
                    .for_each(|_| drop(record(&mut count, "", |mut it| it.change(add)).unwrap()))
            });
        }
    });
    assert_eq!(*count.lock().unwrap(), 400);
}

#[test]
fn what_an_option_holds_is_set_in_place() -> Result<(), Error> {
    let shared = Rc::new(RefCell::new(1u32));
    let mut parts = (Some(1u32), Some(shared.clone()), None::<u32>);
    let patch = record(&mut parts, "", |mut parts| {
        parts.at("0")?.set(2u32)?;
        parts.at("1")?.set(3u32)
    })?;
    assert_eq!((parts.0, *shared.borrow()), (Some(2), 3));
    patch.inverted().apply(&mut parts)?;
    assert_eq!((parts.0, *shared.borrow()), (Some(1), 1));

    let error = record(&mut parts, "2", |mut empty| empty.set(4u32)).unwrap_err();
    assert_eq!(error.to_string(), "at `2`: expected `Option<u32>`, found `u32`");
    Ok(())
}

#[test]
fn a_set_takes_no_value_with_its_member() {
    let mut set = std::collections::BTreeSet::from([1]);
    let error = record(&mut set, "", |mut set| set.insert_entry(2, 'a')).unwrap_err();
    assert_eq!(error.to_string(), "a `BTreeSet<i32>` has no values; `push` the member");
    assert_eq!(record(&mut set, "", |mut set| set.insert_entry(3, ())).unwrap().len(), 1);
    assert_eq!(Vec::from_iter(set), [1, 3]);
}
