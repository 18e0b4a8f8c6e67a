//! What schemas say, and what a validator makes of them.

use std::collections::BTreeMap;
use std::num::NonZero;

use rtype::{ErrorKind, FieldSpec, Reflect, Type, schema};
use serde_json::{Value, json};

fn reading<T: Reflect>() -> Value {
    schema::of::<T>().unwrap().to_string().parse().unwrap()
}

fn writing<T: Reflect>() -> Value {
    schema::for_writing(Type::of::<T>()).unwrap().to_string().parse().unwrap()
}

fn allows(schema: &Value, document: Value) -> bool {
    jsonschema::draft202012::new(schema).unwrap().is_valid(&document)
}

fn eighty() -> u16 {
    80
}

fn password() -> String {
    "hunter2".into()
}

/// A "server".
#[derive(Reflect)]
#[serde(deny_unknown_fields)]
struct Server {
    /// Where it listens.
    #[serde(default = "eighty")]
    pub port: u16,
    #[serde(alias = "hostname")]
    pub host: String,
    pub weight: Option<NonZero<i8>>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    pub mirrors: Vec<Server>,
}

#[test]
fn a_schema_has_docs_defaults_and_ranges() {
    let schema = reading::<Server>();
    assert_eq!(schema["$schema"], "https://json-schema.org/draft/2020-12/schema");
    assert_eq!(schema["description"], r#"A "server"."#);
    assert_eq!(
        schema["properties"]["port"],
        json!({"description": "Where it listens.", "type": "integer", "minimum": 0, "maximum": 65535, "default": 80})
    );
    for (weight, is_valid) in [(-128, true), (0, false), (127, true), (128, false)] {
        assert_eq!(allows(&schema, json!({"host": "a", "weight": weight})), is_valid);
    }
}

#[test]
fn only_the_schema_for_reading_allows_aliases_and_absent_defaults() {
    let (reading, writing) = (reading::<Server>(), writing::<Server>());
    assert!(allows(&reading, json!({"hostname": "a"})) && !allows(&reading, json!({})));
    assert!(allows(&writing, json!({"port": 1, "host": "a", "weight": null})));
    assert!(!allows(&writing, json!({"port": 1, "hostname": "a", "weight": null})));
    assert!(!allows(&writing, json!({"host": "a", "weight": null})));
}

#[test]
fn a_recursive_type_is_checked_at_every_depth() {
    let nest =
        |host| json!([{"host": "a", "mirrors": [{"host": "b", "mirrors": [{"host": host}]}]}]);
    let schema = reading::<Vec<Server>>();
    assert!(allows(&schema, nest(json!("c"))) && !allows(&schema, nest(json!(1))));
}

#[test]
fn no_default_shows_a_secret() {
    #[derive(Reflect)]
    struct Plain {
        #[serde(default = "password")]
        pub word: String,
    }
    #[derive(Reflect)]
    struct Login {
        #[reflect(secret)]
        #[serde(default = "password")]
        pub own: String,
        #[reflect(secret)]
        pub inside: Vec<Plain>,
        #[reflect(secret)]
        #[serde(flatten)]
        pub flat: Plain,
    }
    fn login() -> Login {
        Login { own: password(), inside: Vec::new(), flat: Plain { word: password() } }
    }
    #[derive(Reflect)]
    struct Config {
        #[serde(default = "login")]
        pub login: Login,
    }
    assert_eq!(reading::<Plain>()["properties"]["word"]["default"], "hunter2");
    assert!(!reading::<Config>().to_string().contains("hunter2"));
}

#[test]
fn flattened_enums_and_options_keep_the_plain_fields_beside_them() {
    #[derive(Reflect)]
    enum Shape {
        Dot,
        Circle { radius: u8 },
    }
    #[derive(Reflect)]
    #[serde(deny_unknown_fields)]
    struct Drawn<T> {
        pub id: u8,
        #[serde(flatten)]
        pub shape: T,
    }
    let (needed, optional) = (writing::<Drawn<Shape>>(), writing::<Drawn<Option<Shape>>>());
    for shape in [Some(Shape::Dot), Some(Shape::Circle { radius: 1 }), None] {
        let is_there = shape.is_some();
        let written: Value =
            rtype::json::to_string(&Drawn { id: 1, shape }).unwrap().parse().unwrap();
        assert!(allows(&optional, written.clone()));
        assert_eq!(allows(&needed, written), is_there);
    }
    for wrong in
        [json!({"Dot": null}), json!({"id": 1, "Dot": 1}), json!({"id": 1, "Dot": null, "z": 1})]
    {
        assert!(!allows(&needed, wrong.clone()) && !allows(&optional, wrong));
    }
}

#[test]
fn types_of_one_name_have_a_definition_each() {
    mod other {
        #[derive(rtype::Reflect)]
        pub struct Server(pub bool);
    }
    let schema = reading::<(Server, other::Server)>();
    assert!(allows(&schema, json!([{"host": "a"}, true])));
    assert!(!allows(&schema, json!([{"host": "a"}, {"host": "a"}])));
}

#[test]
fn a_run_time_type_has_a_schema_and_a_type_without_a_form_has_none() {
    let field = FieldSpec::new("n", Type::of::<BTreeMap<u8, bool>>()).tag("json", "by,omitempty");
    let schema = schema::for_reading(Type::struct_of("Row", [field]).unwrap()).unwrap();
    let schema = schema.to_string().parse().unwrap();
    assert!(allows(&schema, json!({})) && allows(&schema, json!({"by": {"1": true}})));
    assert!(!allows(&schema, json!({"by": {"a": true}})));
    assert_eq!(schema::of::<Vec<*const u8>>().unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn a_definition_has_the_name_of_its_type_and_not_of_a_private_proxy() {
    type All = (
        std::time::Duration,
        std::time::SystemTime,
        std::ops::RangeInclusive<u8>,
        rust_decimal::Decimal,
        num_complex::Complex<f32>,
    );
    let schema = reading::<All>();
    let names = Vec::from_iter(schema["$defs"].as_object().unwrap().keys());
    assert_eq!(names, ["Complex_f32", "Decimal", "Duration", "RangeInclusive_u8", "SystemTime"]);
    assert!(!reading::<rust_decimal::Decimal>().to_string().contains("Given"));
    assert!(!writing::<serde_json::Value>().to_string().contains("Primitive"));
    assert_eq!(reading::<chrono::DateTime<chrono::Utc>>()["format"], "date-time");
}
