//! Reading JSON of no particular type into an [`Any`].

use alloc::string::String;
use alloc::vec::Vec;

use super::failure::{Failure, Outcome};
use super::{Parser, Source};
use crate::error::error;
use crate::json::Raw;
use crate::json::object::Gathering;
use crate::json::op::Room;
use crate::{Any, Segment};

impl Parser<'_, '_> {
    pub(super) fn untyped_from(&mut self, source: Source, room: Room) -> Outcome<Any> {
        let Source::Entries { first, .. } = source else { return self.untyped(room) };
        let mut object = Gathering::default();
        self.share_entries(first, |this| this.untyped_entry(&mut object, room))?;
        Ok(Any::new(object.finish()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn untyped(&mut self, room: Room) -> Outcome<Any> {
        match self.input.peek() {
            b'[' => self.untyped_array(room),
            b'{' => self.untyped_object(room),
            first => self.untyped_scalar(first),
        }
    }

    #[inline]
    fn untyped_scalar(&mut self, first: u8) -> Outcome<Any> {
        match first {
            b'"' => Ok(Any::new(self.owned_string()?)),
            b'-' | b'0'..=b'9' => match self.scanner.signed::<i64>(self.input.at) {
                Some((integer, end)) => {
                    self.input.at = end;
                    Ok(Any::new(integer))
                }
                None => self.untyped_number(),
            },
            _ if self.input.eat_null() => Ok(Any::empty()),
            _ => {
                Ok(Any::new(self.input.boolean().ok_or_else(|| self.input.unexpected("a value"))?))
            }
        }
    }

    #[inline]
    fn owned_string(&mut self) -> Outcome<String> {
        let Some((text, end)) = self.scanner.string(self.input.at) else {
            return Ok(self.input.string()?.into_owned());
        };
        self.input.at = end;
        Ok(text)
    }

    fn untyped_number(&mut self) -> Outcome<Any> {
        let start = self.input.at;
        let number = self.input.number()?;
        let text = number.text;
        if number.is_integer && text != "-0" {
            let exact = (text.parse::<i64>().map(Any::new))
                .or_else(|_| text.parse::<u64>().map(Any::new))
                .or_else(|_| text.parse::<i128>().map(Any::new))
                .or_else(|_| text.parse::<u128>().map(Any::new));
            return Ok(exact.unwrap_or_else(|_| Any::new(Raw(text.into()))));
        }
        match number.to_f64() {
            value if value.is_finite() => Ok(Any::new(value)),
            _ => Err(self.fail(start, || error!(Overflow, "the number does not fit in `f64`"))),
        }
    }

    #[inline(never)]
    fn untyped_array(&mut self, room: Room) -> Outcome<Any> {
        let (room, mut elements) = (self.nested(room)?, Vec::new());
        let mut more = self.input.open(b']');
        while more {
            let within = |failure: Failure| failure.within(|| Segment::Index(elements.len()));
            let element = self.untyped(room).map_err(within)?;
            elements.push(element);
            more = self.input.more(b']')?;
        }
        Ok(Any::new(elements))
    }

    #[inline(never)]
    fn untyped_object(&mut self, room: Room) -> Outcome<Any> {
        let (room, mut object) = (self.nested(room)?, Gathering::default());
        let mut more = self.input.open(b'}');
        while more {
            self.untyped_entry(&mut object, room)?;
            more = self.input.more(b'}')?;
        }
        Ok(Any::new(object.finish()))
    }

    #[inline]
    fn untyped_entry(&mut self, object: &mut Gathering, room: Room) -> Outcome {
        let start = self.input.at;
        self.input.require_key()?;
        let key = self.owned_string()?;
        self.input.colon()?;
        let value = self.untyped(room).map_err(|failure| self.under_key(failure, start, false))?;
        match object.add(key, value) {
            Some(_) if self.options.denies_repeated_keys => Err(self.repeated_map_key(start)),
            _ => Ok(()),
        }
    }
}
