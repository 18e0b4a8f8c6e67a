//! Integers that JavaScript cannot hold.

use std::fmt;

use rtype::Type;

/// JavaScript's `Number.MAX_SAFE_INTEGER`.
const MOST_EXACT: u128 = (1 << 53) - 1;

pub(crate) fn is_exact(least: i128, most: u128) -> bool {
    least.unsigned_abs() <= MOST_EXACT && most <= MOST_EXACT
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
