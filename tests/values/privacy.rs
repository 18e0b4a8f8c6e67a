//! Private fields can be read, and never changed; secrets stay out of errors.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use rtype::{Any, Builder, Error, ErrorKind, Reflect, Type, Value, ValueMut};

use crate::{error, kind};

#[test]
fn the_flags_of_fields_follow_gos_rules() -> Result<(), Error> {
    #[derive(Reflect, Default)]
    struct Flagged {
        integer: i32,
        #[reflect(embed)]
        embedded: bool,
        byte: u8,
        pub float: f64,
    }

    let mut flagged = Flagged::default();
    let flags = ValueMut::of(&mut flagged).fields()?.map(|(_, value)| value.flags());
    let flags: Vec<_> =
        flags.map(|of| (of.is_sticky_read_only(), of.is_embed_read_only())).collect();
    assert_eq!(flags, [(true, false), (false, true), (true, false), (false, false)]);
    let float = Value::of(&flagged).field("float")?.flags();
    assert!(!float.is_addressable() && !float.can_set() && float.can_downcast());
    assert_eq!(format!("{:?}", ValueMut::of(&mut flagged).flags()), "{exact, addressable}");
    Ok(())
}

#[derive(Reflect)]
struct Private<T>(T);

#[test]
fn read_only_sticks_through_every_kind_of_step() -> Result<(), Error> {
    let inner = Box::new(Any::new(BTreeMap::from([(0, vec![Ok::<_, ()>((1,))])])));
    let mut private = Private(Some([inner]));
    let mut leaf = ValueMut::of(&mut private).at("0[0][0][0].0.0")?;
    assert_eq!(leaf.value().to_i64()?, 1);
    let refusals = [
        leaf.set(2),
        leaf.set(Any::new(2)),
        leaf.set_int(2),
        leaf.set_parsed("2"),
        leaf.set_default(),
        leaf.replace(2).map(drop),
        leaf.swap(ValueMut::of(&mut 2)),
        ValueMut::of(&mut 2).swap(leaf.reborrow()),
        leaf.value().downcast::<i32>().map(drop),
        leaf.downcast::<i32>().map(drop),
    ];
    assert_eq!(refusals.map(kind), [ErrorKind::ReadOnly; 10]);
    Ok(())
}

#[test]
fn no_edit_reaches_a_private_collection() -> Result<(), Error> {
    let content = || (vec![1], BTreeMap::from([(1, 1)]), String::from("a"), None::<u8>);
    let mut private = Private(content());
    let mut parts = ValueMut::of(&mut private).field(0)?.fields()?.map(|(_, value)| value);
    let [mut list, mut map, mut text, mut option] = [(); 4].map(|()| parts.next().unwrap());
    let refusals = [
        list.push(1),
        list.insert(0, 1),
        list.remove(0).map(drop),
        list.swap_elements(0, 0),
        list.reserve(1),
        list.clear(),
        list.reborrow().slice(..)?.index(0)?.set_int(2),
        list.elements()?.next().unwrap().set_int(2),
        map.insert_entry(2, 2).map(drop),
        map.remove_entry(&1).map(drop),
        map.clear(),
        map.entries()?.next().unwrap().1.set_int(2),
        text.set_str("b"),
        text.truncate(0),
        option.set_some(1u8),
        option.some_or_default().map(drop),
    ];
    assert_eq!(refusals.map(kind), [ErrorKind::ReadOnly; 16]);
    assert_eq!(private.0, content());
    Ok(())
}

#[test]
fn a_cell_is_no_way_into_a_private_field() -> Result<(), Error> {
    let shared = Rc::new(RefCell::new(Cell::new(1)));
    let mut private = Private((shared.clone(), Rc::downgrade(&shared), Cell::new(1)));
    let pointer = Value::of(&private).at("0.0")?;
    assert_eq!(pointer.borrow()?.value().borrow()?.value().to_i64()?, 1);
    let refusals = [
        kind(pointer.borrow_mut()),
        kind(pointer.borrow()?.value().borrow_mut()),
        kind(pointer.native_clone()),
        kind(Value::of(&private).at("0.1")?.upgrade()?.unwrap().value().borrow_mut()),
    ];
    assert_eq!(refusals, [ErrorKind::ReadOnly; 4]);
    assert_eq!(kind(ValueMut::of(&mut private).at("0.2")?.cell()), ErrorKind::ReadOnly);
    Ok(())
}

#[test]
fn stepping_into_a_private_cow_leaves_it_borrowed() -> Result<(), Error> {
    let mut private = Private(Cow::Borrowed(&[1][..]));
    assert_eq!(ValueMut::of(&mut private).at("0[0]")?.value().to_i64()?, 1);
    assert!(matches!(private.0, Cow::Borrowed(_)));
    Ok(())
}

#[test]
fn only_the_exported_fields_of_a_private_embedded_struct_escape() -> Result<(), Error> {
    #[derive(Reflect, Default)]
    struct Inner {
        pub free: u8,
        locked: u8,
    }
    #[derive(Reflect)]
    struct Outer(
        #[reflect(embed)] Box<Inner>,
        #[reflect(embed)] (u8,),
        #[reflect(embed)] Result<u8, u8>,
    );

    let mut outer = Outer(Box::default(), (0,), Ok(0));
    ValueMut::of(&mut outer).field("free")?.set_int(1)?;
    for path in ["locked", "0", "1.0", "2.0"] {
        assert_eq!(
            kind(ValueMut::of(&mut outer).at(path)?.set_default()),
            ErrorKind::ReadOnly,
            "{path}"
        );
    }
    assert_eq!(
        kind(ValueMut::of(&mut outer).field(0)?.deref()?.set_default()),
        ErrorKind::ReadOnly
    );
    assert_eq!(outer.0.free, 1);
    Ok(())
}

#[test]
fn open_exports_a_field_or_all_of_them() {
    #[derive(Reflect)]
    struct One(#[reflect(open)] u8, pub(crate) u8);
    #[derive(Reflect)]
    #[reflect(open)]
    #[non_exhaustive]
    struct All(u8);

    let exported: Vec<_> = Type::of::<One>().fields().map(|field| field.is_exported()).collect();
    assert_eq!(exported, [true, false]);
    assert!(Type::of::<All>().default_value().is_ok());
}

#[test]
fn a_type_with_a_private_length_cannot_be_built() {
    #[derive(Reflect)]
    struct Buffer {
        pub bytes: [u8; 4],
        len: usize,
    }
    #[derive(Reflect)]
    #[non_exhaustive]
    struct Growing(pub u8);

    let mut builder = Builder::new(Type::of::<Buffer>());
    let refusal = error(builder.field("len"));
    assert!(refusal.message().ends_with("make the field `pub`, or mark it `#[reflect(open)]`"));
    assert!(builder.field("bytes").is_ok());
    let refusals = [
        builder.build(),
        Type::of::<[Box<Buffer>; 1]>().default_value(),
        Type::of::<Private<u8>>().parse("1"),
        Type::of::<Growing>().default_value(),
        Type::of::<Growing>().parse("1"),
    ];
    assert_eq!(refusals.map(kind), [ErrorKind::ReadOnly; 5]);
}

#[test]
fn a_destructor_rules_out_an_implicit_default() {
    #[derive(Reflect)]
    struct Descriptor(pub i32);
    impl Drop for Descriptor {
        fn drop(&mut self) {
            unreachable!("descriptor {} was made up", self.0);
        }
    }

    assert_eq!(kind(Type::of::<Descriptor>().default_value()), ErrorKind::ReadOnly);
}

#[test]
fn errors_quote_no_secret() -> Result<(), Error> {
    #[derive(Reflect)]
    #[reflect(secret)]
    struct Tokens(pub BTreeMap<String, u64>);
    #[derive(Reflect)]
    struct Login(#[reflect(secret)] pub u8, pub Box<Tokens>);

    let mut login = Login(1, Box::new(Tokens([("4242".into(), u64::MAX - 4242)].into())));
    let mut builder = Builder::new(Type::of::<Login>());
    let errors = [
        error(ValueMut::of(&mut login).field(0)?.set_int(4242)),
        error(ValueMut::of(&mut login).field(0)?.set_parsed("x4242")),
        error(builder.field(0)?.set_parsed("4242")),
        error(Value::of(&login).at(r#"1.0["4242"].x"#)),
        error(Value::of(&login).at(r#"1.0.4242.x"#)),
        error(Value::of(&login).at(r#"1.0[4242].x"#)),
        error(Value::of(&login).at(r#"1.0["42424"]"#)),
        error(Value::of(&login).at(r#"1.0["4242"]"#)?.to_i64()),
    ];
    for error in errors.map(|error| error.to_string()) {
        assert!(!error.contains("4242") && !error.contains("18446"), "{error}");
    }
    assert!(Type::of::<Vec<Login>>().reaches_secret() && !Type::of::<Vec<u8>>().reaches_secret());
    Ok(())
}
