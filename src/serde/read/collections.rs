//! Reading sequences and maps. They grow as parts arrive, whatever length the input claims.

use alloc::string::String;
use core::cell::RefCell;
use core::fmt;

use ::serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::errors::Expecting;
use super::ignored::Ignored;
use super::plan::{Link, Plan};
use super::{Failure, Reader, expecting, fail};
use crate::codec::root::Root;
use crate::error::error;
use crate::untyped::Unknown;
use crate::value::build::assemble::Sequence;
use crate::value::build::slot::{Filled, Slot};
use crate::wire::Form;
use crate::{Any, Type};

impl<'c, 'de> Reader<'c, 'de> {
    #[inline]
    pub(super) fn elements<'s>(
        self,
        plan: &'static Plan,
        link: &'static Link,
        slot: Slot<'s>,
    ) -> Elements<'s, 'c, 'de> {
        Elements { reader: self, plan, link, slot }
    }

    #[inline]
    pub(super) fn entries<'s>(
        self,
        plan: &'static Plan,
        links: [&'static Link; 2],
        slot: Slot<'s>,
    ) -> Entries<'s, 'c, 'de> {
        Entries { reader: self, plan, links, slot }
    }

    pub(super) fn concrete<'s>(self, slot: Slot<'s>) -> Concrete<'s, 'c, 'de> {
        Concrete { reader: self, slot }
    }
}

/// The slot of an array, list, set or boxed slice.
pub(super) struct Elements<'s, 'c, 'de> {
    reader: Reader<'c, 'de>,
    plan: &'static Plan,
    link: &'static Link,
    slot: Slot<'s>,
}

impl<'s, 'de> Visitor<'de> for Elements<'s, '_, 'de> {
    type Value = Filled<'s>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        expecting(self.plan.model.ty, f)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Filled<'s>, E> {
        match self.plan.model.reads_null_as_empty() {
            true => self.plan.model.empty(self.slot).map_err(fail),
            false => Err(E::invalid_type(de::Unexpected::Unit, &self)),
        }
    }

    fn visit_none<E: de::Error>(self) -> Result<Filled<'s>, E> {
        self.visit_unit()
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Filled<'s>, E> {
        match self.plan.model.is_bytes {
            true => self.slot.bytes(bytes).map_err(fail),
            false => Err(E::invalid_type(de::Unexpected::Bytes(bytes), &self)),
        }
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Filled<'s>, E> {
        match self.plan.model.is_bytes {
            true => self.visit_bytes(text.as_bytes()),
            false => Err(E::invalid_type(de::Unexpected::Str(text), &self)),
        }
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Filled<'s>, A::Error> {
        let (reader, link) = (self.reader.nested()?, self.link);
        let most = if let Form::Array(_, len) = self.plan.model.form { len } else { usize::MAX };
        let mut sequence = self.slot.sequence().map_err(fail)?;
        for index in 0..most {
            if access
                .next_element_seed(Element { reader, link, sequence: &mut sequence })?
                .is_none()
            {
                if let Form::Array(..) = self.plan.model.form {
                    return Err(de::Error::invalid_length(
                        index,
                        &Expecting(self.plan.model.ty, None),
                    ));
                }
                break;
            }
        }
        sequence.finish().map_err(fail)
    }
}

/// The next element of a sequence.
struct Element<'q, 's, 'c, 'de> {
    reader: Reader<'c, 'de>,
    link: &'static Link,
    sequence: &'q mut Sequence<'s>,
}

impl<'de> DeserializeSeed<'de> for Element<'_, '_, '_, 'de> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        let Self { reader, link, sequence } = self;
        sequence
            .push(|slot| reader.read(link, slot, deserializer).map_err(Failure))
            .map_err(Failure::into_inner)
    }
}

/// The slot of a map.
pub(super) struct Entries<'s, 'c, 'de> {
    reader: Reader<'c, 'de>,
    plan: &'static Plan,
    /// To the keys and the values.
    links: [&'static Link; 2],
    slot: Slot<'s>,
}

/// Why a map gets no further entry.
enum Halt<E> {
    End,
    Failed(E),
}

impl<E: ::serde::de::Error> From<crate::Error> for Halt<E> {
    fn from(error: crate::Error) -> Self {
        Self::Failed(fail(error))
    }
}

impl<'s, 'de> Visitor<'de> for Entries<'s, '_, 'de> {
    type Value = Filled<'s>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        expecting(self.plan.model.ty, f)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Filled<'s>, E> {
        match self.plan.model.reads_null_as_empty() {
            true => self.plan.model.empty(self.slot).map_err(fail),
            false => Err(E::invalid_type(de::Unexpected::Unit, &self)),
        }
    }

    fn visit_none<E: de::Error>(self) -> Result<Filled<'s>, E> {
        self.visit_unit()
    }

    fn visit_map<A: MapAccess<'de>>(self, access: A) -> Result<Filled<'s>, A::Error> {
        let (reader, [key, value], access) =
            (self.reader.nested()?, self.links, RefCell::new(access));
        let mut map = self.slot.default().map_err(fail)?;
        loop {
            let inserted = map.value_mut().0.insert_entry_with(
                |slot| {
                    access
                        .borrow_mut()
                        .next_key_seed(reader.place(key, slot))
                        .map_err(Halt::Failed)?
                        .ok_or(Halt::End)
                },
                |slot| {
                    access
                        .borrow_mut()
                        .next_value_seed(reader.place(value, slot))
                        .map_err(Halt::Failed)
                },
            );
            match inserted {
                Ok(_) => {}
                Err(Halt::End) => return Ok(map),
                Err(Halt::Failed(error)) => return Err(error),
            }
        }
    }
}

/// The slot of a pointer to a `dyn Trait`.
pub(super) struct Concrete<'s, 'c, 'de> {
    reader: Reader<'c, 'de>,
    slot: Slot<'s>,
}

impl<'s, 'de> Visitor<'de> for Concrete<'s, '_, 'de> {
    type Value = Filled<'s>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`, as a map from the name of a type to its value", self.slot.ty())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Filled<'s>, A::Error> {
        let (reader, ty) = (self.reader.nested()?, self.slot.ty());
        let registry = reader.context.settings.registry.ok_or_else(|| {
            fail(error!(
                Unsupported,
                "a `{ty}` is read only with a registry; pass one to `Seed::registry`"
            ))
        })?;
        let not_single =
            || fail(error!(TypeMismatch, "a `{ty}` needs exactly one key, which names its type"));
        let name: String = access.next_key()?.ok_or_else(not_single)?;
        let filled = match registry.concrete_or_unknown(ty, &name).map_err(fail)? {
            Some(concrete) => {
                self.slot.interface(concrete, |slot| entry_value(reader, &mut access, slot))
            }
            None => Any::build(Type::of::<Any>(), |slot| entry_value(reader, &mut access, slot))
                .and_then(|data| Ok(self.slot.write(Unknown::new(name, data)?)?)),
        };
        let filled = filled.map_err(Failure::into_inner)?;
        access.next_key::<Ignored>()?.map_or(Ok(filled), |_| Err(not_single()))
    }
}

fn entry_value<'s, 'de, A: MapAccess<'de>>(
    reader: Reader<'_, 'de>,
    access: &mut A,
    slot: Slot<'s>,
) -> Result<Filled<'s>, Failure<A::Error>> {
    let (slot, link, _) = Root::owned(slot).open()?;
    access.next_value_seed(reader.place(link, slot)).map_err(Failure)
}
