//! Values cross threads whole, and threads that race to fill a cache all get the right result.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Barrier;

use rtype::{Any, Error, ErrorKind, Reflect, SendAny, Type, Value, ValueMut, json};

use crate::support::scaled;

#[test]
fn threads_that_meet_new_types_together_agree() {
    const THREADS: usize = 8;
    let barrier = Barrier::new(THREADS);
    let work = || -> Result<Vec<Type>, Error> {
        barrier.wait();
        // So many that the caches grow while they are read.
        let types = (0..scaled(300, 10)).map(|number| {
            let name = format!("raced{number}");
            let ty = Type::list_of(Type::struct_of("Raced", [(&name, Type::of::<Vec<u8>>())])?)?;
            let text = format!(r#"[{{"{name}":[1]}}]"#);
            let value = json::from_str_as(ty, &text)?;
            assert_eq!(json::to_string(value.value().deep_clone()?.value())?, text);
            Ok(ty)
        });
        types.collect()
    };
    let seen = std::thread::scope(|scope| {
        [(); THREADS].map(|()| scope.spawn(work)).map(|thread| thread.join().unwrap().unwrap())
    });
    assert!(seen.iter().all(|types| *types == seen[0]));
}

#[test]
fn eight_threads_can_use_a_nested_type_for_the_first_time_at_once() {
    #[derive(Reflect)]
    struct Fresh(u8);

    let start = Barrier::new(8);
    let first_use = || {
        start.wait();
        let nested = vec![vec![Fresh(1)]];
        let ty = Value::of(&nested).ty();
        (ty.name().as_ptr().addr(), ty.fingerprint(), Value::of(&nested).slice(..).unwrap().ty())
    };
    let seen: HashSet<_> = std::thread::scope(|scope| {
        [(); 8].map(|()| scope.spawn(first_use)).map(|thread| thread.join().unwrap()).into()
    });
    assert_eq!(seen.len(), 1);
}

#[test]
fn threads_that_race_get_one_type() {
    #[derive(Reflect)]
    struct Raced(u32);

    let start = Barrier::new(8);
    let make = || {
        start.wait();
        (0..50).map(|len| Type::array_of(Type::of::<Raced>(), len).unwrap()).collect::<Vec<_>>()
    };
    std::thread::scope(|scope| {
        let made = [(); 8].map(|()| scope.spawn(make)).map(|thread| thread.join().unwrap());
        assert!(made.iter().all(|types| *types == made[0]));
    });
}

#[test]
fn a_send_any_crosses_threads_and_admits_nothing_that_cannot() -> Result<(), Error> {
    let mut sent = SendAny::new(vec![1]);
    let mut value = ValueMut::of(&mut sent);
    let refusals = [
        value.set(Rc::new(1)),
        value.set(Any::new(Rc::new(1))),
        value.swap(ValueMut::of(&mut Any::new(Rc::new(1)))),
        value.reborrow().downcast::<Any>().map(drop),
        value.deref()?.set(Rc::new(1)),
    ];
    assert_eq!(refusals.map(|refusal| refusal.unwrap_err().kind()), [ErrorKind::TypeMismatch; 5]);
    let worker = std::thread::spawn(move || sent.value_mut().push(2).map(|()| sent));
    assert_eq!(Any::from(worker.join().unwrap()?).take::<Vec<i32>>()?, [1, 2]);
    Ok(())
}
