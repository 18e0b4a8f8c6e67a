use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::rc::Rc;

use fastrand::Rng;
use rtype::{Any, ChangeKind, Error, ErrorKind, Reflect, Value, assert_deep_eq, diff};

use crate::failure;
use crate::sample::{Ring, Shape};
use crate::support::scaled;

/// The diff's text, after checking that it applies in both directions.
#[track_caller]
fn round_trip<T: Reflect + Clone + Debug + PartialEq + 'static>(old: T, new: T) -> String {
    let (patch, mut value) = (diff(&old, &new).unwrap(), old.clone());
    patch.apply(&mut value).unwrap();
    assert_eq!(value, new);
    patch.inverted().apply(&mut value).unwrap();
    assert_eq!(value, old);
    patch.to_string()
}

#[test]
fn each_kind_of_change_reads_as_one_line() {
    assert_eq!(round_trip(1, 2), "~ 1 -> 2");
    assert_eq!(round_trip(Some((1, 'a')), Some((1, 'b'))), "~ 1: 'a' -> 'b'");
    assert_eq!(round_trip(None, Some(1)), "~ None -> Some(1)");
    assert_eq!(round_trip(Shape::Empty, Shape::Dot(1, 0.5)), "~ Empty -> Dot(1, 0.5)");
    assert_eq!(round_trip(vec![1, 2, 3], vec![2, 3, 4]), "- [0]: 1\n+ [2]: 4");
    assert_eq!(round_trip(BTreeSet::from([1, 2]), BTreeSet::from([2, 3])), "- [1]: 1\n+ [3]: 3");
}

#[test]
fn awkward_keys_apply_and_their_paths_lead_to_them() -> Result<(), Error> {
    let map = |n| BTreeMap::from(["a/b", "~", "x.y"].map(|key| (key.to_owned(), n)));
    assert_eq!(round_trip(map(1), map(2)).lines().count(), 3);
    for change in diff(&map(1), &map(2))?.changes() {
        assert_eq!(Value::of(&map(2)).at(change.path().to_string().as_str())?.to_i64()?, 2);
    }
    Ok(())
}

#[test]
fn ten_insertions_in_a_long_list_are_ten_changes() -> Result<(), Error> {
    let rng = &mut Rng::with_seed(3);
    let mut old: Vec<u8> = (0..scaled(20_000, 200)).map(|_| rng.u8(..5)).collect();
    let mut new = old.clone();
    (0..10).for_each(|_| new.insert(rng.usize(..new.len()), rng.u8(..5)));
    let patch = diff(&old, &new)?;
    assert_eq!(patch.changes().map(|it| it.kind()).collect::<Vec<_>>(), [ChangeKind::Insert; 10]);
    patch.apply(&mut old)?;
    assert!(old == new);
    Ok(())
}

#[test]
fn an_any_changes_within_or_as_a_whole() -> Result<(), Error> {
    let mut old = vec![Any::new((1, 2)), Any::new(1_u8)];
    let new = vec![Any::new((1, 3)), Any::new('x'), Any::new(Any::new(4))];
    let patch = diff(&old, &new)?;
    assert_eq!(patch.to_string(), "~ [0].1: 2 -> 3\n~ [1]: 1 -> 'x'\n+ [2]: 4");
    patch.apply(&mut old)?;
    assert_deep_eq!(old, new);
    Ok(())
}

#[test]
fn a_private_difference_is_shown_and_applied_by_replacing_its_owner() {
    #[derive(Reflect, Clone, Debug, PartialEq)]
    struct Account {
        balance: i64,
    }
    let pair = |balance| (0, Account { balance });
    assert_eq!(round_trip(pair(1), pair(2)), "~ 1.balance: 1 -> 2");
}

#[test]
fn a_private_difference_in_what_cannot_be_cloned_is_only_shown() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Buffer {
        pub name: char,
        len: usize,
    }
    let mut old = Buffer { name: 'a', len: 1 };
    let patch = diff(&old, &Buffer { name: 'b', len: 99 })?;
    assert_eq!(patch.to_string(), "~ name: 'a' -> 'b'\n~ len: 1 -> 99");
    assert_eq!(failure(patch.apply(&mut old)), (ErrorKind::ReadOnly, "len".into()));
    assert_eq!((old.name, old.len), ('a', 1));
    Ok(())
}

#[test]
fn a_patch_leaves_alone_what_others_share() -> Result<(), Error> {
    let shared = Rc::new(vec![1]);
    let mut old = [shared.clone(), shared.clone()];
    let new = Rc::new(vec![2]);
    diff(&old, &[new.clone(), new])?.apply(&mut old)?;
    assert_eq!([shared[0], old[0][0], old[1][0]], [1, 2, 2]);
    Ok(())
}

#[test]
fn a_difference_in_a_cycle_is_listed_once() -> Result<(), Error> {
    let (a, b) = (Ring::of(&[1, 2]), Ring::of(&[1, 3]));
    let panic =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| assert_deep_eq!(a.0, b.0)));
    let message = panic.unwrap_err().downcast::<String>().unwrap();
    assert!(message.ends_with("failed\n~ links[0].id: 2 -> 3"), "{message}");
    assert!(diff(&a.0, &Ring::of(&[1, 2]).0)?.is_empty());
    Ok(())
}

#[test]
fn a_conflict_names_its_place() -> Result<(), Error> {
    let patch = diff(&(1, vec![1, 2]), &(2, vec![1]))?;
    let mut target = (1, vec![1, 5]);
    assert_eq!(failure(patch.apply(&mut target)), (ErrorKind::Conflict, "1[1]".into()));
    assert_eq!(target, (1, vec![1, 5]));
    assert_eq!(failure(patch.apply(&mut 0)).0, ErrorKind::TypeMismatch);
    Ok(())
}

#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(validate = Span::is_ordered)]
struct Span {
    pub start: u8,
    pub end: u8,
    #[reflect(validate = are_few)]
    pub marks: Vec<u8>,
}

impl Span {
    fn new(start: u8, end: u8, marks: &[u8]) -> Self {
        Self { start, end, marks: marks.into() }
    }

    fn is_ordered(&self) -> Result<(), &'static str> {
        (self.start <= self.end).then_some(()).ok_or("it ends before it starts")
    }
}

fn are_few(marks: &[u8]) -> Result<(), &'static str> {
    (marks.len() <= 3).then_some(()).ok_or("too many marks")
}

#[test]
fn validators_see_only_the_finished_value() {
    assert_eq!(round_trip(Span::new(1, 2, &[]), Span::new(5, 6, &[])).lines().count(), 2);
}

#[test]
fn a_validator_around_or_within_a_change_undoes_the_patch() -> Result<(), Error> {
    let old = vec![Span::new(1, 2, &[1, 2, 3])];
    for (new, path) in [
        (vec![Span::new(3, 2, &[2, 3])], "[0]"),
        (vec![Span::new(0, 2, &[0, 1, 9, 3, 4])], "[0].marks"),
        (vec![old[0].clone(), Span::new(9, 0, &[])], "[1]"),
    ] {
        let mut target = old.clone();
        assert_eq!(
            failure(diff(&old, &new)?.apply(&mut target)),
            (ErrorKind::Invalid, path.into())
        );
        assert_eq!(target, old);
    }
    Ok(())
}

#[test]
fn a_skipped_field_that_is_written_makes_a_difference() {
    #[derive(Reflect, Clone, Debug, PartialEq)]
    #[reflect(text)]
    struct Label(pub u8, #[reflect(skip)] char);

    impl std::fmt::Display for Label {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            write!(f, "{}{}", self.0, self.1)
        }
    }
    impl std::str::FromStr for Label {
        type Err = &'static str;

        fn from_str(_: &str) -> Result<Self, Self::Err> {
            Err("it is only written")
        }
    }
    assert_eq!(round_trip(vec![Label(1, 'a')], vec![Label(1, 'b')]).lines().count(), 1);
    assert_eq!(round_trip(Label(1, 'a'), Label(2, 'b')), "~ 0: 1 -> 2");
}

#[test]
#[cfg_attr(miri, ignore = "it needs an input that is too large for Miri")]
fn a_change_among_equal_elements_is_one_change() {
    let mut changed = vec![7; 20_000];
    changed[5] = 9;
    assert_eq!(round_trip(vec![7; 20_000], changed.clone()), "~ [5]: 7 -> 9");
    changed[19_000] = 8;
    assert_eq!(round_trip(vec![7; 20_000], changed).lines().count(), 2);
}

#[test]
#[cfg_attr(miri, ignore = "it needs an input that is too large for Miri")]
fn a_block_longer_than_any_window_is_inserted_as_it_is() -> Result<(), Error> {
    let mut old = Vec::from_iter(0..12_000_u32);
    let mut new = old.clone();
    new.splice(100..100, 50_000..60_000);
    new.pop();
    let patch = diff(&old, &new)?;
    patch.apply(&mut old)?;
    assert!(patch.len() == 10_001 && old == new);
    Ok(())
}
