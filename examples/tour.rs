//! A walk through rtype: `cargo run --example tour`.

use rtype::{Any, Error, FieldSpec, Reflect, Type, Value, ValueMut, json};

#[derive(Reflect, Default)]
#[reflect(implements(Greeter))]
struct User {
    #[tag(db = "user_name")]
    pub name: String,
    pub age: u8,
    pub roles: Vec<String>,
    #[reflect(embed)]
    pub audit: Audit,
}

#[derive(Reflect, Default)]
struct Audit {
    pub revision: u32,
}

#[rtype::methods]
impl User {
    pub fn age_in(&self, years: u32) -> u32 {
        u32::from(self.age) + years
    }
}

#[rtype::interface]
trait Greeter {
    fn greet(&self) -> String;
}

impl Greeter for User {
    fn greet(&self) -> String {
        format!("hello, {}", self.name)
    }
}

fn main() -> Result<(), Error> {
    types();
    let user = values()?;
    privacy()?;
    calls(&user)?;
    json_and_diff(&user)?;
    run_time_types()?;
    any()?;
    layout()
}

fn types() {
    let ty = Type::of::<User>();
    println!("# Types\n{} is a {} of {} bytes", ty.full_name(), ty.kind(), ty.size());
    for field in ty.fields() {
        let tag = field.tag("db").map_or_else(String::new, |tag| format!(", db = {tag:?}"));
        println!("  {}: {} at offset {}{tag}", field.name(), field.ty(), field.offset());
    }
}

fn values() -> Result<User, Error> {
    let mut user = User::default();
    ValueMut::of(&mut user).field("name")?.set(String::from("Ada"))?;
    ValueMut::of(&mut user).field("age")?.set_int(36)?;
    ValueMut::of(&mut user).field("revision")?.set_parsed("7")?;
    println!("\n# Values\n{:?}", Value::of(&user));
    println!("age = 300: {}", verdict(ValueMut::of(&mut user).field("age")?.set_int(300)));
    Ok(user)
}

fn privacy() -> Result<(), Error> {
    #[derive(Reflect, Default)]
    struct Mixed {
        count: i32,
        #[reflect(embed)]
        flag: bool,
        byte: u8,
        pub ratio: f64,
    }

    println!("\n# Private fields are read-only");
    let mut mixed = Mixed::default();
    for (field, value) in Value::of(&mixed).fields()? {
        let (sticky, embedded) =
            (value.flags().is_sticky_read_only(), value.flags().is_embed_read_only());
        println!("  {}: sticky {sticky}, embedded {embedded}", field.name());
    }
    println!("count = 9: {}", verdict(ValueMut::of(&mut mixed).field("count")?.set_int(9)));
    Ok(())
}

fn calls(user: &User) -> Result<(), Error> {
    let bound = Value::of(user).method("age_in")?;
    println!("\n# Methods and interfaces");
    println!("from the value: {} gives {:?}", bound.signature(), bound.call((4u32,))?);
    let plain = Type::of::<User>().method("age_in")?;
    println!("from the type: {} gives {:?}", plain.signature(), plain.call((user, 5u32))?);
    println!("as a `dyn Greeter`: {}", Value::of(user).cast::<dyn Greeter>()?.greet());
    Ok(())
}

fn json_and_diff(user: &User) -> Result<(), Error> {
    let text = json::to_string(user)?;
    let mut copy: User = json::from_str(&text)?;
    println!("\n# JSON\n{text}\nreads back equal: {}", rtype::deep_eq(user, &copy)?);
    let typo = r#"{"name": "Ada", "age": 36, "roles": ["admin", 7]}"#;
    if let Err(error) = json::from_str::<User>(typo) {
        println!("{}", error.annotate(typo));
    }

    copy.age += 1;
    copy.roles.push("admin".into());
    println!("\n# Diff\n{}", rtype::diff(user, &copy)?);
    Ok(())
}

fn run_time_types() -> Result<(), Error> {
    let id = FieldSpec::new("id", Type::of::<u64>()).tag("json", "ID");
    let tags = FieldSpec::new("tags", Type::list_of(Type::of::<String>())?);
    let row =
        json::from_str_as(Type::struct_of("Row", [id, tags])?, r#"{"ID": 1, "tags": ["a"]}"#)?;
    println!("\n# A struct made at run time\n{:?}", row.value());
    Ok(())
}

fn any() -> Result<(), Error> {
    let list = Any::new(vec![573, 295]);
    let ty = list.ty();
    println!(
        "\n# Any\n{ty}: size {}, alignment {}, kind {}: {:?}",
        ty.size(),
        ty.align(),
        ty.kind(),
        list.value()
    );

    let boxed = Box::new(5u64);
    let before = (&raw const *boxed).addr();
    let any = Any::new(boxed);
    let is_same = any.value().deref()?.address() == before;
    println!(
        "a Box lies in the word itself: {}, and is the same pointer: {is_same}",
        any.is_inline()
    );
    Ok(())
}

fn layout() -> Result<(), Error> {
    #[derive(Reflect)]
    #[repr(C)]
    struct Record {
        name: &'static str,
        id: u64,
        is_live: bool,
    }

    let record = Record { name: "a", id: 1, is_live: true };
    let is_shared = Value::of(&record).address() == Value::of(&record).field(0)?.address();
    println!("\n# Layout\n{}", Type::of::<Record>().layout_picture());
    println!("its address is its first field's: {is_shared}");
    Ok(())
}

fn verdict(outcome: Result<(), Error>) -> String {
    outcome.map_or_else(|error| format!("refused: {error}"), |()| "done".into())
}
