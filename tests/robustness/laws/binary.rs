//! MessagePack and CBOR: typed, untyped, in streams, and written again.

use std::io::{BufRead, BufReader};

use rtype::cbor::Cbor;
use rtype::format::{Bytes, Decoder, Emit, Encoder, Extension, Pairs, Scan, Simple, Tagged};
use rtype::msgpack::{MessagePack, Timestamp};
use rtype::{Any, Error, ErrorKind, Type, json};

use super::dice::Dice;
use super::document::Document;
use super::typed::CASES;

/// The types that have tokens of their own, each with a sample in JSON.
const OWN_CASES: &[(Type, &str)] = &[
    (Type::of::<(Bytes, Option<Any>, Pairs)>(), r#"[[1,2],{"a":0.5},[[[],1],[null,"a"]]]"#),
    (Type::of::<Vec<Tagged>>(), r#"[{"tag":1,"value":2},{"tag":300,"value":["a"]}]"#),
    (Type::of::<Vec<Simple>>(), "[0,23,255]"),
    (Type::of::<Vec<Extension>>(), r#"[{"kind":1,"data":[1,2,3]}]"#),
    (Type::of::<Option<Timestamp>>(), r#"{"kind":-1,"data":[0,0,0,4,0,0,0,1]}"#),
];

/// What is read as MessagePack is read alike in every way, and can be written and read again.
pub fn msgpack(bytes: &[u8]) {
    holds::<MessagePack>(&mut Dice(bytes));
}

/// The same for CBOR.
pub fn cbor(bytes: &[u8]) {
    holds::<Cbor>(&mut Dice(bytes));
}

fn holds<F: Scan + Emit>(dice: &mut Dice<'_>) {
    let case = dice.pick(CASES);
    let (ty, sample) = if dice.one_in(6) { dice.pick(OWN_CASES) } else { (case.ty, case.sample) };
    let options = Decoder::<F>::new()
        .ignore_case(dice.one_in(2))
        .deny_unknown_keys(dice.one_in(2))
        .deny_repeated_keys(dice.one_in(2))
        .max_depth(dice.pick(&[512, 4, 2]));
    let input = near::<F>(dice, ty, sample);
    _ = read(options, ty, &input);

    let [typed, untyped] = [ty, Type::of::<Any>()].map(|ty| {
        let value = read(shallow::<F>(), ty, &input);
        value.inspect(|value| reads_back::<F>(ty, value, &input))
    });
    if let (Ok(_), Err(error)) = (typed, &untyped) {
        // Text that a type passes over need not be checked.
        let is_malformed = error.kind() == ErrorKind::Syntax && !error.message().contains("UTF-8");
        assert!(!is_malformed, "{input:02x?} is read as {ty}, but: {error}");
    }

    let values = streamed::<F>(&input[..]);
    assert_eq!(values, streamed::<F>(BufReader::with_capacity(1, &input[..])), "{input:02x?}");
    if let Ok(only) = untyped {
        assert_eq!(values, [Ok(written::<F>(&only))], "{input:02x?}");
    }
}

/// It leaves room for what is written deeper than it was read, such as bytes that become a list.
fn shallow<F: Scan>() -> Decoder<'static, F> {
    Decoder::new().max_depth(100)
}

/// Bytes of the fuzzer's own, or `sample` after a few edits.
fn near<F: Emit>(dice: &mut Dice<'_>, ty: Type, sample: &str) -> Vec<u8> {
    if dice.one_in(4) {
        return std::mem::take(&mut dice.0).to_vec();
    }
    let text = Document::edited(dice, sample).to_string();
    let encoder = || Encoder::<F>::new();
    let is_positional = dice.one_in(4);
    let mut bytes = json::from_str_as(ty, &text)
        .and_then(|typed| encoder().positional(is_positional).to_vec(&typed))
        .or_else(|_| encoder().to_vec(&json::from_str::<Any>(&text)?))
        .unwrap_or_default();
    while dice.one_in(2) {
        let start = dice.below(bytes.len() + 1);
        let end = bytes.len().min(start + dice.below(3));
        let most = dice.pick(&[1, 3, 24]);
        bytes.splice(start..end, dice.bytes(most).iter().copied());
    }
    bytes
}

/// Unlike values, the bytes are equal where there is a NaN.
fn written<F: Emit>(value: &Any) -> Vec<u8> {
    Encoder::<F>::new().to_vec(value).unwrap_or_else(|error| panic!("{value:?}: {error}"))
}

/// Collecting errors changes no verdict, and every error has a place in the input.
fn read<F: Scan + Emit>(decoder: Decoder<'_, F>, ty: Type, input: &[u8]) -> Result<Any, Error> {
    let fast = decoder.decode_as(ty, input);
    let general = decoder.collect_errors(true).decode_as(ty, input);
    let [a, b] = [&fast, &general].map(|read| read.as_ref().ok().map(written::<F>));
    assert_eq!(a, b, "{input:02x?} as {ty}: {fast:?}, but {general:?}");
    for error in [&fast, &general].into_iter().filter_map(|read| read.as_ref().err()) {
        for error in error.related().iter().chain([error]) {
            let is_placed = error.position().is_some_and(|at| at.offset() <= input.len());
            assert!(is_placed, "{input:02x?} as {ty}: {error}");
        }
    }
    fast
}

fn reads_back<F: Scan + Emit>(ty: Type, value: &Any, input: &[u8]) {
    let bytes = written::<F>(value);
    let copy = Decoder::<F>::new().decode_as(ty, &bytes);
    let copy = copy.unwrap_or_else(|error| panic!("{input:02x?} as {ty} is {bytes:02x?}: {error}"));
    assert_eq!(written::<F>(&copy), bytes, "{input:02x?} as {ty}: {value:?}, then {copy:?}");
}

fn streamed<F: Scan + Emit>(reader: impl BufRead) -> Vec<Result<Vec<u8>, String>> {
    let values = shallow::<F>().stream::<Any, _>(reader);
    values.map(|value| value.map(|it| written::<F>(&it)).map_err(|it| it.to_string())).collect()
}
