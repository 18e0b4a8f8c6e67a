//! The usual tokens, read without a bounds check for each byte.
//!
//! Each method takes an offset and gives the one after its token, or `None` for anything unusual,
//! which is left to the [`Reader`].

use alloc::string::String;
use core::num::NonZero;

use super::source::bytes_of;
use super::{Reader, float};
pub(in crate::json) use crate::codec::block::Tail;
use crate::codec::block::copy_of;
use crate::codec::dialect::{Bracket, FastScan, Left, narrow};
use crate::json::block::{self, PaddedText, WINDOW, Window};

#[derive(Clone, Copy)]
pub(crate) struct Scanner<'t>(PaddedText<'t>);

/// A key as the input most likely spells it, with its quotes and colon.
pub(crate) struct KeyPattern {
    /// It starts with a comma, so that the key itself is at 1.
    bytes: [u8; WINDOW + 1],
    /// Without that comma.
    len: u8,
}

impl KeyPattern {
    /// Matches nothing: no comparison reaches its length.
    pub(in crate::json) const NEVER: Self = Self { bytes: [0; WINDOW + 1], len: u8::MAX };

    pub(in crate::json) fn new(key: &str) -> Self {
        if key.len() + 3 > WINDOW || !key.bytes().all(block::is_plain) {
            return Self::NEVER;
        }
        let mut bytes = [0; WINDOW + 1];
        let spelled = b",\"".iter().copied().chain(key.bytes()).chain(*b"\":");
        bytes.iter_mut().zip(spelled).for_each(|(to, byte)| *to = byte);
        Self { bytes, len: key.len() as u8 + 3 }
    }

    /// How many bytes `window` has in common with those from `first` on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn common_prefix(&self, first: usize, window: &Window) -> usize {
        let block = |at| *block::block_at(&self.bytes, at).unwrap_or(&[0; block::LEN]);
        block::common_prefix(window, &[block(first), block(first + block::LEN)])
    }
}

impl<'t> Scanner<'t> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::json) fn new(text: &'t str, tail: &'t mut Tail) -> Self {
        Self(PaddedText::new(text, tail))
    }

    /// The bytes from `at` on, with zeros past the end.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn window(&self, at: usize) -> &'t Window {
        self.0.excerpt(at).window()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn bytes(&self, at: usize) -> &'t [u8] {
        self.window(at).as_flattened()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn byte(&self, at: usize) -> u8 {
        self.0.as_str().as_bytes().get(at).copied().unwrap_or(0)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn eat(&self, at: usize, byte: u8) -> Option<usize> {
        (self.byte(at) == byte).then_some(at + 1)
    }

    #[cold]
    #[inline(never)]
    fn any_space(&self, at: usize) -> usize {
        block::run_end(self.0.as_str().as_bytes(), at, block::space_prefix, block::is_space)
    }

    #[inline(never)]
    fn by_reader<T>(
        &self,
        at: usize,
        read: fn(&mut Reader<'t>) -> Option<T>,
    ) -> Option<(T, usize)> {
        let mut reader = Reader::new(self.0.as_str()).from(at);
        Some((read(&mut reader)?, reader.at))
    }

    /// Where the bytes that a string can hold as they are end.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn plain_end(&self, mut at: usize) -> usize {
        loop {
            for block in self.window(at) {
                match block::plain_prefix(block) {
                    block::LEN => at += block::LEN,
                    len => return at + len,
                }
            }
        }
    }

    /// The content of a string without escapes, which starts at `start` and is plain up to `plain`.
    #[inline(never)]
    fn long_name(&self, start: usize, plain: usize) -> Option<&'t [u8]> {
        self.0.as_str().as_bytes().get(start..self.plain_end(plain) + 1)?.strip_suffix(b"\"")
    }

    /// Passes the string whose content starts at `start`, and is plain up to `plain`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn long_string(&self, start: usize, plain: usize) -> Option<(String, usize)> {
        let end = self.plain_end(plain);
        if self.byte(end) != b'"' {
            return block::unescaped(self.0.as_str(), start).ok();
        }
        Some((copy_of(self.0.as_str().get(start..end)?), end + 1))
    }
}

impl FastScan<KeyPattern> for Scanner<'_> {
    /// Passes whitespace that is most likely nothing, or one space.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn space(&self, at: usize) -> usize {
        match self.byte(at) {
            b'!'.. => at,
            b' ' if self.byte(at + 1) > b' ' => at + 1,
            _ => self.any_space(at),
        }
    }

    /// Passes whitespace that may well be a line break and an indentation.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn gap(&self, at: usize) -> usize {
        const BREAK: Window = [*b"\n               ", [b' '; block::LEN]];
        let end = match self.byte(at) {
            b'!'.. => return at,
            b' ' => at + 1,
            _ => at + block::common_prefix(self.window(at), &BREAK),
        };
        if self.byte(end) > b' ' { end } else { self.any_space(end) }
    }

    #[inline(always)]
    fn open(&self, at: usize, bracket: Bracket) -> Option<(usize, Left)> {
        Some((self.eat(at, bytes_of(bracket)[0])?, Left::UNKNOWN))
    }

    #[inline(always)]
    fn close(&self, at: usize, bracket: Bracket, _: Left) -> Option<usize> {
        self.eat(at, bytes_of(bracket)[1])
    }

    #[inline(always)]
    fn comma(&self, at: usize, _: &mut Left) -> Option<usize> {
        self.eat(at, b',')
    }

    #[inline(always)]
    fn colon(&self, at: usize) -> Option<usize> {
        self.eat(at, b':')
    }

    #[inline(always)]
    fn quote(&self, at: usize) -> Option<usize> {
        self.eat(at, b'"')
    }

    /// Passes a key and its colon.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn key(&self, at: usize, pattern: &KeyPattern) -> Option<usize> {
        let len = usize::from(pattern.len);
        (pattern.common_prefix(1, self.window(at)) >= len).then_some(at + len)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_key(&self, at: usize, pattern: &KeyPattern) -> Option<(usize, usize)> {
        let (window, len) = (self.window(at), usize::from(pattern.len));
        if window[0][1] != b'"' {
            let start = self.gap((window[0][0] == b',').then_some(at + 1)?);
            return Some((start, self.space(self.key(start, pattern)?)));
        }
        let end = (pattern.common_prefix(0, window) > len).then_some(at + 1 + len)?;
        Some((at + 1, self.space(end)))
    }

    #[inline(always)]
    fn rest(&self, at: usize) -> Option<usize> {
        self.0.as_str().len().checked_sub(at)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn none(&self, at: usize) -> Option<(bool, usize)> {
        Some(if self.bytes(at).starts_with(b"null") { (true, at + 4) } else { (false, at) })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn boolean(&self, at: usize) -> Option<(bool, usize)> {
        let bytes = self.bytes(at);
        let is_true = bytes.starts_with(b"true");
        (is_true | bytes.starts_with(b"false")).then_some((is_true, at + 5 - usize::from(is_true)))
    }

    /// Passes an integer without a sign that fits a `T`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unsigned<T: TryFrom<u64>>(&self, at: usize) -> Option<(T, usize)> {
        let (value, len) = integer(self.window(at))?;
        Some((value.try_into().ok()?, at + len.get()))
    }

    /// Passes an integer that fits a `T`, but not `-0`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn signed<T: TryFrom<i64>>(&self, at: usize) -> Option<(T, usize)> {
        let is_negative = self.byte(at) == b'-';
        let (magnitude, end) = self.unsigned::<i64>(at + usize::from(is_negative))?;
        let value = if is_negative { -magnitude } else { magnitude };
        ((value < 0) == is_negative).then_some((value.try_into().ok()?, end))
    }

    /// Passes a number that is finite as an `f64`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn f64(&self, at: usize) -> Option<(f64, usize)> {
        let usual = decimal(self.window(at), true).map(|(value, len)| (value, at + len.get()));
        usual.or_else(|| self.by_reader(at, Reader::quick_f64))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn inline_f64(&self, at: usize) -> Option<(f64, usize)> {
        match inline_decimal(self.window(at), true) {
            Some((value, len)) => Some((value, at + len.get())),
            None => self.by_reader(at, Reader::quick_f64),
        }
    }

    /// Whether a point follows the sign and the digits, within eight bytes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn has_point(&self, at: usize) -> bool {
        // Each digit has this bit, and a point does not.
        const DIGIT_BITS: u64 = 0x1010_1010_1010_1010;
        let word = self.bytes(at)[1..].first_chunk().map_or(0, |&word| u64::from_le_bytes(word));
        word.unbounded_shr((!word & DIGIT_BITS).trailing_zeros() & !7) as u8 == b'.'
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fraction(&self, at: usize) -> Option<(f64, usize)> {
        decimal(self.window(at), false).map(|(value, len)| (value, at + len.get()))
    }

    /// Passes a number that is finite as an `f32`.
    #[inline(never)]
    fn f32(&self, at: usize) -> Option<(f32, usize)> {
        let narrowed = |(wide, len): (_, NonZero<_>)| Some((narrow(wide)?, at + len.get()));
        (decimal(self.window(at), true).and_then(narrowed))
            .or_else(|| self.by_reader(at, Reader::quick_f32))
    }

    /// Passes a string without escapes, and gives its bytes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn name(&self, at: usize) -> Option<(&[u8], usize)> {
        let [b'"', after_quote @ ..] = self.bytes(at) else { return None };
        let len = block::plain_prefix(after_quote.first_chunk()?);
        let name = match after_quote[len] {
            b'"' => &after_quote[..len],
            _ => self.long_name(at + 1, at + 1 + len)?,
        };
        Some((name, at + name.len() + 2))
    }

    /// Passes a string.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn string(&self, at: usize) -> Option<(String, usize)> {
        let excerpt = self.0.excerpt(at);
        let [b'"', after_quote @ ..] = excerpt.window().as_flattened() else { return None };
        let first = after_quote.first_chunk()?;
        let len = block::plain_prefix(first);
        if after_quote[len] != b'"' {
            return self.long_string(at + 1, at + 1 + len);
        }
        if len == 0 {
            return Some((String::new(), at + 2));
        }
        Some((excerpt.enclosed(len)?, at + len + 2))
    }
}

/// Whether a number goes on with `byte`, after its digits.
#[cfg_attr(not(debug_assertions), inline(always))]
fn goes_on(byte: u8) -> bool {
    byte == b'.' || byte | 0x20 == b'e'
}

/// The value and length of an integer of up to 19 digits.
#[cfg_attr(not(debug_assertions), inline(always))]
fn integer(window: &Window) -> Option<(u64, NonZero<usize>)> {
    /// The inverses of the powers of five, which divide exactly by multiplying.
    static INVERSES: [u64; block::LEN] = {
        let (mut inverses, mut at) = ([1u64; block::LEN], 1);
        while at < inverses.len() {
            inverses[at] = inverses[at - 1].wrapping_mul(0xCCCC_CCCC_CCCC_CCCD);
            at += 1;
        }
        inverses
    };
    let (bytes, (padded, mut len)) = (window.as_flattened(), block::leading_digits(&window[0]));
    let padding = block::LEN - len;
    let mut value = (padded >> padding).wrapping_mul(*INVERSES.get(padding)?);
    if padding == 0 {
        while let digit @ 0..10 = bytes[len].wrapping_sub(b'0') {
            (value, len) = ((len < 19).then(|| 10 * value + u64::from(digit))?, len + 1);
        }
    }
    let has_leading_zero = (bytes[0] == b'0') & (len > 1);
    (!has_leading_zero && !goes_on(bytes[len])).then_some((value, NonZero::new(len)?))
}

/// The value and length of a number that has no exponent and few enough digits. It needs a point
/// unless it `may_be_whole`.
#[inline(never)]
fn decimal(window: &Window, may_be_whole: bool) -> Option<(f64, NonZero<usize>)> {
    inline_decimal(window, may_be_whole)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn inline_decimal(window: &Window, may_be_whole: bool) -> Option<(f64, NonZero<usize>)> {
    let is_negative = window[0][0] == b'-';
    let bytes = &window.as_flattened()[usize::from(is_negative)..];
    let digit =
        |at: usize| Some(u64::from(bytes[at].wrapping_sub(b'0'))).filter(|&digit| digit < 10);
    let (mut whole, mut point) = (digit(0)?, 1);
    while let (1.., ..7, Some(digit)) = (whole, point, digit(point)) {
        (whole, point) = (10 * whole + digit, point + 1);
    }
    let signed = |magnitude: f64, len| {
        let value = f64::from_bits(magnitude.to_bits() | u64::from(is_negative) << 63);
        Some((value, NonZero::new(usize::from(is_negative) + len)?))
    };
    let [b'.', after_point @ ..] = &bytes[point..] else {
        let is_whole = may_be_whole && digit(point).is_none() && !goes_on(bytes[point]);
        return signed(whole.cast_signed() as f64, point).filter(|_| is_whole);
    };
    let (fraction, mut places) = block::leading_digits(after_point.first_chunk()?);
    let magnitude = match (whole, places) {
        (_, 0) => return None,
        (..1000, block::LEN) if after_point[places].is_ascii_digit() => {
            let magnitude;
            (magnitude, places) = more_places(whole * 10u64.pow(16) + fraction, after_point)?;
            magnitude
        }
        _ if after_point[places] | 0x20 == b'e' => return None,
        (..1000, _) => float::nearest(whole * 10u64.pow(16) + fraction, -16)?,
        // Both operands are exact, so the quotient is the nearest.
        (_, ..=8) => (whole * 10u64.pow(8) + fraction / 10u64.pow(8)).cast_signed() as f64 / 1e8,
        _ => return None,
    };
    signed(magnitude, point + 1 + places)
}

/// Goes on with the `significand` of a number's first sixteen `places`, and gives the number and
/// how many it has. A float below 1 often takes more, for the zeros that it starts with.
#[inline(never)]
fn more_places(mut significand: u64, places: &[u8]) -> Option<(f64, usize)> {
    let mut count = block::LEN;
    while let digit @ 0..10 = places.get(count)?.wrapping_sub(b'0') {
        significand = (significand < 10u64.pow(18)).then(|| 10 * significand + u64::from(digit))?;
        count += 1;
    }
    let value = float::nearest(significand, -(count as i64))?;
    (places[count] | 0x20 != b'e').then_some((value, count))
}
