//! Which declaration serves each type.
//!
//! A type tries the declarations that it could share, and takes the first that can be made right
//! for it and for all who have it already. So `Page<Order>` joins `Page<User>` in `Page<T>`, and a
//! type that reads what it writes has one declaration. A type never moves, so an expression that
//! was handed out stays right.

use std::collections::BTreeMap;

use rtype::Type;
use rtype::wire::Side;

use crate::graph::Graph;
use crate::text::identifier;
use crate::tree::{Head, Tree};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    /// The instances of one generic type.
    Generic {
        module: &'static str,
        name: &'static str,
        parameters: usize,
    },
    One(Type),
}

pub(crate) struct Declaration {
    owner: Owner,
    is_input: bool,
    pub tree: Option<Tree>,
}

impl Declaration {
    pub fn parameters(&self) -> usize {
        if let Owner::Generic { parameters, .. } = self.owner { parameters } else { 0 }
    }

    pub fn preferred_name(&self) -> String {
        let name = match self.owner {
            Owner::Generic { name, .. } => name,
            Owner::One(ty) => ty.name(),
        };
        identifier(name, if self.is_input { "Input" } else { "" })
    }
}

#[derive(Default)]
pub(crate) struct Places {
    pub declarations: Vec<Declaration>,
    indices: BTreeMap<(Owner, bool), usize>,
    /// For each type and whether it is read: the declarations that are left to try, the best last.
    options: BTreeMap<(Type, bool), Vec<usize>>,
}

impl Places {
    /// Places `types`, which are new in `graph`. To be read, they must be placed for writing first.
    pub fn extend(&mut self, graph: &Graph, side: Side, types: &[Type]) {
        let is_read = side == Side::Read;
        for &ty in types {
            let options = self.options_of(graph, ty, is_read);
            self.options.insert((ty, is_read), options);
        }
        let bodies = Vec::from_iter(types.iter().map(|&ty| (ty, graph.body(ty))));
        // A recursive type counts on places that are not settled, so a round must pass unchanged.
        loop {
            let (mut drafts, mut is_settled) = (BTreeMap::new(), true);
            for (ty, body) in &bodies {
                loop {
                    let index = self.place(*ty, is_read);
                    let so_far = drafts.get(&index).or(self.declarations[index].tree.as_ref());
                    if let Some(tree) = self.joined(graph, (*ty, is_read), body, so_far) {
                        drafts.insert(index, tree);
                        break;
                    }
                    is_settled = false;
                    self.options.entry((*ty, is_read)).or_default().pop();
                }
            }
            if is_settled {
                for (index, tree) in drafts {
                    self.declarations[index].tree = Some(tree);
                }
                return;
            }
        }
    }

    /// The first is the type's alone, so it always fits.
    fn options_of(&mut self, graph: &Graph, ty: Type, is_read: bool) -> Vec<usize> {
        let mut options = vec![self.index(Owner::One(ty), is_read)];
        if graph.may_be_generic(ty) {
            let name = ty.name().split('<').next().unwrap_or_default();
            let parameters = graph.arguments(ty).len();
            let owner = Owner::Generic { module: ty.module(), name, parameters };
            options.push(self.index(owner, is_read));
        }
        if is_read {
            let written = self.place(ty, false);
            let is_generic = self.declarations[written].parameters() > 0;
            options.extend((!is_generic || options.len() > 1).then_some(written));
        }
        options
    }

    fn index(&mut self, owner: Owner, is_input: bool) -> usize {
        *self.indices.entry((owner, is_input)).or_insert_with(|| {
            self.declarations.push(Declaration { owner, is_input, tree: None });
            self.declarations.len() - 1
        })
    }

    fn place(&self, ty: Type, is_read: bool) -> usize {
        let options = &self.options[&(ty, is_read)];
        options[options.len() - 1]
    }

    /// What the current place of `ty` becomes with it, if it fits there.
    fn joined(
        &self,
        graph: &Graph,
        (ty, is_read): (Type, bool),
        body: &Tree,
        so_far: Option<&Tree>,
    ) -> Option<Tree> {
        let place = self.place(ty, is_read);
        let count = self.declarations[place].parameters();
        let arguments = ty.arguments().zip(&graph.arguments(ty)[..count]);
        let arguments = arguments.map(|(ty, tree)| (ty, self.resolved(tree, is_read, &[])));
        let arguments = Vec::from_iter(arguments);
        let own = self.resolved(body, is_read, &arguments);
        let tree = match so_far {
            Some(so_far) => so_far.common(&own)?,
            None => own,
        };
        let mut each = arguments.iter().enumerate();
        each.all(|(index, (_, argument))| is_clear(&tree, place, index, argument)).then_some(tree)
    }

    /// `tree` with the places of its types, and with a parameter wherever it has that argument.
    pub fn resolved(&self, tree: &Tree, is_read: bool, arguments: &[(Type, Tree)]) -> Tree {
        let parts = tree.parts.iter().map(|part| self.resolved(part, is_read, arguments));
        match tree.head {
            Head::Instance(ty) => {
                let index = self.place(ty, is_read);
                Head::Declared(index).of(parts.take(self.declarations[index].parameters()))
            }
            Head::Of(ty) => {
                let inner = self.resolved(&tree.parts[0], is_read, arguments);
                // An attribute can give a field another form than its type has.
                let is_here = |(argument, form): &(Type, Tree)| {
                    *argument == ty && *form == self.resolved(tree, is_read, &[])
                };
                let here =
                    Vec::from_iter((0..arguments.len()).filter(|&at| is_here(&arguments[at])));
                match (here.is_empty(), inner.readings()) {
                    (true, _) => inner,
                    (false, (within, spelled)) => {
                        Head::Parameter([&here, within].concat()).of(spelled.cloned())
                    }
                }
            }
            _ => tree.head.clone().of(parts),
        }
    }
}

/// Whether `tree` uses the parameter, and only where it is not mistaken for something else.
///
/// `Page<u32>` alone does not tell which of two `u32` is the parameter. A second instance does.
fn is_clear(tree: &Tree, place: usize, parameter: usize, argument: &Tree) -> bool {
    // A type that names itself only hands its parameters on.
    let enters = |it: &Tree| it.readings().0.is_empty() && it.head != Head::Declared(place);
    let nodes = tree.nodes(enters).map(Tree::readings);
    let uses = Vec::from_iter(nodes.filter(|(parameters, _)| parameters.contains(&parameter)));
    let is_proven = uses.iter().all(|(_, spelled)| spelled.is_none());
    !uses.is_empty()
        && uses.iter().all(|(parameters, _)| parameters.len() == 1)
        && (is_proven || uses.len() == 1 || matches!(argument.head, Head::Declared(_)))
}
