//! Reading a value on a tape as the untyped data that JSON gives.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::replay::{Fault, Replay};
use super::rest::Rest;
use super::tape::{Nest, Node, Tape};
use crate::error::error;
use crate::json::{self, Object, Raw};
use crate::value::slot::{Filled, Slot};
use crate::wire::Form;
use crate::{Any, Error};

impl Replay<'_, '_> {
    pub(super) fn untyped<'s>(self, form: &Form, slot: Slot<'s>) -> Result<Filled<'s>, Fault> {
        Ok(store(self.to_any()?, form, slot)?)
    }

    fn to_any(self) -> Result<Any, Error> {
        crate::depth::require_stack()?;
        Ok(match *self.node() {
            Node::Unit | Node::None => Any::empty(),
            Node::Bool(value) => Any::new(value),
            Node::Char(value) => Any::new(String::from(value)),
            Node::Signed(value) => narrowest(value),
            Node::Unsigned(value) => value.try_into().map_or_else(|_| Any::new(value), narrowest),
            Node::F32(value) => Any::new(f64::from(value)),
            Node::F64(value) => Any::new(value),
            Node::Text(ref text) => Any::new(text.to_string()),
            Node::Bytes(ref bytes) => {
                Any::new(Vec::from_iter(bytes.iter().map(|&byte| narrowest(byte.into()))))
            }
            Node::Nested { nest: Nest::Some | Nest::Newtype, .. } => self.inner().to_any()?,
            Node::Nested { nest: Nest::Map, .. } => object(self.tape, self.keys())?,
            Node::Nested { nest: Nest::Seq, .. } => {
                let elements = self.parts().map(|at| Replay::new(self.tape, at).to_any());
                Any::new(elements.collect::<Result<Vec<Any>, Error>>()?)
            }
        })
    }

    fn to_key(self) -> Result<String, Error> {
        let key = self.to_any()?;
        let scalar = key.value().0.scalar().map(|scalar| scalar.to_string());
        scalar.or_else(|| key.take().ok()).ok_or_else(|| {
            error!(TypeMismatch, "a key of untyped data must be a string or a scalar")
        })
    }
}

impl Rest<'_, '_, '_> {
    pub(super) fn untyped<'s>(mut self, form: &Form, slot: Slot<'s>) -> Result<Filled<'s>, Fault> {
        Ok(store(object(self.pool.tape, self.share())?, form, slot)?)
    }
}

fn narrowest(value: i128) -> Any {
    (i64::try_from(value).map(Any::new))
        .or_else(|_| u64::try_from(value).map(Any::new))
        .unwrap_or_else(|_| Any::new(value))
}

fn object(tape: &Tape<'_>, keys: impl IntoIterator<Item = usize>) -> Result<Any, Error> {
    let entry =
        |key| Ok((Replay::new(tape, key).to_key()?, Replay::new(tape, tape.after(key)).to_any()?));
    keys.into_iter().map(entry).collect::<Result<Object, Error>>().map(Any::new)
}

fn store<'s>(data: Any, form: &Form, slot: Slot<'s>) -> Result<Filled<'s>, Error> {
    match form {
        Form::Raw => slot.write(Raw::new(&json::to_string(&data)?)?),
        _ => slot.write(data),
    }
}
