use std::cell::RefCell;
use std::rc::Rc;

use rtype::{Args, Error, ErrorKind, Func, Kind, Owned, Reflect, Type, Value};

use crate::assert_fails;
use crate::methods::{Shelf, Tools};

fn logged(inner: Func, log: &Rc<RefCell<Vec<usize>>>) -> Result<Func, Error> {
    let log = log.clone();
    Func::dynamic(inner.ty()?, move |args| {
        log.borrow_mut().push(args.len());
        inner.call(args)
    })
}

#[test]
fn function_pointers_are_fields_like_any_other() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Hooks {
        pub append: fn(&mut String, &str, usize),
        pub again: Option<fn() -> Hooks>,
        secret: fn(u8) -> u8,
    }

    let hooks =
        Hooks { append: |to, text, times| *to += &text.repeat(times), again: None, secret: |x| x };
    let (append, mut text) = (Value::of(&hooks).field("append")?, String::new());
    assert_eq!(append.ty().name(), "fn(&mut String, &str, usize) -> ()");
    append.invoke((&mut text, "ab", 2usize))?;
    assert_eq!(text, "abab");
    let secret = Value::of(&hooks).field("secret")?;
    assert_fails(secret.invoke((1u8,)), ErrorKind::ReadOnly, "private");
    Ok(())
}

#[test]
fn a_function_that_wants_static_text_never_gets_a_local() {
    let keep: fn(&'static str) = |_| unreachable!();
    let local = String::from("local");
    assert_fails(Value::of(&keep).invoke((&*local,)), ErrorKind::Lifetime, "may borrow");
    assert_fails(Value::of_static(&keep).invoke((&*local,)), ErrorKind::TypeMismatch, "argument 1");
}

#[test]
fn closures_borrow_their_arguments_in_any_mix() -> Result<(), Error> {
    let base = 100;
    let add = Func::new(move |total: &mut u32, a: u32, b: &u32, rest: &[u32]| {
        *total = base + a + b + rest.iter().sum::<u32>();
    });
    let mut total = 0u32;
    add.call((&mut total, 1u32, &2u32, vec![3u32, 4]))?;
    assert_eq!(total, 110);
    assert_eq!(Value::of(&add).kind(), Kind::Func);
    assert_eq!(Value::of(&add).signature()?.to_string(), "fn(&mut u32, u32, &u32, &[u32])");
    assert_eq!(Func::new(|| "fixed").call(())?.take::<&str>()?, "fixed");
    assert_eq!(Func::new(str::trim).call((" a",))?.value().as_str()?, "a");
    Ok(())
}

#[test]
fn any_function_can_be_wrapped_with_logging() -> Result<(), Error> {
    let (log, mut shelf) = (Rc::default(), Shelf::new("a"));
    let method = |name| logged(Type::of::<Shelf>().method(name)?.into(), &log);
    assert_eq!(method("extend")?.call((&mut shelf, &[1u32], 2usize))?.take::<usize>()?, 2);
    assert_eq!(method("label")?.call((&shelf,))?.value().as_str()?, "a");
    assert_fails(method("label")?.call((1u8,)), ErrorKind::TypeMismatch, "argument 1");
    assert_fails(method("label")?.call((Shelf::new("b"),)), ErrorKind::Lifetime, "argument 1");
    assert_eq!(method("into_label")?.call((shelf,))?.take::<String>()?, "a");
    let later = logged(Type::of::<Tools>().method("later")?.into(), &log)?;
    assert_eq!(later.call((&Tools, "ab", 1usize))?.ty().name(), "Future");
    assert_eq!(*log.borrow(), [3, 1, 1, 3]);
    Ok(())
}

#[test]
fn a_function_is_made_from_a_run_time_type() -> Result<(), Error> {
    let inputs = [Type::of::<u32>(); 20];
    let ty = Type::func_of(&inputs, Type::of::<u64>())?;
    assert_eq!((ty.kind(), ty), (Kind::Func, Type::func_of(&inputs, Type::of::<u64>())?));
    let sum = Func::dynamic(ty, |args| {
        args.iter().map(Value::to_u64).sum::<Result<u64, Error>>().map(Owned::new)
    })?;
    let sum = sum.into_any()?;
    assert_eq!(sum.ty(), ty);
    assert_eq!(sum.value().invoke(Args::from_iter(1..=20u32))?.take::<u64>()?, 210);

    let liar = Func::dynamic(ty, |_| Ok(Owned::new(true)))?;
    let found = "expected `u64`, found `bool`";
    assert_fails(liar.call(Args::from_iter(1..=20u32)), ErrorKind::TypeMismatch, found);
    assert_fails(Type::func_of(&[Type::of::<str>()], ty), ErrorKind::TypeMismatch, "sized");
    assert_fails(Type::func_of(&[ty; 129], ty), ErrorKind::TooLarge, "128");
    Ok(())
}
