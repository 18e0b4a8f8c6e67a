//! Shared locks and hidden state through moves, other variants, diffs and edits that change nothing.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use rtype::{Error, ErrorKind, Reflect, json};

use crate::failure;
use crate::support::scaled;

type Lock = Arc<Mutex<u32>>;

fn lock(value: u32) -> Lock {
    Arc::new(Mutex::new(value))
}

#[cfg(feature = "serde")]
#[test]
fn a_diff_lets_serde_code_take_a_lock_that_it_has_compared() {
    fn locking<S: serde::Serializer>(lock: &Lock, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(*lock.try_lock().expect("the diff should have released it"))
    }
    #[derive(Reflect)]
    struct Twice {
        pub a: Lock,
        #[serde(serialize_with = "locking")]
        pub b: Lock,
    }
    let shared = lock(1);
    let (old, new) = (Twice { a: shared.clone(), b: shared }, Twice { a: lock(2), b: lock(1) });
    assert_eq!(json::diff(&old, &new).unwrap(), r#"[{"op":"replace","path":"/a","value":2}]"#);
    let other = || Twice { a: lock(7), b: lock(7) };
    assert_eq!(
        json::diff(&vec![old, other()], &vec![new, other()]).unwrap(),
        r#"[{"op":"replace","path":"/0/a","value":2}]"#
    );
}

#[test]
fn a_lock_that_is_moved_and_set_stays_shared() -> Result<(), Error> {
    let patches = |from: &str, to: &str| {
        let moved = format!(r#"{{"op": "move", "from": "{from}", "path": "{to}"}}"#);
        let set = |path| format!(r#"{{"op": "replace", "path": "{path}", "value": 2}}"#);
        [format!("[{moved}, {}]", set(to)), format!("[{}, {moved}]", set(from))]
    };
    fn check<T: Reflect + 'static>(
        patch: &str,
        make: impl Fn(Lock) -> T,
        find: impl Fn(&T) -> &Lock,
    ) {
        let shared = lock(1);
        let mut target = make(shared.clone());
        json::patch(&mut target, patch).unwrap();
        assert!(Arc::ptr_eq(find(&target), &shared), "{patch}");
        assert_eq!(*shared.lock().unwrap(), 2, "{patch}");
    }
    for patch in patches("/0", "/1") {
        check(&patch, |it| vec![it, lock(5)], |list| &list[1]);
        check(&patch, |it| [it, lock(5)], |array| &array[1]);
    }
    for patch in patches("/a", "/b").into_iter().chain(patches("/a", "/c")) {
        let make = |it| BTreeMap::from([('a', it), ('b', lock(5))]);
        check(&patch, make, |map| map.values().last().unwrap());
    }
    for patch in patches("/0/0", "/1/0") {
        check(&patch, |it| (vec![it], Vec::<Option<Lock>>::new()), |it| it.1[0].as_ref().unwrap());
    }
    Ok(())
}

#[test]
fn a_lock_that_is_set_in_another_variant_stays_shared() -> Result<(), Error> {
    #[derive(Reflect)]
    #[serde(tag = "t")]
    enum Internal {
        A { m: Lock },
        B { m: Lock },
    }
    #[derive(Reflect)]
    #[serde(tag = "t", content = "m")]
    enum Adjacent {
        A(Lock),
        B(Lock),
    }
    let shared = lock(1);
    let (mut internal, mut adjacent) =
        (Internal::A { m: shared.clone() }, Adjacent::A(shared.clone()));
    json::merge(&mut internal, r#"{"t": "B", "m": 2}"#)?;
    assert!(matches!(&internal, Internal::B { m } if Arc::ptr_eq(m, &shared)));
    assert_eq!(*shared.lock().unwrap(), 2);
    let patch = r#"[{"op": "replace", "path": "/t", "value": "A"}, {"op": "add", "path": "/m", "value": 3}]"#;
    json::patch(&mut internal, patch)?;
    assert!(matches!(&internal, Internal::A { m } if Arc::ptr_eq(m, &shared)));
    assert_eq!(*shared.lock().unwrap(), 3);
    json::merge(&mut adjacent, r#"{"t": "B", "m": 4}"#)?;
    assert!(matches!(&adjacent, Adjacent::B(m) if Arc::ptr_eq(m, &shared)));
    assert_eq!(*shared.lock().unwrap(), 4);
    Ok(())
}

#[test]
fn the_diff_of_a_reordered_list_moves_elements_with_their_skipped_fields() -> Result<(), Error> {
    #[derive(Reflect, Clone, Debug, PartialEq)]
    struct User {
        pub id: u8,
        #[serde(skip)]
        pub token: u8,
    }
    let user = |id| User { id, token: id + 1 };
    let swap = json::diff(&vec![user(0), user(1)], &vec![user(1), user(0)])?;
    assert_eq!((swap.matches(r#""op""#).count(), swap.matches("move").count()), (1, 1));
    for seed in 0..scaled(1000, 10) {
        let rng = &mut Rng::with_seed(seed);
        let [old, new] = [(); 2].map(|()| {
            let mut users = Vec::from_iter((0..8).map(user));
            rng.shuffle(&mut users);
            users.split_off(rng.usize(..5))
        });
        let (patch, mut target) = (json::diff(&old, &new)?, old.clone());
        json::patch(&mut target, &patch)?;
        assert_eq!(json::to_string(&target)?, json::to_string(&new)?, "{patch}");
        assert!(new.iter().all(|it| !old.contains(it) || target.contains(it)), "{patch}");
    }
    Ok(())
}

#[test]
fn a_value_that_is_named_but_unchanged_is_no_edit() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Config {
        pub name: String,
        pub label: Option<u8>,
        pub hits: AtomicU32,
    }
    let worker = Arc::new(Config { name: "a".into(), label: None, hits: 0.into() });
    let mut config = worker.clone();
    json::merge(&mut config, r#"{"name": "a", "label": null, "hits": 3}"#)?;
    assert!(Arc::ptr_eq(&config, &worker));
    assert_eq!(worker.hits.load(Ordering::Relaxed), 3);

    let shared = Arc::new(1..2);
    let mut range = shared.clone();
    json::merge(&mut range, r#"{"start": 1}"#)?;
    assert!(Arc::ptr_eq(&range, &shared));

    let cell = Arc::new(Mutex::new(1..2));
    let mut twice = BTreeMap::from([('a', cell.clone()), ('b', cell)]);
    let clash = json::merge(&mut twice, r#"{"a": {"end": 2}, "b": {"end": 3}}"#);
    assert_eq!(failure(clash).0, ErrorKind::Conflict);
    Ok(())
}

#[test]
fn a_patch_of_a_key_that_is_only_written_says_so() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Row {
        #[serde(skip_deserializing)]
        pub id: u8,
    }
    let mut row = Row { id: 1 };
    let patch = json::diff(&row, &Row { id: 2 })?;
    let error = json::patch(&mut row, &patch).unwrap_err();
    assert!(error.to_string().contains("never reads it"), "{error}");
    assert_eq!(
        (error.kind(), &*error.path().to_string(), row.id),
        (ErrorKind::UnknownField, "id", 1)
    );
    Ok(())
}

#[test]
fn the_diff_of_a_cycle_fails_with_a_short_path() {
    let ring = crate::sample::Ring::of(&[1, 2]);
    let (kind, path) = failure(json::diff(&ring.0, &ring.0));
    assert_eq!(kind, ErrorKind::TooDeep);
    assert!(path.starts_with("links[0]") && path.ends_with('…') && path.len() < 100, "{path}");
}

#[test]
fn a_lock_that_is_set_to_a_copy_and_moved_stays_shared() -> Result<(), Error> {
    let shared = lock(1);
    let mut target = (BTreeMap::from([('a', Some(shared.clone()))]), 2_u32);
    let patch = r#"[{"op": "copy", "from": "/1", "path": "/0/a"}, {"op": "move", "from": "/0/a", "path": "/0/b"}]"#;
    json::patch(&mut target, patch)?;
    assert!(target.0[&'b'].as_ref().is_some_and(|it| Arc::ptr_eq(it, &shared)));
    assert_eq!(*shared.lock().unwrap(), 2);
    Ok(())
}
