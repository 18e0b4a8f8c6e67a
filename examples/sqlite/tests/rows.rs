//! The example against a real database.

use std::net::Ipv4Addr;

use rtype::{Any, Error, ErrorKind, FieldSpec, Reflect, Type};
use rtype_sqlite::{create_table, insert, query, select};
use rusqlite::Connection;

#[derive(Reflect, Debug, PartialEq)]
#[reflect(open)]
struct Device {
    #[tag(db = "label")]
    name: Box<str>,
    port: Option<u16>,
    is_on: bool,
    load: f32,
    key: [u8; 2],
    address: Ipv4Addr,
    role: Role,
    #[tag(db = "-")]
    cache: Vec<String>,
    #[reflect(embed)]
    audit: Audit,
}

#[derive(Reflect, Debug, PartialEq)]
enum Role {
    Leader,
    Follower,
}

#[derive(Reflect, Debug, PartialEq)]
struct Audit {
    pub revision: u64,
}

fn device(name: &str) -> Device {
    Device {
        name: name.into(),
        port: None,
        is_on: true,
        load: 0.1,
        key: [0, 255],
        address: Ipv4Addr::new(192, 0, 2, 1),
        role: Role::Leader,
        cache: Vec::new(),
        audit: Audit { revision: 7 },
    }
}

fn database() -> Connection {
    let db = Connection::open_in_memory().unwrap();
    create_table(&db, "devices", Type::of::<Device>()).unwrap();
    db
}

fn failure<T>(result: Result<T, Error>) -> (ErrorKind, String) {
    let error = result.err().expect("it fails");
    (error.kind(), error.path().to_string())
}

#[test]
fn structs_come_back_as_they_went_in() -> Result<(), Error> {
    let db = database();
    let devices =
        [device("a"), Device { port: Some(80), is_on: false, role: Role::Follower, ..device("7") }];
    devices.iter().try_for_each(|device| insert(&db, "devices", device))?;

    assert_eq!(select::<Device>(&db, "SELECT * FROM devices", [])?, devices);
    let columns = query(&db, "SELECT * FROM devices", [])?.ty().element()?.fields();
    let expected = ["label", "port", "is_on", "load", "key", "address", "role", "revision"];
    assert!(columns.map(|field| field.name()).eq(expected));
    Ok(())
}

#[test]
fn values_and_identifiers_stay_text() -> Result<(), Error> {
    let (db, text) = (database(), r#"x" '); DROP TABLE devices; --"#);
    let ty = Type::struct_of("Odd", [FieldSpec::new("a", Type::of::<String>()).tag("db", text)])?;
    let mut row = ty.default_value()?;
    row.value_mut().field("a")?.set_str(text)?;
    create_table(&db, text, ty)?;
    insert(&db, text, row.value())?;

    let rows = query(&db, r#"SELECT * FROM "x"" '); DROP TABLE devices; --""#, [])?;
    assert_eq!(rows.value().index(0)?.field(text)?.as_str()?, text);
    assert_eq!(select::<Device>(&db, "SELECT * FROM devices", [])?, []);
    Ok(())
}

#[test]
fn any_query_gets_a_type_from_its_result() -> Result<(), Error> {
    let sql = "SELECT 1 AS id, 'a' AS name, 2 AS mixed UNION ALL SELECT ?, NULL, 'b'";
    let rows = query(&database(), sql, [2])?;

    let fields = [
        ("id", Type::of::<i64>()),
        ("name", Type::option_of(Type::of::<String>())?),
        ("mixed", Type::of::<Any>()),
    ];
    assert_eq!(rows.ty(), Type::list_of(Type::struct_of("Row", fields)?)?);
    assert_eq!(rows.value().at("[0].mixed")?.to_i64()?, 2);
    assert_eq!(rows.value().at("[1].mixed")?.as_str()?, "b");
    let json = r#"[{"id":1,"name":"a","mixed":2},{"id":2,"name":null,"mixed":"b"}]"#;
    assert_eq!(rtype::json::to_string(rows.value())?, json);
    Ok(())
}

#[test]
fn a_name_that_a_join_repeats_is_numbered() -> Result<(), Error> {
    let sql = "SELECT * FROM (SELECT 1 AS id), (SELECT 2 AS id), (SELECT 3 AS id)";
    let rows = query(&database(), sql, [])?;
    assert_eq!(rtype::json::to_string(rows.value())?, r#"[{"id":1,"id:1":2,"id:2":3}]"#);
    Ok(())
}

#[test]
fn a_result_that_does_not_match_is_named_by_row_and_column() {
    let db = database();
    for (sql, kind, path) in [
        ("SELECT 1 AS revision UNION ALL SELECT -1", ErrorKind::Overflow, "[1].revision"),
        ("SELECT NULL AS revision", ErrorKind::TypeMismatch, "[0].revision"),
        ("SELECT 'x' AS revision", ErrorKind::Invalid, "[0].revision"),
        ("SELECT 1 AS revision, 2 AS other", ErrorKind::UnknownField, ""),
        ("SELECT FROM", ErrorKind::Io, ""),
    ] {
        assert_eq!(failure(select::<Audit>(&db, sql, [])), (kind, path.into()), "{sql}");
    }
    let partial = select::<Device>(&db, "SELECT label FROM devices", []);
    assert_eq!(failure(partial), (ErrorKind::MissingField, "port".into()));
}

#[test]
fn what_sqlite_cannot_store_is_refused() -> Result<(), Error> {
    let db = database();
    let too_large = Device { audit: Audit { revision: u64::MAX }, ..device("a") };
    let no_number = Device { load: f32::NAN, ..device("a") };
    let nested = Type::struct_of("Nested", [("list", Type::of::<Vec<String>>())])?;

    let insert = |device| failure(insert(&db, "devices", device));
    assert_eq!(insert(&too_large), (ErrorKind::Overflow, "revision".into()));
    assert_eq!(insert(&no_number), (ErrorKind::Invalid, "load".into()));
    assert_eq!(failure(create_table(&db, "t", nested)), (ErrorKind::Unsupported, "list".into()));
    assert_eq!(select::<Device>(&db, "SELECT * FROM devices", [])?, []);
    Ok(())
}

#[test]
fn the_program_prints_what_the_readme_shows() {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_rtype-sqlite")).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let readme = include_str!("../README.md").replace('\r', "");
    assert!(output.status.success() && readme.contains(&format!("\n{printed}```")), "{printed}");
}
