//! Neither a length that is only claimed nor deep nesting takes much memory or stack.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use rtype::cbor::{self, Cbor};
use rtype::format::{Bytes, Decoder, Encoder, Pairs};
use rtype::msgpack::MessagePack;
use rtype::{Any, ErrorKind, Reflect, Type};

use super::{Binary, Event, Loose, Nothing, Order, order};
use crate::allocator::measure;

in_both_formats! {
    nested_claims_do_not_each_reserve_the_input,
    tagged_and_flattened_forms_need_no_buffer,
    reading_and_writing_stop_at_the_depth_that_is_set,
    a_value_of_many_levels_is_passed_over,
    any_depth_gives_a_value_or_an_error,
    a_document_can_be_too_large,
}

#[derive(Reflect, Debug)]
struct Tree(pub Vec<Tree>);

const CONTAINERS: [Type; 16] = [
    Type::of::<Any>(),
    Type::of::<Nothing>(),
    Type::of::<Order>(),
    Type::of::<Loose>(),
    Type::of::<Pairs>(),
    Type::of::<Bytes>(),
    Type::of::<String>(),
    Type::of::<Vec<u8>>(),
    Type::of::<Vec<()>>(),
    Type::of::<Vec<f64>>(),
    Type::of::<Vec<Order>>(),
    Type::of::<Box<[u64]>>(),
    Type::of::<VecDeque<u64>>(),
    Type::of::<HashSet<u64>>(),
    Type::of::<HashMap<u64, u64>>(),
    Type::of::<BTreeMap<String, u64>>(),
];

/// Checks that `bytes` are refused as a `ty`, whole or in a stream, within `most` bytes of memory.
fn are_refused_within<F: Binary>(most: isize, ty: Type, bytes: &[u8]) {
    let refuse = || {
        F::read(ty, bytes).unwrap_err();
        Decoder::<F>::new().stream_as(ty, bytes).next().unwrap().unwrap_err();
    };
    // The first run may compile plans.
    refuse();
    let ((), usage) = measure(refuse);
    assert!(usage.peak < most && usage.kept == 0, "{:02x?} as {ty}: {usage:?}", &bytes[..5]);
}

fn claims_reserve_nothing<F: Binary>(claims: impl Iterator<Item = Vec<u8>>) {
    for claim in claims {
        for ty in CONTAINERS {
            are_refused_within::<F>(8 << 10, ty, &[&claim[..], &[1, 1]].concat());
        }
    }
}

#[test]
fn a_claimed_length_reserves_nothing() {
    let lengths = [1 << 16, 1 << 28, u32::MAX].map(u32::to_be_bytes);
    let claims = |first: u8| lengths.map(|len| [&[first][..], &len].concat());
    claims_reserve_nothing::<MessagePack>(
        [0xc6, 0xc9, 0xdb, 0xdd, 0xdf].into_iter().flat_map(claims),
    );
    claims_reserve_nothing::<Cbor>([0x5a, 0x7a, 0x9a, 0xba].into_iter().flat_map(claims));

    let lengths = [1 << 40, 1 << 63, u64::MAX].map(u64::to_be_bytes);
    let starts: [&[u8]; 6] = [b"\x5b", b"\x7b", b"\x9b", b"\xbb", b"\x5f\x5b", b"\xc2\x5b"];
    let claims = |start: &[u8]| lengths.map(|len| [start, &len].concat());
    claims_reserve_nothing::<Cbor>(starts.into_iter().flat_map(claims));
}

fn nested_claims_do_not_each_reserve_the_input<F: Binary>() {
    // Each array claims fewer elements than there are bytes left, and then text is cut short.
    let head = &F::write(&vec![(); 60_000])[..3];
    let text = F::write(&"a".repeat(65_000));
    let bytes = [&head.repeat(100), &text[..64_000]].concat();
    for ty in [Type::of::<Tree>(), Type::of::<Any>(), Type::of::<Loose>()] {
        are_refused_within::<F>(4 << 20, ty, &bytes);
    }
}

fn tagged_and_flattened_forms_need_no_buffer<F: Binary>() {
    #[derive(Reflect, Debug, PartialEq)]
    #[serde(tag = "t")]
    enum Shape<'a> {
        Dot { name: &'a str, at: [f64; 2] },
    }
    #[derive(Reflect, Debug, PartialEq)]
    struct Drawn<'a> {
        #[serde(flatten)]
        pub shape: Shape<'a>,
        pub layer: u8,
    }
    let bytes =
        F::from_json(r#"{"at":[1,2.5],"other":[{"a":"b"}],"layer":3,"name":"n","t":"Dot"}"#);
    let read = || Decoder::<F>::new().decode_borrowed::<Drawn<'_>>(&bytes).unwrap();
    let drawn = read();
    assert_eq!(drawn, Drawn { shape: Shape::Dot { name: "n", at: [1.0, 2.5] }, layer: 3 });
    assert_eq!(measure(read).1.allocations, 0);

    // The writer has one list of what is open, however many values there are.
    let (many, mut buffer) = ([&drawn; 100], Vec::with_capacity(20_000));
    let mut write = || Encoder::<F>::new().append(&mut buffer, &many).unwrap();
    write();
    let ((), usage) = measure(write);
    assert!(usage.allocations <= 1 && usage.total < 1000, "{usage:?}");
}

/// So many arrays, one in the other.
fn nested<F: Binary>(depth: usize) -> Vec<u8> {
    let two = F::from_json("[[]]");
    [two[..1].repeat(depth - 1), two[1..].to_vec()].concat()
}

fn reading_and_writing_stop_at_the_depth_that_is_set<F: Binary>() {
    for ty in [Type::of::<Tree>(), Type::of::<Any>(), Type::of::<Loose>()] {
        let read = |depth| Decoder::<F>::new().max_depth(20).decode_as(ty, nested::<F>(depth));
        assert_eq!(read(21).unwrap_err().kind(), ErrorKind::TooDeep, "{ty}");
        let value = read(20).unwrap();
        let write = |most| Encoder::<F>::new().max_depth(most).to_vec(&value);
        assert_eq!(write(20).unwrap(), nested::<F>(20));
        assert_eq!(write(19).unwrap_err().kind(), ErrorKind::TooDeep, "{ty}");
    }
}

fn a_value_of_many_levels_is_passed_over<F: Binary>() {
    // Each level has its own number of elements left when the one inside it ends.
    let unknown = (0..30).fold("0".to_owned(), |it, level| format!("[{it}{}]", ",1".repeat(level)));
    let bytes = F::from_json(&format!(r#"{{"unknown":{unknown},"by":"b","t":"Placed"}}"#));
    assert_eq!(Decoder::<F>::new().decode(bytes).ok(), Some(Event::Placed { by: "b".into() }));
}

fn any_depth_gives_a_value_or_an_error<F: Binary>() {
    let entry = F::from_json(r#"{"k":0}"#);
    let (arrays, keys) = (nested::<F>(100_000), entry[..1].repeat(100_000));
    for (ty, bytes) in [
        (Type::of::<Tree>(), &arrays),
        (Type::of::<Loose>(), &arrays),
        (Type::of::<Any>(), &arrays),
        (Type::of::<Any>(), &keys),
        (Type::of::<Nothing>(), &[&entry[..3], &arrays].concat()),
    ] {
        assert_eq!(F::read(ty, bytes).unwrap_err().kind(), ErrorKind::TooDeep, "{ty}");
        let streamed = Decoder::<F>::new().stream_as(ty, &bytes[..]).next().unwrap();
        assert_eq!(streamed.unwrap_err().kind(), ErrorKind::TooDeep, "{ty}");
    }
}

#[test]
fn a_chain_of_tags_is_deep_only_where_it_is_kept() {
    let bytes = [vec![0xc6; 100_000], vec![7]].concat();
    assert_eq!(cbor::from_slice::<Any>(&bytes).unwrap_err().kind(), ErrorKind::TooDeep);
    assert_eq!(cbor::from_slice::<u8>(&bytes).unwrap(), 7);
    assert_eq!(cbor::from_slice::<Option<u8>>(&bytes).unwrap(), Some(7));
}

fn a_document_can_be_too_large<F: Binary>() {
    let bytes = F::write(&order());
    let limited = |most| Decoder::<F>::new().max_size(most);
    assert_eq!(limited(bytes.len()).decode::<Order>(&bytes).unwrap(), order());
    let error = limited(bytes.len() - 1).decode::<Order>(&bytes).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TooLarge);
}
