//! Stores two users, reads them back, and runs the query that is given as an argument.

use rtype::{Reflect, Type};
use rtype_sqlite::{create_table, insert, query, select};
use rusqlite::Connection;

#[derive(Reflect, Debug)]
#[reflect(open)]
struct User {
    #[tag(db = "user_name")]
    name: String,
    age: Option<u8>,
    #[reflect(embed)]
    audit: Audit,
}

#[derive(Reflect, Debug)]
#[reflect(open)]
struct Audit {
    revision: u32,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let db = Connection::open_in_memory()?;
    create_table(&db, "users", Type::of::<User>())?;
    for (name, age, revision) in [("Ada", Some(36), 1), ("Grace", None, 2)] {
        insert(&db, "users", &User { name: name.into(), age, audit: Audit { revision } })?;
    }
    println!("{:?}", select::<User>(&db, "SELECT * FROM users WHERE age > ?", [30])?);

    let sql = std::env::args().nth(1);
    let rows = query(&db, sql.as_deref().unwrap_or("SELECT user_name, age FROM users"), [])?;
    println!("{:?}", rows.ty().element()?.fields());
    println!("{}", rtype::json::to_string(rows.value())?);
    Ok(())
}
