//! One patch after another.

use std::sync::{Arc, Mutex};

use fastrand::Rng;
use rtype::{Error, ErrorKind, diff};

use crate::failure;
use crate::sample::Sample;
use crate::undo::{Span, random_patch, record};

#[test]
fn composing_is_applying_in_turn() -> Result<(), Error> {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let first = Sample::random(rng);
        let mut last = first.clone();
        let [a, b, c] = [(); 3].map(|()| match rng.bool() {
            true => random_patch(&mut last, rng, false).unwrap(),
            false => {
                let next = if rng.bool() { last.nudged(rng) } else { Sample::random(rng) };
                diff(&std::mem::replace(&mut last, next), &last).unwrap()
            }
        });
        let all = a.clone().then(b.clone())?.then(c.clone())?;
        let back = c.inverted().then(b.inverted().then(a.inverted())?)?;
        assert_eq!(all.len(), a.len() + b.len() + c.len());
        assert_eq!(all.inverted().to_string(), back.to_string(), "seed {seed}");

        let mut value = first.clone();
        for inverse in [all.inverted(), back] {
            all.apply(&mut value)?;
            assert_eq!(value, last, "seed {seed}");
            inverse.apply(&mut value)?;
            assert_eq!(value, first, "seed {seed}");
        }

        let mut stranger = last.clone();
        stranger.wide = -1;
        let failing = all.then(diff(&stranger, &last)?)?;
        assert_eq!(failure(failing.apply(&mut value)), (ErrorKind::Conflict, "wide".into()));
        assert_eq!(value, first, "seed {seed}");
    }
    Ok(())
}

#[test]
fn a_long_history_shifts_one_list() -> Result<(), Error> {
    let (mut list, mut model, rng) = (vec![], vec![], &mut Rng::with_seed(1));
    let mut all = diff(&list, &model)?;
    for number in 0..3000 {
        let at = rng.usize(..=model.len());
        let removes = at < model.len() && rng.u8(..3) == 0;
        if removes {
            _ = model.remove(at)
        } else {
            model.insert(at, number)
        }
        let patch =
            record(
                &mut list,
                "",
                |mut it| if removes { it.remove(at) } else { it.insert(at, number) },
            );
        all = all.then(patch?)?;
    }
    assert_eq!(list, model);
    all.inverted().apply(&mut list)?;
    assert!(list.is_empty());
    all.apply(&mut list)?;
    assert_eq!(list, model);
    Ok(())
}

#[test]
fn patches_of_different_types_do_not_compose() -> Result<(), Error> {
    assert_eq!(failure(diff(&1u8, &2)?.then(diff(&2u16, &3)?)).0, ErrorKind::TypeMismatch);
    Ok(())
}

#[test]
fn only_the_final_value_must_be_valid() -> Result<(), Error> {
    let [a, b, c] = [(1, 2), (5, 2), (5, 6)].map(|(low, high)| Span { low, high });
    let mut span = a.clone();
    assert_eq!(failure(diff(&a, &a)?.then(diff(&a, &b)?)?.apply(&mut span)).0, ErrorKind::Invalid);
    diff(&a, &b)?.then(diff(&b, &c)?)?.apply(&mut span)?;
    assert_eq!(span, c);
    Ok(())
}

#[test]
fn no_other_thread_sees_the_value_between_two_patches() -> Result<(), Error> {
    let [a, b, c] = [(0, 0), (1, 0), (1, 1)].map(|pair| Arc::new(Mutex::new(pair)));
    let (both, mut pair) = (diff(&a, &b)?.then(diff(&b, &c)?)?, a.clone());
    let sent = both.into_send().unwrap();
    let writer = std::thread::spawn(move || {
        let both = sent.into_patch();
        (0..300).try_for_each(|_| both.apply(&mut pair).and(both.inverted().apply(&mut pair)))
    });
    while !writer.is_finished() {
        let (x, y) = *a.lock().unwrap();
        assert_eq!(x, y);
        std::thread::yield_now();
    }
    writer.join().unwrap()
}
