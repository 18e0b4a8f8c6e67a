//! A TypeScript type as a tree.

use rtype::Type;

/// All nodes have one shape, so that comparing and rewriting need not know each form.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tree {
    pub head: Head,
    pub parts: Vec<Tree>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Head {
    /// A keyword or a literal.
    Word(String),
    Array,
    /// Those elements from this index on are optional.
    Tuple(usize),
    /// Its parts are properties and an index signature.
    Object,
    Property {
        key: &'static str,
        is_required: bool,
    },
    /// What stands before the colon of an index signature or a mapped type.
    Index(String),
    Union,
    Intersection,
    /// The escaped lines of a doc comment on its one part.
    Docs(Vec<String>),
    /// A short comment on its one part.
    Remark(String),
    /// Its one part describes this Rust type. Placing removes it.
    Of(Type),
    /// A Rust type that needs a declaration, with its arguments. Placing makes it `Declared`.
    Instance(Type),
    /// The declaration at this index, with its arguments.
    Declared(usize),
    /// Any of these parameters is right here. So is the part, if there is one.
    Parameter(Vec<usize>),
}

impl Head {
    pub fn of(self, parts: impl IntoIterator<Item = Tree>) -> Tree {
        Tree { head: self, parts: parts.into_iter().collect() }
    }
}

pub(crate) fn word(text: impl Into<String>) -> Tree {
    Head::Word(text.into()).of([])
}

pub(crate) fn union(alternatives: impl IntoIterator<Item = Tree>) -> Tree {
    Head::Union.of(alternatives)
}

/// An object that has `values` under any key of the type `key`.
pub(crate) fn index(key: &str, values: Tree) -> Tree {
    Head::Index(format!("[key: {key}]")).of([values])
}

impl Tree {
    pub fn or_null(self) -> Self {
        union([self, word("null")])
    }

    pub fn with_docs(self, lines: Vec<String>) -> Self {
        if lines.is_empty() { self } else { Head::Docs(lines).of([self]) }
    }

    pub fn with_remark(self, text: impl Into<String>) -> Self {
        Head::Remark(text.into()).of([self])
    }

    /// Whether TypeScript must know its parts to know it. An alias cannot reach itself that way.
    pub fn is_eager(&self) -> bool {
        !matches!(self.head, Head::Array | Head::Tuple(_) | Head::Object)
    }

    /// This node, and those below each node for which `enters` holds.
    pub fn nodes(&self, enters: impl Fn(&Self) -> bool) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            if enters(node) {
                pending.extend(node.parts.iter().rev());
            }
            Some(node)
        })
    }

    pub fn instance(&self) -> Option<Type> {
        if let Head::Instance(ty) = self.head { Some(ty) } else { None }
    }

    /// The tree that is right wherever either of the two is, if there is one.
    ///
    /// `{ items: (T or number)[], total: (T or number) }` and
    /// `{ items: (T or User)[], total: number }` give `{ items: T[], total: number }`.
    pub fn common(&self, other: &Self) -> Option<Self> {
        let ((mine, a), (theirs, b)) = (self.readings(), other.readings());
        let alike = a.zip(b).filter(|(a, b)| a.head == b.head && a.parts.len() == b.parts.len());
        let spelled = alike.and_then(|(a, b)| {
            let parts = a.parts.iter().zip(&b.parts).map(|(a, b)| a.common(b));
            Some(Self { head: a.head.clone(), parts: parts.collect::<Option<_>>()? })
        });
        let shared = Vec::from_iter(mine.iter().copied().filter(|it| theirs.contains(it)));
        if shared.is_empty() { spelled } else { Some(Head::Parameter(shared).of(spelled)) }
    }

    /// The parameters that can stand here, and the type that can.
    pub fn readings(&self) -> (&[usize], Option<&Self>) {
        match &self.head {
            Head::Parameter(parameters) => (parameters, self.parts.first()),
            _ => (&[], Some(self)),
        }
    }
}
