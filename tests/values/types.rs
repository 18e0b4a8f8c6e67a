//! What a type tells without a value.

use std::collections::{BTreeMap, HashSet};
use std::mem::offset_of;

use rtype::{Any, Error, ErrorKind, Field, Kind, Native, Reflect, Type, Value, ValueMut, Variant};

use crate::support::scaled;
use crate::{error, kind};

#[derive(Reflect, Default, Clone, PartialEq)]
#[tag(table = "users")]
struct User {
    #[tag(db = "user_name", json = "name,omitempty")]
    pub name: String,
    pub(crate) age: u8,
    pub home: (u16, Option<Box<(bool, char)>>),
}

#[test]
fn a_struct_tells_its_names_and_layout() {
    let ty = Type::of::<User>();
    assert_eq!((ty.name(), ty.module()), ("User", "values::types"));
    assert_eq!(format!("{ty} {ty:?}"), "User values::types::User");
    assert_eq!((ty.size(), ty.align()), (size_of::<User>(), align_of::<User>()));
    assert!(ty.is_sized() && ty.needs_drop() && !ty.borrows());
    assert_eq!(ty.tags().collect::<Vec<_>>(), [("table", "users")]);
}

#[test]
fn fields_come_in_declaration_order_with_their_facts() -> Result<(), Error> {
    let ty = Type::of::<User>();
    let facts = |field: Field| (field.name(), field.offset(), field.is_exported());
    let expected = [
        ("name", offset_of!(User, name), true),
        ("age", offset_of!(User, age), false),
        ("home", offset_of!(User, home), true),
    ];
    assert_eq!(ty.fields().map(facts).collect::<Vec<_>>(), expected);
    let tags: Vec<_> = ty.field(0)?.tags().collect();
    assert_eq!(tags, [("db", "user_name"), ("json", "name,omitempty")]);
    assert_eq!(ty.field([2, 1, 1])?.ty(), Type::of::<char>());
    Ok(())
}

#[test]
fn a_field_that_is_not_there_gives_a_hint() {
    let ty = Type::of::<User>();
    assert_eq!(
        error(ty.field("nmae")).message(),
        "`User` has no field `nmae`; did you mean `name`?"
    );
    assert_eq!(error(ty.field(3)).message(), "`User` has no field at index 3; it has 3");
    assert_eq!(kind(ty.field([0usize; 0])), ErrorKind::NotFound);
    assert_eq!(kind(ty.field([1, 0])), ErrorKind::TypeMismatch);
    assert!(error(ty.field("x".repeat(scaled(100_000, 1000)))).message().len() < 200);
}

#[test]
fn the_field_of_another_type_stands_for_this_types_own() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Open(pub u8);
    #[derive(Reflect)]
    struct Closed(u8, u64);

    let own = Type::of::<Closed>().field(Type::of::<Open>().field(0)?)?;
    assert_eq!((own.offset(), own.is_exported()), (offset_of!(Closed, 0), false));
    assert_eq!(kind(Type::of::<User>().field(own)), ErrorKind::NotFound);
    Ok(())
}

#[test]
fn containers_tell_their_parts() -> Result<(), Error> {
    let map = Type::of::<BTreeMap<u8, [bool; 3]>>();
    assert_eq!(map.full_name(), "std::collections::BTreeMap<u8, [bool; 3]>");
    assert_eq!((map.key()?, map.element()?.array_len()?), (Type::of::<u8>(), 3));
    assert_eq!(map.arguments().collect::<Vec<_>>(), [map.key()?, map.element()?]);
    let scalar = Type::of::<u8>();
    let refusals = [kind(scalar.key()), kind(scalar.element()), kind(scalar.array_len())];
    assert_eq!(refusals, [ErrorKind::TypeMismatch; 3]);
    Ok(())
}

#[test]
fn variants_are_found_by_name_and_index() -> Result<(), Error> {
    let ty = Type::of::<Result<u8, String>>();
    assert_eq!(ty.variants().map(Variant::name).collect::<Vec<_>>(), ["Ok", "Err"]);
    assert_eq!(HashSet::from([ty.variant("Err")?, ty.variant(1)?]).len(), 1);
    assert!(error(ty.variant("err")).message().ends_with("did you mean `Err`?"));
    assert_eq!(kind(ty.variant(2)), ErrorKind::NotFound);
    assert_eq!(kind(Type::of::<User>().variant(0)), ErrorKind::TypeMismatch);
    Ok(())
}

#[test]
fn a_type_knows_which_traits_it_has() {
    use Native::{Clone, Debug, Default, Display, FromStr, Hash, PartialEq};
    let traits = |ty: Type| {
        let all = [Default, Clone, PartialEq, Hash, Debug, Display, FromStr];
        all.into_iter().filter(|&native| ty.has(native)).collect::<Vec<_>>()
    };
    assert_eq!(traits(Type::of::<User>()), [Default, Clone, PartialEq]);
    assert_eq!(traits(Type::of::<f32>()), [Default, Clone, PartialEq, Debug, Display, FromStr]);
    assert_eq!(traits(Type::of::<Vec<Any>>()), [Default]);
    assert_eq!(traits(Type::of::<Result<u8, f32>>()), [Clone, PartialEq, Debug]);
    assert_eq!(traits(Type::of::<&mut u8>()), [PartialEq, Hash, Debug, Display]);
}

#[test]
fn types_are_equal_by_identity_and_not_by_name() {
    let twin = {
        #[derive(Reflect)]
        struct User;
        Any::new(User)
    };
    assert_eq!(twin.ty().full_name(), Type::of::<User>().full_name());
    assert_eq!(HashSet::from([twin.ty(), Type::of::<User>(), Type::of::<User>()]).len(), 2);
    let refusal = error(ValueMut::of(&mut User::default()).set(twin));
    assert!(refusal.message().contains("found another type named `values::types::User`"));
}

#[test]
fn a_fingerprint_follows_names_and_shape_but_not_layout_or_privacy() {
    macro_rules! fingerprint {
        ($($declarations:item)*) => {{
            $(#[derive(Reflect)] $declarations)*
            Type::of::<A>().fingerprint()
        }};
    }
    let base = fingerprint!(
        struct A(u8, Vec<B>);
        enum B {
            X(Box<A>),
        }
    );
    let same = fingerprint!(
        #[repr(C)]
        struct A(pub u8, Vec<B>);
        #[tag(a = "b")]
        enum B {
            X(Box<A>),
        }
    );
    assert_eq!(base, same);
    assert_ne!(
        base,
        fingerprint!(
            struct A(i8, Vec<B>);
            enum B {
                X(Box<A>),
            }
        )
    );
    assert_ne!(
        base,
        fingerprint!(
            struct A(u8, Vec<B>);
            enum B {
                Y(Box<A>),
            }
        )
    );
    assert_ne!(
        base,
        fingerprint!(
            struct A(Vec<B>, u8);
            enum B {
                X(Box<A>),
            }
        )
    );
}

#[test]
fn stored_fingerprints_stay_valid() {
    assert_eq!(Type::of::<u8>().fingerprint(), 13_516_357_351_805_477_645);
    assert_eq!(Type::of::<User>().fingerprint(), 8_220_272_542_384_957_945);
}

#[test]
fn pointer_bytes_leave_out_numbers_and_lengths() {
    #[derive(Reflect)]
    #[repr(C)]
    struct Mixed(usize, Box<u8>, &'static str, [(Box<u8>,); 2], Option<usize>);

    let word = size_of::<usize>();
    assert_eq!(Type::of::<Mixed>().pointer_bytes(), [word..3 * word, 4 * word..6 * word]);
    assert!(Type::of::<[(u64, f64); 1000]>().pointer_bytes().is_empty());
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_c_struct_lies_as_c_would_have_it() -> Result<(), Error> {
    #[derive(Reflect)]
    #[repr(C)]
    struct Record(&'static str, u64, bool);

    let ty = Type::of::<Record>();
    assert_eq!((ty.fields().map(Field::offset).collect(), ty.size()), (vec![0, 16, 24], 32));
    let record = Record("a", 1, true);
    assert_eq!(Value::of(&record).address(), (&raw const record).addr());
    assert_eq!(Value::of(&record).field(0)?.address(), Value::of(&record).address());
    Ok(())
}

#[test]
fn handles_have_their_promised_sizes() {
    fn crosses_threads<T: Send + Sync + 'static>() -> usize {
        size_of::<T>() / size_of::<usize>()
    }
    assert_eq!([crosses_threads::<Type>(), crosses_threads::<Error>()], [1, 1]);
    let sizes = [size_of::<Any>(), size_of::<Value>(), size_of::<ValueMut>()];
    assert_eq!(sizes.map(|bytes| bytes / size_of::<usize>()), [2, 3, 3]);
}

#[test]
fn kinds_print_in_lower_case() {
    assert_eq!(format!("{} {:>4}", Kind::RawPointer, Kind::U8), "raw pointer   u8");
}
