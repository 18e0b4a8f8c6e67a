//! Borrowing several parts of one value at once.
//!
//! Each path is first read as a list of numbers, so that two spellings of a part agree:
//! `units[2].hp` may be `0, 2, 1`. Sorted, the lists form a tree, and the value is split along it by
//! the iterators that give each field or element once.

use alloc::vec::Vec;

use super::progress::Progress;
use crate::error::error;
use crate::types::field::Selector;
use crate::value::navigate::Route;
use crate::value::place::{Exclusive, Place, Shared};
use crate::{AsPath, Error, Kind, Path, Segment, Type, ValueMut};

impl<'a> ValueMut<'a> {
    /// The parts at several paths, all at once. The paths must part at a field, or in an array,
    /// slice or `Vec`.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut shifts = vec![9..17, 10..18];
    /// let [mut a, b] = ValueMut::of(&mut shifts).at_disjoint(["[1].end", "[0].end"])?;
    /// a.swap(b)?;
    /// assert_eq!(shifts, [9..18, 10..17]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// The whole stays borrowed for as long as any part is:
    ///
    /// ```compile_fail,E0506
    /// let mut pair = (1, 2);
    /// let [mut first, _] = rtype::ValueMut::of(&mut pair).at_disjoint(["0", "1"]).unwrap();
    /// pair.0 = 3;
    /// first.set_int(4).unwrap();
    /// ```
    ///
    /// # Errors
    ///
    /// `Conflict` if two paths lead to one part, or one into the other's. `Unsupported` if they
    /// part in another collection. Otherwise as for [`at`](Self::at).
    pub fn at_disjoint<P: AsPath, const N: usize>(self, paths: [P; N]) -> Result<[Self; N], Error> {
        let parts = self.at_disjoint_vec(paths)?;
        Ok(parts.try_into().unwrap_or_else(|_| unreachable!("each path has one part")))
    }

    /// As [`at_disjoint`](Self::at_disjoint), for any number of paths.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut row = [1, 2, 3];
    /// let parts = ValueMut::of(&mut row).at_disjoint_vec("[2] [0]".split(' '))?;
    /// parts.into_iter().try_for_each(|mut part| part.set_int(0))?;
    /// assert_eq!(row, [0, 2, 0]);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`at_disjoint`](Self::at_disjoint).
    pub fn at_disjoint_vec(
        self,
        paths: impl IntoIterator<Item: AsPath>,
    ) -> Result<Vec<Self>, Error> {
        let paths = paths.into_iter().map(|path| path.route().parsed().map(|it| it.into_owned()));
        split(self.0, &paths.collect::<Result<Vec<_>, _>>()?)
    }
}

/// A path as it runs in one value.
struct Branch<'p> {
    /// Its position among the paths.
    position: usize,
    turns: Vec<Turn<'p>>,
    end: Progress<'p>,
}

/// A step to a direct part.
struct Turn<'p> {
    /// The index of a field or element, or the address of an entry's value.
    number: usize,
    /// The owner, if it lends only one part at a time.
    whole: Option<Type>,
    from: Progress<'p>,
}

impl<'p> Branch<'p> {
    fn new(mut place: Place<'_, Shared>, position: usize, path: &'p Path) -> Result<Self, Error> {
        let (mut turns, mut progress) = (Vec::new(), Progress::new(path));
        while let Some(segment) = progress.ahead() {
            let from = progress;
            let part = progress.step(place)?;
            let owner = place.unwrapped()?;
            let mut turn = |number, whole| turns.push(Turn { number, whole, from });
            match (owner.record(), segment) {
                (Some(record), _) => {
                    let selector = match segment {
                        Segment::Field(name) | Segment::Key(name) => Selector::Name(name),
                        Segment::Index(index) => Selector::Index(*index),
                    };
                    let field = owner.ty().select(record, selector)?;
                    field.index_path().into_iter().for_each(|index| turn(index, None));
                }
                (None, &Segment::Index(index))
                    if !matches!(owner.ty().kind(), Kind::Map | Kind::Set) =>
                {
                    turn(index, owner.run().is_none().then(|| owner.ty()));
                }
                _ => turn(part.address().data.addr(), Some(owner.ty())),
            }
            place = part;
        }
        Ok(Self { position, turns, end: progress })
    }

    fn numbers(&self) -> impl Iterator<Item = usize> {
        self.turns.iter().map(|turn| turn.number)
    }

    /// `next` sorts after this.
    fn require_apart(&self, next: &Self) -> Result<(), Error> {
        let (a, b) = (self.position.min(next.position), self.position.max(next.position));
        match self.turns.iter().zip(&next.turns).find(|(a, b)| a.number != b.number) {
            Some((Turn { whole: None, .. }, _)) => Ok(()),
            Some((Turn { whole: Some(ty), from, .. }, _)) => Err(from.locate(error!(
                Unsupported,
                "paths {a} and {b} part inside a `{ty}`, which lends one part at a time; borrow them in turn with `at`"
            ))),
            None => Err(self.end.locate(error!(
                Conflict,
                "paths {a} and {b} both lead to or into this part; borrow it once, or borrow them in turn with `at`"
            ))),
        }
    }
}

fn split<'a>(root: Place<'a, Exclusive>, paths: &[Path]) -> Result<Vec<ValueMut<'a>>, Error> {
    let branches = paths.iter().enumerate().map(|(at, path)| Branch::new(root.shared(), at, path));
    let mut branches = branches.collect::<Result<Vec<_>, _>>()?;
    branches.sort_by(|a, b| a.numbers().cmp(b.numbers()));
    branches.windows(2).try_for_each(|pair| pair[0].require_apart(&pair[1]))?;

    let mut found = Vec::with_capacity(paths.len());
    let mut pending = Vec::from([(root, &branches[..], 0)]);
    while let Some((place, group, depth)) = pending.pop() {
        let Some(first) = group.first() else { break };
        let Some(&Turn { whole, mut from, .. }) = first.turns.get(depth) else {
            found.push((first.position, ValueMut(place)));
            continue;
        };
        if whole.is_some() {
            pending.push((from.step(place)?, group, depth + 1));
            continue;
        }
        let owner = place.unwrapped().map_err(|error| from.locate(error))?;
        let (ty, mut passed) = (owner.ty(), 0);
        let (mut fields, mut elements) = match owner.record() {
            Some(_) => (owner.fields(), None),
            None => (None, owner.elements()),
        };
        for group in group.chunk_by(|a, b| a.turns[depth].number == b.turns[depth].number) {
            let number = group[0].turns[depth].number;
            let skipped = number - core::mem::replace(&mut passed, number + 1);
            let part = (fields.as_mut().and_then(|all| Some(all.nth(skipped)?.1)))
                .or_else(|| elements.as_mut()?.nth(skipped))
                // Only a user's `Clone` or map can get here.
                .ok_or_else(|| from.locate(error!(NotFound, "the `{ty}` has lost this part")))?;
            pending.push((part, group, depth + 1));
        }
    }
    found.sort_by_key(|(position, _)| *position);
    Ok(found.into_iter().map(|(_, part)| part).collect())
}
