//! The rules that a program links only if one of its types needs them.

use super::body::{Body, Member};
use super::clash::Check;
use super::go::{self, GoTag};
use super::keys::KeySet;
use super::{Side, interface};
use crate::descriptor::needs::{
    CELLS, CHECKS, DEFAULTS, GO, INTERFACES, MAPS, Needs, PARTS, linked,
};
use crate::value::build::assemble::RecordBuilder;
use crate::{Error, Field, Guard, Segment, Value};

static RULES: Rules = Rules::new();

linked! {
    /// Building the model of a type fills in its entries.
    pub(crate) struct Rules in RULES, if true;

    [GO] fn go_tag(tag: &'static str) -> GoTag { GoTag::parse(tag) }
    [GO] fn inline_embedded(body: &mut Body, side: Side) -> () { go::inline_embedded(body, side) }
    [GO] fn omits_blank(member: &Member, value: Value<'_>) -> bool { member.omits_blank(value) }

    [PARTS] fn keys_of_part(part: &'static Member) -> &'static KeySet { part.keys() }
    [PARTS] fn find_check(body: &'static Body) -> Check { body.find_check() }
    [PARTS] fn run_check(body: &'static Body, owner: Value<'_>) -> Result<(), Error> {
        body.run_check(owner)
    }

    [DEFAULTS] fn fill_default(body: &Body, fields: &mut RecordBuilder<'_>, index: usize) -> Result<(), Error> {
        body.fill_default(fields, index)
    }
    [DEFAULTS] fn adopt_default(body: &Body, fields: &mut RecordBuilder<'_>) -> Result<(), Error> {
        body.adopt_default(fields)
    }

    [CHECKS] fn check_field(value: Value<'_>, field: Field) -> Result<(), Error> { value.check_as(field) }
    [CHECKS] fn check_type(value: Value<'_>) -> Result<(), Error> { value.check_type() }
    [CHECKS] fn validate(value: Value<'_>) -> Result<(), Error> { value.validate() }

    [MAPS] fn key_segment(key: Value<'_>) -> Segment { key.0.as_segment() }
    [CELLS] fn borrow<'a>(cell: Value<'a>) -> Result<Guard<'a>, Error> { cell.borrow_waiting() }
    [CELLS] fn upgrade<'a>(weak: Value<'a>) -> Result<Option<Guard<'a>>, Error> { weak.upgrade() }
    [INTERFACES] fn entry<'a>(object: Value<'a>) -> Result<(&'a str, Value<'a>), Error> {
        interface::entry(object)
    }
}

/// The first of a few usual sets of rules that has all the `needs`.
pub(crate) const fn linker_for(needs: Needs) -> Option<fn()> {
    const ALL: Needs = GO | PARTS | DEFAULTS | CHECKS | MAPS | CELLS | INTERFACES;
    macro_rules! first_of {
        ($($set:expr),*) => {
            match needs & ALL {
                0 => None,
                $(needs if needs & !($set) == 0 => Some(Rules::link::<{ $set }>),)*
                _ => Some(Rules::link::<ALL>),
            }
        };
    }
    first_of!(
        MAPS,
        CELLS,
        INTERFACES,
        DEFAULTS,
        DEFAULTS | PARTS,
        DEFAULTS | PARTS | GO,
        DEFAULTS | CHECKS
    )
}
