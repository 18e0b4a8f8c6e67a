//! Random operations, suitable or not, on values of random run-time types.

use rtype::json::{self, Decoder};
use rtype::{Any, Builder, Error, Type, Value, ValueMut};

use super::dice::Dice;
use super::document::Document;
use super::run_time::{self, WORDS};

/// An operation that fails changes nothing, and after any of them the value is sound.
pub fn operations(bytes: &[u8]) {
    run(&mut Dice(bytes)).unwrap();
}

fn run(dice: &mut Dice<'_>) -> Result<(), Error> {
    let (ty, other_ty) = (run_time::ty(dice, 3)?, run_time::ty(dice, 1)?);
    let mut value = run_time::value(dice, ty)?;
    for _ in 0..dice.below(12) {
        let before = value.value().deep_clone()?;
        assert_eq!(before.value().deep_hash()?, value.value().deep_hash()?);
        let target = run_time::part(dice, value.value_mut());
        if let Err(error) = operate(dice, target, other_ty) {
            assert!(value.value().deep_eq(before.value())?, "{error}: {before:?} is now {value:?}");
        }
    }
    // Nested options and hidden fields have no JSON of their own, so compare the texts.
    let text = json::to_string(value.value())?;
    serde_json::from_str::<serde::de::IgnoredAny>(&text).unwrap();
    let again = json::to_string(json::from_str_as(ty, &text)?.value())?;
    assert_eq!(again, text, "{value:?}");
    Ok(())
}

fn operate(dice: &mut Dice<'_>, mut target: ValueMut<'_>, other_ty: Type) -> Result<(), Error> {
    let ty = target.ty();
    let [a, b] = [(); 2].map(|()| dice.pick(&[0, 1, 2, 3, usize::MAX]));
    let operation = dice.below(20);
    let mut operand = |suitable: Result<Type, Error>| {
        let ty = suitable.ok().filter(|_| !dice.one_in(8)).unwrap_or(other_ty);
        run_time::value(dice, ty).unwrap()
    };
    match operation {
        0 => target.set(operand(Ok(ty))),
        1 => target.replace(operand(Ok(ty))).map(drop),
        2 => target.swap(operand(Ok(ty)).value_mut()),
        3 => target.set_default(),
        4 => target.set_some(operand(ty.element())),
        5 => target.push(operand(ty.element())),
        6 => target.insert(a, operand(ty.element())),
        7 => target.remove(a).map(drop),
        8 => target.swap_elements(a, b),
        9 => target.insert_entry(operand(ty.key()), operand(ty.element())).map(drop),
        10 => target.remove_entry(operand(ty.key()).value()).map(drop),
        11 => target.truncate(a),
        12 => target.clear(),
        13 => target.reserve(a),
        14 => target.slice(a..b)?.swap_elements(0, 1),
        15 => target.set(operand(Ok(other_ty)).value().convert(ty)?),
        16 => target.set(target.value().convert(other_ty)?.value().cast_as(ty)?),
        17 => target.set_parsed(dice.pick(WORDS)),
        18 => target.set(decoded(dice, target.value())?),
        _ => target.set(built(dice, ty)?),
    }
}

/// What an edited copy of the JSON of `sample` reads as.
fn decoded(dice: &mut Dice<'_>, sample: Value<'_>) -> Result<Any, Error> {
    let text = Document::edited(dice, &json::to_string(sample)?).to_string();
    let [quick, careful] = [false, true]
        .map(|collects| Decoder::new().collect_errors(collects).decode_as(sample.ty(), &text));
    match (&quick, &careful) {
        (Ok(quick), Ok(careful)) => assert!(quick.value().deep_eq(careful.value())?, "{text}"),
        _ => assert_eq!(quick.is_ok(), careful.is_ok(), "{text}"),
    }
    quick
}

fn built(dice: &mut Dice<'_>, ty: Type) -> Result<Any, Error> {
    fn fill(dice: &mut Dice<'_>, builder: &mut Builder) -> Result<(), Error> {
        let ty = builder.ty();
        let part = match dice.below(5) {
            0 => return builder.set(run_time::value(dice, ty)?),
            1 => builder.field(dice.below(3)),
            2 => builder.push(),
            3 => builder.entry(run_time::value(dice, ty.key()?)?),
            _ => builder.inner(),
        };
        fill(dice, part?)
    }
    let mut builder = Builder::new(ty);
    // A builder stays usable after a step that it refuses.
    (0..dice.below(8)).for_each(|_| drop(fill(dice, &mut builder)));
    builder.build()
}
