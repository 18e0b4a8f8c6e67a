//! Run-time arrays, lists, maps, sets, options and pointers.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::intern::{Token, intern};
use super::{key, storage};
use crate::descriptor::{Argument, Descriptor, Edge, Name};
use crate::error::error;
use crate::impls::DERIVABLE;
use crate::value::build::slot::require_sized;
use crate::{Error, Kind, Native, Type};

/// A name spells out its arguments, so it could double at each level.
const LONGEST_NAME: usize = 1 << 20;

/// # Containers that are made at run time
///
/// Equal descriptions give the same type. It is never a Rust type, so a run-time list of `u32`
/// is not `Vec<u32>`; [`Value::convert`](crate::Value::convert) goes between the two.
///
/// ```
/// use rtype::Type;
///
/// let scores = Type::map_of(Type::of::<String>(), Type::list_of(Type::of::<u32>())?)?;
/// assert_eq!(scores.name(), "Map<String, List<u32>>");
///
/// let mut map = scores.default_value()?;
/// map.value_mut().insert_entry(String::from("ada"), scores.element()?.default_value()?)?;
/// map.value_mut().at("ada")?.push(7u32)?;
/// assert_eq!(map.value().at("ada[0]")?.to_u64()?, 7);
/// # Ok::<(), rtype::Error>(())
/// ```
impl Type {
    /// The type of `len` elements, one after another.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert_eq!(Type::array_of(Type::of::<u16>(), 3)?.size(), 6);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for a type that is not sized, `TooDeep` past 64 levels of run-time types, and
    /// `TooLarge` past the address space, a name of 1 MiB or the [limit](Self::run_time_limit).
    pub fn array_of(element: Type, len: usize) -> Result<Type, Error> {
        let layout = storage::array_layout(element, len).ok_or_else(too_large)?;
        generic(format!("[{{}}; {len}]"), &[element], |name| {
            storage::array(name, element, len, layout).inheriting(&[Native::Default])
        })
    }

    /// The type of a list that grows, with its elements in one buffer.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// let mut list = Type::list_of(Type::of::<char>())?.default_value()?;
    /// list.value_mut().push('a')?;
    /// assert_eq!(list.value().index(0)?.to_char()?, 'a');
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`array_of`](Self::array_of).
    pub fn list_of(element: Type) -> Result<Type, Error> {
        generic("List<{}>".into(), &[element], |name| {
            storage::list(name, element).implementing(&[Native::Default])
        })
    }

    /// The type of a map that keeps its keys in ascending order.
    ///
    /// A key is an integer, `bool`, `char`, text or bytes; an opaque type with `Display` and
    /// `FromStr`, which goes by its text; or a tuple, struct, enum, array or option of keys.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// let mut map = Type::map_of(Type::of::<char>(), Type::of::<u8>())?.default_value()?;
    /// map.value_mut().insert_entry('a', 7u8)?;
    /// assert_eq!(map.value().get(&'a')?.unwrap().to_i64()?, 7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Unsupported` for the key, and as for [`array_of`](Self::array_of).
    pub fn map_of(key: Type, value: Type) -> Result<Type, Error> {
        key::require_ordered(key)?;
        generic("Map<{}, {}>".into(), &[key, value], |name| {
            storage::map(name, Kind::Map, key, value).implementing(&[Native::Default])
        })
    }

    /// The type of a set, whose members are like the keys of a [map](Self::map_of).
    ///
    /// ```
    /// use rtype::{Kind, Type};
    ///
    /// assert_eq!(Type::set_of(Type::of::<char>())?.kind(), Kind::Set);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`map_of`](Self::map_of).
    pub fn set_of(member: Type) -> Result<Type, Error> {
        key::require_ordered(member)?;
        generic("Set<{}>".into(), &[member], |name| {
            storage::map(name, Kind::Set, member, Type::of::<()>()).implementing(&[Native::Default])
        })
    }

    /// The type of a `payload` that may be absent.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert!(Type::option_of(Type::of::<u8>())?.default_value()?.value().option()?.is_none());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`array_of`](Self::array_of).
    pub fn option_of(payload: Type) -> Result<Type, Error> {
        let layout = storage::option_layout(payload).ok_or_else(too_large)?;
        generic("Option<{}>".into(), &[payload], |name| {
            storage::option(name, payload, layout).implementing(&[Native::Default])
        })
    }

    /// The type of a pointer that owns its `target`, as a `Box` does.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert_eq!(Type::pointer_to(Type::of::<u8>())?.parse("7")?.value().deref()?.to_i64()?, 7);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`array_of`](Self::array_of).
    pub fn pointer_to(target: Type) -> Result<Type, Error> {
        generic("Box<{}>".into(), &[target], |name| {
            storage::pointer(name, target).inheriting(&[Native::Default])
        })
    }
}

/// The type that is spelled as `pattern`, with one of `arguments` for each `{}`.
pub(super) fn generic(
    pattern: String,
    arguments: &[Type],
    describe: impl FnOnce(Name) -> Descriptor,
) -> Result<Type, Error> {
    let mut name_len = pattern.len();
    for &argument in arguments {
        require_sized(argument)?;
        name_len += argument.full_name().len();
        if name_len > LONGEST_NAME {
            return Err(error!(
                TooLarge,
                "the name of a type has at most {LONGEST_NAME} bytes; put its parts in a struct"
            ));
        }
    }
    let types = arguments.iter().copied().map(Token::Type);
    intern([Token::Text(pattern.clone())].into_iter().chain(types).collect(), || {
        let arguments: Vec<_> =
            arguments.iter().map(|ty| Argument::Type(Edge::Direct(ty.0))).collect();
        Ok(describe(Name::pattern(pattern.leak(), arguments.leak())).inheriting(DERIVABLE))
    })
}

#[cold]
pub(super) fn too_large() -> Error {
    error!(TooLarge, "a value of this type would have more than {} bytes", isize::MAX)
}
