//! Promises of the public API that no single module keeps: auto traits, names and messages.

use std::error::Error as StdError;
use std::fmt::{Debug, Display};
use std::num::ParseIntError;

use rtype::*;

#[test]
fn what_describes_types_can_be_shared_between_threads() {
    fn shared<T: Send + Sync + Unpin + Clone + Debug + 'static>() {}

    shared::<(Type, Kind, Field, Fields, Variant, Style, Native, Flags, FieldSpec)>();
    shared::<(Method, Signature, Parameter, Passing, Registry, LayoutPicture)>();
    shared::<(Error, ErrorKind, Position, Path, Segment, PreparedPath, TagString<'static>)>();
    #[cfg(feature = "json")]
    shared::<(json::Encoder, json::Decoder<'static>, json::Raw, schema::Schema)>();
}

#[test]
fn a_trait_objects_full_name_is_spelled_as_in_rust() {
    #[rtype::interface]
    trait Shape {}

    assert_eq!(Type::of::<dyn Shape + Send>().full_name(), "dyn api::Shape + Send");
    assert_eq!(Type::of::<Box<dyn Debug>>().full_name(), "std::boxed::Box<dyn std::fmt::Debug>");
    assert_eq!(Type::of::<Box<dyn Debug>>().name(), "Box<dyn Debug>");
}

#[test]
fn a_missing_field_of_an_enum_names_the_variant() {
    let result = Ok::<u8, u8>(1);
    let message = |error: Error| error.message().to_owned();
    let by_name = message(Value::of(&result).field("code").unwrap_err());
    assert!(by_name.starts_with("`Result<u8, u8>::Ok` has no field `code`"), "{by_name}");
    assert_eq!(
        message(Value::of(&result).field(1).unwrap_err()),
        "`Result<u8, u8>::Ok` has no field at index 1; it has 1"
    );
}

#[test]
fn a_variant_that_cannot_be_built_is_named() {
    #[derive(Reflect)]
    enum Event {
        #[non_exhaustive]
        Start,
    }

    let error = Type::of::<Event>().parse("Start").unwrap_err();
    assert!(error.message().starts_with("`Event::Start` is `#[non_exhaustive]`"), "{error}");
}

#[test]
fn types_are_ordered_as_they_are_equal() -> Result<(), Error> {
    let byte = Type::of::<u8>();
    let types = [byte, Type::of::<i8>(), Type::of::<Vec<u8>>(), Type::list_of(byte)?];
    for (a, b) in types.into_iter().flat_map(|a| types.map(|b| (a, b))) {
        assert_eq!((a.cmp(&b).is_eq(), a.cmp(&b)), (a == b, b.cmp(&a).reverse()));
    }
    Ok(())
}

#[test]
fn a_pointer_without_a_native_operation_says_to_step_through_it() {
    let error = Value::of(&Box::new(1u8)).native_display().err().unwrap();
    assert!(error.message().ends_with("`deref` it first"), "{error}");
}

#[derive(Reflect)]
struct Fallible;

#[rtype::methods]
impl Fallible {
    pub fn parse(&self) -> Result<u8, ParseIntError> {
        "".parse()
    }

    pub fn read(&self) -> std::io::Result<u8> {
        Err(std::io::Error::other("the disk is gone"))
    }

    pub fn reflect(&self) -> Result<u8, Error> {
        Err(Error::new(ErrorKind::Invalid, "too short"))
    }
}

#[test]
fn methods_return_the_standard_errors() -> Result<(), Error> {
    let expected = [
        ("parse", Fallible.parse().unwrap_err().to_string()),
        ("read", "the disk is gone".into()),
        ("reflect", "too short".into()),
    ];
    for (name, message) in expected {
        let error = Value::of(&Fallible).call(name, ())?.into_result().unwrap_err();
        assert_eq!(error.value().cast::<dyn Display>()?.to_string(), message);
        assert_eq!(error.into_any()?.cast::<dyn StdError + Send + Sync>()?.to_string(), message);
    }
    Ok(())
}
