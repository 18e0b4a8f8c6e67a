//! Recursive decoders of postcard, as a user would write them on `Builder`.
//!
//! They know the kinds that the documents have.

use rtype::{Any, Blank, Builder, Built, Error, ErrorKind, Kind, Reflect, Type, Value};
use rtype_bench::Case;

use crate::binary;

struct Input<'i>(&'i [u8]);

#[cold]
fn malformed() -> Error {
    Error::new(ErrorKind::Syntax, "the input is no postcard of this type")
}

impl Input<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or_else(malformed)?;
        self.0 = rest;
        Ok(*bytes)
    }

    fn flag(&mut self) -> Result<bool, Error> {
        match self.take()? {
            [byte @ (0 | 1)] => Ok(byte == 1),
            _ => Err(malformed()),
        }
    }

    fn unsigned<T: TryFrom<u64>>(&mut self) -> Result<T, Error> {
        let mut number = 0;
        for at in 0..10 {
            let [byte] = self.take()?;
            number |= u64::from(byte & 0x7f) << (7 * at);
            if byte < 0x80 && (at < 9 || byte < 2) {
                return number.try_into().map_err(|_| malformed());
            }
        }
        Err(malformed())
    }

    fn signed<T: TryFrom<i64>>(&mut self) -> Result<T, Error> {
        let zigzag: u64 = self.unsigned()?;
        ((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64)).try_into().map_err(|_| malformed())
    }

    fn string(&mut self) -> Result<String, Error> {
        let len = self.unsigned()?;
        let (bytes, rest) = self.0.split_at_checked(len).ok_or_else(malformed)?;
        self.0 = rest;
        Ok(str::from_utf8(bytes).map_err(|_| malformed())?.into())
    }

    fn in_order<'b>(&mut self, blank: Blank<'b>) -> Result<Built<'b>, Error> {
        let ty = blank.ty();
        match ty.kind() {
            Kind::Bool => blank.set(self.flag()?),
            Kind::U16 => blank.set(self.unsigned::<u16>()?),
            Kind::U32 => blank.set(self.unsigned::<u32>()?),
            Kind::U64 => blank.set(self.unsigned::<u64>()?),
            Kind::I32 => blank.set(self.signed::<i32>()?),
            Kind::I64 => blank.set(self.signed::<i64>()?),
            Kind::F64 => blank.set(f64::from_le_bytes(self.take()?)),
            Kind::String => blank.set(self.string()?),
            Kind::Struct | Kind::Tuple => blank.fields(|_, field| self.in_order(field)),
            Kind::Array => blank.elements(ty.array_len()?, |item| self.in_order(item)),
            Kind::List => blank.elements(self.unsigned()?, |item| self.in_order(item)),
            Kind::Map => blank.entries(self.unsigned()?, |part| self.in_order(part)),
            Kind::Option if !self.flag()? => blank.set_default(),
            _ => blank.inner(|inner| self.in_order(inner)),
        }
    }

    fn any_order(&mut self, builder: &mut Builder) -> Result<(), Error> {
        let ty = builder.ty();
        match ty.kind() {
            Kind::Bool => builder.set(self.flag()?),
            Kind::U32 => builder.set(self.unsigned::<u32>()?),
            Kind::U16 => builder.set(self.unsigned::<u16>()?),
            Kind::U64 => builder.set(self.unsigned::<u64>()?),
            Kind::I32 => builder.set(self.signed::<i32>()?),
            Kind::I64 => builder.set(self.signed::<i64>()?),
            Kind::F64 => builder.set(f64::from_le_bytes(self.take()?)),
            Kind::String => builder.set(self.string()?),
            Kind::Struct | Kind::Tuple => {
                (0..ty.fields().len()).try_for_each(|at| self.any_order(builder.field(at)?))
            }
            Kind::Array => (0..ty.array_len()?).try_for_each(|_| self.any_order(builder.push()?)),
            Kind::List => {
                (0..self.unsigned::<usize>()?).try_for_each(|_| self.any_order(builder.push()?))
            }
            Kind::Map => (0..self.unsigned::<usize>()?).try_for_each(|_| {
                let key = self.whole(ty.key()?)?;
                self.any_order(builder.entry(key)?)
            }),
            Kind::Option if !self.flag()? => Ok(()),
            _ => self.any_order(builder.inner()?),
        }
    }

    fn whole(&mut self, ty: Type) -> Result<Any, Error> {
        let mut builder = Builder::new(ty);
        self.any_order(&mut builder)?;
        builder.build_strict()
    }
}

/// Makes the input. The driver checks that it has the bytes that postcard writes.
fn write(value: Value<'_>, out: &mut Vec<u8>) -> Result<(), Error> {
    fn varint(mut number: u64, out: &mut Vec<u8>) {
        while number >= 0x80 {
            out.push(number as u8 | 0x80);
            number >>= 7;
        }
        out.push(number as u8);
    }
    let kind = value.ty().kind();
    if matches!(kind, Kind::String | Kind::List | Kind::Map) {
        varint(value.len()? as u64, out);
    }
    match kind {
        Kind::Bool => out.push((*value.downcast::<bool>()?).into()),
        Kind::U16 | Kind::U32 | Kind::U64 => varint(value.to_u64()?, out),
        Kind::I32 | Kind::I64 => varint(value.to_i64().map(|n| n << 1 ^ n >> 63)? as u64, out),
        Kind::F64 => out.extend(value.to_f64()?.to_le_bytes()),
        Kind::String => out.extend(value.downcast::<String>()?.bytes()),
        Kind::Struct | Kind::Tuple => value.fields()?.try_for_each(|(_, part)| write(part, out))?,
        Kind::Array | Kind::List => value.elements()?.try_for_each(|item| write(item, out))?,
        Kind::Map => {
            value.entries()?.try_for_each(|(key, item)| write(key, out).and(write(item, out)))?
        }
        Kind::Option => {
            let payload = value.option()?;
            out.push(payload.is_some().into());
            payload.map_or(Ok(()), |payload| write(payload, out))?;
        }
        _ => write(value.deref()?, out)?,
    }
    Ok(())
}

struct Postcard<const IN_ORDER: bool>;

impl<T: Reflect + 'static, const IN_ORDER: bool> binary::Codec<T> for Postcard<IN_ORDER> {
    fn write(value: &T, buffer: &mut Vec<u8>) -> usize {
        buffer.clear();
        write(Value::of_static(value), buffer).unwrap();
        buffer.len()
    }

    fn read(bytes: &[u8]) -> T {
        let (ty, mut input) = (Type::of::<T>(), Input(bytes));
        let value = match IN_ORDER {
            true => Builder::in_order(ty, |blank| input.in_order(blank)),
            false => input.whole(ty),
        };
        value.and_then(Any::take).unwrap()
    }
}

pub fn find(order: &str, name: &str) -> Option<Case> {
    match order {
        "in-order" => binary::find!(Postcard<true>, name, twitter_full citm canada golang message),
        _ => binary::find!(Postcard<false>, name, twitter_full citm canada golang message),
    }
}
