//! Reading JSON.

#[cfg(feature = "std")]
mod elements;
#[cfg(feature = "std")]
mod frame;
pub(super) mod linker;
#[cfg(feature = "std")]
mod stream;

use super::lex::{Json, Reader, Scanner, Tail};
use super::{Decoder, report};
use crate::codec::decoder::Reading;
use crate::codec::depth::Depth;
use crate::codec::read::{Parser, Scratch};
use crate::codec::root::{Input, Root};
use crate::depth::StackScope;
use crate::error::error;
use crate::value::build::slot::{Filled, Slot};
use crate::wire::SerdeHook;
use crate::wire::check::{Borrowing, readable};
use crate::{Any, BorrowFrom, Error, Reflect, Registry, Type};

pub(super) const BYTE_ORDER_MARK: &str = "\u{FEFF}";

impl Reading for Json {
    #[cfg(feature = "std")]
    type Framer = stream::Values;

    const LINK_OPTIONS: Option<fn()> = Some(linker::link_options);

    #[inline]
    fn link<T: Reflect>() {
        linker::link::<T>();
    }

    fn link_any() {
        linker::link_all();
    }

    fn fill<'s, 'de>(
        decoder: &Decoder<'_>,
        bytes: &'de [u8],
        root: Root<'s, 'de>,
        link_readers: fn(),
    ) -> Result<Filled<'s>, Error> {
        match simdutf8::basic::from_utf8(bytes) {
            Ok(text) if decoder.allows_comments => {
                decoder.fill_from_copy(text, root.into_slot(), link_readers)
            }
            Ok(text) => decoder.fill_from_text(text, root, link_readers),
            Err(_) => Err(decoder.finish(not_utf8(bytes), bytes, root.ty())),
        }
    }
}

impl Decoder<'_> {
    /// Reads a `T` from text, which need not be checked again.
    #[inline]
    pub(super) fn decode_text<T: Reflect>(&self, text: &str) -> Result<T, Error> {
        let link: fn() = linker::link::<T>;
        Slot::make_apart(move |slot| self.fill_from_text(text, Root::owned(slot), link))
    }

    #[inline]
    pub(super) fn decode_text_borrowed<'de, T: Reflect + BorrowFrom<'de>>(
        &self,
        text: &'de str,
    ) -> Result<T, Error> {
        Root::borrowed(|root| self.fill_from_text(text, root, linker::link::<T>))
    }

    fn fill_from_text<'s, 'de>(
        &self,
        text: &'de str,
        root: Root<'s, 'de>,
        link_readers: fn(),
    ) -> Result<Filled<'s>, Error> {
        let lender = root.input();
        let (slot, link, largest) = root.open_linked::<Json>(link_readers)?;
        self.link_options.inspect(|link| link());
        self.run(text, lender, slot.ty(), largest, |parser, depth| parser.value(link, slot, depth))
    }

    /// Reads a copy of `text` without its comments, from which nothing can borrow.
    #[cold]
    fn fill_from_copy<'s>(
        &self,
        text: &str,
        slot: Slot<'s>,
        link_readers: fn(),
    ) -> Result<Filled<'s>, Error> {
        if let Err(mut error) = readable(slot.ty(), Borrowing::No) {
            if readable(slot.ty(), Borrowing::Yes).is_ok() {
                error.set_message("nothing borrows from the input under `allow_comments`; use `String` or `Cow<str>`");
            }
            return Err(error);
        }
        self.without_comments(text, |plain, text| {
            plain.fill_from_text(text, Root::owned(slot), link_readers)
        })
    }

    /// Reads a `ty` by the serde code of a field.
    pub(super) fn decode_by(&self, hook: SerdeHook, ty: Type, text: &str) -> Result<Any, Error> {
        linker::link_all();
        Any::build(ty, |slot| {
            let root = Root::owned(slot);
            self.run(text, root.input(), ty, ty.size(), |parser, depth| {
                parser.value_by_serde(hook, root.into_slot(), depth)
            })
        })
    }

    /// Has `read` read all of `text` as a `root`, in which no value is larger than `largest`.
    #[inline]
    fn run<'s, 'de>(
        &self,
        text: &'de str,
        lender: Input<'de>,
        root: Type,
        largest: usize,
        read: impl FnOnce(&mut Parser<'de, '_, Json>, Depth) -> Result<Filled<'s>, Error>,
    ) -> Result<Filled<'s>, Error> {
        self.require_size(text.len())?;
        let stack = StackScope::of(self.max_stack, largest);
        let (mut tail, mut scratch) = (Tail::default(), Scratch::default());
        let start = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let (input, scanner) = (Reader::new(text).from(start), Scanner::new(text, &mut tail));
        let mut parser = Parser::<Json>::new(
            input,
            lender,
            scanner,
            self.options,
            root,
            stack.limit(),
            &mut scratch,
        );
        let read = read(&mut parser, Depth::new(self.max_depth));
        read.and_then(|filled| parser.input.end().map(|()| filled))
            .map_err(|error| self.finish(error, text.as_bytes(), root))
    }

    #[cold]
    fn finish(&self, error: Error, input: &[u8], root: Type) -> Error {
        let mut types = self.options.registry.into_iter().flat_map(Registry::iter).chain([root]);
        report::finish(error, input, types.any(Type::reaches_secret))
    }
}

#[cold]
fn not_utf8(bytes: &[u8]) -> Error {
    let valid = bytes.utf8_chunks().next().map_or(0, |chunk| chunk.valid().len());
    error!(Syntax, "the text is not UTF-8; save it as UTF-8, not as UTF-16 or in a legacy encoding")
        .located(valid)
        .ending_early(str::from_utf8(bytes).is_err_and(|error| error.error_len().is_none()))
}
