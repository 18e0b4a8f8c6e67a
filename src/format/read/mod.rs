//! The tokens of a [`Scan`] as input of the engine's reader.

mod extent;
mod scanner;
mod source;
#[cfg(feature = "std")]
mod stream;

use alloc::string::String;
use core::marker::PhantomData;

use super::check::require_fixed_layout;
use super::{Decoder, Scan, cache};
use crate::codec::decoder::Reading;
use crate::codec::depth::Depth;
use crate::codec::dialect::{Dialect, Number, Source};
use crate::codec::op::Op;
use crate::codec::plan::Plans;
use crate::codec::read::{Options, Parser, Scratch};
use crate::codec::root::Root;
use crate::depth::StackScope;
use crate::error::error;
use crate::json::Json;
use crate::value::build::slot::Filled;
use crate::wire::{Model, Side};
use crate::{BorrowFrom, Error, ErrorKind, Reflect};
use scanner::{KeyPattern, Scanner};
use source::Cursor;

struct Tokenized<F>(PhantomData<fn() -> F>);

impl<F: Scan> Dialect for Tokenized<F> {
    const HAS_FAST_PATH: bool = true;
    const IS_TOKENIZED: bool = true;
    const SELF_DESCRIBING: bool = F::SELF_DESCRIBING;

    type Key = KeyPattern;
    type Note = ();
    type Source<'i, 'de: 'i> = Cursor<'de, F>;
    type Scanner<'i> = Scanner<'i, F>;

    fn key(name: Option<&str>) -> KeyPattern {
        KeyPattern::new(name)
    }

    fn note(_: &Model, _: Op) {}

    #[inline]
    fn plans() -> &'static Plans<Self> {
        cache::only(Plans::new)
    }

    fn parse_number(text: &str) -> Option<Number<'_>> {
        Json::parse_number(text)
    }

    fn parse_string(text: &str) -> Option<String> {
        Json::parse_string(text)
    }
}

impl<F: Scan> Reading for F {
    #[cfg(feature = "std")]
    type Framer = stream::Values;

    #[inline]
    fn fill<'s, 'de>(
        decoder: &Decoder<'_, F>,
        bytes: &'de [u8],
        root: Root<'s, 'de>,
        _: fn(),
    ) -> Result<Filled<'s>, Error> {
        let mut end = 0;
        let filled = decoder.fill_prefix(bytes, root, &mut end)?;
        match &bytes[end..] {
            rest if rest.is_empty() || is_padding::<F>(rest) => Ok(filled),
            _ => Err(error!(Syntax, "expected the end of the input, found more").located(end)),
        }
    }
}

impl<F: Scan> Decoder<'_, F> {
    /// Reads a `T` from the start of `bytes`, and gives the rest too. It may borrow from them.
    /// The limit on size is for that one value.
    ///
    /// ```
    /// # #[cfg(feature = "msgpack")] {
    /// assert_eq!(rtype::msgpack::Decoder::new().decode_prefix(&[1, 2])?, (1u8, &[2][..]));
    /// # }
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of every [`Decoder`].
    pub fn decode_prefix<'de, T: Reflect + BorrowFrom<'de>>(
        &self,
        bytes: &'de [u8],
    ) -> Result<(T, &'de [u8]), Error> {
        let (mut end, start) = (0, &bytes[..bytes.len().min(self.max_size.saturating_add(1))]);
        match Root::borrowed(|root| self.fill_prefix(start, root, &mut end)) {
            Err(error) if error.kind() == ErrorKind::Syntax && start.len() < bytes.len() => {
                Err(self.too_large().caused_by(error))
            }
            Err(error) => Err(error),
            Ok(value) => self.require_size(end).map(|()| (value, &bytes[end..])),
        }
    }

    /// Reads one value, and tells where in `bytes` that has its `end`.
    fn fill_prefix<'s, 'de>(
        &self,
        bytes: &'de [u8],
        root: Root<'s, 'de>,
        end: &mut usize,
    ) -> Result<Filled<'s>, Error> {
        let (ty, lender) = (root.ty(), root.input());
        let (slot, link, largest) = root.open::<Tokenized<F>>()?;
        if !F::SELF_DESCRIBING {
            require_fixed_layout(ty, Side::Read)?;
        }
        // To go on after an error, it has to skip a value.
        let collects_errors = self.options.collects_errors && F::SELF_DESCRIBING;
        let options = Options { collects_errors, has_exact_integers: true, ..self.options };
        let (stack, mut scratch) = (StackScope::of(self.max_stack, largest), Scratch::default());
        let depth = Depth::new(self.max_depth);
        let (input, scanner) = (Cursor::new(bytes, depth.levels()), Scanner::new(bytes));
        let mut parser =
            Parser::new(input, lender, scanner, options, ty, stack.limit(), &mut scratch);
        let filled = parser.value(link, slot, depth);
        *end = parser.input.offset().min(bytes.len());
        filled.map_err(Error::in_input_order)
    }
}

/// Whether `bytes` are only what may follow the last value.
fn is_padding<F: Scan>(bytes: &[u8]) -> bool {
    let mut input = super::Input::new(bytes);
    F::padding(&mut input);
    input.rest().is_empty()
}
