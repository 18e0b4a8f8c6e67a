//! Following a path through cells, locks and weak pointers.

use super::progress::Progress;
use crate::error::error;
use crate::value::locks::Wait;
use crate::value::place::{Exclusive, GuardScope, Place, Shared};
use crate::{AsPath, Error, Kind, Path, Value, ValueMut};

/// The most cells and weak pointers between two steps. Only one that holds itself has more.
const MOST_IN_A_ROW: usize = 128;

impl Value<'_> {
    /// Calls `read` on the part at a path that may lead through cells, locks and weak pointers.
    ///
    /// A path that ends at a cell, or at a pointer or option that holds one, gives its content.
    /// The guards are taken without blocking, and last until `read` returns.
    ///
    /// ```
    /// use std::sync::{Arc, Mutex};
    ///
    /// let shifts = vec![Arc::new(Mutex::new(9..17))];
    /// assert_eq!(rtype::Value::of(&shifts).with_at("[0].end", |end| end.to_i64())??, 17);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// The part cannot outlive the guards:
    ///
    /// ```compile_fail,E0521
    /// let (cell, mut kept) = (std::cell::RefCell::new((1, 2)), None);
    /// rtype::Value::of(&cell).with_at("0", |part| kept = Some(part)).unwrap();
    /// ```
    ///
    /// # Errors
    ///
    /// `Busy` for a cell or lock that is in use, and `NotFound` behind a weak pointer whose target
    /// is gone. Otherwise as for [`at`](Self::at).
    pub fn with_at<T>(
        self,
        path: impl AsPath,
        read: impl FnOnce(Value<'_>) -> T,
    ) -> Result<T, Error> {
        let path = path.route().parsed()?;
        GuardScope::run((), |scope| Ok(read(Value(follow(scope, self.0, &path, None)?.place))))
    }

    /// As [`with_at`](Self::with_at), but `change` may change the part, which must lie in a cell or
    /// lock. The last one on the way is taken for writing, and the others for reading.
    ///
    /// ```
    /// use std::sync::{Arc, Mutex};
    ///
    /// let shift = Arc::new(Mutex::new(9..17));
    /// rtype::Value::of(&shift.clone()).with_at_mut("end", |mut end| end.set_int(15))??;
    /// assert_eq!(*shift.lock().unwrap(), 9..15);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// ```compile_fail,E0521
    /// let (cell, mut kept) = (std::cell::RefCell::new((1, 2)), None);
    /// rtype::Value::of(&cell).with_at_mut("0", |part| kept = Some(part)).unwrap();
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`with_at`](Self::with_at). `ReadOnly` if there is no such cell, if it is private, or
    /// if a shared pointer or a set comes after it. `Busy` if the path passes that cell twice.
    pub fn with_at_mut<T>(
        self,
        path: impl AsPath,
        change: impl FnOnce(ValueMut<'_>) -> T,
    ) -> Result<T, Error> {
        let path = path.route().parsed()?;
        let last = last_cell(self.0, &path)?.ok_or_else(|| {
            error!(ReadOnly, "the path leads into no cell or lock; start from a `ValueMut`")
        })?;
        change_in_cell(self.0, &path, last, change)
    }
}

impl ValueMut<'_> {
    /// As [`Value::with_at_mut`], but the part need not lie in a cell.
    ///
    /// ```
    /// use rtype::ValueMut;
    ///
    /// let mut pair = (1, std::cell::Cell::new(2));
    /// for path in ["0", "1"] {
    ///     ValueMut::of(&mut pair).with_at_mut(path, |mut part| part.set_int(7))??;
    /// }
    /// assert_eq!((pair.0, pair.1.get()), (7, 7));
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Value::with_at_mut`].
    pub fn with_at_mut<T>(
        self,
        path: impl AsPath,
        change: impl FnOnce(ValueMut<'_>) -> T,
    ) -> Result<T, Error> {
        let path = path.route().parsed()?;
        match last_cell(self.0.shared(), &path)? {
            Some(last) => change_in_cell(self.0.shared(), &path, last, change),
            None => self.at(&*path).map(change),
        }
    }
}

/// Where [`follow`] has stopped.
struct Stop<'h, 'p> {
    place: Place<'h, Shared>,
    progress: Progress<'p>,
    /// How many cells it has opened.
    cells: usize,
    /// Where it went through a weak pointer, if no cell came after that.
    weak: Option<Progress<'p>>,
}

/// Follows `path` to its end, or to the cell that `limit` others come before.
fn follow<'h, 'p>(
    scope: GuardScope<'h, '_, ()>,
    place: Place<'h, Shared>,
    path: &'p Path,
    limit: Option<usize>,
) -> Result<Stop<'h, 'p>, Error> {
    let mut stop = Stop { place, progress: Progress::new(path), cells: 0, weak: None };
    loop {
        let (progress, mut inner) = (stop.progress, stop.place);
        let is_end = progress.ahead().is_none();
        for opened in 0.. {
            let is_guarded = |it: &Place<'_, _>| matches!(it.ty().kind(), Kind::Cell | Kind::Weak);
            let Some(holder) = inner.unwrapped().ok().filter(is_guarded) else { break };
            let (ty, is_cell) = (holder.ty(), holder.ty().kind() == Kind::Cell);
            if opened == MOST_IN_A_ROW {
                return Err(progress.locate(error!(TooDeep, "the `{ty}` holds itself")));
            } else if is_cell && limit == Some(stop.cells) {
                return Ok(Stop { place: holder, ..stop });
            }
            inner = match scope.open(holder, Wait::Never).map_err(|it| progress.locate(it))? {
                Some(content) => content,
                None if is_end => break,
                None => {
                    return Err(progress.locate(error!(NotFound, "the target of `{ty}` is gone")));
                }
            };
            if is_cell {
                stop = Stop { place: inner, progress, cells: stop.cells + 1, weak: None };
            } else if !is_end {
                stop = Stop { place: inner, weak: Some(progress), ..stop };
            }
        }
        if is_end {
            return Ok(stop);
        }
        stop.place = stop.progress.step(stop.place)?;
    }
}

/// How many cells come before the last one on the way, if there is one.
fn last_cell(root: Place<'_, Shared>, path: &Path) -> Result<Option<usize>, Error> {
    GuardScope::run((), |scope| match follow(scope, root, path, None)? {
        Stop { weak: Some(progress), .. } => Err(progress.locate(error!(
            ReadOnly,
            "the target of a weak pointer is shared; put the part in a cell or lock"
        ))),
        Stop { cells, .. } => Ok(cells.checked_sub(1)),
    })
}

fn change_in_cell<T>(
    root: Place<'_, Shared>,
    path: &Path,
    last: usize,
    change: impl FnOnce(ValueMut<'_>) -> T,
) -> Result<T, Error> {
    GuardScope::run((), |scope| {
        let Stop { place, progress, .. } = follow(scope, root, path, Some(last))?;
        let mut guard = place.lock::<Exclusive>(Wait::Never).map_err(|it| progress.locate(it))?;
        Ok(change(ValueMut(progress.finish(guard.exclusive())?)))
    })
}
