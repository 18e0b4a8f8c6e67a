//! No downcast or change alters a lifetime.

use std::cell::Cell;
use std::collections::HashMap;
use std::marker::PhantomData;

use rtype::{Any, Error, ErrorKind, Owned, Reflect, Type, Value, ValueMut};

use crate::kind;

#[derive(Reflect, Default)]
struct Label<'a> {
    pub text: &'a str,
    pub size: u8,
}

#[derive(Reflect)]
struct Sink<'a>(#[reflect(opaque)] pub fn(&'a str));

#[test]
fn a_value_that_may_borrow_is_not_downcast_set_swapped_or_cloned_out() -> Result<(), Error> {
    let local = String::from("local");
    let mut label = Label { text: &local, size: 1 };
    let mut text = ValueMut::of(&mut label).field("text")?;
    let refusals = [
        text.value().downcast::<&'static str>().map(drop),
        text.value().native_clone().map(drop),
        text.replace("static").map(drop),
        text.set("static"),
        text.set(Any::new("static")),
        text.swap(ValueMut::of_static(&mut "static")),
        ValueMut::of_static(&mut "static").swap(text),
        Owned::new(Label { text: &local, size: 1 }).into_any().map(drop),
    ];
    assert_eq!(refusals.map(kind), [ErrorKind::Lifetime; 8]);
    assert_eq!(label.text, "local");
    Ok(())
}

#[test]
fn the_parts_that_cannot_borrow_are_exact_again() -> Result<(), Error> {
    let local = String::from("local");
    let mut label = Label { text: &local, size: 1 };
    assert!(!Value::of(&label).flags().is_exact());
    ValueMut::of(&mut label).field("size")?.set(2u8)?;
    ValueMut::of(&mut label).set_default()?;
    assert_eq!((label.text, label.size), ("", 0));
    Ok(())
}

#[test]
fn static_lifetimes_are_exact_from_a_static_root_or_inside_a_type_without_any() -> Result<(), Error>
{
    #[derive(Reflect)]
    struct Fixed(pub Label<'static>);

    let mut fixed = Fixed(Label::default());
    ValueMut::of(&mut fixed).at("0.text")?.set("a")?;
    assert_eq!(*Value::of_static(&fixed.0).field("text")?.downcast::<&str>()?, "a");
    assert!(Any::new(fixed.0).value().flags().is_exact());
    Ok(())
}

#[test]
fn a_sink_is_not_downcast_however_deep_it_is_buried() -> Result<(), Error> {
    fn bury<T>(value: T) -> (((((T,),),),),) {
        (((((value,),),),),)
    }
    let mut buried = bury(bury(bury(bury(bury(bury(bury(bury(Sink(|_| {})))))))));
    let sink = ValueMut::of(&mut buried).field([0; 40])?;
    assert!(sink.ty().is::<Sink>());
    assert_eq!(kind(sink.value().downcast::<Sink<'static>>()), ErrorKind::Lifetime);
    assert_eq!(kind(sink.field(0)?.set::<Any>(Any::new(()))), ErrorKind::TypeMismatch);
    Ok(())
}

#[test]
fn nothing_that_may_borrow_leaves_or_enters_a_collection() -> Result<(), Error> {
    let local = String::from("local");
    let (mut list, mut map) = (vec![&*local, "other"], HashMap::from([(1, &*local)]));
    let cell = Cell::new(&*local);
    let refusals = [
        ValueMut::of(&mut list).remove(0).map(drop),
        ValueMut::of(&mut list).push("static"),
        ValueMut::of(&mut map).remove_entry(&1).map(drop),
        Value::of(&cell).borrow_mut()?.value_mut().set("static"),
    ];
    assert_eq!(refusals.map(kind), [ErrorKind::Lifetime; 4]);
    ValueMut::of(&mut list).swap_elements(0, 1)?;
    assert_eq!((list, map.len()), (vec!["other", "local"], 1));
    Ok(())
}

#[test]
fn a_parameter_that_is_not_reflected_counts_as_borrowing_unless_it_is_static() {
    #[derive(Reflect)]
    struct Hidden<T>(#[reflect(skip)] PhantomData<T>);
    #[derive(Reflect)]
    struct Kept<T: 'static>(#[reflect(skip)] PhantomData<T>);
    #[derive(Reflect)]
    struct Shown<T>(T);

    assert!(Type::of::<Hidden<u8>>().borrows() && !Type::of::<Kept<u8>>().borrows());
    assert!(Type::of::<Shown<&u8>>().borrows() && !Type::of::<Shown<u8>>().borrows());
}
