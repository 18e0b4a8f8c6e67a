//! One program that uses each name which the design fixes for serde code, rules and tools.

use rtype::{Reflect, SendAny, Type, cbor, json, msgpack};

// A serde user adds `Reflect` and changes nothing else.
#[derive(serde::Serialize, serde::Deserialize, Reflect)]
struct Package {
    name: String,
    versions: Vec<semver::Version>,
}

#[derive(Reflect, PartialEq, Debug)]
struct Unit(pub &'static str);

#[derive(Reflect)]
#[reflect(name = "Server", alias = "old::Host")] // its key as a trait object
struct Server {
    #[reflect(len = 1..=253)]
    pub host: String,
    #[reflect(range = 1..=600, default = 30, attr = Unit("s"))]
    pub timeout: u32,
    #[reflect(text)] // like `with` and `proxy`, it reaches into containers
    pub serials: Vec<u64>,
}

#[derive(Reflect)]
#[reflect(discriminant)]
enum Level {
    Low = 1,
    High = 4,
}

#[test]
fn the_fixed_names_work_together() -> Result<(), rtype::Error> {
    let package: Package = json::from_str(r#"{"name": "a", "versions": ["1.0.0"]}"#)?;
    let _: Package = msgpack::from_slice(&msgpack::to_vec(&package)?)?; // feature `msgpack`
    let _: Package = cbor::from_slice(&cbor::to_vec(&package)?)?; // feature `cbor`

    let server: Server = json::from_str(r#"{"host": "db", "serials": ["7"]}"#)?;
    assert_eq!(server.timeout, 30);
    assert_eq!(Type::of::<Server>().field("timeout")?.attr::<Unit>(), Some(&Unit("s")));
    assert_eq!(json::to_string(&Level::High)?, "4");

    let data: SendAny = json::from_str(r#"{"a": [1]}"#)?;
    std::thread::spawn(move || drop(data));
    Ok(())
}
