//! Finding a key or the name of a variant.

use alloc::boxed::Box;

use crate::descriptor::names;

/// Names and aliases, each with the number that it stands for. Of equal names the first counts.
pub(crate) struct Names {
    table: Box<[u32]>,
    items: Box<[(&'static str, usize)]>,
    listed: Box<[&'static str]>,
}

impl Names {
    pub(crate) fn new(
        groups: impl Iterator<Item = (usize, impl IntoIterator<Item = &'static str>)>,
    ) -> Self {
        let numbered =
            groups.flat_map(|(number, names)| names.into_iter().map(move |name| (name, number)));
        Self::of(numbered.collect())
    }

    pub(super) fn of(items: Box<[(&'static str, usize)]>) -> Self {
        let listed: Box<[&str]> = items.iter().map(|item| item.0).collect();
        Self { table: names::boxed_table(&listed), items, listed }
    }

    /// In the order that they were given.
    pub(crate) fn listed(&self) -> &[&'static str] {
        &self.listed
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &'static str> + Clone {
        self.listed().iter().copied()
    }

    /// An exact match comes before one that differs in case.
    #[inline]
    pub(crate) fn find(&self, name: &str, ignores_case: bool) -> Option<usize> {
        let in_any_case = || ignores_case.then(|| self.find_in_any_case(name))?;
        self.find_exactly(name.as_bytes()).or_else(in_any_case)
    }

    #[inline]
    pub(crate) fn find_exactly(&self, name: &[u8]) -> Option<usize> {
        names::find(&self.table, &self.items, |item| item.0, name).map(|(_, item)| item.1)
    }

    #[cold]
    fn find_in_any_case(&self, name: &str) -> Option<usize> {
        self.items.iter().find(|item| same_letters(item.0, name)).map(|item| item.1)
    }
}

/// Whether the two differ at most in letter case.
pub(crate) fn same_letters(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}
