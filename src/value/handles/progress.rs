//! Following a path one step at a time.

use crate::error::path::Segments;
use crate::value::navigate::after;
use crate::value::place::{Place, Rights};
use crate::{Error, Path, Segment};

/// How far a path has been followed.
#[derive(Clone, Copy)]
pub(super) struct Progress<'p> {
    path: &'p Path,
    taken: usize,
    first_secret: usize,
}

impl<'p> Progress<'p> {
    pub(super) fn new(path: &'p Path) -> Self {
        Self { path, taken: 0, first_secret: usize::MAX }
    }

    /// The step to take next.
    pub(super) fn ahead(self) -> Option<&'p Segment> {
        self.path.segments().nth(self.taken)
    }

    /// Takes the next step from `place`, if there is one.
    pub(super) fn step<'a, R: Rights>(
        &mut self,
        place: Place<'a, R>,
    ) -> Result<Place<'a, R>, Error> {
        let Some(segment) = self.ahead() else { return Ok(place) };
        let owner = place.unwrapped().map_err(|error| self.locate(error))?;
        if owner.has_secret_keys() {
            self.first_secret = self.first_secret.min(self.taken);
        }
        let part = owner.step(&segment.as_step()).map_err(|error| self.locate(error))?;
        self.taken += 1;
        Ok(part)
    }

    /// Takes all the steps that are left.
    pub(super) fn finish<'a, R: Rights>(
        mut self,
        mut place: Place<'a, R>,
    ) -> Result<Place<'a, R>, Error> {
        while self.ahead().is_some() {
            place = self.step(place)?;
        }
        Ok(place)
    }

    /// Puts the steps that are taken before the path of `error`.
    pub(super) fn locate(self, error: Error) -> Error {
        after(Segments::new(self.path).take(self.taken), self.first_secret, error)
    }
}
