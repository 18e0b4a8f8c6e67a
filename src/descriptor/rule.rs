//! The rules that a field declares about its value.

use core::cmp::Ordering;
use core::ops::Bound;

use super::attr::Attr;
use super::record::{FieldDef, Style};
use super::shape::{Kind, Shape};
use super::{Descriptor, Reflect};
use crate::Error;

/// What `#[reflect(range = ..)]`, `len` or `pattern` demands of a field.
///
/// A rule is about what lies inside the field's options, pointers and newtypes.
///
/// ```
/// use rtype::{Reflect, Rule, Type};
///
/// #[derive(Reflect)]
/// struct User { #[reflect(len = 1..=64)] name: Option<String> }
///
/// let rules = Vec::from_iter(Type::of::<User>().field("name")?.rules());
/// assert_eq!(rules, [Rule::Len { min: 1, max: Some(64) }]);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Rule {
    /// The number lies between these bounds. NaN lies in no range.
    Range {
        /// The lower bound.
        min: Bound<Number>,
        /// The upper bound.
        max: Bound<Number>,
    },
    /// The text has so many characters, or the collection so many elements or entries.
    Len {
        /// The least length that is allowed.
        min: usize,
        /// The greatest length that is allowed.
        max: Option<usize>,
    },
    /// The text has a match, anywhere, for this regular expression of ECMA-262.
    Pattern(&'static str),
}

/// A bound of a [`Rule::Range`], of the same class as the number that it is about.
///
/// ```
/// use std::ops::Bound::{Included, Unbounded};
/// use rtype::{Number, Reflect, Rule, Type};
///
/// #[derive(Reflect)]
/// struct Port(#[reflect(range = 1..)] u16);
///
/// let rule = Type::of::<Port>().field(0)?.rules().next();
/// assert_eq!(rule, Some(Rule::Range { min: Included(Number::Unsigned(1)), max: Unbounded }));
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// For a signed integer.
    Signed(i128),
    /// For an unsigned integer.
    Unsigned(u128),
    /// For a float. The bound of an `f32` has the digits that it is written with: `0.1` stays `0.1`.
    Float(f64),
}

/// A type that the bound of a range can have.
#[diagnostic::on_unimplemented(message = "a bound of `range` must be a number, not `{Self}`")]
pub trait Numeric: Reflect + Copy {}

macro_rules! numeric {
    ($($ty:ty)*) => { $(impl Numeric for $ty {})* };
}
numeric!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64);

/// The number that a constant is, given its casts to the widest types.
pub const fn number<T: Numeric>(_: T, integer: i128, float: f64) -> Number {
    match T::DESCRIPTOR.kind {
        Kind::F32 | Kind::F64 => Number::Float(float),
        kind if kind.is_signed() => Number::Signed(integer),
        _ => Number::Unsigned(integer as u128),
    }
}

impl Number {
    /// The number as a value of this kind is compared with it. For an `f32` it is rounded to one.
    #[inline]
    pub(crate) const fn to_float(self, kind: Kind) -> f64 {
        let float = match self {
            Self::Signed(number) => number as f64,
            Self::Unsigned(number) => number as f64,
            Self::Float(number) => number,
        };
        if matches!(kind, Kind::F32) { float as f32 as f64 } else { float }
    }

    /// The order of two integers of either sign, or of two floats. NaN has none, and nor has a
    /// float beside an integer.
    ///
    /// ```
    /// use rtype::Number;
    ///
    /// assert!(Number::Signed(-1).compare(Number::Unsigned(u128::MAX)).unwrap().is_lt());
    /// ```
    #[inline]
    pub const fn compare(self, other: Self) -> Option<Ordering> {
        let (is_less, is_greater) = match (self, other) {
            (Self::Signed(a), Self::Signed(b)) => (a < b, a > b),
            (Self::Unsigned(a), Self::Unsigned(b)) => (a < b, a > b),
            (Self::Signed(a), Self::Unsigned(b)) => {
                (a < 0 || (a as u128) < b, a > 0 && a as u128 > b)
            }
            (Self::Unsigned(a), Self::Signed(b)) => {
                (b > 0 && a < b as u128, b < 0 || a > b as u128)
            }
            (Self::Float(a), Self::Float(b)) if !a.is_nan() && !b.is_nan() => (a < b, a > b),
            _ => return None,
        };
        Some(match (is_less, is_greater) {
            (true, _) => Ordering::Less,
            (_, true) => Ordering::Greater,
            _ => Ordering::Equal,
        })
    }

    const fn is_above(self, other: Self) -> bool {
        matches!(self.compare(other), Some(Ordering::Greater))
    }

    /// The integer before this one.
    const fn before(self) -> Option<Self> {
        match self {
            Self::Signed(end) if end > i128::MIN => Some(Self::Signed(end - 1)),
            Self::Unsigned(0) => Some(Self::Signed(-1)),
            Self::Unsigned(end) => Some(Self::Unsigned(end - 1)),
            _ => None,
        }
    }
}

/// Tells whether a text has a match for a pattern.
pub(crate) type Matcher = fn(&str) -> Result<bool, Error>;

/// Why a rule cannot stand on its field, if it cannot.
type Fault = Option<&'static str>;

const EMPTY: Fault = Some("the range of this rule is empty");

/// A rule as the derive leaves it.
///
/// Each constructor takes the field's type, and what the derive has found inside the options and
/// pointers that this is written with, since a constant cannot follow a pointer.
#[derive(Clone, Copy)]
pub struct DeclaredRule {
    /// Its numbers have the class that they are written in.
    pub(crate) rule: Rule,
    /// The field's type as it describes itself, whatever form the field gives it.
    pub(crate) ty: &'static Descriptor,
    pub(crate) matcher: Option<Matcher>,
    /// The derive makes a compile error of it, at the rule.
    pub fault: Fault,
}

impl DeclaredRule {
    /// `range = min..max`.
    pub const fn range<T: Reflect, Inner: ?Sized + Reflect>(
        min: Option<Number>,
        max: Bound<Number>,
    ) -> Self {
        let inner = Inner::DESCRIPTOR.unwrapped();
        let fault = match inner.shape {
            Shape::Scalar if inner.kind.is_float() => fault_of_floats(inner.kind, min, max),
            Shape::Scalar | Shape::NonZero if inner.kind.is_integer() => {
                fault_of_integers(inner, min, max)
            }
            Shape::Pointer(_) if inner.layout.size() == size_of::<usize>() => None,
            _ => Some("`range` needs an integer or a float; for text or a collection, use `len`"),
        };
        let min = if let Some(min) = min { Bound::Included(min) } else { Bound::Unbounded };
        Self { rule: Rule::Range { min, max }, ty: T::DESCRIPTOR, matcher: None, fault }
    }

    /// `len = min..max`.
    pub const fn len<T: Reflect, Inner: ?Sized + Reflect>(
        min: Option<usize>,
        max: Bound<usize>,
    ) -> Self {
        use Kind::{Array, List, Map, Pointer, Set, Slice, Str, String};
        let min = if let Some(min) = min { min } else { 0 };
        let (max, fault) = match max {
            Bound::Included(max) if max >= min => (Some(max), None),
            Bound::Excluded(end) if end > min => (Some(end - 1), None),
            Bound::Unbounded => (None, None),
            _ => (None, EMPTY),
        };
        let fault = match Inner::DESCRIPTOR.unwrapped().kind {
            Str | String | Array | Slice | List | Map | Set | Pointer => fault,
            _ => Some("`len` needs text or a collection; for a number, use `range`"),
        };
        Self { rule: Rule::Len { min, max }, ty: T::DESCRIPTOR, matcher: None, fault }
    }

    /// `pattern = source`.
    pub const fn pattern<T: Reflect, Inner: ?Sized + Reflect>(
        source: &'static str,
        matcher: Matcher,
    ) -> Self {
        let fault = match Inner::DESCRIPTOR.unwrapped().kind {
            Kind::Str | Kind::String | Kind::Pointer => None,
            _ => Some("`pattern` needs text, such as a `String`"),
        };
        Self { rule: Rule::Pattern(source), ty: T::DESCRIPTOR, matcher: Some(matcher), fault }
    }
}

const fn fault_of_floats(kind: Kind, min: Option<Number>, max: Bound<Number>) -> Fault {
    let least = if let Some(min) = min { min.to_float(kind) } else { f64::MIN };
    let end = match max {
        Bound::Included(end) | Bound::Excluded(end) => end.to_float(kind),
        Bound::Unbounded => f64::MAX,
    };
    if !least.is_finite() || !end.is_finite() {
        return Some("a bound of `range` must be finite in the field's type");
    }
    if least < end || least == end && !matches!(max, Bound::Excluded(_)) { None } else { EMPTY }
}

const fn fault_of_integers(ty: &Descriptor, min: Option<Number>, max: Bound<Number>) -> Fault {
    let unused_bits = 128 - 8 * ty.layout.size();
    let (lowest, highest) = match ty.kind.is_signed() {
        true => {
            (Number::Signed(i128::MIN >> unused_bits), Number::Signed(i128::MAX >> unused_bits))
        }
        false => (Number::Unsigned(0), Number::Unsigned(u128::MAX >> unused_bits)),
    };
    let greatest = match (min, max) {
        (Some(Number::Float(_)), _)
        | (_, Bound::Included(Number::Float(_)) | Bound::Excluded(Number::Float(_))) => {
            return Some("the field is an integer, so the bounds of its `range` must be integers");
        }
        (_, Bound::Included(max)) => Some(max),
        (_, Bound::Excluded(end)) => end.before(),
        (_, Bound::Unbounded) => Some(highest),
    };
    let least = if let Some(min) = min { min } else { lowest };
    let Some(greatest) = greatest else { return EMPTY };
    if lowest.is_above(least) || least.is_above(highest) || greatest.is_above(highest) {
        return Some("a bound of this `range` does not fit in the field's type");
    }
    if least.is_above(greatest) { EMPTY } else { None }
}

impl Descriptor {
    /// The field of a newtype or transparent struct that has no other.
    #[inline]
    pub(crate) const fn newtype_field(&self) -> Option<&'static FieldDef> {
        let (Kind::Struct, Shape::Struct(record)) = (self.kind, &self.shape) else { return None };
        let [only] = record.all else { return None };
        let (mut is_newtype, mut attrs) = (matches!(record.style, Style::Tuple), self.attrs);
        while let ([attr, rest @ ..], false) = (attrs, is_newtype) {
            (is_newtype, attrs) = (matches!(attr, Attr::Transparent), rest);
        }
        if is_newtype { Some(only) } else { None }
    }

    /// What lies inside all options and newtypes.
    pub(crate) const fn unwrapped(&'static self) -> &'static Self {
        match (&self.shape, self.newtype_field()) {
            (Shape::Option(option), _) => option.inner.unwrapped(),
            (_, Some(only)) => only.descriptor.unwrapped(),
            _ => self,
        }
    }
}
