//! The n-th call into user code fails or panics, for every n. Each value must be dropped exactly
//! once, and a target must be either as it was or fully changed.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use rtype::{Any, Error, Reflect, deep_clone, deep_eq, diff};

use crate::support::faults::Fault::{self, PanicIn};
use crate::support::faults::{Call, fallible_call, infallible_call, sweep};

thread_local! {
    /// Whether each `Tracked` that was ever made is alive.
    static ALIVE: RefCell<Vec<bool>> = const { RefCell::new(Vec::new()) };
    static MARKERS: Cell<isize> = const { Cell::new(0) };
}

#[derive(Reflect, Clone)]
#[reflect(validate = Tracked::check)]
#[repr(align(64))]
struct Tracked {
    pub value: u8,
    #[reflect(skip)]
    serial: Serial,
}

struct Serial(usize);

impl Default for Serial {
    fn default() -> Self {
        infallible_call(Call::Default);
        ALIVE.with_borrow_mut(|alive| {
            alive.push(true);
            Self(alive.len() - 1)
        })
    }
}

impl Clone for Serial {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Drop for Serial {
    fn drop(&mut self) {
        assert!(ALIVE.with_borrow_mut(|alive| std::mem::take(&mut alive[self.0])), "dropped twice");
        infallible_call(Call::Drop);
    }
}

impl Tracked {
    fn new(value: u8) -> Self {
        Self { value, serial: Serial::default() }
    }

    fn check(&self) -> Result<(), &'static str> {
        assert!(ALIVE.with_borrow(|alive| alive[self.serial.0]), "used after its drop");
        fallible_call(Call::Validator)
    }
}

/// Zero-sized, and copied only by its own `Clone`.
#[derive(Reflect)]
struct Marker;

impl Marker {
    fn new() -> Self {
        MARKERS.set(MARKERS.get() + 1);
        Self
    }
}

impl Clone for Marker {
    fn clone(&self) -> Self {
        infallible_call(Call::Clone);
        Self::new()
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        MARKERS.set(MARKERS.get() - 1);
        infallible_call(Call::Drop);
    }
}

#[derive(Reflect)]
enum Choice {
    One(Tracked),
    Two(Marker, Tracked),
}

#[derive(Reflect)]
struct Subject {
    pub name: String,
    pub first: Tracked,
    pub maybe: Option<(String, Tracked, Marker)>,
    pub list: Vec<Tracked>,
    pub markers: Vec<Marker>,
    pub queue: VecDeque<Tracked>,
    pub array: [Tracked; 2],
    pub slice: Box<[Tracked]>,
    pub growing: Box<[Marker]>,
    pub map: BTreeMap<u8, Tracked>,
    pub shared: Rc<RefCell<Tracked>>,
    pub choice: Choice,
    pub any: Any,
    pub large: Box<([u8; 20_000], Tracked)>,
}

fn several<C: FromIterator<Tracked>>(values: &[u8]) -> C {
    values.iter().copied().map(Tracked::new).collect()
}

fn subject(is_new: bool) -> Subject {
    let n = u8::from(is_new);
    let values: &[u8] = if is_new { &[9, 2, 4, 8, 7] } else { &[2, 3, 4, 5] };
    Subject {
        name: n.to_string(),
        first: Tracked::new(n),
        maybe: is_new.then(|| ("text".into(), Tracked::new(1), Marker::new())),
        list: several(values),
        markers: (0..2 - n).map(|_| Marker::new()).collect(),
        queue: several(values),
        array: [Tracked::new(n), Tracked::new(1)],
        slice: several(&[2, 3 + n, 6]),
        growing: (0..2 + n).map(|_| Marker::new()).collect(),
        map: values.iter().map(|&key| (key, Tracked::new(n))).collect(),
        shared: Rc::new(Tracked::new(n).into()),
        choice: if is_new {
            Choice::Two(Marker::new(), Tracked::new(1))
        } else {
            Choice::One(Tracked::new(1))
        },
        any: if is_new { Any::new(Tracked::new(1)) } else { Any::new(Marker::new()) },
        large: Box::new(([0; 20_000], Tracked::new(n))),
    }
}

/// Runs `change` on `make(false)` with each fault at each call. It must give `make(true)`.
fn inject<T: Reflect>(
    faults: &[Fault],
    make: impl Fn(bool) -> T,
    change: impl Fn(&mut T) -> Result<(), Error>,
) {
    let living = || (ALIVE.with_borrow(|all| all.iter().filter(|it| **it).count()), MARKERS.get());
    let (old, new) = (make(false), make(true));
    let before = living();
    for &fault in faults {
        let struck = sweep(fault, |trial| {
            let mut target = make(false);
            let outcome = trial.run(|| change(&mut target));
            let is = |expected| deep_eq(&target, expected).unwrap();
            match outcome {
                Some(Ok(())) => assert!(!trial.has_struck && is(&new), "{trial:?}"),
                Some(Err(error)) => assert!(trial.has_struck && is(&old), "{trial:?}: {error}"),
                None => assert!(is(&old) || fault == PanicIn(Call::Drop) && is(&new), "{trial:?}"),
            }
            drop(target);
            assert_eq!(living(), before, "{trial:?}");
        });
        assert!(struck > 0, "{fault:?} never came up");
    }
}

#[test]
fn cloning_survives_every_fault() {
    let source = subject(true);
    inject(
        &[PanicIn(Call::Clone), PanicIn(Call::Default), PanicIn(Call::Drop)],
        subject,
        |target| {
            drop(std::mem::replace(target, deep_clone(&source)?));
            Ok(())
        },
    );
}

#[test]
fn a_clone_that_fails_drops_what_it_had_made() {
    let source = (
        subject(true),
        vec![(Tracked::new(1), None), (Tracked::new(2), Some(crate::sample::Handle))],
    );
    inject(
        &[PanicIn(Call::Drop)],
        |is_new| is_new,
        |has_failed| {
            *has_failed = deep_clone(&source).is_err();
            Ok(())
        },
    );
}

#[test]
fn diffing_and_patching_survive_every_fault() -> Result<(), Error> {
    let (new, patch) = (subject(true), diff(&subject(false), &subject(true))?);
    let all = [
        PanicIn(Call::Clone),
        PanicIn(Call::Default),
        PanicIn(Call::Drop),
        Fault::Error,
        PanicIn(Call::Validator),
    ];
    inject(&all, subject, |target| patch.apply(target));
    inject(&all[..2], subject, |target| diff(target, &new)?.apply(target));
    Ok(())
}

#[cfg(feature = "json")]
#[test]
fn json_merges_and_patches_survive_every_fault() {
    #[derive(Reflect)]
    struct Target {
        pub one: Tracked,
        pub maybe: Option<Tracked>,
        pub list: Vec<Tracked>,
        pub map: BTreeMap<u8, Tracked>,
        pub shared: Rc<Option<Tracked>>,
    }
    let make = |is_new: bool| Target {
        one: Tracked::new(u8::from(is_new)),
        maybe: is_new.then(|| Tracked::new(1)),
        list: several(if is_new { &[3, 1, 4] } else { &[1, 2, 3] }),
        map: [(u8::from(is_new), Tracked::new(5))].into(),
        shared: Rc::new(Some(Tracked::new(u8::from(is_new)))),
    };
    let merge = r#"{"one": {"value": 1}, "maybe": {"value": 1}, "shared": {"value": 1},
        "list": [{"value": 3}, {"value": 1}, {"value": 4}], "map": {"0": null, "1": {"value": 5}}}"#;
    let patch = r#"[{"op": "replace", "path": "/one/value", "value": 1},
        {"op": "copy", "from": "/one", "path": "/maybe"},
        {"op": "copy", "from": "/list/0", "path": "/shared"},
        {"op": "move", "from": "/list/2", "path": "/list/0"},
        {"op": "replace", "path": "/list/2", "value": {"value": 4}},
        {"op": "move", "from": "/map/0", "path": "/map/1"}]"#;
    let faults =
        [PanicIn(Call::Default), PanicIn(Call::Drop), Fault::Error, PanicIn(Call::Validator)];
    inject(&faults, make, |target| rtype::json::merge(target, merge));
    inject(&faults, make, |target| rtype::json::patch(target, patch));
}
