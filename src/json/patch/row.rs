//! The elements of an array that is being edited.

use alloc::vec::Vec;

/// The most elements that an insertion or a removal moves.
const LONGEST_RUN: usize = 1024;

/// A list in short runs, so that many edits in the middle of a long one stay cheap.
#[derive(Clone)]
pub(super) struct Row<T> {
    runs: Vec<Vec<T>>,
    len: usize,
}

impl<T> Row<T> {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &T> {
        self.runs.iter().flatten()
    }

    pub(super) fn into_elements(self) -> impl Iterator<Item = T> {
        self.runs.into_iter().flatten()
    }

    /// The run that has the element at `index`, and the position in it.
    fn find(&self, mut index: usize) -> Option<(usize, usize)> {
        for (at, run) in self.runs.iter().enumerate() {
            match index.checked_sub(run.len()) {
                Some(rest) => index = rest,
                None => return Some((at, index)),
            }
        }
        None
    }

    pub(super) fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        self.find(index).map(|(run, at)| &mut self.runs[run][at])
    }

    pub(super) fn push(&mut self, element: T) {
        match self.runs.last_mut() {
            Some(run) if run.len() < LONGEST_RUN => run.push(element),
            _ => self.runs.push([element].into()),
        }
        self.len += 1;
    }

    /// Puts `element` before the one at `index`, or else at the end.
    pub(super) fn insert(&mut self, index: usize, element: T) {
        let Some((run, at)) = self.find(index) else { return self.push(element) };
        self.runs[run].insert(at, element);
        self.len += 1;
        if self.runs[run].len() > LONGEST_RUN {
            let half = self.runs[run].split_off(LONGEST_RUN / 2);
            self.runs.insert(run + 1, half);
        }
    }

    pub(super) fn remove(&mut self, index: usize) -> Option<T> {
        let (run, at) = self.find(index)?;
        self.len -= 1;
        Some(self.runs[run].remove(at))
    }
}

impl<T> FromIterator<T> for Row<T> {
    fn from_iter<I: IntoIterator<Item = T>>(elements: I) -> Self {
        let mut row = Self { runs: Vec::new(), len: 0 };
        elements.into_iter().for_each(|element| row.push(element));
        row
    }
}
