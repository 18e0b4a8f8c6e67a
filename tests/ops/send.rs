//! Patches and `SendAny` on other threads.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use rtype::{Any, Error, ErrorKind, Patch, Reflect, SendAny, assert_deep_eq, deep_clone, diff};

use crate::failure;
use crate::sample::Handle;
use crate::undo::record;

#[derive(Reflect, Clone)]
struct Tally {
    pub total: Arc<Mutex<u8>>,
    pub views: Vec<Arc<Mutex<u8>>>,
    pub names: BTreeMap<String, Vec<u8>>,
    hidden: u8,
}

fn tally(rng: &mut Rng) -> Tally {
    let total = Arc::new(Mutex::new(rng.u8(..3)));
    let names = (0..3).map(|_| (rng.u8(..4).to_string(), vec![rng.u8(..2); rng.usize(..3)]));
    Tally { names: names.collect(), views: vec![total.clone(); rng.usize(..3)], total, hidden: 0 }
}

/// Applies `patch` on another thread.
fn apply_elsewhere(patch: Patch, target: &mut Tally) -> Result<(), Error> {
    let (shown, sent) = (patch.to_string(), patch.into_send().unwrap());
    let apply = move || {
        let patch = Patch::from(sent);
        assert_eq!(patch.to_string(), shown);
        patch.apply(target)
    };
    std::thread::scope(|scope| scope.spawn(apply).join().unwrap())
}

#[test]
fn a_patch_does_the_same_on_another_thread() -> Result<(), Error> {
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let (old, new) = (tally(rng), tally(rng));
        let (patch, mut value) = (diff(&old, &new)?, deep_clone(&old)?);
        // The clone and the inverse stay on this thread meanwhile.
        let inverse = patch.inverted();
        apply_elsewhere(patch.clone(), &mut value)?;
        assert_deep_eq!(value, new, "seed {seed}");
        assert!(value.views.iter().all(|view| Arc::ptr_eq(view, &value.total)));
        apply_elsewhere(inverse, &mut value)?;
        assert_deep_eq!(value, old, "seed {seed}");
    }
    Ok(())
}

#[test]
fn a_recording_keeps_its_sharing_on_another_thread() -> Result<(), Error> {
    let (mut value, view) = (tally(&mut Rng::with_seed(0)), Arc::new(Mutex::new(7u8)));
    value.views = vec![view.clone()];
    let patch = record(&mut value, "views", |mut views| views.remove(0))?;
    apply_elsewhere(patch.inverted(), &mut value)?;
    assert!(Arc::ptr_eq(&value.views[0], &view));
    Ok(())
}

#[test]
fn a_patch_that_is_not_send_comes_back() -> Result<(), Error> {
    let patch = diff(&vec![], &vec![Rc::new(1)])?.into_send().unwrap_err();
    assert_eq!(patch.to_string(), "+ [0]: 1");
    assert!(diff(&Any::new(1), &Any::new(Rc::new(1)))?.into_send().is_err());
    let keyed = BTreeMap::from([(Rc::new(1), 2)]);
    assert!(diff(&BTreeMap::new(), &keyed)?.into_send().is_err());
    Ok(())
}

#[test]
fn a_send_any_is_cloned_and_compared() -> Result<(), Error> {
    let cell = Arc::new(Mutex::new(1));
    let any = SendAny::new(cell.clone());
    let copy = std::thread::spawn({
        let copy = any.deep_clone()?;
        move || copy
    });
    let copy = copy.join().unwrap();
    assert!(copy.deep_eq(&any)?);
    *cell.lock().unwrap() = 2;
    assert!(!copy.deep_eq(&any)?);

    let handle = SendAny::new(Handle);
    assert_eq!(failure(handle.deep_clone()).0, ErrorKind::Unsupported);
    assert_eq!(failure(handle.deep_eq(&handle)).0, ErrorKind::Unsupported);
    Ok(())
}
