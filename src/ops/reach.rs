//! What the values of a type can contain, as far as edits care.

use alloc::vec::Vec;

use super::{is_counted, is_link, skipped};
use crate::descriptor::attr::Attr;
use crate::descriptor::shape::Shape;
use crate::types::TypeKey;
use crate::types::cache::TypeCache;
use crate::{Field, Kind, Type};

/// Each answer is about the type itself and all that it leads to. What an interface holds is not
/// known from the type.
#[cfg_attr(not(feature = "json"), allow(dead_code, reason = "some answers are for JSON"))]
pub(crate) struct Reach {
    pub(crate) has_interface: bool,
    /// Whether a part can be reached in two ways.
    pub(crate) has_links: bool,
    /// Whether there is an `Rc` or `Arc`, also of a value without parts.
    pub(crate) has_counted: bool,
    pub(crate) has_weak: bool,
    pub(crate) has_enum: bool,
    pub(crate) has_cell: bool,
    /// The types of the locks among the cells.
    pub(crate) locks: Vec<TypeKey>,
    /// Whether a field with `#[reflect(skip)]` can hold some state.
    pub(crate) has_skipped: bool,
    /// Whether a skipped field or an opaque part owns something, which may be a way to any lock.
    pub(crate) may_hide_lock: bool,
    /// Whether a user's code takes part in writing a value.
    pub(crate) has_writer: bool,
    /// Whether a format writes all that there is to a value, and no user's code has a say in it.
    pub(crate) is_plain_data: bool,
}

impl Reach {
    pub(crate) fn of(ty: Type) -> &'static Self {
        static ANSWERS: TypeCache<Reach> = TypeCache::new();
        ANSWERS.get_or_insert(ty, || Self::new(&ty.reachable()))
    }

    fn new(all: &[Type]) -> Self {
        let has = |kind| all.iter().any(|ty| ty.kind() == kind);
        let attrs = || all.iter().flat_map(|&ty| attrs(ty));
        let is_lock = |ty: &&Type| matches!(ty.shape(), Shape::Cell(cell) if cell.is_lock);
        let records = all.iter().flat_map(|ty| {
            ty.record().into_iter().chain(ty.variants().map(|variant| &variant.def.record))
        });
        let has_links = all.iter().any(|&ty| is_link(ty));
        let mut hidden = Vec::from_iter(records.flat_map(skipped).map(|(_, def)| def.descriptor));
        let has_skipped = !hidden.is_empty();
        hidden.extend(all.iter().filter(|ty| ty.kind() == Kind::Opaque).map(|ty| ty.0));
        Self {
            has_interface: has(Kind::Interface),
            has_links,
            has_counted: all.iter().any(|&ty| is_counted(ty)),
            has_weak: has(Kind::Weak),
            has_enum: has(Kind::Enum),
            has_cell: has(Kind::Cell),
            locks: all.iter().filter(is_lock).map(|&ty| ty.into()).collect(),
            has_skipped,
            may_hide_lock: hidden.iter().any(|it| it.needs_drop()),
            has_writer: attrs().any(is_writer),
            is_plain_data: !(has_links || has_skipped || has(Kind::Interface) || has(Kind::Opaque))
                && attrs().all(hides_nothing),
        }
    }

    pub(crate) fn may_have_cell(&self) -> bool {
        self.has_cell || self.has_interface
    }
}

/// Those of a type, and of its own fields and variants.
fn attrs(ty: Type) -> impl Iterator<Item = &'static Attr> {
    let of_variants = ty.variants().flat_map(|variant| variant.declared());
    ty.declared().iter().chain(of_variants).chain(ty.all_fields().flat_map(Field::declared))
}

fn is_writer(attr: &Attr) -> bool {
    matches!(attr, Attr::Text | Attr::Into(_) | Attr::SkipIf(_) | Attr::Serde(_))
}

fn hides_nothing(attr: &Attr) -> bool {
    match attr {
        Attr::Tag(key, _) => *key != "json",
        Attr::Nothing | Attr::Doc(_) | Attr::Default(_) | Attr::Validate(_) | Attr::DenyUnknown => {
            true
        }
        Attr::WriteAs(_) | Attr::ReadAs(_) | Attr::Renamed | Attr::Alias(_) => true,
        Attr::Key(_) | Attr::KeyAlias(_) | Attr::Rule(_) | Attr::Typed(_) => true,
        Attr::Spelling(_) | Attr::Hasher(_) | Attr::ConstantDefault => true,
        Attr::TagKey(_) | Attr::ContentKey(_) | Attr::Flatten | Attr::Transparent => true,
        _ => false,
    }
}
