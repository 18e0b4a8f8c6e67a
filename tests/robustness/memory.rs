//! JSON takes the memory that it must, in line with its size, and keeps none.

use std::collections::{BTreeMap, HashMap};

use rtype::json::{self, Decoder, Raw};
use rtype::{Any, Error, ErrorKind, Reflect, Type};

use crate::allocator::{Usage, measure};

#[derive(Reflect)]
#[reflect(open)]
struct Order {
    id: u64,
    note: Option<Box<str>>,
    lines: Vec<(String, f64, Vec<u32>)>,
    labels: BTreeMap<String, Loose>,
    events: Vec<Event>,
    #[serde(flatten)]
    origin: Event,
}

#[derive(Reflect)]
#[serde(tag = "t")]
enum Event {
    Placed { by: String },
    Sent,
}

#[derive(Reflect)]
#[serde(untagged)]
enum Loose {
    Number(u8),
    Text(String),
    List(Vec<Loose>),
}

#[derive(Reflect)]
struct Rest {
    #[serde(flatten)]
    pub rest: BTreeMap<String, u8>,
}

const ORDER: &str = r#"{"id":1,"note":"a","lines":[["b",0.5,[1,2,3]],["",1.0,[]]],"labels":{"k":["v",1]},"events":[{"t":"Sent"}],"t":"Placed","by":"c"}"#;

/// Measures the second run, since the first compiles plans.
fn warm<T>(mut run: impl FnMut() -> T) -> (T, Usage) {
    drop(run());
    measure(run)
}

#[test]
fn decoding_allocates_only_what_the_result_owns() {
    let (order, usage) = warm(|| json::from_str::<Order>(ORDER).unwrap());
    assert_eq!(usage.frees, 0);
    let ((), dropping) = measure(|| drop(order));
    assert_eq!((dropping.frees, -dropping.kept), (usage.allocations, usage.kept));
}

#[test]
fn decoding_what_owns_nothing_allocates_nothing() {
    #[derive(Reflect)]
    struct Point<'a> {
        pub name: &'a str,
        pub at: [f64; 2],
    }
    let text = r#"{"at": [1, 2.5], "unknown": [{"deep": "\n"}], "name": "a"}"#;
    assert_eq!(warm(|| json::from_str_borrowed::<Point<'_>>(text).unwrap()).1.allocations, 0);
}

#[test]
fn an_empty_map_takes_no_room_for_a_value() {
    let (map, usage) = warm(|| json::from_str::<BTreeMap<String, [u64; 1000]>>("{}").unwrap());
    assert_eq!((map.len(), usage.allocations), (0, 0));
}

#[test]
fn encoding_into_a_buffer_that_is_large_enough_allocates_nothing() {
    let (order, untyped) = (json::from_str::<Order>(ORDER), json::from_str::<Any>(ORDER));
    let (both, mut buffer) =
        ((order.unwrap(), untyped.unwrap()), Vec::with_capacity(2 * ORDER.len() + 3));
    let ((), usage) = warm(|| {
        buffer.clear();
        json::append(&mut buffer, &both).unwrap();
    });
    assert_eq!(buffer, format!("[{ORDER},{ORDER}]").as_bytes());
    assert_eq!(usage.allocations, 0);
}

fn list(len: usize, element: &str) -> String {
    format!("[{}]", vec![element; len].join(","))
}

fn object(len: usize) -> String {
    format!("{{{}}}", Vec::from_iter((0..len).map(|key| format!(r#""{key:09}":1"#))).join(","))
}

#[track_caller]
fn grows_in_line<I>(label: &str, input: fn(usize) -> I, work: impl Fn(&I)) {
    let [small, large] = [input(500), input(8 * 500)].map(|input| warm(|| work(&input)).1);
    assert_eq!((small.kept, large.kept), (0, 0), "{label}");
    // Eight times the input, with room for one more doubling of a buffer.
    assert!(large.total <= 16 * small.total, "{label}: {small:?}, then {large:?}");
    assert!(large.peak <= 16 * small.peak, "{label}: {small:?}, then {large:?}");
}

#[test]
#[cfg_attr(miri, ignore = "it needs an input that is too large for Miri")]
fn memory_grows_in_line_with_the_input_and_none_is_kept() {
    type Text = fn(usize) -> String;
    let cases: [(Type, Text); 9] = [
        (Type::of::<String>(), |len| format!("\"{}\"", "a\\n".repeat(len))),
        (Type::of::<f64>(), |len| format!("0.{}", "7".repeat(len))),
        (Type::of::<Vec<Vec<u8>>>(), |len| list(len, "[1]")),
        (Type::of::<Vec<Event>>(), |len| list(len, r#"{"by":"a","t":"Placed"}"#)),
        (Type::of::<Loose>(), |len| list(len, r#"["a"]"#)),
        (Type::of::<HashMap<String, u8>>(), object),
        (Type::of::<Rest>(), object),
        (Type::of::<Any>(), object),
        (Type::of::<Raw>(), object),
    ];
    for (ty, text) in cases {
        grows_in_line(&ty.to_string(), text, |text| {
            let there_and_back = |text| json::to_vec(json::from_str_as(ty, text)?.value());
            there_and_back(text).unwrap();
            there_and_back(&text[..text.len() - 1]).ok();
        });
    }
}

#[test]
#[cfg_attr(miri, ignore = "it needs an input that is too large for Miri")]
fn merging_and_patching_take_memory_in_line_with_the_input() {
    let changes = |label, input: fn(usize) -> [String; 2], change: fn(&mut Any, &str) -> _| {
        grows_in_line(label, input, |[target, patch]| {
            Result::<(), Error>::unwrap(change(&mut json::from_str(target).unwrap(), patch));
        });
    };
    changes("adding keys", |len| ["{}".into(), object(len)], json::merge);
    changes("removing keys", |len| [object(len), object(len).replace(":1", ":null")], json::merge);
    const MOVE: &str = r#"{"op":"move","from":"/0","path":"/-"}"#;
    changes("moving elements", |len| [list(2 * len, "[1]"), list(len, MOVE)], json::patch);
}

#[test]
#[cfg_attr(miri, ignore = "it needs an input that is too large for Miri")]
fn many_errors_under_a_long_key_on_a_long_line_do_not_each_copy_it() {
    let text = format!(r#"{{"{}":{}}}"#, "k".repeat(1 << 20), list(200, "true"));
    let (shown, usage) = warm(|| {
        let read = Decoder::new().collect_errors(true).decode::<BTreeMap<String, Vec<u8>>>(&text);
        read.unwrap_err().annotate(&text)
    });
    assert_eq!(shown.matches('^').count(), 100);
    assert!(shown.starts_with(&format!(r#"at `["{}…"][0]`"#, "k".repeat(256))));
    assert!(usage.total < 4 * text.len(), "{usage:?}");
}

#[cfg(feature = "serde")]
#[test]
fn a_length_that_a_format_only_claims_is_not_reserved() {
    use rtype::serde::Serde;
    use serde::Deserialize;
    use serde::de::value::{self, MapDeserializer, SeqDeserializer};

    /// Has one item, and claims millions.
    struct Boastful<T>(Option<T>);
    impl<T> Iterator for Boastful<T> {
        type Item = T;

        fn next(&mut self) -> Option<T> {
            self.0.take()
        }

        fn size_hint(&self) -> (usize, Option<usize>) {
            (1 << 24, Some(1 << 24))
        }
    }

    let (lens, usage) = warm(|| {
        let list = SeqDeserializer::<_, value::Error>::new(Boastful(Some(1u64)));
        let map = MapDeserializer::<_, value::Error>::new(Boastful(Some((1u64, 2u64))));
        let list = Serde::<Vec<u64>>::deserialize(list).unwrap().0;
        (list.len(), Serde::<HashMap<u64, u64>>::deserialize(map).unwrap().0.len())
    });
    assert_eq!(lens, (1, 1));
    assert!(usage.peak <= 2 << 20, "{usage:?}");
}

#[test]
#[cfg_attr(miri, ignore = "it needs an input that is too large for Miri")]
fn a_stream_and_a_writer_need_no_more_memory_for_more_values() {
    let peaks = [10_000, 40_000].map(|len| {
        let (lines, values) = ("[1, 2]\n".repeat(len), vec!["text"; len]);
        let read = || Decoder::new().lines::<Vec<u8>, _>(lines.as_bytes()).flatten().count();
        let (count, reading) = warm(read);
        assert_eq!(count, len);
        (reading.peak, warm(|| json::to_writer(std::io::sink(), &values).unwrap()).1.peak)
    });
    assert_eq!(peaks[0], peaks[1]);
}

#[test]
fn endless_input_is_refused_in_bounded_memory() {
    use std::io::{Read, repeat};

    let decoder = Decoder::new().max_size(1 << 16);
    let endless = || std::io::BufReader::new(b"\"".chain(repeat(b'a')));
    let (errors, usage) = measure(|| {
        [
            decoder.decode_reader::<String>(endless()),
            decoder.stream(endless()).next().unwrap(),
            decoder.lines(endless()).next().unwrap(),
        ]
    });
    assert_eq!(errors.map(|read| read.unwrap_err().kind()), [ErrorKind::TooLarge; 3]);
    assert!(usage.peak < 4 << 16, "{usage:?}");
}

/// A struct with two fields of the one before, `levels` times over.
fn doubled(leaf: Type, levels: usize) -> Type {
    (0..levels).fold(leaf, |ty, _| Type::struct_of("Pair", [("a", ty), ("b", ty)]).unwrap())
}

#[test]
fn an_empty_list_of_a_vast_struct_takes_little_memory_to_clone_compare_and_hash() {
    for levels in [20, 30] {
        let list = Type::list_of(doubled(Type::of::<u8>(), levels)).unwrap();
        let empty = list.default_value().unwrap();
        let ((), usage) = measure(|| {
            let copy = empty.value().deep_clone().unwrap();
            assert!(copy.value().deep_eq(empty.value()).unwrap());
            assert_eq!(copy.value().deep_hash().unwrap(), empty.value().deep_hash().unwrap());
        });
        assert!(usage.kept < 1 << 20, "{} bytes for {levels} levels", usage.kept);
    }
}

#[test]
#[cfg_attr(miri, ignore = "it needs an input that is too large for Miri")]
fn every_field_of_a_vast_struct_is_cloned_compared_and_hashed() {
    let original = doubled(Type::of::<String>(), 12).default_value().unwrap();
    for route in [["a"; 12], ["b"; 12]] {
        let mut changed = original.value().deep_clone().unwrap();
        changed.value_mut().at(&*route.join(".")).unwrap().set(String::from("new")).unwrap();
        let copy = changed.value().deep_clone().unwrap();
        for (other, is_same) in [(&changed, true), (&original, false)] {
            let [a, b] = [copy.value(), other.value()];
            assert_eq!(a.deep_eq(b).unwrap(), is_same);
            assert_eq!(a.deep_hash().unwrap() == b.deep_hash().unwrap(), is_same);
        }
    }
}
