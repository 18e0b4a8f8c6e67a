//! The rules of a field.

use alloc::string::ToString;

use crate::descriptor::Descriptor;
use crate::descriptor::attr::{Attr, find_attr};
use crate::descriptor::shape::Shape;
use crate::{Field, Kind, Number, Rule};

/// A type that holds itself through nothing but wrappers is given up after so many pointers.
const MOST_POINTERS: usize = 64;

impl Field {
    /// What the field declares with `range`, `len` and `pattern`.
    ///
    /// The rules are about the Rust value, also where `text`, `base64` or `proxy` give the field
    /// another form.
    ///
    /// ```
    /// use rtype::{Reflect, Rule, Type};
    ///
    /// #[derive(Reflect)]
    /// struct Post { #[reflect(len = ..10)] tags: Vec<String> }
    ///
    /// let mut rules = Type::of::<Post>().field("tags")?.rules();
    /// assert_eq!(rules.next(), Some(Rule::Len { min: 0, max: Some(9) }));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn rules(self) -> impl Iterator<Item = Rule> {
        self.declared().iter().filter_map(|attr| {
            let Attr::Rule(declared) = attr else { return None };
            let Rule::Range { min, max } = declared.rule else { return Some(declared.rule) };
            let kind = innermost_kind(declared.ty);
            let convert = |bound: Number| bound.for_kind(kind);
            Some(Rule::Range { min: min.map(convert), max: max.map(convert) })
        })
    }

    #[cfg_attr(not(feature = "json"), allow(dead_code))]
    pub(crate) fn has_rules(self) -> bool {
        find_attr!(self.declared(), Rule(_)).is_some()
    }
}

/// The kind of what lies inside all options, pointers and newtypes.
fn innermost_kind(ty: &'static Descriptor) -> Kind {
    let target = |ty: &&'static Descriptor| match ty.shape {
        Shape::Pointer(pointer) => Some(pointer.target.get().unwrapped()),
        _ => None,
    };
    let way = core::iter::successors(Some(ty.unwrapped()), target);
    way.take(MOST_POINTERS).last().unwrap_or(ty).kind
}

impl Number {
    /// The same number in the class of `kind`, if that has it.
    pub(crate) fn for_kind(self, kind: Kind) -> Self {
        let float = self.to_float(kind);
        match self {
            // The shortest digits of the `f32` are those that a document has for it.
            _ if kind == Kind::F32 => {
                Self::Float((float as f32).to_string().parse().unwrap_or(float))
            }
            _ if kind == Kind::F64 => Self::Float(float),
            Self::Signed(number) if kind.is_unsigned() => {
                number.try_into().map_or(self, Self::Unsigned)
            }
            Self::Unsigned(number) if kind.is_signed() => {
                number.try_into().map_or(self, Self::Signed)
            }
            _ => self,
        }
    }
}
