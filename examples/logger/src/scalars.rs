//! The values that logfmt and JSON spell alike.

use std::fmt::{self, Write};

use rtype::format::Emit;
use rtype::{Error, ErrorKind};

/// The methods of `Emit` for a style that has a `scratch: String`.
macro_rules! scalars {
    () => {
        #[inline]
        fn null(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
            out.extend_from_slice(b"null");
            Ok(())
        }

        #[inline]
        fn boolean(&mut self, out: &mut Vec<u8>, value: bool) -> Result<(), Error> {
            match value {
                true => out.extend_from_slice(b"true"),
                false => out.extend_from_slice(b"false"),
            }
            Ok(())
        }

        #[inline]
        fn unsigned(&mut self, out: &mut Vec<u8>, value: u64, _: Width) -> Result<(), Error> {
            $crate::scalars::integer(out, value)
        }

        #[inline]
        fn signed(&mut self, out: &mut Vec<u8>, value: i64, _: Width) -> Result<(), Error> {
            $crate::scalars::integer(out, value)
        }

        fn u128(&mut self, out: &mut Vec<u8>, value: u128) -> Result<(), Error> {
            $crate::scalars::integer(out, value)
        }

        fn i128(&mut self, out: &mut Vec<u8>, value: i128) -> Result<(), Error> {
            $crate::scalars::integer(out, value)
        }

        #[inline]
        fn f32(&mut self, out: &mut Vec<u8>, value: f32) -> Result<(), Error> {
            $crate::scalars::float(self, out, value, value.is_finite())
        }

        #[inline]
        fn f64(&mut self, out: &mut Vec<u8>, value: f64) -> Result<(), Error> {
            $crate::scalars::float(self, out, value, value.is_finite())
        }

        fn display(&mut self, out: &mut Vec<u8>, value: &dyn fmt::Display) -> Result<(), Error> {
            let mut text = std::mem::take(&mut self.scratch);
            let result = $crate::scalars::show(&mut text, value).and_then(|t| self.text(out, t));
            self.scratch = text;
            result
        }

        fn bytes(&mut self, out: &mut Vec<u8>, bytes: &[u8]) -> Result<(), Error> {
            self.display(out, &$crate::scalars::Hex(bytes))
        }
    };
}

pub(crate) use scalars;

#[inline]
pub fn integer(out: &mut Vec<u8>, value: impl itoa::Integer) -> Result<(), Error> {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
    Ok(())
}

#[inline]
pub fn float(
    style: &mut impl Emit,
    out: &mut Vec<u8>,
    value: impl zmij::Float,
    is_finite: bool,
) -> Result<(), Error> {
    let mut digits = zmij::Buffer::new();
    if !is_finite {
        return style.text(out, digits.format(value));
    }
    out.extend_from_slice(digits.format_finite(value).as_bytes());
    Ok(())
}

/// The text of a value, in `scratch`.
pub fn show<'s>(scratch: &'s mut String, value: &dyn fmt::Display) -> Result<&'s str, Error> {
    scratch.clear();
    write!(scratch, "{value}").map_err(|_| Error::new(ErrorKind::Invalid, "`Display` failed"))?;
    Ok(scratch)
}

/// Moves what is written from `start` on to `scratch`, so that it can be spelled as a key.
pub fn take_back<'s>(out: &mut Vec<u8>, start: usize, scratch: &'s mut String) -> &'s str {
    scratch.clear();
    scratch.push_str(&String::from_utf8_lossy(&out[start..]));
    out.truncate(start);
    scratch
}

pub struct Hex<'b>(pub &'b [u8]);

impl fmt::Display for Hex<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}
