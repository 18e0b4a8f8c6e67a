//! Large targets and long patches. Work that grows with their product would not end here.

use fastrand::Rng;
use rtype::{Any, Error, ErrorKind, Reflect, json};

use crate::support::scaled;

fn joined(items: impl Iterator<Item = String>) -> String {
    Vec::from_iter(items).join(",")
}

#[test]
fn a_large_object_loses_most_of_its_keys_and_keeps_its_order() -> Result<(), Error> {
    let object = |keeps: fn(&u32) -> bool, value| {
        let keys = (0..scaled(30_000, 100)).rev().filter(keeps);
        format!("{{{}}}", joined(keys.map(|key| format!(r#""{key}":{value}"#))))
    };
    let mut any: Any = json::from_str(&object(|_| true, "0"))?;
    json::merge(&mut any, &object(|key| key % 7 != 0, "null"))?;
    assert!(json::to_string(&any)? == object(|key| key % 7 == 0, "0"));
    Ok(())
}

#[test]
fn an_object_acts_as_a_list_of_pairs_whatever_is_removed() {
    let (rng, mut object, mut pairs) = (&mut Rng::with_seed(5), json::Object::new(), Vec::new());
    for turn in 0..scaled(3000, 120) {
        let key = rng.u8(..120).to_string();
        let at = pairs.iter().position(|(other, _)| *other == key);
        if rng.u8(..10) < [1, 9][turn / scaled(500, 20) % 2] {
            let removed = object.remove(&key).map(|it| it.take::<usize>().unwrap());
            assert_eq!(removed, at.map(|at| pairs.remove(at).1));
        } else if at.is_none() {
            assert!(object.insert(key.clone(), Any::new(turn)).is_none());
            pairs.push((key, turn));
        }
        assert_eq!((object.len(), object.iter().len()), (pairs.len(), pairs.len()));
        assert!(object.iter().rev().map(|it| it.0).eq(pairs.iter().rev().map(|it| &it.0)));
    }
}

#[test]
#[cfg_attr(miri, ignore = "it needs an input that is too large for Miri")]
fn many_operations_all_over_a_long_list_do_what_a_vec_does() -> Result<(), Error> {
    let (rng, mut target) = (&mut Rng::with_seed(4), Vec::from_iter(0..5000));
    let mut expected = target.clone();
    let operations = (0..6000).map(|turn| {
        // Near one place, so that the list grows there and then shrinks.
        let (at, far) = (rng.usize(900..1100), rng.usize(..expected.len() - 1));
        match (turn < 3000, rng.u8(..4)) {
            (_, 0) => {
                let moved = expected.remove(far);
                expected.insert(at, moved);
                format!(r#"{{"op":"move","from":"/{far}","path":"/{at}"}}"#)
            }
            (true, _) => {
                expected.insert(at, -turn);
                format!(r#"{{"op":"add","path":"/{at}","value":{}}}"#, -turn)
            }
            (false, _) => {
                expected.remove(at);
                format!(r#"{{"op":"remove","path":"/{at}"}}"#)
            }
        }
    });
    json::patch(&mut target, &format!("[{}]", joined(operations)))?;
    assert!(target == expected);
    Ok(())
}

#[test]
fn ten_insertions_in_a_long_list_are_ten_operations() -> Result<(), Error> {
    let rng = &mut Rng::with_seed(6);
    let mut old: Vec<_> =
        (0..scaled(5000, 100)).map(|_| (rng.u8(..3), rng.bool().to_string())).collect();
    let mut new = old.clone();
    (0..10).for_each(|_| new.insert(rng.usize(..new.len()), (rng.u8(..3), "true".into())));
    let patch = json::diff(&old, &new)?;
    assert_eq!((patch.matches(r#""op""#).count(), patch.matches(r#""add""#).count()), (10, 10));
    json::patch(&mut old, &patch)?;
    assert!(old == new);
    Ok(())
}

#[test]
fn the_head_of_a_cycle_can_be_patched_but_not_copied_or_diffed() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Owner {
        pub id: u8,
        pub ring: std::rc::Rc<crate::sample::Node>,
    }
    let ring = crate::sample::Ring::of(&[1, 2]);
    let mut owner = Owner { id: 0, ring: ring.0.clone() };
    json::merge(&mut owner, r#"{"id": 1}"#)?;
    json::patch(&mut owner, r#"[{"op": "copy", "from": "/ring/links/0/id", "path": "/id"}]"#)?;
    assert_eq!(owner.id, 2);
    let copied = json::patch(&mut owner, r#"[{"op": "copy", "from": "/ring", "path": "/ring"}]"#);
    assert_eq!(copied.unwrap_err().kind(), ErrorKind::TooDeep);
    assert_eq!(json::diff(&owner, &owner).unwrap_err().kind(), ErrorKind::TooDeep);
    Ok(())
}

#[test]
fn many_edits_below_a_long_key_pay_for_it_once() -> Result<(), Error> {
    let below =
        |entries: &str| format!(r#"{{"{}":{{{entries}}}}}"#, "k".repeat(scaled(1 << 20, 1 << 10)));
    let filled = below(&joined((0..scaled(10_000, 20)).map(|key| format!(r#""{key}":0"#))));
    let (mut merged, mut patched) =
        (json::from_str::<Any>(&below(""))?, json::from_str(&below(""))?);
    json::merge(&mut merged, &filled)?;
    rtype::diff::<Any>(&patched, &merged)?.apply(&mut patched)?;
    assert!(json::to_string(&patched)? == filled);
    Ok(())
}

#[test]
#[cfg_attr(miri, ignore = "it needs an input that is too large for Miri")]
fn short_tests_of_a_long_value_are_refused_in_time() {
    let tests = vec![r#"{"op":"test","path":"/0","value":[]}"#; 1000].join(",");
    let patch =
        format!(r#"[{{"op":"add","path":"/0","value":[{}]}},{tests}]"#, " ".repeat(1 << 20));
    let error = json::patch(&mut Vec::<Vec<u8>>::new(), &patch).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TooLarge);
}

#[test]
fn edits_that_rebuild_or_share_every_level_reach_128_levels() -> Result<(), Error> {
    use std::sync::{Arc, Mutex};

    #[derive(Reflect)]
    #[serde(tag = "op")]
    enum Gate {
        Not { next: Option<Box<Gate>> },
        Pass { next: Option<Box<Gate>> },
    }
    #[derive(Reflect)]
    struct Frozen(pub Box<[Frozen]>);
    #[derive(Reflect)]
    struct Locked {
        pub next: Option<Arc<Mutex<Locked>>>,
        pub op: String,
    }
    fn leads<T: Reflect + 'static>(old: &str, new: &str) -> Result<(), Error> {
        let (mut patched, mut applied, goal) =
            (json::from_str::<T>(old)?, json::from_str::<T>(old)?, json::from_str::<T>(new)?);
        let patch = json::diff(&patched, &goal)?;
        json::patch(&mut patched, &patch)?;
        rtype::diff(&applied, &goal)?.apply(&mut applied)?;
        assert!(rtype::deep_eq(&patched, &goal)? && rtype::deep_eq(&applied, &goal)?);
        Ok(())
    }
    let nest = |open: &str, close: &str| format!("{}null{}", open.repeat(128), close.repeat(128));
    let [old, new] = ["Not", "Pass"].map(|op| nest(&format!(r#"{{"op":"{op}","next":"#), "}"));
    leads::<Gate>(&old, &new)?;
    leads::<Locked>(&old, &new)?;
    let frozen = |close| nest("[", close).replacen("[null", "[", 1).replacen("[,[]]", "[]", 1);
    leads::<Frozen>(&frozen("]"), &frozen(",[]]"))?;

    let mut root: Locked = json::from_str(&old)?;
    let holders = Vec::from_iter(std::iter::successors(root.next.clone(), |it| {
        it.lock().unwrap().next.clone()
    }));
    json::merge(&mut root, &new.replace(r#","next":null"#, ""))?;
    assert!(holders.len() == 127 && holders.iter().all(|it| it.lock().unwrap().op == "Pass"));
    Ok(())
}
