//! Conversion between compound types.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::rc::Rc;

use rtype::{Any, Error, ErrorKind, Reflect, Type, Value};

use crate::failure;

fn convert<T: Reflect + 'static>(value: &(impl Reflect + ?Sized)) -> Result<T, Error> {
    Value::of(value).convert(Type::of::<T>())?.take()
}

#[derive(Reflect)]
struct Wide {
    pub count: i64,
    pub levels: Vec<i64>,
}

#[derive(Reflect, Debug, PartialEq)]
struct Narrow {
    pub levels: Vec<u8>,
    pub count: u32,
}

#[test]
fn structs_convert_by_the_names_of_their_fields() -> Result<(), Error> {
    let narrow: Narrow = convert(&Wide { count: 1, levels: vec![2] })?;
    assert_eq!(narrow, Narrow { levels: vec![2], count: 1 });

    let partial = Type::struct_of("Partial", [("count", Type::of::<u32>())])?;
    let error = Value::of(&narrow).convert(partial).unwrap_err();
    assert!(error.message().ends_with("only `Narrow` has a field `levels`"), "{error}");
    assert!(!partial.is_convertible_to(Type::of::<Narrow>()));
    Ok(())
}

#[test]
fn a_number_that_does_not_fit_is_named_by_its_path() {
    let narrow = |count, level| failure(convert::<Narrow>(&Wide { count, levels: vec![0, level] }));
    assert_eq!(narrow(-1, 0), (ErrorKind::Overflow, "count".into()));
    assert_eq!(narrow(0, 300), (ErrorKind::Overflow, "levels[1]".into()));

    let map = convert::<HashMap<String, u8>>(&BTreeMap::from([("a.b", -1)]));
    assert_eq!(failure(map), (ErrorKind::Overflow, r#"["a.b"]"#.into()));
}

#[test]
fn a_list_of_another_length_is_no_array() {
    for list in [vec![1, 2], vec![1, 2, 3, 4]] {
        let expected = format!("expected 3 elements for `[i32; 3]`, found {}", list.len());
        assert_eq!(convert::<[i32; 3]>(&list).unwrap_err().to_string(), expected);
    }
    assert!(!Type::of::<[i32; 2]>().is_convertible_to(Type::of::<[i32; 3]>()));
}

#[test]
fn sequences_convert_to_one_another() -> Result<(), Error> {
    assert_eq!(convert::<VecDeque<u8>>(&[1, 2][..])?, [1, 2]);
    assert_eq!(*convert::<Rc<[u8]>>(&BTreeSet::from([2, 1]))?, [1, 2]);
    assert_eq!(failure(convert::<BTreeSet<u8>>(&[1, 1])).0, ErrorKind::Duplicate);
    Ok(())
}

#[test]
fn text_and_bytes_convert_to_one_another() -> Result<(), Error> {
    assert_eq!(convert::<Vec<u8>>("é")?, [0xC3, 0xA9]);
    assert_eq!(convert::<[u8; 2]>("é")?, [0xC3, 0xA9]);
    assert_eq!(&*convert::<Box<str>>(b"hi")?, "hi");
    assert_eq!(failure(convert::<String>(&[0xC3u8])).0, ErrorKind::Invalid);
    assert_eq!(failure(convert::<String>(&65)).0, ErrorKind::TypeMismatch);
    assert_eq!(failure(convert::<Vec<u16>>("a")).0, ErrorKind::TypeMismatch);
    Ok(())
}

#[test]
fn pointers_cells_options_and_any_come_and_go() -> Result<(), Error> {
    assert_eq!(convert::<u8>(&Rc::new(RefCell::new(Some(Any::new(7i64)))))?, 7);
    assert_eq!(convert::<Option<Box<RefCell<u8>>>>(&7)?, Some(Box::new(RefCell::new(7))));
    assert_eq!(convert::<Box<Option<u8>>>(&None::<i64>)?, Box::new(None));
    assert_eq!(convert::<Vec<Any>>(&[7u16])?[0].ty(), Type::of::<u16>());
    assert_eq!(convert::<Vec<Any>>(&[Any::new(7u16)])?[0].ty(), Type::of::<u16>());
    assert_eq!(failure(convert::<u8>(&None::<u8>)).0, ErrorKind::TypeMismatch);
    Ok(())
}

#[test]
fn a_borrow_is_copied_and_never_made_static() -> Result<(), Error> {
    let local = String::from("local");
    assert_eq!(convert::<(String,)>(&(local.as_str(),))?.0, "local");
    assert_eq!(failure(convert::<&'static str>(&local.as_str())).0, ErrorKind::Lifetime);
    assert_eq!(failure(convert::<&'static str>(&local)).0, ErrorKind::TypeMismatch);
    Ok(())
}

#[test]
fn a_private_field_is_neither_written_nor_copied_out() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Length(usize);

    assert_eq!(failure(convert::<Length>(&(9usize,))).0, ErrorKind::ReadOnly);
    assert_eq!(failure(convert::<(usize,)>(&Length(9))).0, ErrorKind::ReadOnly);
    let private = Value::of(&Length(9)).field(0)?;
    assert_eq!(failure(private.convert(Type::of::<u8>())).0, ErrorKind::ReadOnly);
    assert!(!Type::of::<(usize,)>().is_convertible_to(Type::of::<Length>()));
    Ok(())
}

#[test]
fn validators_run_on_the_result() {
    fn is_even(number: &u8) -> Result<(), &'static str> {
        if number.is_multiple_of(2) { Ok(()) } else { Err("it is odd") }
    }
    #[derive(Reflect)]
    struct Even(#[reflect(validate = is_even)] pub u8);

    assert!(Type::of::<Even>().fits(&(2,)));
    assert_eq!(failure(convert::<Even>(&(3,))), (ErrorKind::Invalid, "0".into()));
}

#[test]
fn a_secret_stays_out_of_errors_and_prints() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Pin(#[reflect(secret)] pub u32);

    assert!(!convert::<(u8,)>(&Pin(4711)).unwrap_err().to_string().contains("4711"));
    let converted = Value::of(&Pin(4711)).convert(Type::of::<(u64,)>())?;
    let cast = Value::of(&Pin(4711)).field(0)?.cast_as(Type::of::<u64>())?;
    assert!(!format!("{converted:?} {cast:?}").contains("4711"));
    Ok(())
}

#[test]
fn recursive_types_convert_up_to_a_depth() {
    #[derive(Reflect)]
    struct Before(pub Option<Box<Before>>);
    #[derive(Reflect)]
    struct After(pub Option<Rc<After>>);

    let chain = |len| (0..len).fold(Before(None), |rest, _| Before(Some(Box::new(rest))));
    assert!(Type::of::<Before>().is_convertible_to(Type::of::<After>()));
    assert!(Type::of::<After>().fits(&chain(50)));
    assert_eq!(failure(convert::<After>(&chain(1000))).0, ErrorKind::TooDeep);
}
