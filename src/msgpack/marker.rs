//! The first byte of each token, by its name in the specification.
//!
//! A `FIX` marker holds a small number or length in its low bits. The others are followed by one
//! of so many bits, with the high byte first. Each size has the marker after the last, so only the
//! ends of such a row have names here.

pub const FIXINT_LAST: u8 = 0x7f;
pub const FIXMAP: u8 = 0x80;
pub const FIXMAP_LAST: u8 = 0x8f;
pub const FIXARRAY: u8 = 0x90;
pub const FIXARRAY_LAST: u8 = 0x9f;
pub const FIXSTR: u8 = 0xa0;
pub const FIXSTR_LAST: u8 = 0xbf;
pub const NIL: u8 = 0xc0;
pub const NEVER_USED: u8 = 0xc1;
pub const FALSE: u8 = 0xc2;
pub const TRUE: u8 = 0xc3;
pub const BIN8: u8 = 0xc4;
pub const BIN32: u8 = 0xc6;
pub const EXT8: u8 = 0xc7;
pub const EXT32: u8 = 0xc9;
pub const FLOAT32: u8 = 0xca;
pub const FLOAT64: u8 = 0xcb;
pub const UINT8: u8 = 0xcc;
pub const UINT64: u8 = 0xcf;
pub const INT8: u8 = 0xd0;
pub const INT64: u8 = 0xd3;
/// The data has 1 byte, and twice as many with each marker up to [`FIXEXT16`].
pub const FIXEXT1: u8 = 0xd4;
pub const FIXEXT16: u8 = 0xd8;
pub const STR8: u8 = 0xd9;
pub const STR32: u8 = 0xdb;
pub const ARRAY16: u8 = 0xdc;
pub const ARRAY32: u8 = 0xdd;
pub const MAP16: u8 = 0xde;
pub const MAP32: u8 = 0xdf;
/// From here on, a marker is the integer -32 to -1.
pub const NEGATIVE_FIXINT: u8 = 0xe0;
