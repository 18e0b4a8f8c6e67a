//! The head that each token starts with.
//!
//! Its first byte has a major type in the high three bits. The low five are a small argument, or
//! tell how many bytes of argument follow. So `19 01 00` is `UNSIGNED` with the argument 256.

pub const MAJOR: u8 = 0xe0;

pub const UNSIGNED: u8 = 0x00;
/// The integer is the complement of the argument.
pub const NEGATIVE: u8 = 0x20;
pub const BYTES: u8 = 0x40;
pub const TEXT: u8 = 0x60;
pub const ARRAY: u8 = 0x80;
pub const MAP: u8 = 0xa0;
pub const TAG: u8 = 0xc0;
pub const SIMPLE: u8 = 0xe0;

// The low bits that are no argument themselves.
pub const ONE_BYTE: u8 = 24;
pub const TWO_BYTES: u8 = 25;
pub const FOUR_BYTES: u8 = 26;
pub const EIGHT_BYTES: u8 = 27;
/// The parts go on up to a [`BREAK`].
pub const INDEFINITE: u8 = 31;

// Whole first bytes.
pub const FALSE: u8 = SIMPLE | 20;
pub const TRUE: u8 = SIMPLE | 21;
pub const NULL: u8 = SIMPLE | 22;
pub const UNDEFINED: u8 = SIMPLE | 23;
pub const HALF: u8 = SIMPLE | TWO_BYTES;
pub const SINGLE: u8 = SIMPLE | FOUR_BYTES;
pub const DOUBLE: u8 = SIMPLE | EIGHT_BYTES;
pub const BREAK: u8 = SIMPLE | INDEFINITE;

// The tags whose content has a fixed type.
pub const DATE_TEXT: u64 = 0;
pub const EPOCH_SECONDS: u64 = 1;
pub const BIG_UNSIGNED: u64 = 2;
pub const BIG_NEGATIVE: u64 = 3;
