//! The two small languages: paths and Go's tag strings.

use std::collections::BTreeMap;
use std::fmt::Write;

use rtype::{
    Any, Error, ErrorKind, FieldSpec, Path, Reflect, Segment, TagString, Type, Value, ValueMut,
};

use super::dice::Dice;

#[derive(Reflect, Default)]
#[reflect(open)]
struct Root {
    a: Vec<(u8, Option<Box<Root>>)>,
    b: BTreeMap<String, Any>,
    c: BTreeMap<i8, Result<[u8; 2], String>>,
    #[reflect(embed)]
    d: Option<Box<Embedded>>,
}

#[derive(Reflect)]
struct Embedded {
    pub é: u8,
    x: u8,
}

fn root() -> Root {
    Root {
        a: vec![(1, Some(Box::default())), (2, None)],
        b: [("a".into(), Any::new(vec![1])), ("\n".into(), Any::empty())].into(),
        c: [(-1, Ok([1, 2])), (0, Err("no".into()))].into(),
        d: Some(Box::new(Embedded { é: 1, x: 2 })),
    }
}

#[rustfmt::skip]
const PATH_PIECES: &[&str] = &[
    ".a", ".b", ".c", ".d", ".é", ".x", ".0", ".1", "[0]", "[1]", "[-1]", "[\"a\"]", "[\"\\n\"]",
    "a", ".", "[", "]", "\"", "\\", "\\u{", "}", "d800", "18446744073709551616",
];

/// A path prints as it parses, and leads to one place by every route.
pub fn paths(bytes: &[u8]) {
    let dice = &mut Dice(bytes);
    let (text, mut root) = (dice.text(PATH_PIECES), root());
    let odd = Path::from_iter([Segment::field(text.clone()), Segment::key(text.clone())]);
    assert_eq!(odd.to_string().parse::<Path>().unwrap(), odd);

    let place = |found: Result<Value<'_>, Error>| found.ok().map(|it| (it.ty(), it.address()));
    let found = place(Value::of(&root).at(&text));
    let path = match text.parse::<Path>() {
        Ok(path) => path,
        Err(error) => return assert_eq!((error.kind(), found), (ErrorKind::Syntax, None)),
    };
    assert_eq!(path.to_string().parse::<Path>().unwrap(), path);
    assert_eq!(place(Value::of(&root).at(&path)), found, "{text}");
    assert_eq!(place(ValueMut::of(&mut root).at(&path).map(Value::from)), found, "{text}");
    let prepared = Type::of::<Root>().prepare(&path);
    assert_eq!(place(prepared.and_then(|it| it.get(Value::of(&root)))), found, "{text}");
}

#[rustfmt::skip]
const TAG_PIECES: &[&str] = &[
    "json:\"", "a:\"", "\" ", "\"", ":", " ", "a", "é", "-", ",", ",omitempty", ",omitzero",
    ",string", "\\", "\\\"", "\\n", "\\x", "\\u", "\\U", "00", "e9", "d8", "\\377", "\n",
];

/// The pairs of a tag string survive being written again, and any of them can name a JSON key.
pub fn tags(bytes: &[u8]) {
    let dice = &mut Dice(bytes);
    let text = dice.pick(&["", "json:\""]).to_owned() + &dice.text(TAG_PIECES) + "\"";
    let tags = TagString::new(&text);
    let mut written = String::new();
    for (key, value) in tags.iter() {
        let escaped = value.bytes().map(|byte| format!("\\x{byte:02x}"));
        write!(written, "{key}:\"{}\" ", String::from_iter(escaped)).unwrap();
        let first = tags.iter().find(|&(found, _)| found == key).map(|(_, value)| value);
        // An earlier pair with a bad escape hides the later ones, as in Go.
        assert!(tags.get(key) == first || tags.get(key).is_none() && text.contains(['\\', '\n']));
    }
    assert!(TagString::new(&written).iter().eq(tags.iter()), "{text}");

    let field = FieldSpec::new("field", Type::of::<u8>()).tags(tags);
    let mut value = Type::struct_of("Tagged", [field]).unwrap().default_value().unwrap();
    value.value_mut().field(0).unwrap().set_int(7).unwrap();
    let encoded = rtype::json::to_string(value.value()).unwrap();
    let is_left_out = serde_json::from_str::<serde_json::Map<_, _>>(&encoded).unwrap().is_empty();
    let decoded = rtype::json::from_str_as(value.ty(), &encoded).unwrap();
    assert_eq!(decoded.value().deep_eq(value.value()).unwrap(), !is_left_out, "{text}");
}
