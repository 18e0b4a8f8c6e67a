//! Random run-time types and values.

use fastrand::Rng;
use rtype::{Any, Error, FieldSpec, Kind, Type, ValueMut};

const SCALARS: [Type; 7] = [
    Type::of::<bool>(),
    Type::of::<u8>(),
    Type::of::<i16>(),
    Type::of::<i64>(),
    Type::of::<u128>(),
    Type::of::<String>(),
    Type::of::<()>(),
];

/// A type of at most `depth` levels. If `is_guarded`, some fields are private or secret.
pub fn ty(rng: &mut Rng, depth: usize, is_guarded: bool) -> Result<Type, Error> {
    let Some(depth) = depth.checked_sub(1) else { return Ok(rng.choice(SCALARS).unwrap()) };
    let part = |rng: &mut Rng| ty(rng, depth, is_guarded);
    match rng.u8(..10) {
        0 => part(rng),
        1 => Type::array_of(part(rng)?, rng.usize(..3)),
        2 => Type::list_of(part(rng)?),
        3 => Type::map_of(SCALARS[rng.usize(..6)], part(rng)?),
        4 => Type::option_of(part(rng)?),
        5 => Type::pointer_to(part(rng)?),
        6 => Type::tuple_of([part(rng)?, part(rng)?]),
        _ => {
            let mut names = ["a", "b", "c d", "é.", "0"];
            rng.shuffle(&mut names);
            let fields = names[..rng.usize(..4)].iter().map(|&name| {
                let mut field = FieldSpec::new(name, part(rng)?);
                field = if rng.u8(..3) == 0 { field.embedded() } else { field };
                field = if is_guarded && rng.u8(..4) == 0 { field.private() } else { field };
                Ok(if is_guarded && rng.u8(..8) == 0 { field.secret() } else { field })
            });
            Type::struct_of("Random", fields.collect::<Result<Vec<_>, Error>>()?)
        }
    }
}

pub fn value(rng: &mut Rng, ty: Type) -> Result<Any, Error> {
    let mut value = ty.default_value()?;
    stir(rng, value.value_mut())?;
    Ok(value)
}

fn stir(rng: &mut Rng, mut target: ValueMut<'_>) -> Result<(), Error> {
    let ty = target.ty();
    match ty.kind() {
        Kind::Struct | Kind::Tuple => target.fields()?.try_for_each(|(_, part)| stir(rng, part)),
        _ if !target.flags().can_set() => Ok(()),
        Kind::Bool => target.set_bool(rng.bool()),
        Kind::String => target.set_str(rng.choice(["", "a", "x.y", "\"\\\n", "7"]).unwrap()),
        Kind::Array => target.elements()?.try_for_each(|part| stir(rng, part)),
        Kind::List => (0..rng.u8(..3)).try_for_each(|_| target.push(value(rng, ty.element()?)?)),
        Kind::Map => (0..rng.u8(..3)).try_for_each(|_| {
            target.insert_entry(value(rng, ty.key()?)?, value(rng, ty.element()?)?).map(drop)
        }),
        Kind::Option if rng.u8(..4) == 0 => Ok(()),
        Kind::Option => stir(rng, target.some_or_default()?),
        Kind::Pointer => stir(rng, target.deref()?),
        kind if kind.is_signed() => target.set_int(rng.i8(..)),
        _ => target.set_int(rng.u8(..)),
    }
}
