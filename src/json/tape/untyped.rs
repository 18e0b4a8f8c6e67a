//! Recording untyped data without plans, and without a copy of its text.

use alloc::string::String;
use alloc::vec::Vec;

use super::record::{Outcome, Recorder};
use super::{Node, Role};
use crate::codec::depth::Depth;
use crate::codec::dialect::Bracket;
use crate::codec::text_syntax::TextSyntax;
use crate::codec::write::forms::GeneralWriter;
use crate::untyped::{Object, Untyped};
use crate::{Any, Error, Kind, Map, Reflect, Segment, SendAny, Value};

impl<'v, E: TextSyntax> Recorder<'v, E> {
    /// Records a value that outlives the tape.
    pub(super) fn lasting(&mut self, value: Value<'v>, depth: Depth) -> Outcome {
        match (value.0.plain::<Any>(), value.0.plain::<SendAny>()) {
            (Some(any), _) => self.content::<Any>(any.value(), depth.wrapped()?),
            (_, Some(any)) => self.content::<SendAny>(any.value(), depth.wrapped()?),
            _ => self.content::<Any>(value, depth),
        }
    }

    /// Records what a `U` holds.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn content<U: Untyped + Reflect + 'static>(
        &mut self,
        value: Value<'v>,
        depth: Depth,
    ) -> Outcome {
        let node = match value.kind() {
            Kind::String => value.0.plain::<String>().map(|text| Node::Lent(Role::Value, text)),
            Kind::I64 => value.0.plain().copied().map(Node::Signed),
            Kind::Bool => value.0.plain().copied().map(Node::Bool),
            Kind::F64 => value.0.plain::<f64>().copied().filter(|it| it.is_finite()).map(Node::F64),
            Kind::Map => match value.0.plain::<Object<U>>() {
                Some(object) => return self.object(object, depth),
                None => None,
            },
            Kind::List => match value.0.plain::<Vec<U>>() {
                Some(elements) => return self.array(elements, depth),
                None => None,
            },
            _ => value.0.plain::<()>().map(|()| Node::Null),
        };
        match node {
            Some(node) => self.push(node),
            None => self.write_whole(value, depth)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn array<U: Untyped + Reflect + 'static>(
        &mut self,
        elements: &'v [U],
        depth: Depth,
    ) -> Outcome {
        let (start, depth) = self.begin(Bracket::Array, depth)?;
        for (index, element) in elements.iter().enumerate() {
            self.part(element, depth).map_err(|error| error.within(Segment::Index(index)))?;
        }
        self.end(Bracket::Array, start);
        Ok(())
    }

    #[inline(never)]
    fn object<U: Untyped + Reflect + 'static>(
        &mut self,
        object: &'v Object<U>,
        depth: Depth,
    ) -> Outcome {
        let (start, depth) = self.begin(Bracket::Object, depth)?;
        for (key, value) in Map::iter(object) {
            self.push(Node::Lent(Role::Key, key));
            self.part(value, depth).map_err(|error| under(key, error))?;
        }
        self.end(Bracket::Object, start);
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn part<U: Untyped + Reflect + 'static>(&mut self, part: &'v U, depth: Depth) -> Outcome {
        self.content::<U>(part.any().value(), depth.wrapped()?)
    }
}

#[cold]
fn under(key: &String, error: Error) -> Error {
    error.within(Value::of(key).0.as_segment())
}
