//! The facts about a whole type.

use core::fmt;

use crate::descriptor::attr::find_attr;
use crate::descriptor::shape::Shape;
use crate::value::scalar::integer_range;
use crate::wire::{Form, Model, Node, Side, is_skipped};
use crate::{Type, Variant};

impl Model {
    /// The type that it describes.
    #[inline]
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// The direction that it describes.
    #[inline]
    pub fn side(&self) -> Side {
        self.side
    }

    /// The name that formats know the type by: after `rename`, and without generic arguments.
    #[inline]
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What the type looks like.
    #[inline]
    pub fn form(&self) -> &Form {
        &self.form
    }

    /// Whether nothing that is read or written for it may be shown in a log or a message.
    ///
    /// That is so for a type marked `secret`. It is also so where a proxy, text or serde code
    /// stands for a type with a secret inside, since those do not tell which part of them that is.
    /// A secret field shows in [`Field::is_secret`](crate::Field::is_secret) and in the
    /// [flags](crate::Value::flags) of its value.
    ///
    /// ```
    /// use rtype::wire::{Model, Side};
    ///
    /// #[derive(rtype::Reflect, Clone)]
    /// #[serde(into = "u16")]
    /// struct Card { #[reflect(secret)] pin: u16 }
    ///
    /// impl From<Card> for u16 {
    ///     fn from(card: Card) -> u16 { card.pin }
    /// }
    ///
    /// assert!(Model::of(rtype::Type::of::<Card>(), Side::Write).is_secret());
    /// ```
    #[inline]
    pub fn is_secret(&self) -> bool {
        self.is_secret
    }

    /// Whether a format that has strings of bytes uses one for it, in place of a sequence or text.
    #[inline]
    pub fn is_bytes(&self) -> bool {
        self.is_bytes
    }

    /// Whether formats that are not text use its serde code in place of [`Form::Displayed`], as
    /// they do for an IP address.
    #[inline]
    pub fn has_compact_serde_code(&self) -> bool {
        self.compact.is_some()
    }

    /// Whether its [serde code](Form::Serde) is known to stand for a number.
    pub fn is_number(&self) -> bool {
        find_attr!(self.ty.declared(), Number)
    }

    /// Whether it is read for a field that has Go's `json` tag, and so may take
    /// [more](Self::reads_null_as_empty) than the type's own model does.
    pub fn is_under_go_tag(&self) -> bool {
        self.is_under_go_tag
    }

    /// The name that JSON Schema has for its text, such as `uuid` or `date-time`.
    pub fn text_format(&self) -> Option<&'static str> {
        find_attr!(self.ty.declared(), Format(_))
    }

    /// Whether the type is one of the ids, dates or times that rtype knows. A function may well
    /// make another of those on each call.
    ///
    /// ```
    /// use rtype::wire::{Model, Side};
    ///
    /// assert!(!Model::of(rtype::Type::of::<std::time::Duration>(), Side::Write).is_id_or_time());
    /// ```
    pub fn is_id_or_time(&self) -> bool {
        find_attr!(self.ty.declared(), IdOrTime)
    }

    /// Whether it is a map or set whose order may be left to chance, as that of a `HashSet` is.
    ///
    /// ```
    /// use rtype::wire::{Model, Side};
    ///
    /// let sorted = rtype::Type::of::<std::collections::BTreeSet<u8>>();
    /// assert!(!Model::of(sorted, Side::Write).has_arbitrary_order());
    /// ```
    pub fn has_arbitrary_order(&self) -> bool {
        let Shape::Map(map) = self.ty.shape() else { return false };
        let is_hashed = find_attr!(self.ty.declared(), Hasher(_)).is_some();
        map.keeps_order.is_none_or(|keeps_order| !keeps_order && is_hashed)
    }

    /// Whether its text is bytes in padded base64. A `#[reflect(base64)]` field has such a proxy.
    pub fn is_base64(&self) -> bool {
        find_attr!(self.ty.declared(), Base64)
    }

    /// The variants that this side writes or reads, each with its number, if the type is an enum
    /// marked `#[reflect(discriminant)]`. The form is then the [proxy](Form::Proxy) of an integer.
    ///
    /// ```
    /// use rtype::wire::{Model, Side};
    ///
    /// #[derive(rtype::Reflect)]
    /// #[reflect(discriminant)]
    /// enum Level { Low = 1, High = 4 }
    ///
    /// let model = Model::of(rtype::Type::of::<Level>(), Side::Read);
    /// let numbers = model.discriminants().unwrap().map(|(variant, number)| (variant.name(), number));
    /// assert!(numbers.eq([("Low", 1), ("High", 4)]) && !model.takes_any_number());
    /// ```
    pub fn discriminants(&self) -> Option<impl Iterator<Item = (Variant, i128)> + use<>> {
        let (numbers, side) = (find_attr!(self.ty.declared(), Numbers(_))?, self.side);
        let all = self.ty.variants().zip(numbers.iter().copied());
        Some(all.filter(move |(variant, _)| !is_skipped(variant.declared(), side)))
    }

    /// Whether it reads a number that is none of its [discriminants](Self::discriminants), as the
    /// variant marked `other`.
    pub fn takes_any_number(&self) -> bool {
        let mut variants = self.discriminants().into_iter().flatten();
        self.side == Side::Read
            && variants.any(|(variant, _)| find_attr!(variant.declared(), Other))
    }

    /// The least and the greatest value, if the type is an integer.
    ///
    /// ```
    /// use rtype::wire::{Model, Side};
    ///
    /// let model = Model::of(rtype::Type::of::<std::num::NonZeroI8>(), Side::Read);
    /// assert_eq!((model.integer_range(), model.excludes_zero()), (Some((-128, 127)), true));
    /// ```
    pub fn integer_range(&self) -> Option<(i128, u128)> {
        integer_range(self.ty)
    }

    /// Whether the type is a `NonZero`.
    pub fn excludes_zero(&self) -> bool {
        matches!(self.ty.shape(), Shape::NonZero)
    }

    /// The keys that show it to be there, where it is flattened into an object.
    ///
    /// ```
    /// use rtype::wire::{Model, Side};
    ///
    /// #[derive(rtype::Reflect)]
    /// #[serde(tag = "op")]
    /// enum Edit { Add { n: u8 } }
    ///
    /// assert!(Model::of(rtype::Type::of::<Edit>(), Side::Read).identifying_keys().eq(["op"]));
    /// ```
    pub fn identifying_keys(&'static self) -> impl Iterator<Item = &'static str> {
        self.keys().signs()
    }
}

impl Node {
    /// The linked type.
    #[inline]
    pub fn ty(&self) -> Type {
        self.ty
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Model").field("ty", &self.ty).field("side", &self.side))
            .field("form", &self.form)
            .finish_non_exhaustive()
    }
}

/// It does not follow the link, which may lead back.
impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Node").field(&self.ty).finish()
    }
}
