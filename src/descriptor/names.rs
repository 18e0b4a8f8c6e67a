//! Finding a name in a fixed list, through a hash table that is filled at compile time.

use super::hint::{out_of_line, unlikely};

/// The first and last bytes of a name, which are all of it if it has at most 16.
#[inline(always)]
pub(crate) const fn ends(name: &[u8]) -> (u64, u64) {
    if let (Some(head), Some(tail)) = (name.first_chunk(), name.last_chunk()) {
        (u64::from_le_bytes(*head), u64::from_le_bytes(*tail))
    } else if let (Some(head), Some(tail)) = (name.first_chunk(), name.last_chunk()) {
        (u32::from_le_bytes(*head) as u64, u32::from_le_bytes(*tail) as u64)
    } else if let (Some(&head), Some(&tail)) = (name.first(), name.last()) {
        (head as u64 | (name[name.len() / 2] as u64) << 8, tail as u64)
    } else {
        (0, 0)
    }
}

#[inline(always)]
pub(crate) const fn hash(name: &[u8]) -> usize {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    let (head, tail) = ends(name);
    let mut state = head ^ tail.rotate_left(29);
    let mut at = 8;
    while at + 8 < name.len() {
        state = state.wrapping_mul(ODD).rotate_left(32) ^ ends(name.split_at(at).1).0;
        at += 8;
    }
    let product = state as u128 * ODD as u128;
    (product ^ product >> 64) as usize
}

/// Equality without a call to `memcmp`, for the short names that nearly all are.
#[inline(always)]
pub(crate) fn same(a: &[u8], b: &[u8]) -> bool {
    let len = a.len();
    len == b.len()
        && match len {
            8.. => a[..8] == b[..8] && a[len - 8..] == b[len - 8..len] && (len <= 16 || a == b),
            4.. => a[..4] == b[..4] && a[len - 4..] == b[len - 4..len],
            1.. => a[0] == b[0] && a[len / 2] == b[len / 2] && a[len - 1] == b[len - 1],
            0 => true,
        }
}

/// The number of slots for `count` names: a power of two, at most half full.
pub const fn table_len(count: usize) -> usize {
    (count * 2).next_power_of_two()
}

/// Fills `table`, of zeroes and of length [`table_len`], with one more than each name's index.
pub(crate) const fn fill(table: &mut [u32], names: &[&str]) {
    let mask = table.len() - 1;
    let mut index = 0;
    while index < names.len() {
        let mut slot = hash(names[index].as_bytes()) & mask;
        while table[slot] != 0 {
            slot = (slot + 1) & mask;
        }
        index += 1;
        table[slot] = index as u32;
    }
}

/// The table for `names`, where `LEN` is their `table_len`.
pub const fn table<const LEN: usize>(names: &[&str]) -> [u32; LEN] {
    let mut table = [0; LEN];
    fill(&mut table, names);
    table
}

/// The table for names that are known only at run time.
pub(crate) fn boxed_table(names: &[&str]) -> alloc::boxed::Box<[u32]> {
    let mut table = alloc::vec![0; table_len(names.len())];
    fill(&mut table, names);
    table.into()
}

/// The first of `items` that is called `name`, with its index.
#[inline(always)]
pub(crate) fn find<'i, T>(
    table: &[u32],
    items: &'i [T],
    name_of: impl Fn(&T) -> &str,
    name: &[u8],
) -> Option<(usize, &'i T)> {
    // Each copy is compiled for the one way in which `ends` reads such a name. With long names
    // out of line, the others need no call and keep everything in registers.
    match name.len() {
        8..=16 => probe(table, items, name_of, name),
        4..8 => probe(table, items, name_of, name),
        ..4 => probe(table, items, name_of, name),
        _ => out_of_line(move || probe(table, items, name_of, name)),
    }
}

#[inline(always)]
fn probe<'i, T>(
    table: &[u32],
    items: &'i [T],
    name_of: impl Fn(&T) -> &str,
    name: &[u8],
) -> Option<(usize, &'i T)> {
    let mut slot = hash(name);
    loop {
        // An empty slot wraps around to an index that no list has.
        let index = (*table.get(slot & table.len().wrapping_sub(1))? as usize).wrapping_sub(1);
        let item = items.get(index)?;
        if same(name_of(item).as_bytes(), name) {
            return Some((index, item));
        }
        unlikely();
        slot = slot.wrapping_add(1);
    }
}
