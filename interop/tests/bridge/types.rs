//! Types that serde's derives do not have.

use std::cell::Cell;
use std::collections::BTreeMap;

use rtype::json::{self, Raw};
use rtype::serde::{Seed, Serde};
use rtype::{Any, Error, FieldSpec, Reflect, Registry, Type, Value};
use serde::de::{DeserializeOwned, DeserializeSeed};

use crate::{copies, json_error, postcard_copy, round_trip};

#[test]
fn a_type_that_is_made_at_run_time_goes_through_every_format() -> Result<(), Error> {
    let (text, byte) = (Type::of::<String>(), Type::of::<u8>());
    let pair = Type::tuple_of([text, Type::option_of(byte)?])?;
    let row = Type::struct_of(
        "Row",
        [
            FieldSpec::new("id", Type::pointer_to(byte)?).tag("json", "row_id"),
            FieldSpec::new("pairs", Type::list_of(pair)?),
            FieldSpec::new("grid", Type::list_of(Type::array_of(byte, 2)?)?),
            FieldSpec::new("by_name", Type::map_of(text, Type::list_of(text)?)?),
        ],
    )?;
    let source = r#"{"row_id":1,"pairs":[["a",2]],"grid":[[3,4]],"by_name":{"b":["c"]}}"#;
    let (value, seed) = (json::from_str_as(row, source)?, Seed::new(row));
    assert_eq!(serde_json::to_string(&Serde(&value)).unwrap(), source);
    for copy in copies(value.value(), seed).into_iter().chain([postcard_copy(value.value(), seed)])
    {
        assert_eq!((copy.ty(), json::to_string(&copy)?.as_str()), (row, source));
    }
    Ok(())
}

#[test]
fn a_trait_object_is_read_only_from_a_registry() -> Result<(), Error> {
    #[rtype::interface]
    trait Area {
        fn area(&self) -> u32;
    }
    #[derive(Reflect)]
    #[reflect(implements(Area))]
    struct Square(pub u32);
    impl Area for Square {
        fn area(&self) -> u32 {
            self.0 * self.0
        }
    }
    #[derive(Reflect)]
    struct Plot {
        pub shapes: Vec<Box<dyn Area>>,
    }

    let (plot, mut registry) = (Plot { shapes: vec![Box::new(Square(3))] }, Registry::new());
    let (text, seed) = (json::to_string(&plot)?, Seed::new(Type::of::<Plot>()));
    assert_eq!(serde_json::to_string(&Serde(&plot)).unwrap(), text);
    let refusal = |seed: Seed<'_>| {
        seed.deserialize(&mut serde_json::Deserializer::from_str(&text)).unwrap_err().to_string()
    };
    assert!(refusal(seed).contains("only with a registry"));
    assert!(refusal(seed.registry(&registry)).contains("Square"));
    registry.add::<Square>();
    let (value, seed) = (Value::of(&plot), seed.registry(&registry));
    for copy in copies(value, seed).into_iter().chain([postcard_copy(value, seed)]) {
        assert_eq!(copy.take::<Plot>()?.shapes[0].area(), 9);
    }
    Ok(())
}

#[test]
fn a_type_can_have_serdes_traits_through_the_bridge() {
    #[derive(Reflect, Debug, PartialEq)]
    #[reflect(serde)]
    #[serde(rename_all = "UPPERCASE")]
    struct Page<T> {
        pub items: Vec<T>,
    }
    #[derive(Reflect, Debug, PartialEq)]
    #[reflect(serde)]
    struct Word<'a>(pub &'a str);

    fn handler<T: serde::Serialize + DeserializeOwned>(body: &str) -> String {
        serde_json::to_string(&serde_json::from_str::<T>(body).unwrap()).unwrap()
    }
    assert_eq!(handler::<Page<u8>>(r#"{ "ITEMS": [1] }"#), r#"{"ITEMS":[1]}"#);
    assert_eq!(serde_json::from_str::<Word<'_>>(&String::from(r#""a""#)).unwrap(), Word("a"));
}

#[test]
fn other_peoples_types_and_collections_go_through_every_format() {
    mod elsewhere {
        #[derive(Debug, PartialEq)]
        pub struct Point {
            pub x: u8,
        }
        #[derive(Debug, PartialEq)]
        pub struct Angle(pub(super) u16);
        #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        pub struct Token(pub(super) char);
    }
    use elsewhere::{Angle, Point, Token};

    #[derive(Reflect)]
    #[reflect(remote = Point)]
    struct PointDef {
        #[serde(rename = "left")]
        pub x: u8,
    }
    #[derive(Reflect)]
    struct Degrees(pub u16);
    impl From<&Angle> for Degrees {
        fn from(angle: &Angle) -> Self {
            Self(angle.0)
        }
    }
    impl From<Degrees> for Angle {
        fn from(degrees: Degrees) -> Self {
            Self(degrees.0)
        }
    }
    #[derive(Reflect, Debug, Default, PartialEq)]
    #[reflect(list)]
    struct Stack(Vec<u8>);
    impl rtype::List for Stack {
        type Item = u8;
        fn len(&self) -> usize {
            self.0.len()
        }
        fn get(&self, index: usize) -> Option<&u8> {
            self.0.get(index)
        }
        fn get_mut(&mut self, index: usize) -> Option<&mut u8> {
            self.0.get_mut(index)
        }
        fn iter_mut(&mut self) -> impl Iterator<Item = &mut u8> {
            self.0.iter_mut()
        }
        fn insert(&mut self, index: usize, item: u8) {
            self.0.insert(index, item);
        }
        fn remove(&mut self, index: usize) -> Option<u8> {
            Some(self.0.remove(index))
        }
    }
    #[derive(Reflect, Debug, PartialEq)]
    struct Scene {
        #[reflect(with = PointDef)]
        pub at: Point,
        #[reflect(proxy = Degrees)]
        pub turn: Angle,
        #[reflect(serde)]
        pub tokens: Vec<Token>,
        pub stack: Stack,
    }

    round_trip(
        Scene {
            at: Point { x: 1 },
            turn: Angle(2),
            tokens: vec![Token('t')],
            stack: Stack(vec![3]),
        },
        r#"{"at":{"left":1},"turn":2,"tokens":["t"],"stack":[3]}"#,
    );
}

#[test]
fn gos_tags_and_embedding_hold_in_every_format() {
    #[derive(Reflect, Debug, PartialEq)]
    struct Audit {
        #[tag(json = "rev,string")]
        pub revision: u32,
    }
    #[derive(Reflect, Debug, PartialEq)]
    struct User {
        #[reflect(embed)]
        pub audit: Box<Audit>,
        #[tag(json = "-")]
        pub cache: u8,
        pub name: String,
    }
    let user = User { audit: Box::new(Audit { revision: 7 }), cache: 0, name: "a".into() };
    round_trip(user, r#"{"rev":"7","name":"a"}"#);
}

#[test]
fn untyped_and_raw_data_go_through_formats_that_describe_themselves() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Open {
        pub raw: Raw,
        #[serde(flatten)]
        pub rest: Any,
    }
    let source = r#"{"raw":[1,true],"a":-1.5,"b":{"c":"d"}}"#;
    let open: Open = json::from_str(source)?;
    for copy in copies(Value::of(&open), Seed::new(Type::of::<Open>())) {
        assert_eq!(json::to_string(&copy)?, source);
    }
    Ok(())
}

#[test]
fn privacy_validators_and_secrets_hold() {
    #[derive(Reflect, Debug)]
    struct Closed {
        len: usize,
    }
    #[derive(Reflect, Debug)]
    struct Login {
        #[reflect(validate = is_odd)]
        pub port: u8,
        #[reflect(secret)]
        pub pins: Vec<u8>,
    }
    #[derive(Reflect, Debug)]
    struct Vault {
        #[reflect(secret)]
        pub pins: BTreeMap<u8, u8>,
    }
    fn is_odd(port: &u8) -> Result<(), &'static str> {
        if port % 2 == 1 { Ok(()) } else { Err("it is even") }
    }

    assert_eq!(serde_json::to_string(&Serde(Closed { len: 1 })).unwrap(), r#"{"len":1}"#);
    assert!(json_error::<Vec<Closed>>("[]").contains("`len` is private"));
    for text in [r#"{"port":2,"pins":[]}"#, "[2,[]]"] {
        assert!(json_error::<Login>(text).contains("it is even"));
    }
    for text in [r#"{"port":1,"pins":[4711]}"#, "[1,[4711]]"] {
        assert!(!json_error::<Login>(text).contains("4711"));
    }
    assert!(!json_error::<Vec<Vault>>(r#"[[{"4711":1}]]"#).contains("4711"));
}

thread_local!(static ALIVE: Cell<isize> = const { Cell::new(0) });

#[derive(Reflect, Debug)]
#[serde(from = "u8")]
struct Counted(pub u8);

impl From<u8> for Counted {
    fn from(byte: u8) -> Self {
        ALIVE.set(ALIVE.get() + 1);
        assert_ne!(byte, 99, "a fault in the user's code: {:?}", Self(0).0);
        Self(byte)
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        ALIVE.set(ALIVE.get() - 1);
    }
}

#[test]
fn whatever_is_read_before_a_failure_is_dropped_once() {
    #[derive(Reflect, Debug)]
    struct Mixed {
        pub pairs: Vec<(Counted, Option<Counted>)>,
        pub array: [Counted; 2],
        pub by_number: BTreeMap<u8, Counted>,
        #[serde(default)]
        pub tail: Vec<Counted>,
    }
    let text = r#"[[[1,1],[1,null]],[1,1],{"2":1},[1]]"#;
    let read = |text: &str| {
        let is_read =
            std::panic::catch_unwind(|| serde_json::from_str::<Serde<Mixed>>(text).is_ok());
        assert_eq!(ALIVE.get(), 0, "{text}");
        is_read.unwrap_or(false)
    };
    assert!(read(text) && read("[[],[1,1],{}]") && !read("[[],[1,1]]"));
    for at in 0..text.len() {
        let (before, after) = text.split_at(at);
        assert!(!read(before));
        read(&format!("{before},1{after}"));
        assert!(!after.starts_with('1') || !read(&format!("{before}99{}", &after[1..])));
    }
}
