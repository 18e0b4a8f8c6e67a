//! Writing a `serde_json::Value` without a look at its descriptor.

use alloc::string::String;

use serde_json::{Map, Number, Value};

use crate::codec::depth::Depth;
use crate::tokens::{
    Bracket, Leaf, Null, Opening, Output, Position, Push, Width, serde_json_keeps_digits,
};
use crate::{Error, Segment};

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn write(sink: &mut impl Push, value: &Value, depth: Depth) -> Result<(), Error> {
    match value {
        Value::Null => sink.value(Leaf::Null(Null::Unit)),
        Value::Bool(value) => sink.value(Leaf::Bool(*value)),
        Value::Number(value) => number(sink, value),
        Value::String(text) => {
            sink.text(text);
            Ok(())
        }
        Value::Array(elements) => array(sink, elements, depth),
        Value::Object(entries) => object(sink, entries, depth),
    }
}

#[inline]
fn number(sink: &mut impl Push, number: &Number) -> Result<(), Error> {
    if serde_json_keeps_digits() {
        let output = Output::new(sink, Position::Whole, 0);
        return serde_core::Serialize::serialize(number, output).map_err(|fault| fault.0);
    }
    match (number.as_u64(), number.as_i64()) {
        (Some(value), _) => sink.value(Leaf::Unsigned(value, Width::Bits64)),
        (_, Some(value)) => sink.value(Leaf::Signed(value, Width::Bits64)),
        _ => sink.value(Leaf::F64(number.as_f64().unwrap_or(f64::NAN))),
    }
}

#[inline(never)]
fn array(sink: &mut impl Push, elements: &[Value], depth: Depth) -> Result<(), Error> {
    let depth = open(sink, Opening::List(Some(elements.len())), depth)?;
    for (index, element) in elements.iter().enumerate() {
        sink.element();
        write(sink, element, depth).map_err(|error| error.within(Segment::Index(index)))?;
    }
    sink.close(Bracket::Array);
    Ok(())
}

#[inline(never)]
fn object(sink: &mut impl Push, entries: &Map<String, Value>, depth: Depth) -> Result<(), Error> {
    let depth = open(sink, Opening::Map(Some(entries.len())), depth)?;
    for (key, value) in entries {
        sink.field(key);
        write(sink, value, depth).map_err(|error| error.within(Segment::key(key.clone())))?;
    }
    sink.close(Bracket::Object);
    Ok(())
}

#[inline]
fn open(sink: &mut impl Push, opening: Opening, depth: Depth) -> Result<Depth, Error> {
    sink.check_stack()?;
    depth.nested().inspect(|_| sink.open(opening))
}
