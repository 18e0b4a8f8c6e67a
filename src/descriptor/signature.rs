//! What a function takes and gives, as data.

use super::Edge;

/// How a function takes an argument or its receiver.
///
/// ```
/// use rtype::{Passing, Type};
///
/// let input = Type::of::<fn(&str)>().signature()?.inputs()[0];
/// assert_eq!((input.passing(), input.ty()), (Passing::Ref, Type::of::<str>()));
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Passing {
    /// As `&T`.
    Ref,
    /// As `&mut T`.
    Mut,
    /// As `T`.
    Value,
}

impl Passing {
    pub(crate) const fn prefix(self) -> &'static str {
        match self {
            Self::Ref => "&",
            Self::Mut => "&mut ",
            Self::Value => "",
        }
    }
}

/// One input of a function.
///
/// ```
/// use rtype::Type;
///
/// let input = Type::of::<fn(&mut [u8])>().signature()?.inputs()[0];
/// assert_eq!((input.name(), input.to_string()), (None, "&mut [u8]".into()));
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) passing: Passing,
    pub(crate) ty: Edge,
    /// The type that owns what this one borrows, where a macro could name it.
    pub(crate) owned: Option<Edge>,
}

/// The inputs and output of a function or method.
///
/// ```
/// use rtype::Type;
///
/// let signature = Type::of::<fn(&str, u8) -> bool>().signature()?;
/// assert_eq!((signature.inputs().len(), signature.output()), (2, Type::of::<bool>()));
/// assert_eq!(signature.to_string(), "fn(&str, u8) -> bool");
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Signature {
    pub(crate) inputs: &'static [Parameter],
    pub(crate) output: Edge,
    pub(crate) is_async: bool,
}
