//! Every form of declaration that the derive accepts.

use std::borrow::Cow;
use std::collections::HashMap;
use std::marker::PhantomData;

use rtype::{Builder, Error, ErrorKind, Kind, Native, Reflect, Style, Type, Value, ValueMut};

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
