//! The readers that a program links only if a type that it reads needs them.

use alloc::boxed::Box;

use super::depth::Depth;
use super::dialect::Dialect;
use super::fast::read::{self as fast, Routine};
use super::op::Op;
use super::plan::{BodyPlan, EnumPlan, Link, Plan, Step};
use super::read::failure::{Outcome, Read};
use super::read::{Parser, Site};
use crate::Error;
use crate::descriptor::needs::{
    ANYTHING, CHECKS, ENUMS, MAPS, PARTS, STRICT, TEXT, UNTYPED, WRAPPERS, linked,
};
use crate::value::build::slot::Slot;
use crate::wire::body::{Body, Member};
use crate::wire::check::Borrowing;
use crate::wire::variants::Variants;
use crate::wire::{Model, SerdeHook};

linked! {
    /// Only the common code calls these. The readers of one need call the others' directly.
    pub(in crate::codec) struct Readers<F: Dialect> in F::plans().readers, if F::LINKS_BY_TYPE;

    [ENUMS] fn enum_plan(model: &'static Model, variants: &'static Variants, borrowing: Borrowing) -> Box<EnumPlan<F>> {
        Box::new(EnumPlan::new(model, variants, borrowing))
    }
    [ENUMS] fn enum_routine() -> Routine<F> { fast::enum_routine() }
    [ENUMS] fn other_enum_routine(model: &Model) -> Routine<F> { fast::other_enum_routine(model) }
    [ENUMS] fn variant<'s>(parser: &mut Parser<'_, '_, F>, plan: &EnumPlan<F>, slot: Slot<'s>, site: Site, depth: Depth) -> Read<'s> {
        parser.variant(plan, slot, site, depth)
    }
    [ENUMS] fn skip_once(parser: &mut Parser<'_, '_, F>, depth: Depth) -> Outcome { parser.skip_once(depth) }

    [MAPS] fn map_routine() -> Routine<F> { fast::map_routine() }
    [MAPS] fn map<'s>(parser: &mut Parser<'_, '_, F>, links: [&Link<F>; 2], slot: Slot<'s>, site: Site, depth: Depth) -> Read<'s> {
        parser.map(links, slot, site, depth)
    }

    [WRAPPERS] fn wrapper_routine(op: Op) -> Routine<F> { fast::wrapper_routine(op) }
    [WRAPPERS] fn wrapper<'s>(parser: &mut Parser<'_, '_, F>, model: &'static Model, inner: &Link<F>, slot: Slot<'s>, site: Site, depth: Depth) -> Read<'s> {
        parser.wrapper(model, inner, slot, site, depth)
    }
    [WRAPPERS] fn newtype<'s>(parser: &mut Parser<'_, '_, F>, body: &'static Body, only: &Step<F>, slot: Slot<'s>, site: Site, depth: Depth) -> Read<'s> {
        parser.newtype(body, only, slot, site, depth)
    }
    [WRAPPERS] fn plain_newtype<'s>(parser: &mut Parser<'_, '_, F>, plan: &BodyPlan<F>, slot: Slot<'s>, depth: Depth) -> Read<'s> {
        parser.plain_newtype(plan, slot, depth)
    }
    [WRAPPERS] fn unit<'s>(parser: &mut Parser<'_, '_, F>, body: &'static Body, slot: Slot<'s>, site: Site) -> Read<'s> {
        parser.unit(body, slot, site)
    }

    [PARTS | ENUMS] fn shared_body<'s>(parser: &mut Parser<'_, '_, F>, plan: &BodyPlan<F>, slot: Slot<'s>, first: usize, is_last: bool, depth: Depth) -> Read<'s> {
        parser.new_shared_body(plan, slot, first, is_last, depth)
    }
    [PARTS] fn listed_body<'s>(parser: &mut Parser<'_, '_, F>, plan: &BodyPlan<F>, slot: Slot<'s>, depth: Depth) -> Read<'s> {
        parser.listed_body(plan, slot, depth)
    }
    [PARTS | ENUMS] fn flattened_option<'s>(parser: &mut Parser<'_, '_, F>, inner: &Link<F>, slot: Slot<'s>, site: Site, depth: Depth) -> Read<'s> {
        parser.flattened_option(inner, slot, site, depth)
    }
    [STRICT] fn unknown_key(body: &'static Body, key: &str) -> Error { body.unknown_key(key) }

    [CHECKS] fn with_rules(link: Link<F>, member: &Member) -> Link<F> { link.with_rules(member) }
    [TEXT] fn displayed<'s>(parser: &mut Parser<'_, '_, F>, plan: &Plan<F>, slot: Slot<'s>) -> Read<'s> {
        parser.displayed(plan, slot)
    }
    [UNTYPED] fn untyped<'s>(parser: &mut Parser<'_, '_, F>, slot: Slot<'s>, site: Site, depth: Depth) -> Read<'s> {
        parser.any_data(slot, site, depth)
    }

    [ANYTHING] fn own_code_routine() -> Routine<F> { fast::own_code_routine() }
    [ANYTHING] fn by_serde<'s>(parser: &mut Parser<'_, '_, F>, hook: &SerdeHook, borrowing: Borrowing, slot: Slot<'s>, site: Site, depth: Depth) -> Read<'s> {
        parser.by_serde(hook, borrowing, slot, site, depth)
    }
    [ANYTHING] fn rare_form<'s>(parser: &mut Parser<'_, '_, F>, plan: &Plan<F>, slot: Slot<'s>, site: Site, depth: Depth) -> Read<'s> {
        parser.rare_form(plan, slot, site, depth)
    }
}
