//! Work on text sixteen bytes at a time: SSE2 on x86-64, NEON on Arm, portable code elsewhere.
//!
//! All of it is safe to call. Each scan takes a whole array, so none can read outside its buffer.

#[cfg(all(
    target_arch = "aarch64",
    target_feature = "neon",
    target_endian = "little",
    not(rtype_portable)
))]
#[path = "neon.rs"]
mod native;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(rtype_portable)))]
#[path = "sse2.rs"]
mod native;
#[cfg(any(
    rtype_portable,
    not(any(
        all(target_arch = "x86_64", target_feature = "sse2"),
        all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")
    ))
))]
#[path = "portable.rs"]
mod native;
#[cfg(test)]
#[allow(
    clippy::duplicate_mod,
    reason = "tests compare it with the code in use, which may be the same"
)]
pub(crate) mod portable;
#[cfg_attr(
    all(target_arch = "x86_64", target_feature = "sse2", not(rtype_portable)),
    path = "scan_x86.rs"
)]
mod scan;
mod unescape;

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use crate::descriptor::hint::{out_of_line, unlikely};
pub(crate) use native::*;
pub(crate) use scan::{Scan, prefetch_after};
pub(crate) use unescape::{code_unit, is_short_escape, unescaped};

pub(crate) const LEN: usize = 16;
pub(crate) const WINDOW: usize = size_of::<Window>();
pub(crate) const CHUNK: usize = 64;

pub(crate) type Block = [u8; LEN];
pub(crate) type Window = [Block; 2];
/// What long text is scanned by, with a bit for each byte.
pub(crate) type Chunk = [u8; CHUNK];

/// Holds the end of a text, followed by zeros.
pub(crate) type Tail = [Window; 2];

/// A text that has a whole window at every offset.
///
/// Invariant: the windows that start before `limit` lie in `text`, and `tail` has the text from
/// `limit` on, followed by at least a window of zeros.
#[derive(Clone, Copy)]
pub(crate) struct PaddedText<'t> {
    text: &'t str,
    limit: usize,
    tail: &'t Tail,
}

impl<'t> PaddedText<'t> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(text: &'t str, tail: &'t mut Tail) -> Self {
        *tail = [[[0; LEN]; 2]; 2];
        let (bytes, copy) = (text.as_bytes(), tail[0].as_flattened_mut());
        match bytes.last_chunk::<WINDOW>() {
            Some(last) => copy.copy_from_slice(last),
            None => out_of_line(|| copy[..bytes.len()].copy_from_slice(bytes)),
        }
        Self { text, limit: text.len().saturating_sub(WINDOW), tail }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn as_str(&self) -> &'t str {
        self.text
    }

    /// The bytes from `at` on, with zeros past the end.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn excerpt(&self, at: usize) -> Excerpt<'t> {
        let start = if at < self.limit {
            self.text.as_ptr().wrapping_add(at)
        } else {
            unlikely();
            self.tail.as_ptr().cast::<u8>().wrapping_add((at - self.limit).min(WINDOW))
        };
        // SAFETY: a window before the limit lies in the text, by the invariant. Any other starts
        // at most one window into the tail, which has two.
        Excerpt(unsafe { &*start.cast() })
    }
}

/// Invariant: the bytes are consecutive ones of a `str` that is followed by zeros.
#[derive(Clone, Copy)]
pub(crate) struct Excerpt<'t>(&'t Window);

impl<'t> Excerpt<'t> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn window(self) -> &'t Window {
        self.0
    }

    /// The `len` bytes after the first, if they fit a block and have ASCII on either side.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn enclosed(self, len: usize) -> Option<String> {
        let (before, rest) = self.0.as_flattened().split_first()?;
        if len > LEN || !before.is_ascii() || !rest[len].is_ascii() {
            return None;
        }
        // A whole block is quicker to copy, and allocators hardly have smaller sizes.
        let mut bytes = <[u8]>::into_vec(Box::new(*rest.first_chunk::<LEN>()?));
        bytes.truncate(len);
        // SAFETY: by the invariant they are part of a text, and ASCII borders only on boundaries.
        Some(unsafe { String::from_utf8_unchecked(bytes) })
    }
}

/// The chunk at `at`. Where this is used, the compiler can see that there is one.
#[inline(always)]
pub(crate) fn chunk_at(bytes: &[u8], at: usize) -> &Chunk {
    bytes[at..].first_chunk().expect("a span has two chunks")
}

/// Adds the first `len` of `bytes` to `out`, by one copy of them all. A `len` past `N` counts as `N`.
///
/// For a token that has one of several sizes, this is quicker than `extend_from_slice`.
///
/// ```
/// let mut out = vec![1];
/// rtype::format::push_prefix(&mut out, &[2, 3, 0, 0], 2);
/// assert_eq!(out, [1, 2, 3]);
/// ```
#[inline(always)]
pub fn push_prefix<const N: usize>(out: &mut Vec<u8>, bytes: &[u8; N], len: usize) {
    let end = out.len();
    out.reserve(N);
    // SAFETY: there is room for `N` bytes after the end, of which no more are kept than are written.
    unsafe {
        out.as_mut_ptr().add(end).copy_from_nonoverlapping(bytes.as_ptr(), N);
        out.set_len(end + len.min(N));
    }
}

/// Adds `head` and then `bytes` to `out`. For short text, this is quicker than `extend_from_slice`.
///
/// ```
/// let mut out = Vec::new();
/// rtype::format::push_bytes(&mut out, [2], b"hi");
/// assert_eq!(out, b"\x02hi");
/// ```
#[inline(always)]
pub fn push_bytes<const N: usize>(out: &mut Vec<u8>, head: [u8; N], bytes: &[u8]) {
    let (end, added) = (out.len(), N + bytes.len());
    out.reserve(added);
    let start = out.as_mut_ptr().wrapping_add(end);
    // SAFETY: there is room for both after the end, apart from `bytes`, and all of it is written.
    unsafe {
        start.cast::<[u8; N]>().write(head);
        crate::descriptor::memory::copy_bytes(bytes.as_ptr(), start.add(N), bytes.len());
        out.set_len(end + added);
    }
}

/// A copy of `text`. A short one needs no call to copy its bytes.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn copy_of(text: &str) -> String {
    let (layout, len) = (core::alloc::Layout::for_value(text), text.len());
    if len == 0 {
        return String::new();
    }
    // SAFETY: the layout has a size, and is that of a `String` with this capacity. The new buffer
    // then holds all of the text.
    unsafe {
        let data = alloc::alloc::alloc(layout);
        if data.is_null() {
            alloc::alloc::handle_alloc_error(layout);
        }
        crate::descriptor::memory::copy_bytes(text.as_ptr(), data, len);
        String::from_raw_parts(data, len, len)
    }
}

/// `bytes` as text, if they are UTF-8. Most are short and ASCII, which is quicker to check.
#[inline(always)]
pub(crate) fn utf8(bytes: &[u8]) -> Option<&str> {
    match bytes.is_ascii() {
        // SAFETY: ASCII is UTF-8.
        true => Some(unsafe { str::from_utf8_unchecked(bytes) }),
        false => simdutf8::basic::from_utf8(bytes).ok(),
    }
}

/// The value of eight digits, each from 0 to 9, with the first in the lowest byte.
#[inline(always)]
pub(crate) fn from_eight_digits(digits: u64) -> u64 {
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let quads = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    quads.wrapping_mul(10_000 << 32 | 1) >> 32
}
