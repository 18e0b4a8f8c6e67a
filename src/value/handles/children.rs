//! The parts of a value that lie one level down, and need no guard.

use core::iter::Enumerate;

use super::keys::Spelling;
use crate::value::place::{ElementPlaces, EntryPlaces, FieldPlaces, Place, Rights, Shared};
use crate::{Field, Kind, Segment};

/// How a value holds one of its parts.
#[derive(Clone, Copy)]
pub(crate) enum Via<'a> {
    /// As an option, pointer, cell or interface does, which takes no step of a path.
    Inner,
    Field(Field),
    Index(usize),
    Member,
    Key(Place<'a, Shared>),
}

impl Via<'_> {
    /// The step to `part`, whose owner has this `spelling`.
    pub(crate) fn segment(self, part: Place<'_, Shared>, spelling: &Spelling) -> Option<Segment> {
        Some(match self {
            Self::Inner => return None,
            Self::Field(field) => Segment::field(field.name()),
            Self::Index(index) => Segment::Index(index),
            Self::Member => spelling.segment(part),
            Self::Key(key) => spelling.segment(key),
        })
    }
}

pub(crate) enum Children<'a, R> {
    Inner(Option<Place<'a, R>>),
    Fields(FieldPlaces<'a, R>),
    Elements(Enumerate<ElementPlaces<'a, R>>),
    Members(ElementPlaces<'a, R>),
    Entries(EntryPlaces<'a, R>),
}

impl<'a, R: Rights> Children<'a, R> {
    pub(crate) fn of(place: Place<'a, R>) -> Self {
        let children = match place.ty().kind() {
            Kind::Struct | Kind::Tuple | Kind::Enum => place.fields().map(Self::Fields),
            Kind::Array | Kind::Slice | Kind::List => {
                place.elements().map(|elements| Self::Elements(elements.enumerate()))
            }
            Kind::Set => place.elements().map(Self::Members),
            Kind::Map => place.entries().map(Self::Entries),
            Kind::Option => Some(Self::Inner(place.payload())),
            Kind::Pointer | Kind::Interface => Some(Self::Inner(place.target().ok())),
            _ => None,
        };
        children.unwrap_or(Self::Inner(None))
    }
}

impl<'a, R: Rights> Iterator for Children<'a, R> {
    type Item = (Via<'a>, Place<'a, R>);

    fn next(&mut self) -> Option<Self::Item> {
        match self {
            Self::Inner(inner) => inner.take().map(|part| (Via::Inner, part)),
            Self::Fields(all) => all.next().map(|(field, part)| (Via::Field(field), part)),
            Self::Elements(all) => all.next().map(|(index, part)| (Via::Index(index), part)),
            Self::Members(all) => all.next().map(|part| (Via::Member, part)),
            Self::Entries(all) => all.next().map(|(key, part)| (Via::Key(key), part)),
        }
    }
}
