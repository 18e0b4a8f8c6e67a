//! Differences and patches.

use rtype::Error;

use super::dice::Dice;
use super::run_time;

/// A patch does all that it says, or fails and changes nothing.
pub fn patches(bytes: &[u8]) {
    differences(&mut Dice(bytes)).unwrap();
}

fn differences(dice: &mut Dice<'_>) -> Result<(), Error> {
    let ty = run_time::ty(dice, 3)?;
    let (old, new) = (run_time::value(dice, ty)?, run_time::value(dice, ty)?);
    let patch = old.value().diff(new.value())?;
    assert_eq!(patch.is_empty(), old.value().deep_eq(new.value())?);

    let mut target = old.value().deep_clone()?;
    patch.apply_to(target.value_mut())?;
    assert!(target.value().deep_eq(new.value())?, "{patch}");
    patch.inverted().apply_to(target.value_mut())?;
    assert!(target.value().deep_eq(old.value())?, "{patch}");

    let mut stranger = run_time::value(dice, ty)?;
    let before = stranger.value().deep_clone()?;
    if patch.apply_to(stranger.value_mut()).is_err() {
        assert!(stranger.value().deep_eq(before.value())?, "{patch}");
    }
    Ok(())
}
