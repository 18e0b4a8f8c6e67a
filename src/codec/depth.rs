//! The limits on nesting.

use crate::Error;
#[cfg(feature = "serde")]
use crate::depth::require_stack;
pub(crate) use crate::tokens::too_deep;

/// The nesting that is allowed unless the caller says otherwise.
pub(crate) const DEFAULT_DEPTH: usize = 512;

/// How much deeper a reader or writer may still go, in one register.
///
/// The low half counts arrays and objects. The high half counts options, pointers, newtypes and
/// the like, which take stack but add no bracket.
#[derive(Clone, Copy)]
pub(crate) struct Depth(u64);

impl Depth {
    /// With four wrappers a level.
    #[inline]
    pub(crate) fn new(max_depth: usize) -> Self {
        let levels = u32::try_from(max_depth).unwrap_or(u32::MAX);
        Self::of(levels, levels.saturating_mul(4).saturating_add(64))
    }

    #[inline]
    pub(crate) const fn of(levels: u32, wrappers: u32) -> Self {
        Self((wrappers as u64) << 32 | levels as u64)
    }

    #[inline]
    pub(crate) fn levels(self) -> u32 {
        self.0 as u32
    }

    /// The depth left inside an array or object.
    #[inline]
    pub(crate) fn nested(self) -> Result<Self, Error> {
        self.inside(1)
    }

    /// The depth left inside so many of them.
    #[inline]
    pub(crate) fn inside(self, levels: u32) -> Result<Self, Error> {
        if levels <= self.levels() { Ok(self.without(levels)) } else { Err(too_deep()) }
    }

    /// The same, where they are known to fit.
    #[inline]
    pub(crate) fn without(self, levels: u32) -> Self {
        Self(self.0 - u64::from(levels))
    }

    /// The depth left inside so many wrappers, if they fit.
    #[inline]
    pub(crate) fn without_wrappers(self, count: u32) -> Option<Self> {
        self.0.checked_sub(u64::from(count) << 32).map(Self)
    }

    /// The depth left inside a wrapper.
    #[inline]
    pub(crate) fn wrapped(self) -> Result<Self, Error> {
        self.without_wrappers(1).ok_or_else(too_deep)
    }
}

/// For code that has no [`StackLimit`](crate::depth::StackLimit) at hand.
#[cfg(feature = "serde")]
impl Depth {
    #[inline]
    pub(crate) fn measured_nested(self) -> Result<Self, Error> {
        require_stack().and_then(|()| self.nested())
    }

    #[inline]
    pub(crate) fn measured_wrapped(self) -> Result<Self, Error> {
        require_stack().and_then(|()| self.wrapped())
    }

    /// The depth left for a flattened part, which enters the level that its owner has entered already.
    pub(crate) fn flattened(self) -> Result<Self, Error> {
        Self(self.0 + 1).measured_wrapped()
    }
}
