use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use rtype::{Any, Args, Error, ErrorKind, Owned, Reflect, Type, Value, ValueMut};

use crate::assert_fails;
use crate::methods::{Shelf, Tools};

#[derive(Reflect)]
struct Sink;

/// Larger than a word, and aligned beyond one.
#[derive(Reflect)]
#[repr(align(64))]
struct Token(Rc<()>);

#[rtype::methods]
impl Sink {
    pub fn eat(&self, _moved: Token, _lent: &Token, panics: bool) {
        assert!(!panics, "on purpose");
    }
}

#[test]
fn messages_name_the_signature_and_the_argument() {
    let mut shelf = Shelf::new("a");
    assert_fails(
        ValueMut::of(&mut shelf).call("extend", (&[1u32], 2u8)),
        ErrorKind::TypeMismatch,
        "argument 2 (`times`) of `fn extend(&mut self, sizes: &[u32], times: usize) -> usize`: expected `usize`, found `u8`",
    );
    let value = Value::of(&shelf);
    assert_fails(value.call("label", (1,)), ErrorKind::TypeMismatch, "takes 0 arguments, found 1");
    assert_fails(value.call("lable", ()), ErrorKind::NotFound, "did you mean `label`?");
    assert_fails(value.call("extend", ()), ErrorKind::ReadOnly, "needs `&mut self`");
    assert_fails(value.call("into_label", ()), ErrorKind::TypeMismatch, "call it on an `Any`");
    assert_fails(value.call("new", ("b",)), ErrorKind::TypeMismatch, "from the `Type`");
    assert_fails(value.ty().call("into_label", (&shelf,)), ErrorKind::TypeMismatch, "borrowed");
    assert_fails(Value::of(&Tools).call("first", (&[1u32],)), ErrorKind::ReadOnly, "shared");
    assert_eq!(shelf, Shelf::new("a"));
}

#[test]
fn private_and_shared_values_are_out_of_reach() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Safe(Shelf, Vec<u32>);

    let mut safe = Safe(Shelf::new("a"), vec![1]);
    let private = "in a private field";
    assert_fails(Value::of(&safe).field(0)?.call("label", ()), ErrorKind::ReadOnly, private);
    let sizes = ValueMut::of(&mut safe).field(1)?;
    assert_fails(Value::of(&Tools).call("first", (sizes,)), ErrorKind::ReadOnly, private);

    let mut shared = Rc::new(Shelf::new("a"));
    let _other = shared.clone();
    assert_eq!(ValueMut::of(&mut shared).call("label", ())?.value().as_str()?, "a");
    let refused = ValueMut::of(&mut shared).call("extend", (&[1u32], 1usize));
    assert_fails(refused, ErrorKind::ReadOnly, "the receiver");
    Ok(())
}

#[test]
fn a_refused_call_gives_its_arguments_back() -> Result<(), Error> {
    let mut args = Args::new();
    args.push(Shelf::new("kept"));
    args.push(1u8);
    assert!(Type::of::<Shelf>().call("into_label", &mut args).is_err());
    assert_eq!(args.take(0).unwrap().take::<Shelf>()?, Shelf::new("kept"));

    let mut any = Any::new(Shelf::new("kept"));
    assert!(any.call("into_label", (1u8,)).is_err());
    assert_eq!(any.take::<Shelf>()?, Shelf::new("kept"));
    Ok(())
}

#[test]
fn every_argument_drops_once_whether_the_callee_returns_panics_or_is_refused() {
    let count = Rc::new(());
    let token = || Token(count.clone());
    for last in [|| Any::new(false), || Any::new(true), || Any::new(0u8)] {
        let list = || Args::from_iter([Any::new(token()), Any::new(token()), last()]);
        let sink = Value::of(&Sink);
        let calls: [&dyn Fn() -> bool; 5] = [
            &|| sink.call("eat", (token(), token(), last())).is_ok(),
            &|| sink.call("eat", (Any::new(token()), Any::new(token()), last())).is_ok(),
            &|| sink.call("eat", (Owned::new(token()), &token(), last())).is_ok(),
            &|| sink.call("eat", list()).is_ok(),
            &|| {
                let kept = &mut list();
                sink.call("eat", kept).is_ok()
            },
        ];
        for call in calls {
            let expected = last().value().to_bool().map_or(Some(false), |it| (!it).then_some(true));
            assert_eq!(catch_unwind(AssertUnwindSafe(call)).ok(), expected);
            assert_eq!(Rc::strong_count(&count), 1);
        }
    }
}

#[test]
fn an_argument_whose_destructor_panics_leaks_no_other() {
    #[derive(Reflect)]
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            std::panic::resume_unwind(Box::new(()));
        }
    }

    let counted = Rc::new(());
    let refused = (counted.clone(), Bomb, counted.clone());
    assert!(catch_unwind(AssertUnwindSafe(|| Value::of(&Sink).call("eat", refused))).is_err());
    assert_eq!(Rc::strong_count(&counted), 1);
}

#[test]
fn a_forged_method_cannot_move_the_any_that_it_is_called_on() {
    use rtype::__private::{ByValue, MethodDef, parameter, signature};

    #[derive(Reflect)]
    struct Forger(Rc<()>);
    impl Forger {
        const __ONE_METHODS_BLOCK_HAS_NO_NUMBER__NUMBER_THE_OTHERS_FROM_1:
            &'static [&'static [MethodDef]] = &[&[MethodDef::new::<Self>(
            "steal",
            None,
            signature::<()>(&[parameter::<Self>("self", rtype::Passing::Value)], false),
            |call| {
                let (exit, (stolen, ())) = call.arguments::<(ByValue<Any>, ())>(false)?;
                std::mem::forget(stolen);
                Ok(exit.exact(()))
            },
        )]];
    }

    let mut any = Any::new(Forger(Rc::new(())));
    assert_fails(any.call("steal", ()), ErrorKind::TypeMismatch, "the receiver");
    assert!(any.ty().is::<Forger>());
}
