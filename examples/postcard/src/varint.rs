//! Integers in as few bytes as they need.
//!
//! Each byte holds seven bits, the lowest first, and its top bit says that more follow. So 300,
//! or `10_0101100`, is `1_0101100 0_0000010`. Up to eight bytes are handled as one word.

use rtype::format::{Input, Malformed, Width, push_prefix};

/// The top bit of each byte.
const MORE: u64 = 0x8080_8080_8080_8080;

#[inline]
pub fn write(out: &mut Vec<u8>, value: u64) {
    match value {
        ..0x80 => out.push(value as u8),
        0x80..0x100_0000_0000_0000 => {
            let more = value.ilog2() / 7;
            let word = spread(value) | MORE & ((1 << (8 * more)) - 1);
            push_prefix(out, &word.to_le_bytes(), more as usize + 1);
        }
        _ => write_wide(out, value.into()),
    }
}

#[inline(never)]
pub fn write_wide(out: &mut Vec<u8>, mut value: u128) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// Passes an integer that has no more bytes than one of this width may. It can still be too large.
#[inline]
pub fn read(input: &mut Input<'_>, width: Width) -> Option<u64> {
    let rest = input.rest();
    if let [byte @ ..0x80, after @ ..] = rest {
        *input = Input::new(after);
        return Some((*byte).into());
    }
    let word = rest.first_chunk().map_or(MORE, |&bytes| u64::from_le_bytes(bytes));
    let ends = !word & MORE;
    let more = ends.trailing_zeros() / 8;
    let (value, len) = if ends != 0 && 7 * more < width.bits() {
        (gather(word & (ends ^ (ends - 1))), more as usize + 1)
    } else {
        read_rare(rest, width)?
    };
    input.take(len).ok()?;
    Some(value)
}

/// The value and its length. It takes no `Input`, so that the caller's can stay in registers.
#[inline(never)]
fn read_rare(bytes: &[u8], width: Width) -> Option<(u64, usize)> {
    let mut input = Input::new(bytes);
    let value = read_wide(&mut input, width).ok()?.try_into().ok()?;
    Some((value, bytes.len() - input.rest().len()))
}

pub fn read_wide(input: &mut Input<'_>, width: Width) -> Result<u128, Malformed> {
    let mut value = 0;
    for shift in (0..width.bits()).step_by(7) {
        let byte = input.byte()?;
        if u32::from(byte) >> (width.bits() - shift).min(8) != 0 {
            break;
        }
        value |= u128::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err(Malformed::Invalid("an integer has more bits than its type"))
}

/// Moves each seven bits of 56 to a byte of their own.
#[inline]
fn spread(value: u64) -> u64 {
    let halves = value & 0x0fff_ffff | (value & 0x00ff_ffff_f000_0000) << 4;
    let quarters = halves & 0x0000_3fff_0000_3fff | (halves & 0x0fff_c000_0fff_c000) << 2;
    quarters & 0x007f_007f_007f_007f | (quarters & 0x3f80_3f80_3f80_3f80) << 1
}

/// Undoes `spread`, and drops the top bits.
#[inline]
fn gather(word: u64) -> u64 {
    let quarters = word & 0x007f_007f_007f_007f | (word & 0x7f00_7f00_7f00_7f00) >> 1;
    let halves = quarters & 0x0000_3fff_0000_3fff | (quarters & 0x3fff_0000_3fff_0000) >> 2;
    halves & 0x0fff_ffff | (halves & 0x0fff_ffff_0000_0000) >> 4
}

/// Gives 0, -1, 1, -2 and so on the numbers 0, 1, 2, 3, so that small values stay short.
#[inline]
pub fn zigzag(value: i128) -> u128 {
    (value << 1 ^ value >> 127) as u128
}

#[inline]
pub fn unzigzag(value: u128) -> i128 {
    (value >> 1) as i128 ^ -((value & 1) as i128)
}
