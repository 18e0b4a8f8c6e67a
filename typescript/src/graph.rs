//! The definitions of one side, and how they refer to each other.

use std::collections::{BTreeMap, BTreeSet};

use rtype::wire::Side;
use rtype::{Error, Type};

use crate::describe::{Description, definition, reference};
use crate::numbers::LargeInteger;
use crate::tree::{Head, Tree, union, word};

pub(crate) struct Graph {
    side: Side,
    instances: BTreeMap<Type, Instance>,
}

struct Instance {
    definition: Result<Description, Error>,
    arguments: Vec<Tree>,
}

impl Instance {
    fn tree(&self) -> Option<&Tree> {
        self.definition.as_ref().ok().map(|it| &it.tree)
    }
}

impl Graph {
    pub fn new(side: Side) -> Self {
        Self { side, instances: BTreeMap::new() }
    }

    /// Describes `roots` and all that they name. Gives the new types, each after those that it names.
    pub fn extend(&mut self, roots: Vec<Type>) -> Vec<Type> {
        let mut pending = Vec::from_iter(roots.into_iter().rev().map(|ty| (ty, false)));
        let mut added = Vec::new();
        while let Some((ty, is_done)) = pending.pop() {
            if is_done {
                added.push(ty);
            } else if !self.instances.contains_key(&ty) {
                let arguments = ty.arguments().map(|it| reference(it, self.side).map(|it| it.tree));
                let arguments = arguments.collect::<Result<_, _>>().unwrap_or_default();
                let instance = Instance { definition: definition(ty, self.side), arguments };
                let trees = instance.tree().into_iter().chain(&instance.arguments);
                let named = Vec::from_iter(trees.flat_map(named_in));
                pending.push((ty, true));
                pending.extend(named.into_iter().rev().map(|ty| (ty, false)));
                self.instances.insert(ty, instance);
            }
        }
        added
    }

    pub fn arguments(&self, ty: Type) -> &[Tree] {
        &self.instances[&ty].arguments
    }

    /// The types that `tree` leads to, by way of the nodes for which `enters` holds.
    fn reached(&self, tree: &Tree, enters: fn(&Tree) -> bool) -> Vec<Type> {
        let (mut trees, mut seen, mut found) = (vec![tree], BTreeSet::new(), Vec::new());
        while let Some(tree) = trees.pop() {
            for ty in tree.nodes(enters).filter_map(Tree::instance).filter(|&ty| seen.insert(ty)) {
                found.push(ty);
                trees.extend(self.instances[&ty].tree());
            }
        }
        found
    }

    /// The large integers in the data that `root` stands for, or the error of a type in it.
    pub fn check(&self, root: &Description) -> Result<Vec<LargeInteger>, Error> {
        let mut large = root.large_integers.clone();
        for ty in self.reached(&root.tree, |it| it.instance().is_none()) {
            let definition = self.instances[&ty].definition.as_ref().map_err(Error::clone)?;
            large.extend_from_slice(&definition.large_integers);
        }
        Ok(large)
    }

    /// Whether `ty` could be generic. TypeScript refuses `type Tree = Either<Tree, Leaf>`.
    pub fn may_be_generic(&self, ty: Type) -> bool {
        let arguments = self.arguments(ty);
        let is_open_to_any = |it: &Description| ty.arguments().all(|ty| !it.merged.contains(&ty));
        !arguments.is_empty()
            && self.instances[&ty].definition.as_ref().is_ok_and(is_open_to_any)
            && !arguments.iter().any(|it| self.reached(it, Tree::is_eager).contains(&ty))
    }

    /// The definition of `ty`, without the loops that add nothing and that TypeScript refuses.
    ///
    /// `struct Chain(Option<Box<Chain>>)` is `null`, not `Chain | null`.
    pub fn body(&self, ty: Type) -> Tree {
        let unrolled = |tree| self.unrolled(tree, ty, &mut BTreeSet::from([ty]));
        self.instances[&ty].tree().map_or_else(|| word("never"), unrolled)
    }

    fn unrolled(&self, tree: &Tree, owner: Type, seen: &mut BTreeSet<Type>) -> Tree {
        let is_transparent = |it: &Tree| it.is_eager() && it.instance().is_none();
        match tree.head {
            Head::Instance(ty) if self.reached(tree, is_transparent).contains(&owner) => {
                let inner = self.instances[&ty].tree().filter(|_| seen.insert(ty));
                union(inner.map(|inner| self.unrolled(inner, owner, seen)))
            }
            _ if is_transparent(tree) => {
                tree.head.clone().of(tree.parts.iter().map(|it| self.unrolled(it, owner, seen)))
            }
            _ => tree.clone(),
        }
    }
}

pub(crate) fn named_in(tree: &Tree) -> impl Iterator<Item = Type> {
    tree.nodes(|_| true).filter_map(Tree::instance)
}
