//! What binary formats have, and JSON does not.
//!
//! A format on the public traits that describes itself has a token for each. Elsewhere they have
//! the forms of their fields.

use alloc::vec::Vec;

use crate::{Any, Reflect, SendAny, Type};

/// A string of bytes in untyped data. In JSON it is an array of numbers.
///
/// ```
/// use rtype::{format::Bytes, json};
///
/// assert_eq!(json::to_string(&Bytes(vec![1, 2]))?, "[1,2]");
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
pub struct Bytes(pub Vec<u8>);

/// A map of untyped data in which some key is not text, in the order of the input. In JSON it is an
/// array of pairs.
///
/// ```
/// use rtype::{Any, format::Pairs, json};
///
/// assert_eq!(json::to_string(&Pairs(vec![(Any::new(1), Any::new(true))]))?, "[[1,true]]");
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Debug, Default, Reflect)]
pub struct Pairs(pub Vec<(Any, Any)>);

/// The [`Pairs`] inside a [`SendAny`].
///
/// ```
/// use rtype::{SendAny, format::SendPairs, json};
///
/// let pairs = SendPairs(vec![(SendAny::new(1), SendAny::new(true))]);
/// assert_eq!(json::to_string(&pairs)?, "[[1,true]]");
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Debug, Default, Reflect)]
pub struct SendPairs(pub Vec<(SendAny, SendAny)>);

/// A value under a tag, as in CBOR.
///
/// ```
/// use rtype::{Any, format::Tagged, json};
///
/// let epoch = Tagged { tag: 1, value: Any::new(0) };
/// assert_eq!(json::to_string(&epoch)?, r#"{"tag":1,"value":0}"#);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Debug, Reflect)]
pub struct Tagged {
    /// What the value means, by the format's register.
    pub tag: u64,
    /// Untyped data, once it is read.
    pub value: Any,
}

/// The [`Tagged`] inside a [`SendAny`].
///
/// ```
/// use rtype::{SendAny, format::SendTagged, json};
///
/// let epoch = SendTagged { tag: 1, value: SendAny::new(0) };
/// assert_eq!(json::to_string(&epoch)?, r#"{"tag":1,"value":0}"#);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Debug, Reflect)]
pub struct SendTagged {
    /// What the value means, by the format's register.
    pub tag: u64,
    /// Untyped data, once it is read.
    pub value: SendAny,
}

/// A value of an extension type, as in MessagePack.
///
/// ```
/// use rtype::{format::Extension, json};
///
/// assert_eq!(json::to_string(&Extension { kind: 5, data: vec![1] })?, r#"{"kind":5,"data":[1]}"#);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
pub struct Extension {
    /// The number of the type.
    pub kind: i8,
    /// What only that type understands.
    pub data: Vec<u8>,
}

/// A value that is only a number in the format's register, such as CBOR's `undefined`.
///
/// ```
/// use rtype::{format::Simple, json};
///
/// assert_eq!(json::to_string(&Simple(23))?, "23");
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
pub struct Simple(pub u8);

/// One of the types above.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Binary {
    Bytes,
    Pairs,
    Tagged,
    Extension,
    Simple,
}

impl Binary {
    pub(crate) fn of(ty: Type) -> Option<Self> {
        let all = [
            (Type::of::<Bytes>(), Self::Bytes),
            (Type::of::<Pairs>(), Self::Pairs),
            (Type::of::<SendPairs>(), Self::Pairs),
            (Type::of::<Tagged>(), Self::Tagged),
            (Type::of::<SendTagged>(), Self::Tagged),
            (Type::of::<Extension>(), Self::Extension),
            (Type::of::<Simple>(), Self::Simple),
        ];
        all.into_iter().find_map(|(known, binary)| (known == ty).then_some(binary))
    }
}
