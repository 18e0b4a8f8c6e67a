//! Any format, on the engine that reads and writes JSON.
//!
//! A format only spells tokens, in safe code: [`Emit`] to write them and [`Scan`] to read them. An
//! [`Encoder`] and a [`Decoder`] then give it every attribute, serde code, validators, limits, paths
//! in errors, borrowing, streams and run-time types. A format that lies or panics gives wrong data
//! or an error, and nothing worse. `formats.md` in the manual builds one step by step.
//!
//! ```
//! use rtype::format::{Decoder, Expected, Format, Input, Malformed, Scan, Token};
//! use rtype::{ErrorKind, Reflect};
//!
//! /// A digit is a number, and parentheses enclose an array.
//! struct Digits;
//!
//! impl Format for Digits {}
//!
//! impl Scan for Digits {
//!     fn token<'de>(input: &mut Input<'de>, _: Expected) -> Result<Token<'de>, Malformed> {
//!         match input.byte()? {
//!             digit @ b'0'..=b'9' => Ok(Token::Unsigned((digit - b'0').into())),
//!             b'(' => Ok(Token::Array(None)),
//!             b')' => Ok(Token::End),
//!             _ => Err(Malformed::Invalid("expected a digit or a parenthesis")),
//!         }
//!     }
//! }
//!
//! #[derive(Reflect, Debug, PartialEq)]
//! struct Version { pub major: u8, pub minors: Vec<u8> }
//!
//! let decoder = Decoder::<Digits>::new();
//! assert_eq!(decoder.decode::<Version>("(1(23))")?, Version { major: 1, minors: vec![2, 3] });
//! let error = decoder.decode::<Version>("(1(2x))").unwrap_err();
//! assert_eq!(error.kind(), ErrorKind::Syntax);
//! assert_eq!(error.to_string(), "at `minors[1]` (byte 4): expected a digit or a parenthesis");
//! # Ok::<(), rtype::Error>(())
//! ```
//!
//! Untyped data is read into an [`Any`](crate::Any) as [JSON's](crate::json) is. It may also hold
//! an `f32`, [`Bytes`], [`Pairs`], a [`Tagged`] value, an [`Extension`] or a [`Simple`] value, and
//! each is written back as the token that it was.

mod cache;
mod check;
mod emit;
mod read;
mod scan;
mod write;

pub use crate::codec::block::{push_bytes, push_prefix};
pub use crate::codec::decoder::{Decoder, Readable};
pub use crate::codec::encoder::{Encoder, Writable};
#[cfg(feature = "std")]
pub use crate::codec::stream::Stream;
pub use crate::tokens::{Bracket, Expected, Width};
pub use crate::untyped::{Bytes, Extension, Pairs, SendPairs, SendTagged, Simple, Tagged, Unknown};
pub use emit::{Emit, Spelled};
pub use scan::{Input, Malformed, Scan, Token};

/// What holds for a format in both directions.
///
/// ```
/// struct Packed;
///
/// impl rtype::format::Format for Packed {
///     const SELF_DESCRIBING: bool = false;
/// }
///
/// assert!(!<Packed as rtype::format::Format>::HUMAN_READABLE);
/// ```
pub trait Format: 'static {
    /// Whether the bytes tell what kind of token they are.
    ///
    /// If not, only the type does. Then units have no bytes, a struct, tuple or array is its parts
    /// alone, no field is left out, and a variant is its index and its content. A type with a part
    /// that is flattened, untagged, internally tagged or untyped gives `Unsupported`, whatever its
    /// value.
    const SELF_DESCRIBING: bool = true;

    /// Whether types that have two forms, such as an IP address or a UUID, use their text.
    const HUMAN_READABLE: bool = false;
}
