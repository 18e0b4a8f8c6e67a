//! `with`, `text` and `proxy` inside containers.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock};

use rtype::{Any, Error, ErrorKind, Kind, Reflect, Type, Value, ValueMut, deep_clone, deep_eq};

/// Types of another crate.
mod other {
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Point {
        pub x: i32,
    }

    #[derive(Clone, Debug, PartialEq)]
    pub struct Angle(pub u16);

    #[derive(Clone, Debug, PartialEq)]
    pub struct Node {
        pub children: Vec<Node>,
        pub next: Option<Box<Node>>,
    }
}
use other::{Angle, Node, Point};

#[derive(Reflect)]
#[reflect(remote = Point)]
struct PointDef {
    pub x: i32,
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

#[derive(Reflect)]
struct Mesh {
    #[reflect(with = PointDef)]
    pub points: Vec<Point>,
    #[reflect(with = PointDef)]
    pub named: BTreeMap<String, (u8, Option<Point>)>,
}

#[test]
fn an_element_is_stepped_into_and_set_from_a_plain_value() -> Result<(), Error> {
    let named = BTreeMap::from([("a".into(), (1, None))]);
    let mut mesh = Mesh { points: vec![Point { x: 1 }, Point { x: 2 }], named };
    let mut value = ValueMut::of(&mut mesh);
    value.reborrow().at("points[0].x")?.set_int(5)?;
    value.reborrow().at("points[1]")?.set(Any::opaque(Point { x: 6 }))?;
    value.reborrow().field("points")?.push(Any::opaque(Point { x: 7 }))?;
    value.reborrow().at(r#"named["a"].1"#)?.set_some(Any::opaque(Point { x: 8 }))?;
    let error = value.reborrow().at("points[0]")?.set(Any::opaque(Angle(0))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TypeMismatch);
    assert_eq!(value.value().at("points[2]")?.downcast::<Point>()?.x, 7);
    assert_eq!(mesh.points, [5, 6, 7].map(|x| Point { x }));
    assert_eq!(mesh.named["a"], (1, Some(Point { x: 8 })));
    Ok(())
}

#[test]
fn the_other_parts_stay_as_they_are() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Serials(#[reflect(text)] pub BTreeMap<String, (u64, Vec<String>)>);

    let named = Type::of::<Mesh>().field("named")?.ty();
    assert_eq!(named.name(), "BTreeMap<String, (u8, Option<Point>)>");
    assert_eq!(named.key()?, Type::of::<String>());
    assert_eq!(named.element()?.field(0)?.ty(), Type::of::<u8>());
    assert!(named.is_send());

    let serials = Type::of::<Serials>().field(0)?.ty();
    assert_eq!(serials.key()?, Type::of::<String>());
    assert_eq!(serials.element()?.field(0)?.ty().kind(), Kind::Opaque);
    assert_eq!(serials.element()?.field(1)?.ty(), Type::of::<Vec<String>>());
    assert_ne!(serials, Type::of::<BTreeMap<String, (u64, Vec<String>)>>());
    Ok(())
}

#[test]
fn a_private_container_is_read_only_all_the_way() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Sealed(#[reflect(with = PointDef)] Vec<Point>);

    let mut sealed = Sealed(vec![Point { x: 1 }]);
    let error = ValueMut::of(&mut sealed).at("0[0].x")?.set_int(2).unwrap_err();
    assert_eq!((error.kind(), sealed.0[0].x), (ErrorKind::ReadOnly, 1));
    Ok(())
}

#[test]
fn a_description_can_hold_itself() -> Result<(), Error> {
    #[derive(Reflect)]
    #[reflect(remote = Node)]
    struct NodeDef {
        #[reflect(with = NodeDef)]
        pub children: Vec<Node>,
        #[reflect(with = Self)]
        pub next: Option<Box<Node>>,
    }

    #[derive(Reflect)]
    struct Root(#[reflect(with = NodeDef)] pub Node);

    let leaf = Node { children: vec![], next: None };
    let root = Root(Node { children: vec![leaf.clone(); 2], next: Some(Box::new(leaf)) });
    assert_eq!(Value::of(&root).at("0.next.children")?.len()?, 0);
    assert_eq!(deep_clone(&root)?.0, root.0);
    Ok(())
}

#[cfg(feature = "json")]
mod wire {
    use rtype::json;

    use super::*;

    #[track_caller]
    fn round_trip<T: Reflect + 'static>(text: &str) {
        let value: T = json::from_str(text).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(json::to_string(&value).unwrap(), text);
        assert!(deep_eq(&deep_clone(&value).unwrap(), &value).unwrap(), "{text}");
        rtype::schema::of::<T>().unwrap();
        #[cfg(feature = "msgpack")]
        {
            let bytes = rtype::msgpack::to_vec(&value).unwrap();
            let data: Any = rtype::msgpack::from_slice(&bytes).unwrap();
            assert_eq!(json::to_string(&data).unwrap(), text);
            assert!(deep_eq(&rtype::msgpack::from_slice::<T>(&bytes).unwrap(), &value).unwrap());
        }
        #[cfg(feature = "serde")]
        assert_eq!(serde_json::to_string(&rtype::serde::Serde(&value)).unwrap(), text);
    }

    /// Each container, with what JSON has before and after its part, around `$ty`.
    macro_rules! each_container {
        ($then:ident $rule:tt $ty:ty, $text:expr) => {
            $then!($rule Option<$ty>, $text);
            $then!($rule Vec<$ty>, format!("[{}]", $text));
            $then!($rule HashMap<String, $ty>, format!(r#"{{"k":{}}}"#, $text));
            $then!($rule Rc<$ty>, $text);
            $then!($rule (String, $ty), format!(r#"["s",{}]"#, $text));
        };
    }

    macro_rules! check {
        ([$($rule:tt)*] $ty:ty, $text:expr) => {{
            #[derive(Reflect)]
            struct Field(#[reflect($($rule)*)] pub $ty);

            round_trip::<Field>(&$text);
        }};
    }

    macro_rules! nested {
        ($rule:tt $ty:ty, $text:expr) => {
            each_container!(check $rule $ty, $text);
        };
    }

    macro_rules! rarer {
        ($rule:tt $ty:ty, $text:expr) => {
            check!($rule Box<[VecDeque<[$ty; 1]>]>, format!("[[[{}]]]", $text));
            check!($rule Arc<Mutex<Box<RefCell<OnceLock<$ty>>>>>, $text);
            check!($rule BTreeMap<String, Cow<'static, [$ty]>>, format!(r#"{{"1":[{}]}}"#, $text));
        };
    }

    #[test]
    fn each_attribute_reaches_through_each_container() {
        each_container!(nested [with = PointDef] Point, r#"{"x":1}"#);
        each_container!(check [text] Option<u64>, r#""7""#);
        each_container!(check [proxy = Degrees] Vec<Angle>, "[90]");
        rarer!([with = PointDef] Point, r#"{"x":1}"#);
        rarer!([text] u8, r#""7""#);
        check!([text] BTreeSet<u8>, r#"["1","2"]"#);
    }

    #[test]
    fn a_proxy_for_the_whole_comes_first() {
        #[derive(Reflect)]
        struct Count(pub usize);

        impl From<&Vec<Angle>> for Count {
            fn from(angles: &Vec<Angle>) -> Self {
                Self(angles.len())
            }
        }

        impl From<Count> for Vec<Angle> {
            fn from(count: Count) -> Self {
                vec![Angle(0); count.0]
            }
        }

        check!([proxy = Count] Vec<Angle>, "2");
        check!([proxy = Count] Option<Vec<Angle>>, "2");
    }

    #[test]
    fn another_part_may_have_only_serde_code() {
        #[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        struct Label(String);

        check!([with = PointDef] Vec<(Label, Point)>, r#"[["a",{"x":1}]]"#);
    }

    #[test]
    fn a_generic_field_goes_by_its_bounds_and_errors_have_paths() {
        #[derive(Reflect, Debug)]
        struct Texts<T: std::fmt::Display + std::str::FromStr<Err: std::fmt::Display>> {
            #[reflect(text)]
            pub all: Vec<Option<T>>,
        }

        let error = json::from_str::<Texts<u8>>(r#"{"all": ["1", null, "x"]}"#).unwrap_err();
        assert_eq!((error.kind(), error.path().to_string()), (ErrorKind::Invalid, "all[2]".into()));
    }

    #[test]
    fn no_input_is_lent_to_a_part_that_the_derive_has_not_checked() {
        type Forever = &'static str;

        #[derive(Reflect, Debug)]
        struct Mixed<'a>(#[reflect(proxy = Degrees)] pub (Angle, Forever, &'a str));

        assert!(json::from_str_borrowed::<Mixed<'_>>(r#"[1, "a", "b"]"#).is_err());
    }
}

#[test]
fn a_setter_that_does_not_suit_a_text_field_names_one_that_does() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Serial(#[reflect(text)] pub u64);

    let mut serial = Serial(1);
    let mut field = ValueMut::of(&mut serial).field(0)?;
    for error in [field.set_int(2).unwrap_err(), field.set_str("2").unwrap_err()] {
        assert!(error.message().ends_with("use `set` or `set_parsed`"), "{error}");
    }
    field.set_parsed("2")?;
    assert_eq!(serial.0, 2);
    Ok(())
}
