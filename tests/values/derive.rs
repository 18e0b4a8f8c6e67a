//! Every form of declaration that the derive accepts.

use std::borrow::Cow;
use std::collections::HashMap;
use std::marker::PhantomData;

use rtype::{Builder, Error, ErrorKind, Kind, Native, Reflect, Style, Type, Value, ValueMut};

use crate::kind;

#[derive(Reflect, Debug, PartialEq, Clone)]
enum Shape {
    Empty,
    Circle(f64),
    Pair(u8, u64),
    Box { width: u16, label: String },
}

#[derive(Reflect)]
struct Tree {
    pub children: Vec<Tree>,
    pub forest: Option<Box<Forest>>,
}

#[derive(Reflect)]
struct Forest(pub HashMap<String, Tree>);

#[derive(Reflect)]
#[tag(table = "all")]
struct Everything<'a, T: Clone = u8, const N: usize = 2, M = ()>
where
    T: Default,
{
    #[tag(db = "t", "odd-key" = "v")]
    pub items: [T; N],
    #[reflect(secret)]
    pub text: Cow<'a, str>,
    pub r#type: &'a str,
    #[reflect(skip)]
    pub hidden: Option<std::thread::Thread>,
    #[reflect(opaque)]
    pub kind: std::io::ErrorKind,
    pub größe: PhantomData<M>,
}

#[test]
fn the_fields_of_every_form_of_variant_are_read_and_changed() -> Result<(), Error> {
    let mut shape = Shape::Box { width: 3, label: "a".into() };
    ValueMut::of(&mut shape).field("width")?.set_int(4)?;
    assert_eq!(shape, Shape::Box { width: 4, label: "a".into() });
    assert_eq!(Value::of(&Shape::Pair(1, 2)).field(1)?.to_u64()?, 2);
    assert_eq!(Value::of(&Shape::Circle(0.5)).field("0")?.to_f64()?, 0.5);
    assert_eq!(Value::of(&Shape::Empty).variant()?.style(), Style::Unit);
    Ok(())
}

#[test]
fn a_variant_is_built_through_its_constructor() -> Result<(), Error> {
    let mut builder = Builder::new(Type::of::<Shape>());
    builder.variant("Pair")?.field(1)?.set_parsed("9")?;
    assert_eq!(builder.build()?.take::<Shape>()?, Shape::Pair(0, 9));
    Ok(())
}

#[test]
fn recursive_types_lead_back_to_themselves() -> Result<(), Error> {
    let tree = Type::of::<Tree>();
    assert_eq!(tree.field("children")?.ty().element()?, tree);
    let forest = tree.field("forest")?.ty().element()?.element()?;
    assert_eq!(forest.field(0)?.ty().element()?, tree);
    Ok(())
}

#[test]
fn attributes_work_beside_type_const_and_lifetime_parameters() -> Result<(), Error> {
    struct NotReflected;
    let ty = Type::of::<Everything<'_, i8, 3, NotReflected>>();
    assert_eq!(ty.name(), "Everything<i8, 3, _>");
    assert_eq!(ty.full_name(), "values::derive::Everything<i8, 3, _>");
    assert_eq!(ty.tag("table"), Some("all"));
    let names: Vec<_> = ty.fields().map(|field| field.name()).collect();
    assert_eq!(names, ["items", "text", "type", "kind", "größe"]);
    assert_eq!(ty.field("items")?.tag("odd-key"), Some("v"));
    assert!(ty.field("text")?.is_secret());
    let kind = ty.field("kind")?.ty();
    assert_eq!((kind.kind(), kind.name()), (Kind::Opaque, "std::io::ErrorKind"));
    assert!(kind.has(Native::Hash) && !kind.has(Native::Default));
    assert_eq!(ty.field("hidden").unwrap_err().kind(), ErrorKind::NotFound);
    Ok(())
}

#[test]
fn structs_of_every_style_tell_theirs() {
    #[derive(Reflect)]
    struct Unit;
    #[derive(Reflect)]
    struct Tuple();
    #[derive(Reflect)]
    struct Named {}
    #[derive(Reflect)]
    enum Never {}

    let styles = [Type::of::<Unit>(), Type::of::<Tuple>(), Type::of::<Named>()].map(Type::style);
    assert_eq!(styles, [Style::Unit, Style::Tuple, Style::Named].map(Some));
    assert_eq!((Type::of::<Never>().kind(), Type::of::<Never>().variants().len()), (Kind::Enum, 0));
}

#[test]
fn a_variant_has_its_declared_position_whatever_its_discriminant() -> Result<(), Error> {
    #[derive(Reflect)]
    #[repr(i16)]
    enum Status {
        Gone = 410,
        #[tag(retry = "yes")]
        Broken(u8) = -1,
    }

    assert_eq!(Value::of(&Status::Gone).variant()?.index(), 0);
    let broken = Value::of(&Status::Broken(3));
    assert_eq!((broken.variant()?.index(), broken.variant()?.tag("retry")), (1, Some("yes")));
    assert_eq!(broken.field(0)?.to_u64()?, 3);
    Ok(())
}

#[test]
fn what_cfg_turns_off_is_absent() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Pair(#[cfg(any())] u64, u8);
    #[derive(Reflect)]
    enum Mode {
        #[cfg(any())]
        Off,
        On {
            #[cfg(any())]
            gone: u64,
            #[cfg_attr(all(), tag(unit = "dB"))]
            level: u8,
        },
    }

    assert_eq!(format!("{:?}", Type::of::<Pair>().fields()), "[0: u8]");
    let mode = Value::of(&Mode::On { level: 4 });
    assert_eq!(mode.ty().variants().len(), 1);
    assert_eq!(format!("{:?}", mode.variant()?.fields()), "[level: u8]");
    assert_eq!(mode.variant()?.field(0)?.tag("unit"), Some("dB"));
    Ok(())
}

#[test]
fn a_skipped_field_takes_no_index_and_shifts_no_other() -> Result<(), Error> {
    #[derive(Reflect, Debug, PartialEq)]
    enum Job {
        Run(#[reflect(skip)] u64, u8, #[reflect(skip)] String, u16),
    }

    let mut job = Job::Run(1, 2, "3".into(), 4);
    ValueMut::of(&mut job).field(1)?.set_int(5)?;
    ValueMut::of(&mut job).field("1")?.set_int(6)?;
    assert_eq!(job, Job::Run(1, 6, "3".into(), 5));
    assert_eq!(kind(Value::of(&job).field(2)), ErrorKind::NotFound);
    Ok(())
}

macro_rules! wide {
    ($($field:ident)*) => {
        #[derive(Reflect)]
        struct Wide { $(pub $field: u8),* }
    };
}

wide! {
    a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7 c8 c9
    d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 f0 f1 f2 f3 f4 f5 f6 f7 f8 f9
    the_same_head_1_and_the_same_tail the_same_head_2_and_the_same_tail a ab abc axc r#fn _0 名前
}

#[test]
fn each_of_many_similar_fields_is_found_and_built() -> Result<(), Error> {
    let ty = Type::of::<Wide>();
    let mut builder = Builder::new(ty);
    for field in ty.fields().rev() {
        builder.field(field.name())?.set(field.index() as u8)?;
    }
    let wide = builder.build()?;
    assert_eq!(ty.fields().len(), 69);
    for field in ty.fields() {
        assert_eq!(wide.value().field(field.name())?.to_u64()?, field.index() as u64);
    }
    assert_eq!(kind(ty.field("the_same_head_3_and_the_same_tail")), ErrorKind::NotFound);
    Ok(())
}

#[test]
fn only_what_the_fields_need_is_asked_of_a_parameter() -> Result<(), Error> {
    trait Table {
        type Id;
    }
    struct Users;
    impl Table for Users {
        type Id = u32;
    }
    #[derive(Reflect)]
    struct Row<T: Table, U: ?Sized> {
        id: T::Id,
        others: Vec<<T as Table>::Id>,
        name: Box<U>,
        next: Option<Box<Self>>,
    }

    let row = Row::<Users, str> { id: 7, others: vec![8], name: "x".into(), next: None };
    assert_eq!(Value::of(&row).at("others[0]")?.to_u64()?, 8);
    assert_eq!(Value::of(&row).ty().name(), "Row<_, str>");
    Ok(())
}

#[test]
fn a_generic_type_has_the_traits_that_it_names() -> Result<(), Error> {
    #[derive(Reflect, Clone, Debug)]
    #[reflect(Clone)]
    struct Sealed<T>(T);

    let ty = Type::of::<Sealed<u8>>();
    assert!(ty.has(Native::Clone) && !ty.has(Native::Debug));
    assert_eq!(Value::of(&Sealed(3u8)).native_clone()?.take::<Sealed<u8>>()?.0, 3);
    Ok(())
}

#[test]
fn a_trait_that_holds_only_for_static_can_be_left_out() {
    #[derive(Reflect, Debug)]
    #[reflect(without(FromStr))]
    struct Name<'a>(Cow<'a, str>);
    impl std::str::FromStr for Name<'static> {
        type Err = std::convert::Infallible;
        fn from_str(text: &str) -> Result<Self, Self::Err> {
            Ok(Self(text.to_owned().into()))
        }
    }

    assert!(Type::of::<Name>().has(Native::Debug) && !Type::of::<Name>().has(Native::FromStr));
}

#[test]
fn unions_and_packed_structs_can_be_opaque() {
    #[derive(Reflect)]
    #[reflect(opaque)]
    union Bits {
        _float: f32,
        _integer: u32,
    }
    #[derive(Reflect, Default)]
    #[reflect(opaque)]
    #[repr(C, packed)]
    struct Header(u8, u32);

    let (bits, header) = (Type::of::<Bits>(), Type::of::<Header>());
    assert_eq!([bits.kind(), header.kind()], [Kind::Opaque; 2]);
    assert_eq!((header.size(), header.fields().len(), header.has(Native::Default)), (5, 0, true));
}

#[test]
fn doc_comments_are_kept_only_with_their_feature() -> Result<(), Error> {
    /// A lamp.
    ///
    /// It shines.
    #[derive(Reflect)]
    enum Lamp {
        /// Lit.
        On(#[doc = "Watts."] u8),
    }

    let (ty, kept) = (Type::of::<Lamp>(), |text| cfg!(feature = "docs").then_some(text));
    assert_eq!(ty.docs(), kept("A lamp.\n\nIt shines."));
    assert_eq!(ty.variant("On")?.docs(), kept("Lit."));
    assert_eq!(ty.variant("On")?.field(0)?.docs(), kept("Watts."));
    Ok(())
}

/// Every name that generated code might lean on means something else here.
#[allow(dead_code, non_camel_case_types, unused_macros)]
mod shadowed {
    #![no_implicit_prelude]

    macro_rules! offset_of {
        ($($anything:tt)*) => {
            4096
        };
    }
    macro_rules! module_path {
        () => {
            "wrong"
        };
    }
    mod core {}
    mod rtype {}
    mod __rtype {}
    struct Some;
    struct None;
    struct Ok;
    struct bool;
    struct usize;
    struct str;
    trait Reflect {}

    trait Hijack: ::core::marker::Sized {
        fn private(self) -> Self {
            self
        }
        fn borrowing<T>(self, _: T) -> Self {
            self
        }
        fn cast(self) {}
    }
    impl<T> Hijack for T {}

    #[derive(::rtype::Reflect)]
    pub struct Record<'a>(&'a u8, pub u64);

    #[derive(::rtype::Reflect)]
    pub enum Choice {
        Some(u8, u64),
        None,
    }

    pub const RECORD: Record<'static> = Record(&1, 2);
}

#[test]
fn names_that_the_user_shadows_do_not_reach_the_descriptor() -> Result<(), Error> {
    let record = Value::of(&shadowed::RECORD);
    assert_eq!(record.ty().module(), "values::derive::shadowed");
    assert_eq!(record.field(1)?.to_u64()?, 2);
    assert!(record.ty().borrows() && record.field(0)?.flags().is_read_only());
    assert_eq!(Value::of(&shadowed::Choice::Some(3, 4)).field(1)?.to_u64()?, 4);
    Ok(())
}

#[test]
fn the_crate_can_go_by_another_path() {
    use rtype as reflection;

    #[derive(Reflect)]
    #[reflect(crate = reflection)]
    struct Renamed;

    assert_eq!(Type::of::<Renamed>().name(), "Renamed");
}

#[cfg(feature = "json")]
#[test]
fn a_namesake_of_a_standard_type_is_an_ordinary_type() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Range {
        start: u8,
        end: u8,
    }

    #[derive(Reflect)]
    struct PhantomData(pub u8);

    #[derive(Reflect)]
    struct Holder(pub PhantomData);

    assert_eq!(
        format!("{:?}", Value::of(&Range { start: 1, end: 2 })),
        "Range { start: 1, end: 2 }"
    );
    assert_eq!(rtype::json::to_string(&Holder(PhantomData(7)))?, "7");
    Ok(())
}
