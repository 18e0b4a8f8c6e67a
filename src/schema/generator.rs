//! The walk over a model, which spells out one schema and refers to the definitions that it needs.

use alloc::string::String;
use alloc::vec::Vec;
use core::ptr;

use crate::json::Object;
use crate::wire::{Form, Model, Side};
use crate::{Error, Kind, Type};

/// What has a definition of its own.
#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub(super) model: &'static Model,
    /// A type has a second definition for where it is secret.
    is_secret: bool,
}

/// Tells definitions apart, whatever their side.
pub(super) type Identity = (Type, bool, bool);

impl Definition {
    pub(super) fn of(ty: Type, side: Side) -> Self {
        Self { model: Model::of(ty, side), is_secret: ty.is_secret() }
    }

    pub(super) fn identity(self) -> Identity {
        (self.model.ty(), self.is_secret, self.model.is_under_go_tag())
    }

    /// The same for `side`. Only a reader's model is under Go's tag.
    pub(super) fn on(self, side: Side) -> Option<Self> {
        if side == self.model.side() {
            return Some(self);
        }
        let model = Model::of(self.model.ty(), side);
        (!self.model.is_under_go_tag()).then_some(Self { model, ..self })
    }

    pub(super) fn generator<'a>(self, refer: &'a mut Refer<'a>) -> Generator<'a> {
        Generator {
            side: self.model.side(),
            is_secret: self.is_secret,
            is_strict: false,
            open: Vec::new(),
            flattened: Vec::new(),
            path: Vec::new(),
            refer,
        }
    }
}

/// Gives the reference to a definition that is needed under these keys.
pub(super) type Refer<'a> = dyn FnMut(Definition, &[&'static str]) -> String + 'a;

pub(super) struct Generator<'a> {
    pub(super) side: Side,
    /// Whether the current part lies inside a secret, and so shows no defaults.
    pub(super) is_secret: bool,
    /// Whether it keeps to the subset of [`strict`](super::strict).
    pub(super) is_strict: bool,
    /// The types that are being spelled out, outermost first.
    pub(super) open: Vec<Type>,
    /// The types whose keys are being added to an object, outermost first.
    pub(super) flattened: Vec<Type>,
    /// The keys that lead to the current part.
    pub(super) path: Vec<&'static str>,
    refer: &'a mut Refer<'a>,
}

impl Generator<'_> {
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
            .map(|schema| self.described(schema, model.ty().docs()))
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
        // A proxy that contains itself goes by the name of the type that it stands for.
        let mut open = self.open.iter().map(|&ty| Model::of(ty, self.side));
        let owner = open.find(|&it| is_declared(it) && stand_ins(it).any(|it| ptr::eq(it, model)));
        let model = owner.filter(|_| self.open.contains(&model.ty())).unwrap_or(model);
        let is_secret = self.is_secret || model.ty().is_secret();
        (self.refer)(Definition { model, is_secret }, &self.path)
    }

    /// `schema`, with `docs` first and in place of any that it has.
    pub(super) fn described(&self, mut schema: Object, docs: Option<&'static str>) -> Object {
        let Some(docs) = docs else { return schema };
        schema.remove("description");
        if self.is_strict && schema.get("$ref").is_some() {
            schema = object! { "anyOf": [schema] };
        }
        object! { "description": docs }.into_iter().chain(schema).collect()
    }
}

/// Where a walk through types that only wrap each other is cut short.
pub(super) const MOST_LAYERS: usize = 64;

/// The model that is written or read in place of `model`, or that describes it.
pub(super) fn stand_in(model: &Model) -> Option<&'static Model> {
    match model.form() {
        Form::Proxy(proxy) => Some(proxy.model()),
        _ => model.described_as(),
    }
}

/// `model`, its stand-in, and so on.
fn stand_ins(model: &'static Model) -> impl Iterator<Item = &'static Model> {
    core::iter::successors(Some(model), |model| stand_in(model)).take(MOST_LAYERS)
}

/// Whether it has a definition under its name. A type takes over that of its stand-in, whose name
/// may be private.
pub(super) fn is_declared(model: &'static Model) -> bool {
    stand_ins(model).any(|it| {
        matches!(it.form(), Form::Struct(_) | Form::Enum(_)) && it.ty().kind() != Kind::Tuple
            || it.discriminants().is_some()
    })
}
