//! The layers, on a type with awkward names and shapes.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use rtype::{ErrorKind, Reflect};
use rtype_config::{LayerError, Layers, help};

#[derive(Reflect, Default, Debug, PartialEq)]
struct Config {
    pub db: Db,
    pub db_name: String,
    pub replica: Option<Box<Db>>,
    pub shards: BTreeMap<String, Db>,
    pub peers: BTreeMap<String, IpAddr>,
    #[reflect(secret)]
    pub pins: BTreeMap<String, u8>,
    pub mode: Option<Mode>,
    pub ports: Vec<u16>,
    #[reflect(embed)]
    pub limits: Limits,
    started: bool,
}

#[derive(Reflect, Default, Debug, PartialEq)]
struct Db {
    pub name: String,
    pub pool_size: u8,
    #[reflect(secret)]
    pub password: String,
    #[reflect(secret)]
    pub pin: u8,
}

#[derive(Reflect, Debug, PartialEq)]
#[serde(rename_all = "kebab-case")]
enum Mode {
    ReadOnly,
}

#[derive(Reflect, Default, Debug, PartialEq)]
#[reflect(validate = Limits::is_ordered)]
struct Limits {
    pub min: u8,
    pub max: u8,
}

impl Limits {
    fn is_ordered(&self) -> Result<(), &'static str> {
        (self.min <= self.max).then_some(()).ok_or("min is above max")
    }
}

type Loaded = Result<Config, LayerError>;

fn variables(all: &[(&str, &str)]) -> Loaded {
    Layers::new(Config::default()).environment("APP", all.iter().copied()).map(Layers::finish)
}

fn set(all: &[&str]) -> Loaded {
    Layers::new(Config::default()).assignments(all).map(Layers::finish)
}

fn saved(name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("config-{name}"));
    std::fs::write(&path, content).unwrap();
    path
}

fn file(name: &str, content: impl AsRef<[u8]>) -> Loaded {
    Layers::new(Config::default()).file(&saved(name, content)).map(Layers::finish)
}

#[test]
fn each_layer_overrides_only_what_it_names() -> Result<(), LayerError> {
    let db = Db { name: "default".into(), pool_size: 1, password: "default".into(), pin: 1 };
    let config = Layers::new(Config { db, ..Config::default() })
        .file(&saved("order.toml", "[db]\npool_size = 2\npassword = 'file'\npin = 2"))?
        .environment("APP", [("APP_DB_POOL_SIZE", "3"), ("APP_DB_PIN", "3"), ("APPLE", "")])?
        .assignments(["db.pool_size=4"])?
        .finish();
    let expected = Db { name: "default".into(), pool_size: 4, password: "file".into(), pin: 3 };
    assert_eq!(config.db, expected);
    Ok(())
}

#[test]
fn a_variable_is_matched_against_the_real_paths() -> Result<(), LayerError> {
    let config = variables(&[
        ("APP_DB_POOL_SIZE", "1"),
        ("APP_replica_pool_size", "2"),
        ("APP_SHARDS_eu_West_POOL_SIZE", "3"),
        ("APP_MAX", "4"),
    ])?;
    let sizes = [&config.db, &config.replica.unwrap(), &config.shards["eu_West"]];
    assert_eq!((sizes.map(|db| db.pool_size), config.limits.max), ([1, 2, 3], 4));
    Ok(())
}

#[test]
fn a_tie_is_an_error_that_names_both_paths() {
    let LayerError { layer, error } = variables(&[("APP_DB_NAME", "x")]).unwrap_err();
    assert_eq!((&*layer, error.kind()), ("environment variable APP_DB_NAME", ErrorKind::Ambiguous));
    assert!(error.message().contains("`db.name` or `db_name`"), "{error}");
}

#[test]
fn the_type_of_a_field_decides_how_text_is_read() -> Result<(), LayerError> {
    let config = variables(&[
        ("APP_DB_PASSWORD", "007"),
        ("APP_DB_PIN", "007"),
        ("APP_MODE", "read-only"),
        ("APP_PORTS", "[80, 443]"),
    ])?;
    assert_eq!((&*config.db.password, config.db.pin), ("007", 7));
    assert_eq!((config.mode, config.ports), (Some(Mode::ReadOnly), vec![80, 443]));
    assert_eq!(set(&[r#"db_name= "a"=[1] "#])?.db_name, r#" "a"=[1] "#);
    Ok(())
}

#[test]
fn map_keys_keep_their_case_in_every_layer() -> Result<(), LayerError> {
    let config = Layers::new(Config::default())
        .file(&saved("case.toml", "peers.fromFile = '::1'"))?
        .environment("APP", [("APP_PEERS_From_env", "::2"), ("APP_PEERS_FROM_ENV", "::3")])?
        .assignments(["peers.Dotted=::4", r#"peers["a=B.c"]=::5"#])?
        .finish();
    assert!(config.peers.keys().eq(["Dotted", "FROM_ENV", "From_env", "a=B.c", "fromFile"]));
    Ok(())
}

#[test]
fn validators_see_a_layer_only_when_it_is_whole() -> Result<(), LayerError> {
    assert_eq!(set(&["min=5", "max=6"])?.limits, Limits { min: 5, max: 6 });
    assert_eq!(variables(&[("APP_MIN", "5"), ("APP_MAX", "6")])?.limits.min, 5);
    Ok(())
}

#[test]
fn an_error_names_its_layer_and_its_cause() {
    for (loaded, layer, cause) in [
        (file("a.toml", "db.pool_size = 300"), "a.toml", "at `db.pool_size`: 300 does not fit"),
        (file("b.toml", "db.pool_sise = 3"), "b.toml", "did you mean `pool_size`?"),
        (file("c.toml", "min = 0\n\nmax ="), "c.toml", "at line 3, column 6: "),
        (file("d.json", "{\n\"max\": true}"), "d.json", "at `max` (line 2, column 8)"),
        (file("e.json", r#"{"min": 1}"#), "e.json", "min is above max"),
        (file("f.json", b"\xff\xfe{\0}\0"), "f.json", "UTF-8"),
        (file("g.yaml", ""), "g.yaml", "`.toml` or `.json`"),
        (variables(&[("APP_DB_POOL", "1")]), "APP_DB_POOL", "no setting has this name"),
        (variables(&[("APP_STARTED", "true")]), "APP_STARTED", "no setting has this name"),
        (variables(&[("APP_MAX", "1"), ("APP_max", "2")]), "APP_max", "sets this too"),
        (variables(&[("APP_MIN", "1")]), "environment", "min is above max"),
        (set(&["db.pool_sise=1"]), "--set", "did you mean `pool_size`?"),
        (set(&["shards.a.pool_size=x"]), "--set", r#"at `shards["a"].pool_size`: cannot parse"#),
        (set(&["started=true"]), "--set", "private"),
        (set(&["min=1"]), "--set", "min is above max"),
        (set(&["min"]), "--set", "expected PATH=VALUE"),
    ] {
        let error = loaded.unwrap_err();
        assert!(error.layer.ends_with(layer) && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_file_may_have_a_byte_order_mark_and_crlf() -> Result<(), LayerError> {
    assert_eq!(file("windows.TOML", "\u{feff}max = 2\r\n\r\nmin = 1\r\n")?.limits.max, 2);
    assert_eq!(file("windows.json", "\u{feff}{\r\n\"max\": 2}\r\n")?.limits.max, 2);
    Ok(())
}

#[test]
fn no_error_and_no_help_shows_a_secret() {
    for loaded in [
        file("pin.toml", "db.pin = 4711"),
        file("pins.toml", "pins.4711 = 4711"),
        file("open.toml", "db.password = \"4711"),
        file("pin.json", r#"{"db": {"password": 4711}}"#),
        variables(&[("APP_DB_PIN", "4711")]),
        set(&["pins.4711=4711"]),
        set(&["shards.a.pin=4711"]),
        set(&[r#"db={"name": "", "pool_size": 1, "password": "", "pin": 4711}"#]),
        set(&["db.password:4711"]),
    ] {
        let error = loaded.unwrap_err();
        assert!(!format!("{:?}", error.error).contains("4711"), "{error}");
    }
    let text =
        help(&set(&["db.password=4711", "pins.4711=1", "shards.a.password=4711"]).unwrap(), "APP");
    assert!(text.contains("(APP_DB_PASSWORD, secret)") && !text.contains("4711"), "{text}");
}

#[test]
fn the_help_of_a_type_that_holds_itself_ends() {
    #[derive(Reflect, Default)]
    struct Route {
        pub fallback: Option<Box<Route>>,
    }
    let expected = "fallback: Option<Box<Route>> (X_FALLBACK, default null)\n";
    assert_eq!(help(&Route::default(), "X"), expected);
}
