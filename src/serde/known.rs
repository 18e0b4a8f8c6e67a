//! The keys that a flattened part can use, which tell whether an optional one is there.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::plan::{Layout, Link, Plan};
use crate::wire::Form;
use crate::wire::body::Arrangement;
use crate::wire::variants::Tagging;

#[derive(Default)]
pub(super) struct Known {
    names: BTreeSet<&'static str>,
    takes_any: bool,
}

impl Known {
    /// `name` is `None` for a key that is not text.
    pub(super) fn contains(&self, name: Option<&str>) -> bool {
        self.takes_any || name.is_some_and(|name| self.names.contains(name))
    }

    fn search(start: impl FnOnce(&mut Search)) -> Self {
        let mut search = Search::default();
        start(&mut search);
        search.known
    }
}

impl Plan {
    pub(super) fn known(&'static self) -> &'static Known {
        self.known.get_or_keep(|| Known::search(|search| search.link(&self.own)))
    }
}

impl Layout {
    pub(super) fn known(&'static self) -> &'static Known {
        self.known.get_or_keep(|| Known::search(|search| search.layout(self)))
    }
}

#[derive(Default)]
struct Search {
    known: Known,
    seen: Vec<&'static Plan>,
}

impl Search {
    fn link(&mut self, link: &'static Link) {
        let plan = link.plan();
        self.known.takes_any |= link.detour.is_some();
        if self.seen.iter().any(|&seen| core::ptr::eq(seen, plan)) {
            return;
        }
        self.seen.push(plan);
        match &plan.model.form {
            Form::Struct(_) => self.layout(&plan.layouts[0]),
            Form::Enum(variants) => {
                match variants.tagging {
                    Tagging::External => self.known.names.extend(&plan.names.listed),
                    Tagging::Internal(tag) => self.known.names.extend([tag]),
                    Tagging::Adjacent { .. } => self.known.names.extend(plan.adjacent_keys),
                }
                for case in variants.untagged() {
                    self.known.takes_any |= case.serde.is_some();
                    self.layout(&plan.layouts[case.variant.index()]);
                }
            }
            Form::Option(_) | Form::Pointer(_) | Form::Cell(_) | Form::Proxy(_) => {
                self.link(&plan.inner)
            }
            Form::Map { .. } | Form::Untyped | Form::Raw | Form::Serde(_) | Form::Interface => {
                self.known.takes_any = true
            }
            _ => {}
        }
    }

    fn layout(&mut self, layout: &'static Layout) {
        match layout.body.arrangement {
            Arrangement::Keyed => self.known.names.extend(&layout.names.listed),
            Arrangement::Newtype | Arrangement::Transparent(_) => self.link(&layout.steps[0].link),
            Arrangement::Positional | Arrangement::Unit => {}
        }
        for step in layout.parts.iter().map(|&position| &layout.steps[position]) {
            match &step.inlined {
                Some(inlined) => self.layout(inlined),
                None => self.link(&step.link),
            }
        }
    }
}
