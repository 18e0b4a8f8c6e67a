//! Paths and tag strings.

use std::collections::BTreeMap;

use rtype::{Error, ErrorKind, Path, Reflect, Segment, TagString, Value, ValueMut};

use crate::support::scaled;
use crate::{error, kind};

#[derive(Reflect)]
struct Config {
    pub servers: Vec<Option<Box<Server>>>,
    pub labels: BTreeMap<String, BTreeMap<i8, (u8, u8)>>,
}

#[derive(Reflect)]
struct Server {
    pub port: u16,
}

fn config() -> Config {
    let labels = BTreeMap::from([("a.b".into(), BTreeMap::from([(-1, (1, 2)), (3, (4, 5))]))]);
    Config { servers: vec![Some(Box::new(Server { port: 80 })), None], labels }
}

#[test]
fn a_path_leads_through_fields_elements_options_pointers_and_keys() -> Result<(), Error> {
    let mut config = config();
    ValueMut::of(&mut config).at("servers[0].port")?.set_int(81)?;
    let cases =
        [("servers[0].port", 81), (r#"labels["a.b"][-1].1"#, 2), (r#".labels."a.b"[3][0]"#, 4)];
    for (text, number) in cases {
        assert_eq!(Value::of(&config).at(text)?.to_i64()?, number);
        assert_eq!(Value::of(&config).at(text.parse::<Path>()?)?.to_i64()?, number);
    }
    assert_eq!(Value::of(&config).at("")?.address(), Value::of(&config).address());
    Ok(())
}

#[test]
fn an_error_tells_how_far_the_path_got() {
    let message = |path| error(Value::of(&config()).at(path)).to_string();
    assert_eq!(
        message("servers[0].prot"),
        "at `servers[0]`: `Server` has no field `prot`; did you mean `port`?"
    );
    assert_eq!(message("servers[1].port"), "at `servers[1]`: the `Option<Box<Server>>` is `None`");
    assert_eq!(message("labels.x"), r#"at `labels`: the map has no key "x""#);
    assert_eq!(message("servers[0"), "expected `]` at character 10 of the path");
}

#[test]
fn malformed_and_huge_paths_are_refused() {
    for text in ["a..b", "a.", "[]", "a[0]b", "[\"a]", r#"["\q"]"#, r#"["\u{d800}"]"#, "a b", "]"] {
        assert_eq!(kind(text.parse::<Path>()), ErrorKind::Syntax, "{text}");
    }
    assert_eq!(kind(".a".repeat(40_000).parse::<Path>()), ErrorKind::TooLarge);
}

fn noise(random: &mut fastrand::Rng, alphabet: &str, longest: usize) -> String {
    let letters: Vec<char> = alphabet.chars().collect();
    (0..random.usize(..=longest)).map(|_| letters[random.usize(..letters.len())]).collect()
}

const AWKWARD: &str = "a0-_.[]\"\\'u{} :\n\0é\u{301}\u{a0}🦀";

#[test]
fn any_path_prints_as_text_that_parses_back() -> Result<(), Error> {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..scaled(2000, 30) {
        let segments = (0..random.usize(..4)).map(|_| match random.u8(..3) {
            0 => Segment::field(noise(&mut random, AWKWARD, 4)),
            1 => Segment::key(noise(&mut random, AWKWARD, 4)),
            _ => Segment::Index(random.usize(..)),
        });
        let path: Path = segments.collect();
        assert_eq!(path.to_string().parse::<Path>()?, path);
    }
    Ok(())
}

#[test]
fn any_text_is_a_path_or_a_syntax_error() -> Result<(), Error> {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..scaled(5000, 50) {
        match noise(&mut random, AWKWARD, 8).parse::<Path>() {
            Ok(path) => assert_eq!(path.to_string().parse::<Path>()?, path),
            Err(error) => assert_eq!(error.kind(), ErrorKind::Syntax),
        }
    }
    Ok(())
}

#[test]
fn a_tag_string_ends_at_its_first_malformed_pair() {
    let tags = TagString::new(r#"a:"\x41\101\u00e9\"" bad:"\q" a:"second" b: c:"lost""#);
    assert_eq!(tags.iter().collect::<Vec<_>>(), [("a", "AAé\"".into()), ("a", "second".into())]);
    assert_eq!([tags.get("bad"), tags.get("c")], [None, None]);
}

#[test]
fn a_tag_value_of_any_text_reads_back() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..scaled(2000, 30) {
        let value = noise(&mut random, AWKWARD, 6);
        let quoted = value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
        assert_eq!(
            TagString::new(&format!("key:\"{quoted}\"")).get("key").as_deref(),
            Some(&*value)
        );
    }
}

#[test]
fn a_text_leads_where_its_parsed_path_does() {
    #[derive(Reflect)]
    struct Node {
        a: Vec<Node>,
        é: u8,
    }
    let node = |a| Node { a, é: 0 };
    let root = node(vec![node(vec![node(vec![])]), node(vec![])]);
    let pieces = ["a", ".a", ".é", ".", "[0]", "[01]", "[2]", "[]", "[", "]", "[+1]", "\"a\"", " "];
    let too_large = "[18446744073709551616]";
    let (mut random, mut found) = (fastrand::Rng::with_seed(1), 0);
    for round in 0..scaled(8000, 200) {
        let piece = |_| *pieces.get(random.usize(..=pieces.len())).unwrap_or(&too_large);
        let text: String = (0..=round % 4).map(piece).collect();
        let by_text = Value::of(&root).at(&text).map(Value::address);
        found += usize::from(by_text.is_ok());
        match text.parse::<Path>() {
            Ok(path) => {
                let by_path = Value::of(&root).at(&path).map(Value::address);
                assert_eq!(format!("{by_text:?}"), format!("{by_path:?}"), "{text}");
            }
            Err(_) => assert!(by_text.is_err(), "{text}"),
        }
    }
    assert!(found > scaled(100, 0), "only {found} texts led anywhere");
}
