//! One program that uses each name which the design fixes.

#![cfg(feature = "serde")]
#![allow(missing_docs, reason = "the program stands as the design gives it")]

use rtype::{Any, Error, ErrorKind, Kind, Reflect, Type, Value, ValueMut};

#[derive(Reflect, Default)]
#[reflect(implements(Greeter))]
pub struct User {
    #[tag(db = "user_name")]
    pub name: String,
    pub age: u8,
    pub roles: Vec<String>,
    #[reflect(embed)]
    pub audit: Audit,
}

#[derive(Reflect, Default)]
pub struct Audit {
    pub revision: u32,
}

#[derive(Reflect)]
pub struct Account {
    balance: i64,
}

#[rtype::methods]
impl User {
    pub fn age_in(&self, years: u32) -> u32 {
        u32::from(self.age) + years
    }
}

#[rtype::interface]
pub trait Greeter {
    fn greet(&self) -> String;
}

impl Greeter for User {
    fn greet(&self) -> String {
        format!("hello, {}", self.name)
    }
}

fn main() -> Result<(), Error> {
    // Types
    let ty = Type::of::<User>();
    assert_eq!((ty.name(), ty.kind()), ("User", Kind::Struct));
    assert_eq!((ty.size(), ty.align()), (size_of::<User>(), align_of::<User>()));
    let names: Vec<&str> = ty.fields().map(|field| field.name()).collect();
    assert_eq!(names, ["name", "age", "roles", "audit"]);
    let name = ty.field("name")?;
    assert_eq!((name.ty(), name.tag("db")), (Type::of::<String>(), Some("user_name")));
    assert_eq!(name.offset(), std::mem::offset_of!(User, name));
    assert!(name.is_exported() && !name.is_embedded());

    // Values
    let mut user = User::default();
    ValueMut::of(&mut user).field("name")?.set(String::from("Ada"))?;
    ValueMut::of(&mut user).field(1)?.set_int(36)?;
    ValueMut::of(&mut user).field("revision")?.set_parsed("7")?; // promoted
    assert_eq!(Value::of(&user).field("name")?.as_str()?, "Ada");
    assert_eq!(Value::of(&user).field("age")?.downcast::<u8>()?, &36);
    let error = ValueMut::of(&mut user).field("age")?.set_int(300).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Overflow);

    // Private fields can be read, not written
    let mut account = Account { balance: 5 };
    assert_eq!(Value::of(&account).field("balance")?.to_i64()?, 5);
    let error = ValueMut::of(&mut account).field("balance")?.set_int(9).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ReadOnly);

    // The empty interface
    let any = Any::new(vec![573, 295]);
    assert_eq!(any.ty(), Type::of::<Vec<i32>>());
    assert_eq!(any.value().at("[1]")?.to_i64()?, 295);

    // Methods and interfaces
    assert_eq!(ty.methods().map(|method| method.name()).next(), Some("age_in"));
    assert_eq!(Value::of(&user).call("age_in", (4u32,))?.value().to_i64()?, 40);
    assert_eq!(Value::of(&user).cast::<dyn Greeter>()?.greet(), "hello, Ada");

    // JSON
    let text = rtype::json::to_string(&user)?;
    assert_eq!(text, r#"{"name":"Ada","age":36,"roles":[],"revision":7}"#);
    let mut copy: User = rtype::json::from_str(&text)?;
    let _: User = rtype::json::from_slice(&rtype::json::to_vec(&user)?)?;
    rtype::json::merge(&mut copy, r#"{"roles": ["admin"]}"#)?;

    // Whole values
    assert!(rtype::deep_eq(&user, &rtype::deep_clone(&user)?)?);
    rtype::diff(&user, &copy)?.apply(&mut user)?;
    assert_eq!(Value::of(&user).at("roles[0]")?.as_str()?, "admin");
    assert!(format!("{:?}", Value::of(&user)).contains("Ada"));

    // Every serde format, and a JSON Schema (as JSON text when displayed)
    let text = serde_json::to_string(&rtype::serde::Serde(&user)).unwrap();
    let rtype::serde::Serde::<User>(_) = serde_json::from_str(&text).unwrap();
    assert!(rtype::schema::of::<User>()?.to_string().contains("revision"));
    Ok(())
}

#[test]
fn the_program_passes() -> Result<(), Error> {
    main()
}
