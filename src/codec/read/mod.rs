//! The general reader: every form, from any [`Dialect`], in safe code.
//!
//! It hands what is usual to the fast path, which hands back all that it cannot finish.

mod binary;
mod body;
mod entries;
pub(super) mod failure;
mod forms;
mod hint;
mod leaf;
pub(super) mod primitive;
mod search;
mod serde_code;
mod untyped;
mod variant;

use super::depth::Depth;
use super::dialect::{Dialect, Left, Source};
use super::plan::Link;
use super::root::Input;
use crate::depth::StackLimit;
use crate::error::error;
use crate::value::build::slot::{Filled, Slot};
use crate::wire::SerdeHook;
use crate::wire::check::Borrowing;
use crate::{Error, Registry, Type};
use entries::{Entries, FirstEntries};
use failure::Read;
use search::Search;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Options<'r> {
    pub(crate) denies_unknown: bool,
    pub(crate) denies_repeated_keys: bool,
    pub(crate) ignores_case: bool,
    pub(crate) collects_errors: bool,
    /// Whether the input was written from typed values, so that an integer is no rounded float.
    pub(crate) has_exact_integers: bool,
    pub(crate) registry: Option<&'r Registry>,
}

impl Options<'_> {
    pub(crate) const DEFAULT: Self = Self {
        denies_unknown: false,
        denies_repeated_keys: false,
        ignores_case: false,
        collects_errors: false,
        has_exact_integers: false,
        registry: None,
    };
}

/// The state of reading one document.
pub(crate) struct Parser<'de: 'i, 'i, F: Dialect> {
    pub(crate) input: F::Source<'i, 'de>,
    lender: Input<'de>,
    pub(super) options: Options<'i>,
    root: Type,
    pub(super) stack: StackLimit,
    /// Over the same input.
    pub(super) scanner: F::Scanner<'i>,
    pub(super) free_stack_buffers: u8,
    search: Search,
    entries: Entries<'i>,
}

/// Where a value is read from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Site {
    /// The next value of the input.
    Input,
    /// The key that comes next, whose text may spell a number or boolean.
    Key,
    /// The next value under Go's `string` option, which quotes strings too.
    Quoted,
    /// The rest of an array whose first element is a tag.
    Tail(Left),
    /// What is left of the entries from `first` on. The last reader answers for unknown keys.
    Entries { first: usize, is_last: bool },
}

impl Site {
    #[inline]
    fn is_tail(self) -> bool {
        matches!(self, Self::Tail(_))
    }
}

/// Memory on the caller's stack, which a parser touches only when it needs it.
#[derive(Default)]
pub(crate) struct Scratch<'i>(FirstEntries<'i>);

impl<'de, 'i, F: Dialect> Parser<'de, 'i, F> {
    #[inline]
    pub(crate) fn new(
        input: F::Source<'i, 'de>,
        lender: Input<'de>,
        scanner: F::Scanner<'i>,
        options: Options<'i>,
        root: Type,
        stack: StackLimit,
        scratch: &'i mut Scratch<'i>,
    ) -> Self {
        let (search, entries) = (Search::default(), Entries::new(&mut scratch.0));
        let free_stack_buffers = super::fast::read::STACK_BUFFERS;
        Self { input, lender, options, root, stack, scanner, free_stack_buffers, search, entries }
    }

    /// Fills `slot`, which `link` is for, from the next value.
    #[inline]
    pub(crate) fn value<'s>(
        &mut self,
        link: &Link<F>,
        slot: Slot<'s>,
        depth: Depth,
    ) -> Result<Filled<'s>, Error> {
        let read = self.read(link, slot, Site::Input, depth);
        self.conclude(read)
    }

    /// Has `hook` fill `slot` from the next value.
    pub(crate) fn value_by_serde<'s>(
        &mut self,
        hook: SerdeHook,
        slot: Slot<'s>,
        depth: Depth,
    ) -> Result<Filled<'s>, Error> {
        let read = self.by_serde(&hook, Borrowing::No, slot, Site::Input, depth);
        self.conclude(read)
    }

    /// Gives a failure an error, and that a position.
    #[inline]
    fn conclude<'s>(&self, read: Read<'s>) -> Result<Filled<'s>, Error> {
        read.map_err(|failure| {
            let error = failure
                .0
                .unwrap_or_else(|| error!(Invalid, "the input does not suit `{}`", self.root));
            error.located(self.input.offset())
        })
    }

    /// Whether values may take the fast path, which stops at the first error.
    #[inline(always)]
    pub(super) fn is_fast(&self) -> bool {
        F::HAS_FAST_PATH && !self.options.collects_errors
    }
}

/// For a reader that cannot rewind, and has buffered the rest of a value that it began.
#[cfg(feature = "serde")]
impl<F: Dialect> Parser<'_, '_, F> {
    /// Finishes a `draft` that has its own keys, from the next object.
    pub(crate) fn rest_of_draft<'s>(
        &mut self,
        plan: &super::plan::BodyPlan<F>,
        mut draft: crate::wire::draft::Draft<'s>,
        depth: Depth,
    ) -> Result<Filled<'s>, Error> {
        let read = self.with_entries(depth, |this, first, depth| {
            this.shared_body(plan, &mut draft, first, true, depth)?;
            Ok(draft.finish()?)
        });
        self.conclude(read)
    }

    /// Reads the content of the variant at `index`.
    pub(crate) fn content_of_variant<'s>(
        &mut self,
        plan: &super::plan::EnumPlan<F>,
        index: usize,
        slot: Slot<'s>,
        depth: Depth,
    ) -> Result<Filled<'s>, Error> {
        let read = self.case(plan, index, slot, Site::Input, depth);
        self.conclude(read)
    }
}
