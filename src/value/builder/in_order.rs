//! Making a value in its final place, from parts that come in order.

use core::cell::RefCell;
use core::fmt;

use super::finish::{unset, validated};
use super::{Builder, deeper};
use crate::descriptor::attr::Attr;
use crate::descriptor::record::Record;
use crate::descriptor::shape::Shape;
use crate::value::build::assemble::Partial;
use crate::value::build::slot::{Filled, Slot};
use crate::value::build::vacancy::{Taken, Vacancy};
use crate::{Any, Error, Field, FieldKey, Kind, Reflect, Segment, Type};

/// Room for one value of [`Builder::in_order`], which one of its methods fills.
///
/// Each part is written where it stays, so nothing can be left out or given twice. Validators run
/// as each value is finished. An error gains its path on the way out, also one of your own.
///
/// ```
/// use rtype::{Blank, Builder, Built, Error, Kind, Type};
///
/// fn read<'b>(blank: Blank<'b>, words: &mut std::str::Split<char>) -> Result<Built<'b>, Error> {
///     match blank.ty().kind() {
///         Kind::Struct | Kind::Tuple => blank.fields(|_, field| read(field, words)),
///         _ => blank.set_parsed(words.next().unwrap_or_default()),
///     }
/// }
///
/// let ty = Type::of::<(u8, (char, bool))>();
/// let value = Builder::in_order(ty, |blank| read(blank, &mut "7 x true".split(' ')))?;
/// assert_eq!(value.take::<(u8, (char, bool))>()?, (7, ('x', true)));
/// let error = Builder::in_order(ty, |blank| read(blank, &mut "7 x y".split(' '))).unwrap_err();
/// assert_eq!(error.path().to_string(), "1.1");
/// # Ok::<(), Error>(())
/// ```
///
/// It cannot leave its function:
///
/// ```compile_fail,E0521
/// let mut kept = None;
/// rtype::Builder::in_order(rtype::Type::of::<u8>(), |blank| {
///     kept = Some(blank);
///     unimplemented!()
/// });
/// ```
///
/// It takes nothing that borrows:
///
/// ```compile_fail,E0597
/// let text = String::new();
/// rtype::Builder::in_order(rtype::Type::of::<&str>(), |blank| blank.set(text.as_str()));
/// ```
///
/// It stays on its thread:
///
/// ```compile_fail,E0277
/// fn send(blank: rtype::Blank<'_>) -> impl Send { blank }
/// ```
#[must_use = "it has to be filled"]
pub struct Blank<'b>(Vacancy<'b>);

/// The proof that a [`Blank`] is filled.
///
/// ```
/// use rtype::{Blank, Builder, Built, Error, Type};
///
/// fn seven(blank: Blank<'_>) -> Result<Built<'_>, Error> {
///     blank.set(7u8)
/// }
/// assert_eq!(Builder::in_order(Type::of::<u8>(), seven)?.take::<u8>()?, 7);
/// # Ok::<(), Error>(())
/// ```
///
/// It stands for no other blank:
///
/// ```compile_fail,E0521
/// use rtype::{Builder, Type};
///
/// Builder::in_order(Type::of::<u8>(), |byte| {
///     let mut proof = None;
///     Builder::in_order(Type::of::<u8>(), |other| {
///         proof = Some(other.set(1u8)?);
///         unimplemented!()
///     })?;
///     Ok(proof.unwrap())
/// });
/// ```
#[must_use = "it has to be returned"]
pub struct Built<'b>(Taken<'b>);

impl Builder {
    /// Makes a value of type `ty` in place, from parts that come in order. See [`Blank`].
    ///
    /// ```
    /// use rtype::{Builder, Type};
    ///
    /// let ty = Type::of::<Vec<u8>>();
    /// let value = Builder::in_order(ty, |blank| blank.elements(2, |item| item.set(7u8)))?;
    /// assert_eq!(value.take::<Vec<u8>>()?, [7, 7]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// What `fill` gives, or `TypeMismatch` if the type is unsized.
    pub fn in_order(
        ty: Type,
        fill: impl for<'b> FnOnce(Blank<'b>) -> Result<Built<'b>, Error>,
    ) -> Result<Any, Error> {
        Any::build(ty, |slot| offer(slot, 0, fill))
    }
}

impl<'b> Blank<'b> {
    /// The type that belongs here.
    ///
    /// ```
    /// use rtype::{Builder, Type};
    ///
    /// let ty = Type::of::<bool>();
    /// let value = Builder::in_order(ty, |blank| {
    ///     let is_bool = blank.ty().is::<bool>();
    ///     blank.set(is_bool)
    /// })?;
    /// assert_eq!(value.take::<bool>()?, true);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    #[inline(always)]
    pub fn ty(&self) -> Type {
        self.0.ty()
    }

    /// Gives the whole value.
    ///
    /// ```
    /// use rtype::{Builder, Type};
    ///
    /// let ty = Type::of::<char>();
    /// let value = Builder::in_order(ty, |blank| blank.set('a'))?;
    /// assert_eq!(value.take::<char>()?, 'a');
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Builder::set`], and `Invalid` from a validator.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set<T: Reflect + 'static>(self, value: T) -> Result<Built<'b>, Error> {
        self.0
            .fill(
                #[cfg_attr(not(debug_assertions), inline(always))]
                |slot| slot.write_valid(value),
            )
            .map(Built)
    }

    /// Gives the whole value as text.
    ///
    /// ```
    /// use rtype::{Builder, Type};
    ///
    /// let ty = Type::of::<u16>();
    /// let value = Builder::in_order(ty, |blank| blank.set_parsed("443"))?;
    /// assert_eq!(value.take::<u16>()?, 443);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Builder::set_parsed`].
    pub fn set_parsed(self, text: &str) -> Result<Built<'b>, Error> {
        self.0.fill(|slot| slot.parse(text)?.validated_throughout()).map(Built)
    }

    /// Gives the value that a [`Builder`] makes of nothing, such as `None`.
    ///
    /// ```
    /// use rtype::{Builder, Type};
    ///
    /// let ty = Type::of::<Option<u8>>();
    /// let value = Builder::in_order(ty, |blank| blank.set_default())?;
    /// assert_eq!(value.take::<Option<u8>>()?, None);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Builder::build`].
    pub fn set_default(self) -> Result<Built<'b>, Error> {
        let is_option = self.ty().kind() == Kind::Option;
        self.0
            .fill(
                |slot| if is_option { slot.default() } else { unset(slot)?.validated_throughout() },
            )
            .map(Built)
    }

    /// Has `fill` make each exported field of a struct or tuple, in declaration order.
    ///
    /// ```
    /// use rtype::{Builder, Type};
    ///
    /// let ty = Type::of::<(usize, usize)>();
    /// let value = Builder::in_order(ty, |blank| blank.fields(|at, part| part.set(at.index())))?;
    /// assert_eq!(value.take::<(usize, usize)>()?, (0, 1));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds, `ReadOnly` for a private field that is not skipped, `Invalid`
    /// from a validator, `TooDeep` past 256 levels, or what `fill` gives.
    #[inline(never)]
    pub fn fields(
        self,
        fill: impl for<'p> FnMut(Field, Blank<'p>) -> Result<Built<'p>, Error>,
    ) -> Result<Built<'b>, Error> {
        let (ty, depth) = (self.ty(), self.0.depth());
        let record = ty.record().ok_or_else(|| ty.is_not("a struct or tuple"))?;
        self.0.fill(|slot| fill_record(slot.record()?, record, depth, fill)).map(Built)
    }

    /// Chooses a variant of an enum, and has `fill` make each of its fields.
    ///
    /// ```
    /// use rtype::{Builder, Type};
    ///
    /// let ty = Type::of::<Result<u8, u8>>();
    /// let value = Builder::in_order(ty, |blank| blank.variant("Err", |_, part| part.set(1u8)))?;
    /// assert_eq!(value.take::<Result<u8, u8>>()?, Err(1));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Type::variant`] and [`fields`](Self::fields).
    #[inline(never)]
    pub fn variant(
        self,
        key: impl FieldKey,
        fill: impl for<'p> FnMut(Field, Blank<'p>) -> Result<Built<'p>, Error>,
    ) -> Result<Built<'b>, Error> {
        let (variant, depth) = (self.ty().variant(key)?, self.0.depth());
        let record = &variant.def.record;
        self.0
            .fill(|slot| fill_record(slot.variant(variant.index())?, record, depth, fill))
            .map(Built)
    }

    /// Has `fill` make the `len` elements of an array, list, set or owned slice.
    ///
    /// `len` may come from an input: memory grows with the elements that really come.
    ///
    /// ```
    /// use rtype::{Builder, Type};
    ///
    /// let ty = Type::of::<[u8; 2]>();
    /// let value = Builder::in_order(ty, |blank| blank.elements(2, |item| item.set(7u8)))?;
    /// assert_eq!(value.take::<[u8; 2]>()?, [7, 7]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds or an array of another length, `TooDeep` past 256 levels,
    /// or what `fill` gives.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn elements(
        self,
        len: usize,
        mut fill: impl for<'p> FnMut(Blank<'p>) -> Result<Built<'p>, Error>,
    ) -> Result<Built<'b>, Error> {
        let depth = deeper(self.0.depth())?;
        let filled = self.0.fill(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |slot| {
                slot.elements(
                    len,
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    move |slot| {
                        offer(
                            slot,
                            depth,
                            #[cfg_attr(not(debug_assertions), inline(always))]
                            |blank| fill(blank),
                        )
                    },
                )
            },
        );
        filled.map(Built)
    }

    /// Has `fill` make a key and then its value, for each of the `len` entries of a map.
    ///
    /// The last entry for a key counts.
    ///
    /// ```
    /// use rtype::{Builder, Type};
    ///
    /// use std::collections::BTreeMap;
    /// let ty = Type::of::<BTreeMap<u8, char>>();
    /// let value = Builder::in_order(ty, |blank| blank.entries(1, |part| part.set_parsed("7")))?;
    /// assert_eq!(value.take::<BTreeMap<u8, char>>()?, [(7, '7')].into());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds, `TooDeep` past 256 levels, or what `fill` gives.
    #[inline(never)]
    pub fn entries(
        self,
        len: usize,
        fill: impl for<'p> FnMut(Blank<'p>) -> Result<Built<'p>, Error>,
    ) -> Result<Built<'b>, Error> {
        let (depth, fill) = (deeper(self.0.depth())?, RefCell::new(fill));
        self.0
            .fill(|slot| fill_map(slot, len, &|slot| offer(slot, depth, &mut *fill.borrow_mut())))
            .map(Built)
    }

    /// Has `fill` make an option's payload, a pointer's target or a cell's content.
    ///
    /// ```
    /// use rtype::{Builder, Type};
    ///
    /// let ty = Type::of::<Option<char>>();
    /// let value = Builder::in_order(ty, |blank| blank.inner(|part| part.set('a')))?;
    /// assert_eq!(value.take::<Option<char>>()?, Some('a'));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `TypeMismatch` for other kinds, `TooDeep` past 256 levels, or what `fill` gives.
    #[inline(never)]
    pub fn inner(
        self,
        fill: impl for<'p> FnOnce(Blank<'p>) -> Result<Built<'p>, Error>,
    ) -> Result<Built<'b>, Error> {
        let depth = deeper(self.0.depth())?;
        self.0.fill(|slot| validated(slot.around(|slot| offer(slot, depth, fill))?)).map(Built)
    }
}

/// `depth` is within the limit.
#[cfg_attr(not(debug_assertions), inline(always))]
fn offer<'s>(
    slot: Slot<'s>,
    depth: usize,
    fill: impl for<'b> FnOnce(Blank<'b>) -> Result<Built<'b>, Error>,
) -> Result<Filled<'s>, Error> {
    slot.offer(
        depth as u16,
        #[cfg_attr(not(debug_assertions), inline(always))]
        |vacancy| fill(Blank(vacancy)).map(|built| built.0),
    )
}

fn fill_map<'s>(
    slot: Slot<'s>,
    len: usize,
    fill: &dyn Fn(Slot<'_>) -> Result<Filled<'_>, Error>,
) -> Result<Filled<'s>, Error> {
    let (Shape::Map(shape), Kind::Map) = (slot.ty().shape(), slot.ty().kind()) else {
        return Err(slot.ty().is_not("a map"));
    };
    let [key, value] = [shape.key, shape.value].map(|ty| slot.tag().element(ty.get()));
    let mut map = slot.default()?;
    for _ in 0..len {
        Slot::temporary(key, fill, |key| {
            // The key waits here, so that an error in the value can name it.
            let mut key = Some(key);
            let inserted = Slot::temporary(value, fill, |value| {
                let key = key.take().expect("there is one value for a key");
                (map.value_mut().0)
                    .insert_entry_with(|slot| slot.take_over(key), |slot| slot.take_over(value))
            });
            inserted.map_err(|error| match key {
                Some(key) => error.within(key.value().0.as_segment()),
                None => error,
            })
        })?;
    }
    validated(map)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn fill_record<'b>(
    mut partial: Partial<'b>,
    record: &'static Record,
    depth: usize,
    mut fill: impl for<'p> FnMut(Field, Blank<'p>) -> Result<Built<'p>, Error>,
) -> Result<Filled<'b>, Error> {
    let mut has_rules = false;
    for (index, def) in record.fields().iter().enumerate() {
        has_rules |= def.attrs.iter().any(Attr::is_check);
        if !def.is_exported() {
            partial.fill_with_default(index)?;
            continue;
        }
        let (field, depth) = (Field::direct(index, def), deeper(depth)?);
        (partial.fill(index, |slot| offer(slot, depth, |blank| fill(field, blank))))
            .map_err(|error: Error| error.within(Segment::field(def.name)))?;
    }
    let filled = partial.finish()?;
    if has_rules { filled.value().check_own_rules() } else { filled.value().check_type() }?;
    Ok(filled)
}

impl fmt::Debug for Blank<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Blank").field("ty", &self.ty()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Built<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Built").finish_non_exhaustive()
    }
}
