//! Integers that JavaScript cannot hold.

use std::fmt;
use std::ops::Bound::{self, Excluded, Included, Unbounded};

use rtype::wire::{Form, Member};
use rtype::{Number, Rule, Type};

/// JavaScript's `Number.MAX_SAFE_INTEGER`.
const MOST_EXACT: u128 = (1 << 53) - 1;

pub(crate) fn is_exact(least: i128, most: u128) -> bool {
    least.unsigned_abs() <= MOST_EXACT && most <= MOST_EXACT
}

/// Whether `member` holds an integer that only a `range` rule keeps exact.
pub(crate) fn is_kept_exact(member: &'static Member) -> bool {
    let model = member.model().innermost();
    let (Form::Scalar, Some((least, most))) = (model.form(), model.integer_range()) else {
        return false;
    };
    let holds = |bound: Bound<Number>, of_type: u128| {
        let size = |number| match number {
            Number::Signed(it) => it.unsigned_abs(),
            Number::Unsigned(it) => it,
            Number::Float(_) => of_type,
        };
        match bound {
            Included(number) => size(number) <= MOST_EXACT,
            Excluded(number) => size(number) <= MOST_EXACT + 1,
            Unbounded => of_type <= MOST_EXACT,
        }
    };
    !is_exact(least, most)
        && member.field().rules().any(|rule| {
            matches!(rule, Rule::Range { min, max } if holds(min, least.unsigned_abs()) && holds(max, most))
        })
}

/// A place where `JSON.parse` may round an integer. It displays as a warning that names the fix.
///
/// ```
/// use rtype::{Reflect, Type};
///
/// #[derive(Reflect)]
/// struct Post { pub id: u64, pub likes: u32 }
///
/// let mut module = rtype_typescript::Declarations::new();
/// module.for_writing(Type::of::<Post>())?;
/// let found = Vec::from_iter(module.large_integers().map(|it| (&*it.place, it.ty)));
/// assert_eq!(found, [("Post.id", Type::of::<u64>())]);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct LargeInteger {
    /// The Rust names of the type, and of the variants and fields that lead to the integer.
    pub place: String,
    /// The type of the integer.
    pub ty: Type,
}

impl fmt::Display for LargeInteger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "`{}` holds a `{}`, which JavaScript rounds past 2^53; mark the field \
             `#[reflect(text)]`, or bound it with a `range` rule",
            self.place, self.ty
        )
    }
}
