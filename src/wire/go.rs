//! Go's `json` tag, and its rules for the keys of embedded structs.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::body::{Arrangement, Body, Member, Role};
use super::{Form, Side, stand_in};
use crate::types::TypeKey;
use crate::types::promotion::behind_pointers;
use crate::{Kind, Type, Value};

/// `json:"name,omitempty,omitzero,string"`.
#[derive(Default)]
pub(crate) struct GoTag {
    pub(super) name: Option<&'static str>,
    pub(super) is_skipped: bool,
    pub(super) omits_empty: bool,
    pub(super) omits_zero: bool,
    pub(super) is_quoted: bool,
}

impl GoTag {
    /// As in Go, a name that is not valid and an option that is not known are passed over.
    pub(super) fn parse(tag: &'static str) -> Self {
        let (name, options) = tag.split_once(',').unwrap_or((tag, ""));
        let has = |option| options.split(',').any(|given| given == option);
        Self {
            name: (!name.is_empty() && name.chars().all(is_name_character)).then_some(name),
            is_skipped: tag == "-",
            omits_empty: has("omitempty"),
            omits_zero: has("omitzero"),
            is_quoted: has("string"),
        }
    }
}

fn is_name_character(c: char) -> bool {
    c.is_alphabetic() && !c.is_numeric()
        || is_decimal_digit(c)
        || "!#$%&()*+-./:;<=>?@[]^_{|}~ ".contains(c)
}

/// `core` has no test for these, but they come in runs of ten.
fn is_decimal_digit(c: char) -> bool {
    const ZEROS: &str = "0٠۰߀०০੦૦୦௦౦೦൦෦๐໐༠၀႐០᠐０";
    ZEROS.chars().any(|zero| u32::from(c).wrapping_sub(zero.into()) < 10)
}

/// What `omitempty` leaves out.
pub(super) fn is_empty(value: Value<'_>) -> bool {
    match value.kind() {
        Kind::Bool => value.to_bool().is_ok_and(|is_true| !is_true),
        Kind::F32 | Kind::F64 => value.to_f64().is_ok_and(|number| number == 0.0),
        Kind::Option => value.option().is_ok_and(|payload| payload.is_none()),
        Kind::Interface => value.deref().is_ok_and(|held| held.ty().is::<()>()),
        Kind::Pointer if value.ty().held().is_some_and(Type::is_sized) => false,
        kind if kind.is_integer() => value.to_u64().is_ok_and(|number| number == 0),
        Kind::Opaque if is_base64(value.ty()) => {
            let bytes = |text: Value<'_>| text.with_proxy(false, |bytes| bytes.is_empty());
            matches!(value.with_proxy(false, bytes), Ok(Ok(Ok(true))))
        }
        _ => value.is_empty().unwrap_or(false),
    }
}

fn is_base64(ty: Type) -> bool {
    matches!(stand_in(ty, Side::Write), Some(Form::Proxy(proxy)) if proxy.model().is_base64())
}

/// A body while its keys are being settled.
struct Embedded {
    body: Body,
    /// The positions in the list, and in that body, of the member that this is inlined into.
    parent: (usize, usize),
    depth: usize,
    /// Whether another way of the same length leads to this type, which hides all its keys.
    has_twin: bool,
}

/// Inlines the embedded structs of `root`, and skips each member whose key another hides.
pub(super) fn inline_embedded(root: &mut Body, side: Side) {
    let body = core::mem::replace(root, Body::without_embedding(Type::of::<()>(), side));
    let mut all = breadth_first(body, side);
    hide_losers(&mut all);
    while let Some(Embedded { body, parent: (outer, index), .. }) = all.pop() {
        match all.get_mut(outer) {
            Some(outer) => outer.body.members[index].role = Role::Inlined(Box::new(body)),
            None => *root = body,
        }
    }
}

/// The root and all that it embeds. A type counts once, at its least depth.
fn breadth_first(root: Body, side: Side) -> Vec<Embedded> {
    let mut positions = BTreeMap::from([(TypeKey::from(root.ty), 0)]);
    let mut all =
        alloc::vec![Embedded { body: root, parent: (usize::MAX, 0), depth: 0, has_twin: false }];
    let mut outer = 0;
    while outer < all.len() {
        let (depth, has_twin) = (all[outer].depth + 1, all[outer].has_twin);
        for index in 0..all[outer].body.members.len() {
            let Some(body) = embedded_body(&all[outer].body.members[index], side) else { continue };
            all[outer].body.members[index].role = Role::Skipped;
            let position = *positions.entry(body.ty.into()).or_insert(all.len());
            match all.get_mut(position) {
                Some(earlier) => earlier.has_twin |= earlier.depth == depth,
                None => all.push(Embedded { body, parent: (outer, index), depth, has_twin }),
            }
        }
        outer += 1;
    }
    all
}

/// The struct that `member` inlines. One that has a name or a form of its own stays under a key.
fn embedded_body(member: &Member, side: Side) -> Option<Body> {
    let ty = behind_pointers(member.field.ty());
    let is_inlined =
        member.field.is_embedded() && member.is_own() && !member.is_named && member.serde.is_none();
    (is_inlined && ty.kind() == Kind::Struct && stand_in(ty, side).is_none())
        .then(|| Body::without_embedding(ty, side))
        .filter(|body| body.arrangement == Arrangement::Keyed)
}

/// For each key the shallowest member wins, then one with a chosen name. A tie hides them all.
fn hide_losers(all: &mut [Embedded]) {
    let rank = |embedded: &Embedded, member: &Member| (embedded.depth, !member.is_named);
    let mut best = BTreeMap::new();
    for embedded in &*all {
        for member in embedded.body.own() {
            let (best_rank, is_tied) =
                best.entry(member.key).or_insert(((usize::MAX, true), false));
            match rank(embedded, member).cmp(best_rank) {
                core::cmp::Ordering::Less => {
                    (*best_rank, *is_tied) = (rank(embedded, member), embedded.has_twin)
                }
                core::cmp::Ordering::Equal => *is_tied = true,
                core::cmp::Ordering::Greater => {}
            }
        }
    }
    for Embedded { body, depth, .. } in all {
        for member in body.members.iter_mut().filter(|member| member.is_own()) {
            if best[member.key] != ((*depth, !member.is_named), false) {
                member.role = Role::Skipped;
            }
        }
    }
}
