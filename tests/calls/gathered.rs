//! Parameters whose references are taken from the parts of an argument.

#![forbid(unsafe_code)]

use std::collections::VecDeque;

use rtype::{Any, Args, Error, ErrorKind, Reflect, Type, Value};

use crate::assert_fails;
use crate::futures::finish;

#[derive(Reflect)]
pub struct Text;

#[rtype::methods]
impl Text {
    pub fn label(&self, prefix: Option<&str>) -> String {
        prefix.unwrap_or("none").into()
    }

    pub fn join(&self, parts: &[&str]) -> String {
        parts.join("+")
    }

    pub fn count(&self, rows: Vec<Option<&[u8]>>, scale: Option<&u8>) -> usize {
        rows.into_iter().flatten().flatten().count() * usize::from(*scale.unwrap_or(&1))
    }

    pub fn last<'x>(parts: &[&'x str]) -> &'x str {
        parts[parts.len() - 1]
    }

    pub fn same(text: Option<&str>) -> Option<&str> {
        text
    }

    pub async fn later(&self, parts: &[&str]) -> String {
        parts.concat()
    }

    pub fn keep<'x>(&self, text: Option<&'x str>, kept: &mut Vec<&'x str>) {
        kept.extend(text);
    }
}

#[test]
fn each_names_a_type_that_can_be_decoded() -> Result<(), Error> {
    let owned = |name, at: usize| Type::of::<Text>().method(name)?.parameters()[at].owned_type();
    assert_eq!(owned("label", 0)?, Type::of::<Option<String>>());
    assert_eq!(owned("join", 0)?, Type::of::<Vec<String>>());
    assert_eq!(owned("count", 0)?, Type::of::<Vec<Option<Vec<u8>>>>());
    assert_eq!(owned("count", 1)?, Type::of::<Option<u8>>());
    let args = Args::from_iter([owned("label", 0)?.parse("x")?]);
    assert_eq!(Value::of(&Text).call("label", args)?.take::<String>()?, "x");
    Ok(())
}

#[test]
fn owned_borrowed_and_static_arguments_are_taken() -> Result<(), Error> {
    fn said<'a>(name: &str, argument: impl rtype::Argument<'a>) -> String {
        finish(Value::of(&Text).call(name, (argument,)).unwrap().into_future()).take().unwrap()
    }

    let local = String::from("x");
    assert_eq!(said("label", Some(local.clone())), "x");
    assert_eq!(said("label", Some(local.as_str())), "x");
    assert_eq!(said("label", Any::new(Some("x"))), "x");
    assert_eq!(said("label", None::<String>), "none");
    assert_eq!(said("label", Any::new(local.clone())), "x");
    assert_eq!(said("label", Any::new(())), "none");
    assert_eq!(said("join", vec![local.clone(), "y".into()]), "x+y");
    assert_eq!(said("join", &[local.as_str(), "y"][..]), "x+y");
    assert_eq!(said("join", VecDeque::from([Any::new(local.clone()), Any::new("y")])), "x+y");
    assert_eq!(said("later", &[local.clone(), local]), "xx");
    let rows = vec![Some(vec![1u8, 2]), None];
    assert_eq!(Value::of(&Text).call("count", (rows, Some(3u8)))?.take::<usize>()?, 6);

    let text = Value::of(&Text);
    assert_fails(text.call("join", (vec![1u8],)), ErrorKind::TypeMismatch, "at `[0]`: argument 1");
    assert_fails(text.call("join", (1u8,)), ErrorKind::TypeMismatch, "expected a list");
    Ok(())
}

#[test]
fn no_reference_outlives_its_argument() -> Result<(), Error> {
    let (ty, parts) = (Type::of::<Text>(), vec![String::from("a")]);
    assert_eq!(ty.call("last", (&parts,))?.value().as_str()?.as_ptr(), parts[0].as_ptr());
    assert_fails(ty.call("last", (&parts,))?.take::<&str>(), ErrorKind::Lifetime, "may borrow");
    assert_fails(ty.call("last", (parts.clone(),)), ErrorKind::Lifetime, "pass a reference");
    assert_fails(ty.call("later", (&Text, parts.clone())), ErrorKind::Lifetime, "pass a reference");
    assert_eq!(ty.call("same", (Any::new(Some("a")),))?.take::<Option<&str>>()?, Some("a"));

    let mut kept = Any::new(Vec::<&str>::new());
    assert!(ty.call("keep", (&Text, Some(parts[0].as_str()), &mut kept)).is_err());
    ty.call("keep", (&Text, Any::new(Some("b")), &mut kept))?;
    assert_eq!(kept.take::<Vec<&str>>()?, ["b"]);
    Ok(())
}

#[test]
fn private_parts_are_refused_and_secret_ones_make_a_secret() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Vault(Vec<String>, #[reflect(secret)] pub Vec<String>);

    let (text, vault) = (Value::of(&Text), Vault(vec![], vec!["key".into()]));
    assert_fails(text.call("join", (Value::of(&vault).field(0)?,)), ErrorKind::ReadOnly, "private");
    let joined = text.call("join", (Value::of(&vault).field(1)?,))?.into_any()?;
    assert!(joined.value().flags().is_secret());
    assert!(text.call("label", (Some(joined),))?.value().flags().is_secret());
    Ok(())
}
