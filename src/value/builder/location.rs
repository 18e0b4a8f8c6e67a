//! Where a builder lies within the outermost one, for the paths of its errors.

use alloc::rc::Rc;

use crate::{Error, Segment};

/// A path, from its end. The parts of one builder share all steps but their last.
#[derive(Default)]
pub(super) struct Location {
    outer: Option<Rc<Location>>,
    step: Option<Segment>,
}

impl Location {
    /// The location of a part. What an option, pointer or cell holds takes no `step`.
    #[inline]
    pub(super) fn part(&mut self, step: Option<Segment>) -> Self {
        if self.step.is_some() {
            self.outer = Some(Rc::new(core::mem::take(self)));
        }
        Self { outer: self.outer.clone(), step }
    }

    #[cold]
    pub(super) fn blame(&self, error: Error) -> Error {
        let outwards = core::iter::successors(Some(self), |location| location.outer.as_deref());
        outwards.filter_map(|location| location.step.clone()).fold(error, Error::within)
    }
}
