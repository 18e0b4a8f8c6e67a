//! Edits and reads of values that other threads share.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex, RwLock, Weak};
use std::thread;
use std::time::Duration;

use rtype::{Error, ErrorKind, Reflect, Value, deep_clone, deep_eq, deep_hash, diff, json};

use crate::support::scaled;

type Log = Arc<Mutex<Vec<u32>>>;

#[test]
fn an_edit_behind_a_lock_or_an_atomic_reaches_every_holder() -> Result<(), Error> {
    #[derive(Reflect, Clone, Default)]
    struct Live {
        pub ports: Arc<RwLock<BTreeMap<String, u16>>>,
        pub level: Option<Arc<Mutex<u8>>>,
        #[serde(default)]
        pub hits: Arc<AtomicU64>,
    }
    let mut live = Live { level: Some(Arc::default()), ..Live::default() };
    let worker = live.clone();
    json::merge(&mut live, r#"{"ports": {"http": 80}, "level": 3, "hits": 5}"#)?;
    assert_eq!(json::to_string(&worker)?, r#"{"ports":{"http":80},"level":3,"hits":5}"#);
    json::patch(
        &mut live,
        r#"[{"op": "test", "path": "/ports", "value": {"http": 80}},
        {"op": "copy", "from": "/ports/http", "path": "/level"}, {"op": "remove", "path": "/hits"},
        {"op": "replace", "path": "/ports", "value": {}}]"#,
    )?;
    assert_eq!(json::to_string(&worker)?, r#"{"ports":{},"level":80,"hits":0}"#);
    Ok(())
}

#[test]
fn a_lock_that_is_met_twice_is_taken_once_and_edited_once() -> Result<(), Error> {
    let shared =
        |list: &[u32]| [Arc::new(Mutex::new(list.to_vec()))].map(|it| (it.clone(), it))[0].clone();
    let mut target = shared(&[1]);
    let patch = json::diff(&target, &shared(&[1, 2]))?;
    json::patch(&mut target, &patch)?;
    json::patch(
        &mut target,
        r#"[{"op": "replace", "path": "/0/0", "value": 7},
        {"op": "test", "path": "/1", "value": [1, 2]}, {"op": "replace", "path": "/1/1", "value": 8}]"#,
    )?;
    assert_eq!(*target.0.lock().unwrap(), [7, 8]);
    let clash = r#"[{"op": "remove", "path": "/0/0"}, {"op": "remove", "path": "/1/1"}]"#;
    assert_eq!(json::patch(&mut target, clash).unwrap_err().kind(), ErrorKind::Conflict);
    assert_eq!(*target.1.lock().unwrap(), [7, 8]);
    Ok(())
}

#[test]
fn edits_that_take_two_locks_in_opposite_orders_all_succeed_and_are_atomic() {
    let (a, b) = (Log::default(), Log::default());
    thread::scope(|scope| {
        for (id, mut pair) in
            [(a.clone(), b.clone()), (b.clone(), a.clone())].into_iter().enumerate()
        {
            let patch = format!(
                r#"[{{"op": "add", "path": "/0/-", "value": {id}}}, {{"op": "add", "path": "/1/-", "value": {id}}}]"#
            );
            scope.spawn(move || {
                (0..scaled(300, 10)).for_each(|_| json::patch(&mut pair, &patch).unwrap())
            });
        }
    });
    let (a, b) = (a.lock().unwrap(), b.lock().unwrap());
    assert!(a.len() == scaled(600, 20) && *a == *b);
}

#[test]
fn every_operation_outlasts_another_threads_use_of_a_lock() {
    type Operation = fn(&mut Log) -> Result<(), Error>;
    let operations: [Operation; 7] = [
        |log| json::merge(log, "[1]"),
        |log| json::to_string(&*log).map(drop),
        |log| json::diff(&*log, &Log::default()).map(drop),
        |log| diff(log, &Log::default()).map(drop),
        |log| deep_clone(log).map(drop),
        |log| deep_eq(log, &Log::default()).map(drop),
        |log| deep_hash(log).map(drop),
    ];
    for operation in operations {
        let (log, taken) = (Log::default(), Barrier::new(2));
        thread::scope(|scope| {
            scope.spawn(|| {
                let _guard = log.lock().unwrap();
                taken.wait();
                thread::sleep(Duration::from_millis(10));
            });
            taken.wait();
            operation(&mut log.clone()).unwrap();
        });
    }
}

#[test]
fn writing_a_cycle_from_both_ends_fails_and_does_not_hang() {
    #[derive(Reflect, Default)]
    struct Ring(pub Vec<u8>, pub Option<Arc<Mutex<Ring>>>);

    let ends = [(); 2].map(|()| Arc::new(Mutex::new(Ring(vec![0; 2000], None))));
    ends[0].lock().unwrap().1 = Some(ends[1].clone());
    ends[1].lock().unwrap().1 = Some(ends[0].clone());
    thread::scope(|scope| {
        for end in &ends {
            scope.spawn(move || {
                (0..scaled(200, 10)).for_each(|_| {
                    assert_eq!(json::to_string(end).unwrap_err().kind(), ErrorKind::Busy)
                })
            });
        }
    });
    ends[0].lock().unwrap().1 = None;
}

#[derive(Reflect, Clone)]
#[reflect(validate = Bounded::is_small)]
struct Bounded {
    pub log: Log,
}

impl Bounded {
    fn is_small(&self) -> Result<(), &'static str> {
        self.log.lock().unwrap().iter().all(|&it| it < 100).then_some(()).ok_or("it is too large")
    }
}

#[test]
fn a_validator_may_take_a_lock_that_the_edit_went_into() -> Result<(), Error> {
    let log = Log::default();
    let push = |value| format!(r#"[{{"op": "add", "path": "/log/0", "value": {value}}}]"#);
    thread::scope(|scope| {
        for (value, is_good) in [(1, true), (500, false)] {
            let (mut target, patch) = (Bounded { log: log.clone() }, push(value));
            scope.spawn(move || {
                (0..scaled(100, 10))
                    .for_each(|_| assert_eq!(json::patch(&mut target, &patch).is_ok(), is_good))
            });
        }
    });
    assert_eq!(*log.lock().unwrap(), vec![1; scaled(100, 10)]);
    Value::of(&[Bounded { log: log.clone() }, Bounded { log }]).validate()
}

#[test]
fn a_validator_may_take_the_lock_that_its_value_lies_in() -> Result<(), Error> {
    #[derive(Reflect)]
    #[reflect(validate = Node::is_positive)]
    struct Node {
        pub value: u8,
        #[serde(skip)]
        pub this: Weak<Mutex<Node>>,
    }
    impl Node {
        fn is_positive(&self) -> Result<(), &'static str> {
            let value = self.this.upgrade().map_or(1, |this| this.lock().unwrap().value);
            (value > 0).then_some(()).ok_or("it is zero")
        }
    }
    let mut node = [Arc::new_cyclic(|this| Mutex::new(Node { value: 1, this: this.clone() }))];
    let set = |value| format!(r#"[{{"op": "replace", "path": "/0/value", "value": {value}}}]"#);
    json::patch(&mut node, &set(2))?;
    let error = json::patch(&mut node, &set(0)).unwrap_err();
    assert_eq!((error.path().to_string(), node[0].lock().unwrap().value), ("[0]".into(), 2));
    Value::of(&node).validate()
}

#[test]
fn no_thread_sees_what_a_validator_inside_the_lock_refuses() {
    #[derive(Reflect, Default)]
    struct Port(#[reflect(validate = is_low)] pub u16, pub ());

    fn is_low(port: &u16) -> Result<(), &'static str> {
        thread::yield_now();
        (*port < 100).then_some(()).ok_or("it is too high")
    }
    let (port, done) = (Arc::<RwLock<Port>>::default(), AtomicU64::new(0));
    thread::scope(|scope| {
        scope.spawn(|| {
            let patch = r#"[{"op": "replace", "path": "/0", "value": 500}]"#;
            let refused =
                (0..scaled(200, 10)).filter(|_| json::patch(&mut port.clone(), patch).is_err());
            done.store(1 + refused.count() as u64, SeqCst);
        });
        while done.load(SeqCst) == 0 {
            assert_eq!(port.read().unwrap().0, 0);
        }
    });
    assert_eq!(done.into_inner(), 1 + scaled(200, 10));
}

#[test]
fn a_test_for_leaving_a_field_out_may_take_its_lock() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Quiet {
        #[serde(skip_serializing_if = "is_empty")]
        pub log: Log,
    }
    fn is_empty(log: &Log) -> bool {
        log.lock().unwrap().is_empty()
    }
    let log = Arc::new(Mutex::new(vec![1]));
    json::patch(
        &mut Quiet { log: log.clone() },
        r#"[{"op": "add", "path": "/log/-", "value": 2}]"#,
    )?;
    assert_eq!(*log.lock().unwrap(), [1, 2]);
    Ok(())
}
