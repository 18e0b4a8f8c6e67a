//! Filling the absent fields of a record from a table that is made once.

#![allow(unsafe_code)]

use alloc::boxed::Box;
use core::ptr;

use super::assemble::RecordBuilder;
use crate::descriptor::attr::{Hook, find_attr};

use crate::descriptor::record::{FieldDef, OptionShape, Record};
use crate::descriptor::shape::Shape;

/// What some fields of a record become without a value, where one call makes that.
///
/// Invariant: each entry is for the field of `record` at its index, which a decoder may write.
pub(crate) struct Defaults {
    record: &'static Record,
    entries: Box<[Entry]>,
}

struct Entry {
    index: usize,
    offset: usize,
    maker: Maker,
}

enum Maker {
    Hook(Hook),
    None(&'static OptionShape),
}

impl Defaults {
    /// For the fields at `indexes`: what the field's `default` makes, or else `None`. Those that
    /// have neither are left out.
    pub(crate) fn new(record: &'static Record, indexes: impl Iterator<Item = usize>) -> Self {
        let entry = |index| {
            let def = record
                .all
                .get(index)
                .filter(|def: &&FieldDef| def.is_exported() || record.is_decodable)?;
            let maker = match (find_attr!(def.attrs, Default(_)), &def.descriptor.shape) {
                (Some(hook), _) => Maker::Hook(hook),
                (_, Shape::Option(option)) => Maker::None(option),
                _ => return None,
            };
            Some(Entry { index, offset: def.offset, maker })
        };
        Self { record, entries: indexes.filter_map(entry).collect() }
    }

    /// Fills those of its fields that are vacant, if `fields` decodes this record.
    pub(crate) fn fill(&self, fields: &mut RecordBuilder<'_>) {
        if !fields.decodes(self.record) {
            return;
        }
        for Entry { index, offset, maker } in &self.entries {
            if fields.is_filled(*index) {
                continue;
            }
            // SAFETY: by the invariant a decoder may write this field, and `fields` is a decoder's.
            let written = unsafe { fields.written() };
            let dst = written.base().wrapping_add(*offset);
            let is_made = match maker {
                // SAFETY: the field is vacant, and its hook takes `()` and gives its type at all
                // lifetimes of its owner.
                Maker::Hook(hook) => unsafe { hook.call(ptr::dangling_mut(), dst) }.is_ok(),
                Maker::None(option) => {
                    // SAFETY: the field is vacant, and is this option.
                    unsafe { option.write(dst, ptr::null_mut()) };
                    true
                }
            };
            if is_made {
                // SAFETY: that wrote it.
                unsafe { written.insert(*index) };
            }
        }
    }
}
