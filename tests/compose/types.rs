//! Making types, and using their values.

use rtype::{Builder, Error, ErrorKind, FieldSpec, Kind, Native, Reflect, TagString, Type};

use crate::allocator::bytes_kept_by;
use crate::failure;

const U8: Type = Type::of::<u8>();
const TEXT: Type = Type::of::<String>();

#[derive(Reflect, Default)]
struct Audit {
    pub revision: u32,
}

#[test]
fn a_struct_is_laid_out_as_its_repr_c_twin() -> Result<(), Error> {
    #[derive(Reflect, Default)]
    #[repr(align(64))]
    struct Line(pub u8);
    #[derive(Reflect)]
    #[repr(C)]
    struct Twin(u8, u128, (), String, Line, u16);

    let twin = Type::of::<Twin>();
    let made = Type::tuple_of(twin.fields().map(|field| field.ty()))?;

    let offsets = |ty: Type| ty.fields().map(|field| field.offset()).collect::<Vec<_>>();
    assert_eq!(offsets(made), offsets(twin));
    assert_eq!((made.size(), made.align()), (size_of::<Twin>(), 64));
    assert_eq!(made.default_value()?.value().field(4)?.address() % 64, 0);
    Ok(())
}

#[test]
fn only_equal_descriptions_give_the_same_type() -> Result<(), Error> {
    let field = || FieldSpec::new("a", U8);
    let all = || {
        [
            Type::struct_of("S", [field()]),
            Type::struct_of("T", [field()]),
            Type::struct_of("S", [("b", U8)]),
            Type::struct_of("S", [("a", TEXT)]),
            Type::struct_of("S", [field().tag("k", "v")]),
            Type::struct_of("S", [field().tag("kv", "")]),
            Type::struct_of("S", [field().embedded()]),
            Type::struct_of("S", [field().private()]),
            Type::struct_of("S", [field().secret()]),
            Type::struct_of("List<{}>", [("0", U8)]),
            Type::tuple_of([U8]),
            Type::array_of(U8, 1),
            Type::array_of(U8, 2),
            Type::list_of(U8),
            Type::set_of(U8),
            Type::map_of(U8, Type::of::<()>()),
            Type::option_of(U8),
            Type::pointer_to(U8),
            Ok(Type::of::<Vec<u8>>()),
            Ok(Type::of::<[u8; 1]>()),
        ]
    };
    for (row, first) in all().into_iter().enumerate() {
        for (column, second) in all().into_iter().enumerate() {
            assert_eq!(first.clone()? == second?, row == column, "{row} and {column}");
        }
    }
    Ok(())
}

#[test]
fn describing_a_known_type_keeps_no_memory() {
    let make = || _ = Type::struct_of("Again", [("list", Type::list_of(TEXT).unwrap())]).unwrap();
    make();
    assert_eq!(bytes_kept_by(make), 0);
}

#[test]
fn fields_keep_their_tags_embedding_and_secrecy() -> Result<(), Error> {
    let ty = Type::struct_of(
        "Login",
        [
            FieldSpec::new("user name", TEXT).tags(TagString::new(r#"json:"user" db:"u""#)),
            FieldSpec::new("password", TEXT).secret(),
            FieldSpec::new("audit", Type::pointer_to(Type::of::<Audit>())?).embedded(),
        ],
    )?;
    let mut login = ty.default_value()?;
    login.value_mut().at(r#""user name""#)?.set_str("ada")?;
    login.value_mut().field("password")?.set_str("hunter2")?;
    login.value_mut().field("revision")?.set_int(3)?;

    assert!(ty.field(0)?.tags().eq([("json", "user"), ("db", "u")]));
    assert_eq!(login.value().at("audit.revision")?.to_u64()?, 3);
    let printed = format!("{:?}", login.value());
    assert!(printed.contains("ada") && !printed.contains("hunter2"), "{printed}");
    assert_eq!(Type::struct_of("Login", ty.fields())?, ty);
    Ok(())
}

#[test]
fn a_private_field_keeps_its_default() -> Result<(), Error> {
    let ty = Type::struct_of("Row", [FieldSpec::new("id", U8).private(), ("name", TEXT).into()])?;
    let mut builder = Builder::new(ty);
    builder.field("name")?.set_parsed("ada")?;
    assert_eq!(failure(builder.field("id")).0, ErrorKind::ReadOnly);
    let mut row = builder.build()?;

    assert_eq!(failure(row.value_mut().field("id")?.set_int(1)).0, ErrorKind::ReadOnly);
    assert_eq!(format!("{:?}", row.value()), r#"Row { id: 0, name: "ada" }"#);
    Ok(())
}

#[test]
fn wrapping_a_closed_type_does_not_open_it() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Closed(usize);

    let ty = Type::struct_of("Outer", [FieldSpec::new("inner", Type::of::<Closed>()).private()])?;
    assert_eq!(failure(ty.default_value()).0, ErrorKind::ReadOnly);
    Ok(())
}

#[test]
fn a_list_grows_shrinks_and_is_sliced() -> Result<(), Error> {
    let mut list = Type::list_of(U8)?.default_value()?;
    (0..100u8).try_for_each(|byte| list.value_mut().push(byte))?;
    list.value_mut().insert(0, 9u8)?;
    assert_eq!(list.value_mut().remove(2)?.take::<u8>()?, 1);
    list.value_mut().truncate(4)?;

    assert_eq!(list.value().as_bytes()?, [9, 0, 2, 3]);
    assert_eq!(list.value().slice(1..3)?.as_bytes()?, [0, 2]);
    assert_eq!(failure(list.value().downcast::<Vec<u8>>()).0, ErrorKind::TypeMismatch);
    Ok(())
}

#[test]
fn an_option_tells_none_from_some_of_anything() -> Result<(), Error> {
    for payload in [Type::of::<()>(), U8, TEXT, Type::option_of(Type::of::<u128>())?] {
        let mut option = Type::option_of(payload)?.default_value()?;
        assert!(option.value().option()?.is_none());
        option.value_mut().some_or_default()?;
        assert!(option.value().option()?.is_some_and(|payload| payload.is_zero()));
        option.value_mut().clear()?;
        assert!(option.value().option()?.is_none());
    }
    Ok(())
}

#[test]
fn an_array_of_zero_sized_elements_works() -> Result<(), Error> {
    let ty = Type::array_of(Type::of::<()>(), 1000)?;
    let array = ty.default_value()?;
    assert_eq!((ty.size(), array.value().elements()?.count()), (0, 1000));
    assert_eq!(array.value().index(999)?.kind(), Kind::Tuple);
    assert_eq!(Type::array_of(Type::of::<()>(), usize::MAX)?.size(), 0);
    Ok(())
}

#[test]
fn layout_arithmetic_is_checked() -> Result<(), Error> {
    let nearly_all = Type::array_of(U8, isize::MAX as usize - 8)?;
    let fields = [("bytes", nearly_all), ("text", TEXT)];
    assert_eq!(failure(Type::struct_of("Huge", fields)), (ErrorKind::TooLarge, "text".into()));
    assert_eq!(failure(Type::array_of(nearly_all, 2)).0, ErrorKind::TooLarge);
    assert_eq!(failure(Type::array_of(TEXT, usize::MAX)).0, ErrorKind::TooLarge);
    let all = Type::array_of(U8, isize::MAX as usize)?;
    assert_eq!(failure(Type::option_of(all)).0, ErrorKind::TooLarge);
    Ok(())
}

#[test]
fn a_faulty_description_is_refused() {
    let (text, twice) = (Type::of::<str>(), [("a", U8), ("a", TEXT)]);
    assert_eq!(failure(Type::struct_of("S", twice)).0, ErrorKind::Duplicate);
    assert_eq!(failure(Type::struct_of("S", [("a", text)])), (ErrorKind::TypeMismatch, "a".into()));
    for make in [Type::list_of, Type::set_of, Type::option_of, Type::pointer_to] {
        assert_eq!(failure(make(text)).0, ErrorKind::TypeMismatch);
    }
    assert_eq!(failure(Type::tuple_of(std::iter::repeat(U8))).0, ErrorKind::TooLarge);
}

#[test]
fn nesting_and_names_are_bounded() -> Result<(), Error> {
    let deepest = (0..64).try_fold(U8, |ty, _| Type::pointer_to(ty))?;
    assert_eq!(deepest.default_value()?.value().to_u64()?, 0);
    assert_eq!(failure(Type::struct_of("S", [("a", deepest)])).0, ErrorKind::TooDeep);

    let doubled = (0..60).try_fold(Type::of::<()>(), |ty, _| Type::tuple_of([ty, ty]));
    assert_eq!(failure(doubled).0, ErrorKind::TooLarge);
    Ok(())
}

#[test]
fn a_type_has_the_operations_that_all_its_parts_have() -> Result<(), Error> {
    let point = Type::struct_of("Point", [("x", Type::of::<f64>())])?;
    for ty in [point, Type::list_of(point)?, Type::tuple_of([U8, point])?] {
        assert!(ty.has(Native::PartialEq) && ty.has(Native::Default) && !ty.has(Native::Hash));
    }
    Ok(())
}

#[test]
fn a_type_costs_what_the_manual_says() {
    let cost = |fields: usize| {
        let fields = (0..fields).map(|number| (format!("f{number:07}"), U8));
        bytes_kept_by(|| _ = Type::struct_of("Measured", fields).unwrap())
    };
    for fields in [0, 1, 10, 100, 1000] {
        let bytes = cost(fields);
        assert!((1..=500 + 220 * fields).contains(&bytes), "{fields} fields take {bytes} bytes");
    }
}
