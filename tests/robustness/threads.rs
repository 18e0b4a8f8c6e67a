//! Threads that race to fill the caches of types and plans all get the right result.

use std::sync::Barrier;

use rtype::{Error, Type, json};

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
