//! Writing a value with the calls that serde's derive makes for its type.

mod fast;
mod host;
mod keys;
mod plan;
mod splice;

use alloc::string::String;

use ::serde::ser::{
    self, Serialize, SerializeSeq, SerializeStructVariant, SerializeTuple, SerializeTupleStruct,
    SerializeTupleVariant, Serializer,
};

use super::own::{self, Caller, Scope};
use super::primitive::{Primitive, match_primitive};
use crate::codec::depth::Depth;
use crate::depth::StackScope;
use crate::descriptor::Role as TypeRole;
use crate::error::error;
use crate::json;
use crate::wire::body::{Arrangement, Override, Role};
use crate::wire::variants::{Case, Variants};
use crate::wire::{Form, SerdeHook, Side, behind_options};
use crate::{Error, Kind, Value};
use fast::Plain;
use host::Fresh;
use plan::{BodyPlan, Link, Plan, Step};

/// A value, and the way that it is written.
#[derive(Clone, Copy)]
struct Out<'a> {
    value: Value<'a>,
    link: &'a Link,
    depth: Depth,
}

#[cold]
fn fail<E: ser::Error>(error: Error) -> E {
    E::custom(super::worded(error))
}

impl Serialize for Out<'_> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (Plain::of(self), self.link.note.primitive) {
            (Some(plain), _) => plain.serialize(serializer),
            (None, Kind::Opaque) => self.composite(serializer),
            (None, kind) => primitive(kind, self.value, serializer),
        }
    }
}

#[inline(never)]
fn primitive<S: Serializer>(
    kind: Kind,
    value: Value<'_>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    match_primitive! { kind,
        T => T::of(value).map_err(fail)?.serialize(serializer),
        _ => Err(fail(value.ty().is_not("a primitive")))
    }
}

#[inline]
pub(super) fn root<S: Serializer>(
    mut value: Value<'_>,
    caller: Caller,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let _stack = StackScope::enter();
    while matches!(value.ty().0.role, TypeRole::Ref | TypeRole::Mut)
        && let Some(target) = value.deref().ok().filter(|target| target.ty().is_sized())
    {
        value = target;
    }
    let structure = own::for_writing(value, caller, &|| serializer.is_human_readable());
    let ty = structure.as_ref().map_or(value.ty(), |(twin, _)| *twin);
    Out { value, link: &Plan::of(ty).own, depth: super::DEEPEST }.serialize(serializer)
}

impl<'a> Out<'a> {
    fn within(value: Value<'a>, depth: Depth) -> Self {
        Self { value, link: &Plan::of(value.ty()).own, depth }
    }

    /// The same value, whose parts are one level deeper.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn nested<E: ser::Error>(&self) -> Result<Self, E> {
        Ok(Self { depth: self.depth.measured_nested().map_err(fail)?, ..*self })
    }

    /// The same value, which only passes on to another.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn wrapped<E: ser::Error>(&self) -> Result<Self, E> {
        Ok(Self { depth: self.depth.measured_wrapped().map_err(fail)?, ..*self })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn field<E: ser::Error>(&self, step: &'static Step) -> Result<Self, E> {
        match self.value.0.field_at(step.member.field.index()) {
            Some(field) => Ok(Self { value: Value(field), link: &step.link, depth: self.depth }),
            None => Err(fail(self.value.ty().has_no(step.member.field))),
        }
    }

    #[inline(never)]
    fn composite<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Some(overriding) = self.link.note.overriding {
            return self.overriding(overriding, serializer);
        }
        let plan = self.link.plan();
        match &plan.model.form {
            Form::Struct(_) => self.body(plan.model.name, &plan.bodies[0], serializer),
            Form::Sequence(_) if plan.model.is_bytes => {
                serializer.serialize_bytes(self.value.as_bytes().map_err(fail)?)
            }
            Form::Sequence(_) => self.sequence(&plan.inner, serializer),
            Form::Array(_, len) => self.array(&plan.inner, *len, serializer),
            Form::Enum(variants) => self.variant(plan, variants, serializer),
            Form::Map { .. } | Form::Interface => self.keyed(Fresh(serializer), None),
            Form::Option(_) => self.option(&plan.inner, serializer),
            Form::Text | Form::Displayed | Form::Serde(_) => self.leaf(plan, serializer),
            form => self.unwrap(plan, |inner| match inner {
                Some(inner) if matches!(form, Form::Weak(_)) => serializer.serialize_some(&inner),
                Some(inner) => inner.serialize(serializer),
                None => serializer.serialize_none(),
            }),
        }
    }

    #[inline]
    fn option<S: Serializer>(&self, link: &'static Link, serializer: S) -> Result<S::Ok, S::Error> {
        match self.value.0.payload() {
            Some(payload) => {
                serializer.serialize_some(&Out { value: Value(payload), link, ..self.wrapped()? })
            }
            None => serializer.serialize_none(),
        }
    }

    #[inline(never)]
    fn leaf<S: Serializer>(&self, plan: &'static Plan, serializer: S) -> Result<S::Ok, S::Error> {
        match &plan.model.form {
            Form::Displayed => match plan.model.compact {
                Some(compact) => self.by_own_impl(compact, |view| view.serialize(serializer)),
                None if plan.model.is_bytes && !serializer.is_human_readable() => {
                    let proxy = self.value.proxy(plan.model.is_secret);
                    let proxy = proxy
                        .unwrap_or_else(|| Err(self.value.ty().is_not("bytes")))
                        .map_err(fail)?;
                    serializer.serialize_bytes(proxy.value().as_bytes().map_err(fail)?)
                }
                None => serializer.collect_str(&self.value.native_display().map_err(fail)?),
            },
            Form::Serde(hook) => self.by_own_impl(*hook, |view| view.serialize(serializer)),
            _ => serializer.serialize_str(self.value.as_text().map_err(fail)?),
        }
    }

    /// Passes on the one value that this one holds or stands for, if it is there.
    fn unwrap<R, E: ser::Error>(
        &self,
        plan: &'static Plan,
        then: impl FnOnce(Option<Out<'_>>) -> Result<R, E>,
    ) -> Result<R, E> {
        let Self { value, depth, .. } = self.wrapped()?;
        let out = |inner: Option<Value<'_>>| match plan.model.form {
            Form::Untyped | Form::Raw => then(inner.map(|value| Out::within(value, depth))),
            _ => then(inner.map(|value| Out { value, link: &plan.inner, depth })),
        };
        match &plan.model.form {
            Form::Refused(error) => Err(fail(error.clone())),
            Form::Scalar
            | Form::Text
            | Form::Displayed
            | Form::Sequence(_)
            | Form::Array(..)
            | Form::Numeral => Err(self.has_no_keys()),
            _ => plan.model.with_inner(value, out).map_err(fail)?,
        }
    }

    fn by_own_impl<R, E: ser::Error>(
        &self,
        hook: SerdeHook,
        then: impl FnOnce(&dyn erased_serde::Serialize) -> Result<R, E>,
    ) -> Result<R, E> {
        let _scope = Scope::inside(self.value.ty(), Side::Write);
        self.by_hook(hook, then)
    }

    /// Passes on what a user's serde code writes the value with.
    fn by_hook<R, E: ser::Error>(
        &self,
        hook: SerdeHook,
        then: impl FnOnce(&dyn erased_serde::Serialize) -> Result<R, E>,
    ) -> Result<R, E> {
        self.wrapped()?;
        let is_secret = || self.value.flags().is_secret() || self.value.ty().reaches_secret();
        let redact = |error| if is_secret() { fail(error!(Invalid, "").redacted()) } else { error };
        hook.view(self.value, then).map_err(redact)
    }

    #[cold]
    fn has_no_keys<E: ser::Error>(&self) -> E {
        let ty = self.value.ty();
        fail(error!(
            Unsupported,
            "this `{ty}` has no keys, so it cannot be flattened or stand beside a `tag`"
        ))
    }

    #[inline(never)]
    fn overriding<S: Serializer>(
        &self,
        overriding: Override,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let value = self.value;
        match (overriding, value.kind()) {
            (Override::Serde(hook), _) => self.by_hook(hook, |view| view.serialize(serializer)),
            (Override::Quoted, Kind::Pointer) => {
                Out { value: value.deref().map_err(fail)?, ..*self }
                    .overriding(overriding, serializer)
            }
            (Override::Quoted, Kind::Option) => match value.0.payload() {
                Some(payload) => serializer.serialize_some(&Out { value: Value(payload), ..*self }),
                None => serializer.serialize_none(),
            },
            (Override::Quoted, _) => serializer.serialize_str(&quoted(value).map_err(fail)?),
        }
    }

    fn sequence<S: Serializer>(
        &self,
        link: &'static Link,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let list = if self.value.kind() == Kind::Pointer {
            self.value.deref().map_err(fail)?
        } else {
            self.value
        };
        let mut sequence = serializer.serialize_seq(list.0.len())?;
        Out { value: list, ..self.nested()? }.elements(link, &mut Listed(&mut sequence))?;
        sequence.end()
    }

    fn array<S: Serializer>(
        &self,
        link: &'static Link,
        len: usize,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let mut tuple = serializer.serialize_tuple(len)?;
        self.nested()?.elements(link, &mut tuple)?;
        tuple.end()
    }

    #[inline]
    fn elements<K: SerializeTuple>(
        &self,
        link: &'static Link,
        sink: &mut K,
    ) -> Result<(), K::Error> {
        if let Some(run) = fast::Run::of(self, link) {
            return run.write(sink);
        }
        let mut elements = self.value.elements().map_err(fail)?;
        elements
            .try_for_each(|value| sink.serialize_element(&Out { value, link, depth: self.depth }))
    }

    /// Writes a struct, or the content of a variant without its name.
    #[inline]
    fn body<S: Serializer>(
        &self,
        name: &'static str,
        layout: &'static BodyPlan,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        layout.body.require_readable(self.value).map_err(fail)?;
        match layout.body.arrangement {
            Arrangement::Keyed => self.nested()?.record(name, layout, Fresh(serializer), None),
            Arrangement::Newtype if layout.body.variant.is_some() => {
                self.content(layout)?.serialize(serializer)
            }
            _ => self.keyless(name, layout, serializer),
        }
    }

    fn keyless<S: Serializer>(
        &self,
        name: &'static str,
        layout: &'static BodyPlan,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let is_nameless = layout.body.variant.is_some() || self.value.kind() == Kind::Tuple;
        match layout.body.arrangement {
            Arrangement::Positional if is_nameless => {
                let mut tuple = serializer.serialize_tuple(self.count(layout)?)?;
                self.nested()?.each_field(layout, |field| tuple.serialize_element(field))?;
                tuple.end()
            }
            Arrangement::Positional => {
                let mut tuple = serializer.serialize_tuple_struct(name, self.count(layout)?)?;
                self.nested()?.each_field(layout, |field| tuple.serialize_field(field))?;
                tuple.end()
            }
            Arrangement::Unit if is_nameless => serializer.serialize_unit(),
            Arrangement::Unit => serializer.serialize_unit_struct(name),
            Arrangement::Newtype if !is_nameless => {
                serializer.serialize_newtype_struct(name, &self.content(layout)?)
            }
            _ => self.content(layout)?.serialize(serializer),
        }
    }

    /// The one field of a newtype or transparent struct.
    #[inline]
    fn content<E: ser::Error>(&self, layout: &'static BodyPlan) -> Result<Self, E> {
        self.wrapped()?.field(&layout.steps[0])
    }

    /// The number of fields that [`each_field`](Self::each_field) gives.
    #[inline]
    fn count<E: ser::Error>(&self, layout: &'static BodyPlan) -> Result<usize, E> {
        if layout.note.is_plain {
            return Ok(layout.steps.len());
        }
        let mut count = 0;
        self.each_of(&layout.steps, &mut |_, field| {
            count += usize::from(field.is_some());
            Ok(())
        })?;
        Ok(count)
    }

    /// Gives each field that is not left out.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each_field<E: ser::Error>(
        &self,
        layout: &'static BodyPlan,
        mut write: impl FnMut(&Out<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.each_step(layout, |_, field| field.map_or(Ok(()), &mut write))
    }

    /// Gives each step, with its field unless that is left out. Those of an embedded struct stand
    /// in its place.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each_step<E: ser::Error>(
        &self,
        layout: &'static BodyPlan,
        mut write: impl FnMut(&'static Step, Option<&Out<'_>>) -> Result<(), E>,
    ) -> Result<(), E> {
        if !layout.note.is_plain {
            return self.each_of(&layout.steps, &mut write);
        }
        layout.steps.iter().try_for_each(|step| write(step, Some(&self.field(step)?)))
    }

    fn each_of<E: ser::Error>(
        &self,
        steps: &'static [Step],
        write: &mut impl FnMut(&'static Step, Option<&Out<'_>>) -> Result<(), E>,
    ) -> Result<(), E> {
        for step in steps {
            let field = self.field(step)?;
            match step.member.role {
                Role::Inlined(_) => {
                    if let Some(value) = behind_options(field.value).map_err(fail)? {
                        Out { value, ..field }.each_of(&step.inlined, write)?;
                    }
                }
                _ => write(step, (!step.member.is_omitted(field.value)).then_some(&field))?,
            }
        }
        Ok(())
    }

    fn case<E: ser::Error>(
        &self,
        plan: &'static Plan,
        variants: &'static Variants,
    ) -> Result<Chosen<'a>, E> {
        let case = variants.case_of(self.value).map_err(fail)?;
        let index = case.variant.index();
        Ok(Chosen { whole: *self, case, layout: &plan.bodies[index], enum_name: plan.model.name })
    }

    fn variant<S: Serializer>(
        &self,
        plan: &'static Plan,
        variants: &'static Variants,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let chosen = self.case(plan, variants)?;
        if chosen.case.is_untagged {
            return chosen.serialize(serializer);
        }
        chosen.case.body.require_readable(self.value).map_err(fail)?;
        match chosen.case.tag {
            None => self.external(chosen, serializer),
            Some(_) => self.keyed(Fresh(serializer), None),
        }
    }

    fn external<S: Serializer>(
        &self,
        chosen: Chosen<'a>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let Chosen { case, layout, enum_name, .. } = chosen;
        let (index, name) = (chosen.index(), case.name);
        match layout.body.arrangement {
            Arrangement::Unit if case.is_unit() => {
                serializer.serialize_unit_variant(enum_name, index, name)
            }
            Arrangement::Keyed if case.serde.is_none() && layout.note.is_struct => {
                let mut fields = serializer.serialize_struct_variant(
                    enum_name,
                    index,
                    name,
                    self.count(layout)?,
                )?;
                self.nested()?.each_step(layout, |step, field| match field {
                    Some(field) => fields.serialize_field(step.member.key, field),
                    None => fields.skip_field(step.member.key),
                })?;
                fields.end()
            }
            Arrangement::Positional if case.serde.is_none() => {
                let mut fields = serializer.serialize_tuple_variant(
                    enum_name,
                    index,
                    name,
                    self.count(layout)?,
                )?;
                self.nested()?.each_field(layout, |field| fields.serialize_field(field))?;
                fields.end()
            }
            _ => serializer.serialize_newtype_variant(
                enum_name,
                index,
                name,
                &Chosen { whole: self.nested()?, ..chosen },
            ),
        }
    }
}

/// The current variant of an enum. It is written as its content alone.
#[derive(Clone, Copy)]
struct Chosen<'a> {
    whole: Out<'a>,
    case: &'static Case,
    layout: &'static BodyPlan,
    enum_name: &'static str,
}

impl Chosen<'_> {
    fn index(&self) -> u32 {
        self.case.variant.index() as u32
    }

    /// The name that formats know the content by, if it is a struct.
    fn name(&self) -> &'static str {
        if self.case.is_untagged { self.enum_name } else { self.case.name }
    }
}

impl Serialize for Chosen<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.case.serde {
            Some(hook) => self.whole.overriding(Override::Serde(hook), serializer),
            None => self.whole.body(self.name(), self.layout, serializer),
        }
    }
}

/// Lets one loop write the elements of both sequences and tuples.
struct Listed<'s, Q>(&'s mut Q);

impl<Q: SerializeSeq> SerializeTuple for Listed<'_, Q> {
    type Ok = ();
    type Error = Q::Error;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn serialize_element<T: ?Sized + Serialize>(&mut self, element: &T) -> Result<(), Q::Error> {
        self.0.serialize_element(element)
    }

    fn end(self) -> Result<(), Q::Error> {
        Ok(())
    }
}

/// The JSON text of a scalar or string.
fn quoted(value: Value<'_>) -> Result<String, Error> {
    match_primitive! { value.kind(),
        T => json::to_string(T::of(value)?),
        _ => json::to_string(value.as_str()?)
    }
}
