//! The document around a schema, and the definitions that its parts refer to.

use alloc::collections::{BTreeMap, BTreeSet, VecDeque};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::json::Object;
use crate::wire::{Form, Model, Side};
use crate::{Any, Error, Kind, Type};

const DIALECT: &str = "https://json-schema.org/draft/2020-12/schema";

pub(super) struct Generator {
    pub(super) side: Side,
    /// Whether the current part lies inside a secret, and so shows no defaults.
    pub(super) is_secret: bool,
    /// The types that are being spelled out, outermost first.
    pub(super) open: Vec<Type>,
    /// The types whose keys are being added to an object, outermost first.
    pub(super) flattened: Vec<Type>,
    /// A type has a second definition for where it is secret.
    references: BTreeMap<(Type, bool), String>,
    names: BTreeSet<String>,
    pending: VecDeque<(String, &'static Model, bool)>,
}

pub(super) fn document(root: Type, side: Side) -> Result<Object, Error> {
    let mut generator = Generator {
        side,
        is_secret: false,
        open: Vec::new(),
        flattened: Vec::new(),
        references: BTreeMap::from([((root, root.is_secret()), "#".into())]),
        names: BTreeSet::new(),
        pending: VecDeque::new(),
    };
    let mut document = object! { "$schema": DIALECT, "title": root.name() };
    document.extend(generator.spelled_out(Model::of(root, side))?);

    let mut definitions = Object::new();
    while let Some((name, model, is_secret)) = generator.pending.pop_front() {
        generator.is_secret = is_secret;
        definitions.insert(name, Any::new(generator.spelled_out(model)?));
    }
    document.extend((!definitions.is_empty()).then(|| ("$defs", Any::new(definitions))));
    Ok(document)
}

impl Generator {
    /// The schema of `model`, or a reference to it if it is declared by name or recursive.
    pub(super) fn schema(&mut self, model: &'static Model) -> Result<Object, Error> {
        // A newtype under Go's tag reads more than its definition says.
        if is_declared(model) && !model.is_under_go_tag() || self.open.contains(&model.ty()) {
            return Ok(object! { "$ref": self.reference(model) });
        }
        self.spelled_out(model)
    }

    pub(super) fn spelled_out(&mut self, model: &'static Model) -> Result<Object, Error> {
        self.inside(model.ty(), |this| this.value(model))
            .map(|schema| described(schema, model.ty().docs()))
    }

    /// Runs `describe` on the parts of `ty`.
    pub(super) fn inside<R>(&mut self, ty: Type, describe: impl FnOnce(&mut Self) -> R) -> R {
        self.open.push(ty);
        let described = self.secret_if(Model::of(ty, self.side).is_secret(), describe);
        self.open.pop();
        described
    }

    pub(super) fn secret_if<R>(
        &mut self,
        is_secret: bool,
        describe: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let was_secret = self.is_secret;
        self.is_secret |= is_secret;
        let described = describe(self);
        self.is_secret = was_secret;
        described
    }

    fn reference(&mut self, model: &'static Model) -> String {
        let is_secret = self.is_secret || model.ty().is_secret();
        let define = || {
            let stem = identifier(model.ty().name());
            let (mut name, mut number) = (stem.clone(), 1);
            while !self.names.insert(name.clone()) {
                number += 1;
                name = format!("{stem}_{number}");
            }
            let reference = format!("#/$defs/{name}");
            self.pending.push_back((name, model, is_secret));
            reference
        };
        self.references.entry((model.ty(), is_secret)).or_insert_with(define).clone()
    }
}

/// Whether it has a definition under its name. A type takes over that of its proxy, whose name may
/// be private.
pub(super) fn is_declared(model: &'static Model) -> bool {
    let form = model.layers().find(|model| !matches!(model.form(), Form::Proxy(_)));
    form.is_some_and(|it| {
        matches!(it.form(), Form::Struct(_) | Form::Enum(_)) && it.ty().kind() != Kind::Tuple
    })
}

/// A name that needs no escapes in a reference.
fn identifier(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Some(Vec::from_iter(words).join("_"))
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| "Type".into())
}

/// `schema`, with `docs` first and in place of any that it has.
pub(super) fn described(mut schema: Object, docs: Option<&'static str>) -> Object {
    let Some(docs) = docs else { return schema };
    schema.remove("description");
    object! { "description": docs }.into_iter().chain(schema).collect()
}
