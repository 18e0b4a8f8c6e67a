//! Random run-time types, and values of them.

use rtype::{Any, Error, FieldSpec, Kind, Reflect, Type, ValueMut};

use super::dice::Dice;

#[derive(Reflect, Default)]
#[repr(align(64))]
struct Aligned(pub String);

#[derive(Reflect, Default)]
#[repr(align(32))]
struct AlignedAndEmpty;

const KEYS: [Type; 5] = [
    Type::of::<u8>(),
    Type::of::<String>(),
    Type::of::<bool>(),
    Type::of::<i64>(),
    Type::of::<u128>(),
];

const OTHER_LEAVES: [Type; 6] = [
    Type::of::<()>(),
    Type::of::<f32>(),
    Type::of::<Aligned>(),
    Type::of::<AlignedAndEmpty>(),
    Type::of::<Vec<i16>>(),
    Type::of::<Option<Box<String>>>(),
];

pub const WORDS: &[&str] = &["", "a", "7", "-1", "true", "x.y", "~/", "\"\\\n"];

/// A type of at most `depth` levels.
pub fn ty(dice: &mut Dice<'_>, depth: usize) -> Result<Type, Error> {
    let part = |dice: &mut Dice<'_>| ty(dice, depth - 1);
    match dice.below(if depth == 0 { 2 } else { 12 }) {
        0 => Ok(dice.pick(&KEYS)),
        1 => Ok(dice.pick(&OTHER_LEAVES)),
        2 => Type::array_of(part(dice)?, dice.below(3)),
        3 | 4 => Type::list_of(part(dice)?),
        5 => Type::map_of(dice.pick(&KEYS), part(dice)?),
        6 => Type::set_of(dice.pick(&KEYS)),
        7 => Type::option_of(part(dice)?),
        8 => Type::pointer_to(part(dice)?),
        9 => Type::tuple_of([part(dice)?, part(dice)?]),
        _ => {
            let fields = ["a", "b", "é/"][..dice.below(4)].iter().map(|&name| {
                let field = FieldSpec::new(name, part(dice)?);
                Ok(match dice.below(8) {
                    6 => field.embedded(),
                    7 => field.secret(),
                    _ => field,
                })
            });
            Type::struct_of("Random", fields.collect::<Result<Vec<_>, Error>>()?)
        }
    }
}

pub fn value(dice: &mut Dice<'_>, ty: Type) -> Result<Any, Error> {
    let mut value = ty.default_value()?;
    stir(dice, value.value_mut())?;
    Ok(value)
}

/// Changes some parts of `target`, and adds to its collections.
pub fn stir(dice: &mut Dice<'_>, mut target: ValueMut<'_>) -> Result<(), Error> {
    let ty = target.ty();
    match ty.kind() {
        _ if dice.below(8) == 0 => Ok(()),
        Kind::Struct | Kind::Tuple => target.fields()?.try_for_each(|(_, part)| stir(dice, part)),
        Kind::Bool => target.set_bool(dice.one_in(2)),
        Kind::F32 => target.set_float(f64::from(dice.byte()) / 4.0),
        Kind::String => target.set_str(dice.pick(WORDS)),
        Kind::Array => target.elements()?.try_for_each(|part| stir(dice, part)),
        Kind::List | Kind::Set => {
            (0..dice.below(4)).try_for_each(|_| target.push(value(dice, ty.element()?)?))
        }
        Kind::Map => (0..dice.below(4)).try_for_each(|_| {
            target.insert_entry(value(dice, ty.key()?)?, value(dice, ty.element()?)?).map(drop)
        }),
        Kind::Option => stir(dice, target.some_or_default()?),
        Kind::Pointer => stir(dice, target.deref()?),
        _ => target.set_int(dice.byte()),
    }
}

/// Some part of `whole`, or all of it.
pub fn part<'a>(dice: &mut Dice<'_>, mut whole: ValueMut<'a>) -> ValueMut<'a> {
    fn child(whole: ValueMut<'_>, at: usize) -> Option<ValueMut<'_>> {
        match whole.kind() {
            Kind::Struct | Kind::Tuple => whole.field(at).ok(),
            Kind::Map => whole.entries().ok()?.nth(at).map(|(_, value)| value),
            Kind::Option => whole.option().ok()?,
            Kind::Pointer => whole.deref().ok(),
            _ => whole.index(at).ok(),
        }
    }
    match dice.below(4).checked_sub(1) {
        Some(at) if child(whole.reborrow(), at).is_some() => part(dice, child(whole, at).unwrap()),
        _ => whole,
    }
}
