//! Random values of any type, made by reflection.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use fastrand::Rng;
use rtype::{Any, Builder, Error, Kind, Type};

use crate::types::foreign::{Foreign, Mood};

/// Below this, recursive types take their first variant, and collections are empty.
const DEEPEST: usize = 7;

/// None of these is the name of a field, which a flattened map could then repeat.
const TEXTS: [&str; 12] = [
    "",
    "k",
    "b c",
    "null",
    "12",
    "-1.5",
    "true",
    "\"\\/",
    "\n\t\u{1}\u{7f}",
    "é€😀",
    "\u{2028}",
    "x: [y]",
];

pub fn value(ty: Type, rng: &mut Rng) -> Any {
    within(ty, rng, 0).unwrap_or_else(|error| panic!("no random `{ty}`: {error}"))
}

fn within(ty: Type, rng: &mut Rng, depth: usize) -> Result<Any, Error> {
    if let Some(value) = opaque(ty, rng) {
        return Ok(value);
    }
    let mut builder = Builder::new(ty);
    let part = |ty, rng: &mut Rng| within(ty, rng, depth + 1);
    let count = if depth < DEEPEST { rng.usize(..4) } else { 0 };
    match ty.kind() {
        Kind::Bool => builder.set(rng.bool())?,
        Kind::Char => {
            builder.set(rng.choice(['a', '"', '7', 'é', '😀', '\n']).unwrap_or_default())?
        }
        Kind::String => builder.set(text(rng))?,
        Kind::F32 => builder.set(float(rng) as f32 % 1e30)?,
        Kind::F64 => builder.set(float(rng))?,
        kind if kind.is_integer() => return Ok(integer(ty, rng)),
        Kind::Struct | Kind::Tuple => {
            for field in ty.fields() {
                builder.field(field.index())?.set(part(field.ty(), rng)?)?;
            }
        }
        Kind::Enum => {
            let variant =
                ty.variant(if depth < DEEPEST { rng.usize(..ty.variants().len()) } else { 0 })?;
            builder.variant(variant.index())?;
            for field in variant.fields() {
                builder.field(field.index())?.set(part(field.ty(), rng)?)?;
            }
        }
        Kind::Option if count == 0 => {}
        Kind::Pointer if ty.element()?.kind() == Kind::Str => builder.set_parsed(&text(rng))?,
        Kind::Pointer if ty.element()?.kind() == Kind::Slice => {
            for _ in 0..count {
                builder.push()?.set(part(ty.element()?.element()?, rng)?)?;
            }
        }
        Kind::Option | Kind::Pointer | Kind::Cell => {
            builder.inner()?.set(part(ty.element()?, rng)?)?
        }
        Kind::Array | Kind::List | Kind::Set => {
            for _ in 0..ty.array_len().unwrap_or(count) {
                builder.push()?.set(part(ty.element()?, rng)?)?;
            }
        }
        Kind::Map => {
            for _ in 0..count {
                builder.entry(part(ty.key()?, rng)?)?.set(part(ty.element()?, rng)?)?;
            }
        }
        kind => panic!("`{ty}` is of the kind {kind:?}, and needs a case in `opaque`"),
    }
    builder.build()
}

fn text(rng: &mut Rng) -> String {
    TEXTS[rng.usize(..TEXTS.len())].into()
}

fn float(rng: &mut Rng) -> f64 {
    let magnitude =
        [0.0, 1.0, 0.1, rng.f64(), rng.f64() * 10f64.powi(rng.i32(-30..30))][rng.usize(..5)];
    if rng.bool() { magnitude } else { -magnitude }
}

/// Tries numbers of every size until one fits.
fn integer(ty: Type, rng: &mut Rng) -> Any {
    loop {
        let magnitude =
            [u128::MAX, rng.u128(..)][rng.usize(..2)] >> (127 - rng.usize(..8 * ty.size()));
        let text = if rng.bool() { magnitude.to_string() } else { format!("-{magnitude}") };
        if let Ok(number) = ty.parse(if rng.u8(..8) == 0 { "0" } else { &text }) {
            return number;
        }
    }
}

/// A value of `ty`, if reflection cannot build one from parts.
fn opaque(ty: Type, rng: &mut Rng) -> Option<Any> {
    let address = if rng.bool() {
        IpAddr::from(rng.u32(..).to_be_bytes())
    } else {
        IpAddr::from(rng.u128(..).to_be_bytes())
    };
    let span = Duration::new(rng.u64(..1 << 40), rng.u32(..1_000_000_000));
    Some(match ty.name() {
        "IpAddr" => Any::new(address),
        "SocketAddr" => Any::new(SocketAddr::new(address, rng.u16(..))),
        "Duration" => Any::new(span),
        "SystemTime" => Any::new(UNIX_EPOCH + span),
        "PathBuf" => Any::new(PathBuf::from(text(rng))),
        "RangeInclusive<u8>" => Any::new(rng.u8(..)..=rng.u8(..)),
        // Reflection cannot name these types, but it can call their `FromStr`.
        "Foreign" => ty.parse(&Foreign { id: rng.u8(..), label: text(rng) }.to_string()).ok()?,
        "Mood" => ty.parse(&rng.u8(..Mood::COUNT).to_string()).ok()?,
        _ => return None,
    })
}
