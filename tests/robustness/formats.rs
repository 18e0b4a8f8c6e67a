//! A format that fails, panics or lies gives an error or wrong data, and nothing worse.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use rtype::format::{
    Bracket, Decoder, Emit, Encoder, Expected, Format, Input, Malformed, Scan, Tagged, Token, Width,
};
use rtype::{Any, Error, ErrorKind, Reflect};

use crate::allocator::measure;
use crate::support::faults::{Call, Fault, fallible_call, sweep};
use crate::support::scaled;

thread_local! {
    /// While it is set, one call in twelve lies.
    static LIES: RefCell<Option<Rng>> = const { RefCell::new(None) };
}

fn lie() -> Option<u8> {
    LIES.with_borrow_mut(|rng| rng.as_mut().and_then(|rng| (rng.u8(..12) == 0).then(|| rng.u8(..))))
}

/// A token is a letter and a byte, and text follows those.
#[derive(Default)]
struct Unreliable<const SELF_DESCRIBING: bool>;

impl<const S: bool> Format for Unreliable<S> {
    const SELF_DESCRIBING: bool = S;
}

impl<const S: bool> Scan for Unreliable<S> {
    fn token<'de>(input: &mut Input<'de>, _: Expected) -> Result<Token<'de>, Malformed> {
        fallible_call(Call::Other).map_err(Malformed::Invalid)?;
        let start = *input;
        let [mut letter, byte] = input.array()?;
        match lie().map(|lie| (lie % 8, lie / 8)) {
            Some((0, _)) => *input = start,
            Some((1, _)) => *input = Input::new(&[b'['; 4096]),
            Some((2, _)) => *input = Input::new(&[]),
            Some((3, _)) => return Ok(Token::Array(Some(usize::MAX - usize::from(byte % 2)))),
            Some((4, _)) => return Ok(Token::Text(Cow::Borrowed(b"\xFF is no UTF-8"))),
            Some((_, other)) => letter = b"nsbutx[{(<)#"[usize::from(other) % 12],
            None => {}
        }
        Ok(match letter {
            b'n' => Token::Null,
            b's' => Token::Some,
            b'b' => Token::Bool(byte != 0),
            b'u' => Token::Unsigned(byte.into()),
            b't' => Token::Text(input.take(byte.into())?.into()),
            b'x' => Token::Bytes(input.take(byte.into())?.into()),
            b'[' => Token::Array(Some(byte.into())),
            b'{' => Token::Map(Some(byte.into())),
            b'(' => Token::Array(None),
            b'<' => Token::Map(None),
            b')' => Token::End,
            _ => Token::Tag(byte.into()),
        })
    }
}

fn put(out: &mut Vec<u8>, letter: u8, byte: u8, text: &[u8]) -> Result<(), Error> {
    fallible_call(Call::Other).map_err(|reason| Error::new(ErrorKind::Invalid, reason))?;
    match lie() {
        Some(lie) if lie % 2 == 0 => *out = Vec::new(),
        Some(_) => out.truncate(out.len() / 2),
        None => out.extend([letter, byte].iter().chain(text)),
    }
    Ok(())
}

impl<const S: bool> Emit for Unreliable<S> {
    const CONTEXT_FREE: bool = true;
    const NEEDS_LENGTHS: bool = true;

    fn null(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        put(out, b'n', 0, &[])
    }

    fn some(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        put(out, b's', 0, &[])
    }

    fn boolean(&mut self, out: &mut Vec<u8>, value: bool) -> Result<(), Error> {
        put(out, b'b', value.into(), &[])
    }

    fn unsigned(&mut self, out: &mut Vec<u8>, value: u64, _: Width) -> Result<(), Error> {
        put(out, b'u', value as u8, &[])
    }

    fn signed(&mut self, out: &mut Vec<u8>, value: i64, _: Width) -> Result<(), Error> {
        put(out, b'u', value as u8, &[])
    }

    fn f64(&mut self, _: &mut Vec<u8>, _: f64) -> Result<(), Error> {
        Err(Error::new(ErrorKind::Unsupported, "no floats"))
    }

    fn text(&mut self, out: &mut Vec<u8>, text: &str) -> Result<(), Error> {
        put(out, b't', text.len() as u8, text.as_bytes())
    }

    fn bytes(&mut self, out: &mut Vec<u8>, bytes: &[u8]) -> Result<(), Error> {
        put(out, b'x', bytes.len() as u8, bytes)
    }

    fn open(
        &mut self,
        out: &mut Vec<u8>,
        bracket: Bracket,
        len: Option<usize>,
    ) -> Result<(), Error> {
        put(out, if bracket == Bracket::Array { b'[' } else { b'{' }, len.unwrap() as u8, &[])
    }
}

#[derive(Reflect, Debug, PartialEq)]
enum Event {
    Idle,
    Said(String),
    Pair(String, Box<u8>),
    Moved { to: String, by: Option<String> },
}

#[derive(serde::Serialize, serde::Deserialize, Debug, PartialEq)]
enum Foreign {
    Named { names: Vec<String>, flag: Option<bool> },
}

#[derive(Reflect, Debug, PartialEq)]
struct Fixed {
    pub name: String,
    pub rows: Vec<[String; 2]>,
    pub table: BTreeMap<(u8, String), Option<Box<Event>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub absent: Option<String>,
    pub events: Vec<Event>,
    pub foreign: Foreign,
    pub units: Vec<()>,
}

#[derive(Reflect, Debug, PartialEq)]
#[serde(tag = "kind")]
enum Shape {
    Label {
        text: String,
    },
    #[serde(untagged)]
    Lines(Vec<String>),
}

#[derive(Reflect, Debug, PartialEq)]
struct Described {
    #[serde(flatten)]
    pub fixed: Fixed,
    pub shapes: Vec<Shape>,
    #[serde(flatten)]
    pub rest: BTreeMap<String, String>,
}

fn fixed() -> Fixed {
    let text = || String::from("text");
    Fixed {
        name: text(),
        rows: vec![[text(), text()], [text(), text()]],
        table: [((1, text()), Some(Event::Said(text()).into())), ((2, text()), None)].into(),
        absent: None,
        events: vec![
            Event::Idle,
            Event::Said(text()),
            Event::Pair(text(), 7.into()),
            Event::Moved { to: text(), by: Some(text()) },
        ],
        foreign: Foreign::Named { names: vec![text()], flag: Some(true) },
        units: vec![(); 3],
    }
}

fn described() -> Described {
    let shapes = vec![Shape::Label { text: "a".into() }, Shape::Lines(vec!["b".into()])];
    Described { fixed: fixed(), shapes, rest: [("more".into(), "c".into())].into() }
}

/// Runs `work` until the caches are full, and checks that it then keeps no memory.
fn keeps_nothing<T>(label: impl Debug, mut work: impl FnMut() -> T) -> T {
    let (outcome, _) = measure(&mut work);
    let usage = measure(|| drop(work())).1;
    assert_eq!(usage.kept, 0, "{label:?}");
    assert!(usage.peak < 4 << 20, "{label:?} took {} bytes", usage.peak);
    outcome
}

fn survives_faults<const S: bool, T: Reflect + PartialEq + Debug + 'static>(value: &T) {
    let (encoder, decoder) = (Encoder::<Unreliable<S>>::new(), Decoder::<Unreliable<S>>::new());
    let bytes = encoder.to_vec(value).unwrap();
    assert_eq!(&decoder.decode::<T>(&bytes).unwrap(), value);
    for fault in [Fault::Error, Fault::Panic] {
        let struck = sweep(fault, |trial| {
            let (label, mut buffer) = (trial.clone(), Vec::with_capacity(4096));
            let written = keeps_nothing(&label, || {
                buffer.clear();
                buffer.push(b'>');
                trial.run(|| encoder.append(&mut buffer, value).is_ok())
            });
            assert_eq!(written == Some(true), !trial.has_struck, "{label:?}");
            assert!(buffer[0] == b'>' && (written != Some(false) || buffer.len() == 1));
        });
        assert!(struck > 30);
        let struck = sweep(fault, |trial| {
            let label = trial.clone();
            let read = keeps_nothing(&label, || trial.run(|| decoder.decode::<T>(&bytes).is_ok()));
            assert_eq!(read.is_none(), trial.has_struck && fault == Fault::Panic, "{label:?}");
        });
        assert!(struck > 30);
    }
}

#[test]
fn a_failure_or_panic_at_any_token_loses_nothing() {
    survives_faults::<false, _>(&fixed());
    survives_faults::<true, _>(&fixed());
    survives_faults::<true, _>(&described());
}

/// How many of the readings were refused.
fn survives_lies<const S: bool, T: Reflect + Debug + 'static>(
    value: &(impl Reflect + 'static),
) -> u64 {
    let (encoder, decoder) = (Encoder::<Unreliable<S>>::new(), Decoder::<Unreliable<S>>::new());
    let bytes = encoder.to_vec(value).unwrap();
    let refusals = (0..scaled(1500, 100)).map(|seed| {
        let work = || {
            LIES.set(Some(Rng::with_seed(seed)));
            _ = encoder.to_vec(value);
            let read = decoder.collect_errors(seed % 3 == 0).decode::<T>(&bytes);
            let streamed = decoder.stream::<T, _>(&*bytes).take(1000).count();
            LIES.set(None);
            // Text that is no UTF-8 would show here.
            assert!(streamed < 1000 && str::from_utf8(format!("{read:?}").as_bytes()).is_ok());
            read.is_err()
        };
        let outcome = catch_unwind(AssertUnwindSafe(|| keeps_nothing(seed, work)));
        u64::from(outcome.unwrap_or_else(|_| panic!("broken by seed {seed}")))
    });
    refusals.sum()
}

#[test]
fn lies_give_errors_or_wrong_data_and_no_panic() {
    assert!(survives_lies::<false, Fixed>(&fixed()) > 0);
    assert!(survives_lies::<true, Fixed>(&fixed()) > 0);
    assert!(survives_lies::<true, Described>(&described()) > 0);
    assert!(survives_lies::<true, Any>(&described()) > 0);
}

#[test]
fn a_refused_token_has_its_path() {
    #[derive(Reflect)]
    struct Reading {
        levels: Vec<Option<f64>>,
    }
    let error =
        Encoder::<Unreliable<true>>::new().to_vec(&Reading { levels: vec![None, Some(0.5)] });
    assert_eq!(error.unwrap_err().to_string(), "at `levels[1]`: no floats");
}

#[test]
fn lists_of_nothing_cannot_claim_more_than_the_input_allows() {
    let decoder = Decoder::<Unreliable<false>>::new();
    let claims = |lists: u8| [&[b'[', lists], &*[b'[', 255].repeat(lists.into())].concat();
    assert_eq!(decoder.decode::<Vec<Vec<()>>>(claims(3)).unwrap(), [[(); 255]; 3]);
    let many = [&[b'[', 2], &*claims(255).repeat(2)].concat();
    assert_eq!(decoder.decode::<Vec<Vec<Vec<()>>>>(many).unwrap_err().kind(), ErrorKind::Syntax);
}

#[test]
fn a_field_that_is_skipped_one_way_cannot_be_read_by_position() {
    #[derive(Reflect, Debug)]
    struct Uneven {
        #[serde(skip_deserializing)]
        pub written: u8,
        #[serde(skip_serializing)]
        pub read: u8,
    }
    let bytes =
        Encoder::<Unreliable<false>>::new().to_vec(&Uneven { written: 1, read: 2 }).unwrap();
    let error = Decoder::<Unreliable<false>>::new().decode::<Uneven>(bytes).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
}

#[test]
fn the_limit_on_a_prefix_is_for_that_value() {
    let decoder = Decoder::<Unreliable<true>>::new().max_size(4);
    assert_eq!(decoder.decode_prefix::<u8>(b"u\x01u\x02u\x03").unwrap(), (1, &b"u\x02u\x03"[..]));
    for long in [&b"t\x03abc"[..], b"t\x07abcdefg"] {
        assert_eq!(decoder.decode_prefix::<String>(long).unwrap_err().kind(), ErrorKind::TooLarge);
    }
}

#[test]
fn a_key_that_is_passed_over_keeps_to_the_limit_on_depth() {
    #[derive(Reflect, Debug)]
    struct Nothing {}
    let keyed = |depth| [b"{\x01".repeat(depth), b"n\0".repeat(depth + 1)].concat();
    let decoder = Decoder::<Unreliable<true>>::new();
    decoder.decode::<Nothing>(keyed(100)).unwrap();
    assert_eq!(decoder.decode::<Nothing>(keyed(1000)).unwrap_err().kind(), ErrorKind::TooDeep);
}

#[test]
fn keys_of_any_type_are_repeated_only_if_they_are_equal() {
    let key = |last| [&*b"[\x01".repeat(70), &[b'u', last], b"n\0"].concat();
    let map = |first, second| [b"{\x02".to_vec(), key(first), key(second)].concat();
    let decoder = Decoder::<Unreliable<true>>::new().deny_repeated_keys(true);
    decoder.decode::<Any>(map(1, 2)).unwrap();
    assert_eq!(decoder.decode::<Any>(map(1, 1)).unwrap_err().kind(), ErrorKind::Duplicate);
}

#[test]
fn the_tag_of_a_null_is_kept_inside_an_option() {
    let decoder = Decoder::<Unreliable<true>>::new();
    assert_eq!(decoder.decode::<Option<Tagged>>(b"#\x06n\0").unwrap().unwrap().tag, 6);
    assert!(decoder.decode::<Option<Any>>(b"#\x06n\0").unwrap().is_some());
    assert_eq!(decoder.decode::<Option<u8>>(b"#\x06n\0").unwrap(), None);
}

#[test]
fn a_token_is_not_cut_where_a_reader_pauses() {
    /// Words between spaces.
    struct Words;

    impl Format for Words {}

    impl Scan for Words {
        fn token<'de>(input: &mut Input<'de>, _: Expected) -> Result<Token<'de>, Malformed> {
            Self::padding(input);
            let len = input.rest().iter().take_while(|&&byte| byte != b' ').count();
            Ok(Token::Text(input.take(len.max(1))?.into()))
        }

        fn padding(input: &mut Input<'_>) {
            *input = Input::new(input.rest().trim_ascii_start());
        }
    }

    let (decoder, long) = (Decoder::<Words>::new(), "a".repeat(1000));
    assert_eq!(decoder.decode_reader::<String>(long.as_bytes()).unwrap(), long);
    for (capacity, text) in (1..9).flat_map(|it| [(it, "one three two"), (it, "one three two ")]) {
        let words = decoder.stream(std::io::BufReader::with_capacity(capacity, text.as_bytes()));
        assert_eq!(words.collect::<Result<Vec<String>, _>>().unwrap(), ["one", "three", "two"]);
    }
}

#[test]
fn a_field_goes_by_its_name_in_bytes_and_an_unknown_index_is_shown() {
    #[derive(Reflect, Debug)]
    #[serde(deny_unknown_fields)]
    struct Limits {
        pub a: Option<u8>,
    }
    let decoder = Decoder::<Unreliable<true>>::new();
    assert_eq!(decoder.decode::<Limits>(b"{\x01x\x01au\x05").unwrap().a, Some(5));
    let error = decoder.decode::<Limits>(b"{\x01u\x07u\x05").unwrap_err();
    assert!(error.message().starts_with(r#"`Limits` has no key "7""#), "{error}");
}
