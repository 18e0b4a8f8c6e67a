//! Writing every other form, in safe code: wrappers, maps, enums, flattened parts and keys.

use core::fmt::Write;

use super::bytecode::CaseNote;
use super::plan::{WriteBody, WritePlan, WriteStep};
use crate::codec::depth::Depth;
use crate::codec::emit::{Ascii, Emit, Fragment};
use crate::codec::fast::write::{Outcome, Writer, quoted};
use crate::codec::op::Op;
use crate::error::error;
use crate::value::scalar::Scalar;
use crate::wire::body::{Arrangement, Body, Role};
use crate::wire::variants::{Case, Placement, Variants};
use crate::wire::{Form, Model, SerdeHook, behind_options};
use crate::{Error, Kind, Segment, Value};

/// Where a value stands.
pub(in crate::codec) enum Position {
    /// By itself.
    Whole,
    /// As the key of a map, which must be a string.
    Key,
    /// Among the keys of an object, whose next separator this is.
    Flattened(Ascii),
}

impl<E: Emit> Writer<'_, E> {
    /// Writes `value` at `position`.
    fn at(&mut self, value: Value<'_>, position: &mut Position, depth: Depth) -> Outcome {
        match position {
            Position::Whole => self.whole(value, depth),
            _ => self.form(WritePlan::of(value.ty()), value, position, depth),
        }
    }

    /// Writes `value`, which `plan` is for.
    pub(in crate::codec) fn form(
        &mut self,
        plan: &WritePlan<E>,
        value: Value<'_>,
        position: &mut Position,
        depth: Depth,
    ) -> Outcome {
        self.stack.check()?;
        let written = match &plan.model.form {
            Form::Pointer(_) | Form::Untyped => self.target(value, position, depth),
            Form::Struct(body) => self.body(body, plan.steps(), value, position, depth),
            Form::Enum(variants) => self.variant(plan, variants, value, position, depth),
            Form::Map { .. } => self.map(plan, value, position, depth),
            Form::Sequence(_) | Form::Array(..) => self.sequence(plan, value, position, depth),
            Form::Option(_) | Form::Weak(_) | Form::Cell(_) | Form::Proxy(_) => {
                self.wrapper(value, plan.model, position, depth)
            }
            Form::Interface => self.interface(value, position, depth),
            form => self.leaf(form, value, position),
        };
        written.map_err(|error| error.hidden_if(value.flags().is_secret() || plan.model.is_secret))
    }

    fn target(&mut self, pointer: Value<'_>, position: &mut Position, depth: Depth) -> Outcome {
        self.at(pointer.deref()?, position, depth.wrapped()?)
    }

    #[inline(never)]
    fn wrapper(
        &mut self,
        value: Value<'_>,
        model: &Model,
        position: &mut Position,
        depth: Depth,
    ) -> Outcome {
        let depth = depth.wrapped()?;
        model.with_inner(value, |inner| match inner {
            Some(inner) => self.at(inner, position, depth),
            None => self.null(value, position),
        })?
    }

    fn null(&mut self, value: Value<'_>, position: &Position) -> Outcome {
        match position {
            Position::Whole => self.out.token(E::NULL),
            Position::Flattened(_) => {}
            Position::Key => return Err(misplaced(value, position)),
        }
        Ok(())
    }

    #[inline(never)]
    fn leaf(&mut self, form: &Form, value: Value<'_>, position: &mut Position) -> Outcome {
        match (form, &position) {
            (Form::Refused(error), _) => return Err(error.clone()),
            (Form::Serde(hook), _) => return self.by_serde(*hook, value, position),
            (Form::Raw, _) => {
                return self.verbatim(E::raw(value)?, value, position);
            }
            (_, Position::Flattened(_)) => return Err(misplaced(value, position)),
            (Form::Text, _) => self.out.string(value.as_text()?),
            (Form::Displayed, _) => {
                self.out.byte(Ascii::QUOTE);
                let shown = write!(self.out, "{}", value.native_display()?);
                shown.map_err(|_| error!(Invalid, "the `Display` of `{}` failed", value.ty()))?;
                self.out.byte(Ascii::QUOTE);
            }
            _ => return self.scalar(value, matches!(position, Position::Key)),
        }
        Ok(())
    }

    fn scalar(&mut self, value: Value<'_>, is_quoted: bool) -> Outcome {
        let quote = if is_quoted && value.kind() != Kind::Char { "\"" } else { "" };
        self.out.text(quote);
        match value.0.scalar().ok_or_else(|| value.ty().is_not("a scalar"))? {
            Scalar::Bool(value) => self.out.token(if value { E::TRUE } else { E::FALSE }),
            Scalar::Char(value) => self.out.string(value.encode_utf8(&mut [0; 4])),
            Scalar::F32(value) => self.out.float(value).ok_or_else(E::not_finite)?,
            Scalar::F64(value) => self.out.float(value).ok_or_else(E::not_finite)?,
            integer => match (integer.integer(), integer.integer::<i64>()) {
                (Some(value), _) => self.out.integer(false, value),
                (_, Some(value)) => self.out.integer(true, value.unsigned_abs()),
                // Digits need no escapes, and writing to the buffer cannot fail.
                _ => _ = write!(self.out, "{integer}"),
            },
        }
        self.out.text(quote);
        Ok(())
    }

    #[inline(never)]
    fn by_serde(&mut self, hook: SerdeHook, value: Value<'_>, position: &mut Position) -> Outcome {
        let text = E::by_serde(hook, value, matches!(position, Position::Flattened(_)))
            .map_err(|error| error.hidden_if(value.ty().reaches_secret()))?;
        self.verbatim(&text, value, position)
    }

    /// Writes one value that is well-formed text already, with no padding around it.
    fn verbatim(&mut self, text: &str, value: Value<'_>, position: &mut Position) -> Outcome {
        match (&mut *position, E::classify(text)) {
            (Position::Whole, _) | (Position::Key, Fragment::String) => self.out.text(text),
            (Position::Key, Fragment::Scalar) => {
                ["\"", text, "\""].into_iter().for_each(|piece| self.out.text(piece));
            }
            (Position::Flattened(_), Fragment::Null | Fragment::Object(None)) => {}
            (Position::Flattened(separator), Fragment::Object(Some(entries))) => {
                self.out.byte(core::mem::replace(separator, E::COMMA));
                self.out.text(entries);
            }
            _ => return Err(misplaced(value, position)),
        }
        Ok(())
    }

    #[inline(never)]
    fn sequence(
        &mut self,
        plan: &WritePlan<E>,
        value: Value<'_>,
        position: &Position,
        depth: Depth,
    ) -> Outcome {
        if !matches!(position, Position::Whole) {
            return Err(misplaced(value, position));
        }
        let (depth, mut separator) = (depth.nested()?, E::OPEN_ARRAY);
        for (index, element) in value.elements()?.enumerate() {
            self.out.byte(core::mem::replace(&mut separator, E::COMMA));
            self.linked(&plan.inner, element, depth)
                .map_err(|error| error.within(Segment::Index(index)))?;
        }
        self.close(separator, E::CLOSE_ARRAY);
        Ok(())
    }

    /// Has `write` add keys to an object: a new one, or the one that `value` is flattened into.
    #[inline]
    fn keys(
        &mut self,
        value: Value<'_>,
        position: &mut Position,
        depth: Depth,
        write: impl FnOnce(&mut Self, &mut Ascii, Depth) -> Outcome,
    ) -> Outcome {
        let mut own = E::OPEN_OBJECT;
        let (separator, depth) = match position {
            Position::Key => return Err(misplaced(value, position)),
            Position::Flattened(separator) => (separator, depth.wrapped()?),
            Position::Whole => (&mut own, depth.nested()?),
        };
        write(self, separator, depth)?;
        if matches!(position, Position::Whole) {
            self.close(own, E::CLOSE_OBJECT);
        }
        Ok(())
    }

    /// Ends an array or object, whose opening bracket is still `separator` if it is empty.
    fn close(&mut self, separator: Ascii, bracket: Ascii) {
        if separator != E::COMMA {
            self.out.byte(separator);
        }
        self.out.byte(bracket);
    }

    fn key(&mut self, separator: &mut Ascii, key: &str) {
        self.out.byte(core::mem::replace(separator, E::COMMA));
        self.out.string(key);
        self.out.byte(E::COLON);
    }

    #[inline(never)]
    fn map(
        &mut self,
        plan: &WritePlan<E>,
        map: Value<'_>,
        position: &mut Position,
        depth: Depth,
    ) -> Outcome {
        self.keys(map, position, depth, |this, separator, depth| {
            for (key, value) in map.entries()? {
                this.out.byte(core::mem::replace(separator, E::COMMA));
                this.form(plan.key.plan(), key, &mut Position::Key, depth)?;
                this.out.byte(E::COLON);
                this.linked(&plan.inner, value, depth)
                    .map_err(|error| error.within(key.0.as_segment()))?;
            }
            Ok(())
        })
    }

    #[inline(never)]
    fn interface(&mut self, object: Value<'_>, position: &mut Position, depth: Depth) -> Outcome {
        let concrete = object.deref()?;
        self.keys(object, position, depth, |this, separator, depth| {
            this.key(separator, concrete.ty().full_name());
            this.whole(concrete, depth)
                .map_err(|error| error.within(Segment::key(concrete.ty().full_name())))
        })
    }

    /// Writes the fields of a struct or of the current variant.
    fn body(
        &mut self,
        body: &'static Body,
        steps: &[WriteStep<E>],
        owner: Value<'_>,
        position: &mut Position,
        depth: Depth,
    ) -> Outcome {
        if matches!(position, Position::Whole) {
            body.require_readable(owner)?;
        }
        match (body.arrangement, steps) {
            (Arrangement::Keyed, _) => {
                self.keys(owner, position, depth, |this, separator, depth| {
                    if let Some((key, name)) = body.tag {
                        this.key(separator, key);
                        this.out.string(name);
                    }
                    this.members(steps, owner, separator, depth)
                })
            }
            (Arrangement::Newtype | Arrangement::Transparent(_), [only, ..]) => {
                self.newtype(only, owner, position, depth)
            }
            (Arrangement::Positional, _) => self.positionals(steps, owner, position, depth),
            _ => self.null(owner, position),
        }
    }

    fn newtype(
        &mut self,
        only: &WriteStep<E>,
        owner: Value<'_>,
        position: &mut Position,
        depth: Depth,
    ) -> Outcome {
        self.content(only, only.member.of(owner)?, position, depth.wrapped()?)
    }

    #[inline(never)]
    fn positionals(
        &mut self,
        steps: &[WriteStep<E>],
        owner: Value<'_>,
        position: &Position,
        depth: Depth,
    ) -> Outcome {
        if !matches!(position, Position::Whole) {
            return Err(misplaced(owner, position));
        }
        let (depth, mut separator) = (depth.nested()?, E::OPEN_ARRAY);
        for step in steps {
            self.positional(step, step.member.of(owner)?, &mut separator, depth)?;
        }
        self.close(separator, E::CLOSE_ARRAY);
        Ok(())
    }

    fn members(
        &mut self,
        steps: &[WriteStep<E>],
        owner: Value<'_>,
        separator: &mut Ascii,
        depth: Depth,
    ) -> Outcome {
        for step in steps {
            self.member(step, step.member.of(owner)?, separator, depth)?;
        }
        Ok(())
    }

    /// Writes one member of an object, unless it is left out.
    pub(in crate::codec) fn member(
        &mut self,
        step: &WriteStep<E>,
        value: Value<'_>,
        separator: &mut Ascii,
        depth: Depth,
    ) -> Outcome {
        let written = match &step.member.role {
            Role::Inlined(_) => self.inlined(step, value, separator, depth),
            _ if step.op == Op::Special && step.member.is_omitted(value) => Ok(()),
            Role::Flattened => self
                .flattened(separator, |this, position| this.content(step, value, position, depth)),
            _ => {
                self.key(separator, step.member.key);
                self.content(step, value, &mut Position::Whole, depth)
            }
        };
        written.map_err(|error| step.blame(error))
    }

    /// Writes one member of an array, unless it is left out.
    fn positional(
        &mut self,
        step: &WriteStep<E>,
        value: Value<'_>,
        separator: &mut Ascii,
        depth: Depth,
    ) -> Outcome {
        if step.member.is_omitted(value) {
            return Ok(());
        }
        self.out.byte(core::mem::replace(separator, E::COMMA));
        self.content(step, value, &mut Position::Whole, depth).map_err(|error| step.blame(error))
    }

    #[inline]
    fn flattened(
        &mut self,
        separator: &mut Ascii,
        write: impl FnOnce(&mut Self, &mut Position) -> Outcome,
    ) -> Outcome {
        let mut position = Position::Flattened(*separator);
        let written = write(self, &mut position);
        if let Position::Flattened(next) = position {
            *separator = next;
        }
        written
    }

    fn inlined(
        &mut self,
        step: &WriteStep<E>,
        embedded: Value<'_>,
        separator: &mut Ascii,
        depth: Depth,
    ) -> Outcome {
        match behind_options(embedded)? {
            Some(embedded) => self.members(&step.inlined, embedded, separator, depth.wrapped()?),
            None => Ok(()),
        }
    }

    /// Writes the value of a member.
    #[inline]
    fn content(
        &mut self,
        step: &WriteStep<E>,
        value: Value<'_>,
        position: &mut Position,
        depth: Depth,
    ) -> Outcome {
        match (step.member.serde, &position) {
            (Some(hook), _) => self.by_serde(hook, value, position),
            (_, Position::Whole) if step.member.is_quoted => self.quoted(value),
            (_, Position::Whole) => self.linked(&step.link, value, depth),
            _ => self.form(step.link.plan(), value, position, depth),
        }
    }

    /// Go's `string` option.
    #[inline(never)]
    fn quoted(&mut self, value: Value<'_>) -> Outcome {
        match behind_options(value)?.map(|value| (value, value.as_str())) {
            None => self.out.token(E::NULL),
            Some((_, Ok(text))) => self.out.string(&quoted::<E>(text)),
            Some((scalar, Err(_))) => self.scalar(scalar, true)?,
        }
        Ok(())
    }

    fn variant(
        &mut self,
        plan: &WritePlan<E>,
        variants: &'static Variants,
        value: Value<'_>,
        position: &mut Position,
        depth: Depth,
    ) -> Outcome {
        let case = variants.case_of(value)?;
        let WriteBody { note: CaseNote { name, .. }, steps, .. } =
            &plan.bodies[case.variant.index()];
        if case.placement == Placement::BesideTag && matches!(position, Position::Whole) {
            case.body.require_readable(value)?;
        }
        match (case.placement, &position) {
            (Placement::Alone, _) => self.case(case, steps, value, position, depth),
            (_, Position::Whole | Position::Key) if case.is_bare_name() => {
                self.out.text(name);
                Ok(())
            }
            (placement, _) => self.keys(value, position, depth, |this, separator, depth| {
                if let Some(tag) = case.tag {
                    this.key(separator, tag);
                    this.out.text(name);
                }
                let Placement::Under(key) = placement else {
                    return this.flattened(separator, |this, position| {
                        this.case(case, steps, value, position, depth)
                    });
                };
                this.key(separator, key);
                this.case(case, steps, value, &mut Position::Whole, depth)
                    .map_err(|error| error.within(Segment::field(key)))
            }),
        }
    }

    /// Writes the content of a variant.
    #[inline]
    fn case(
        &mut self,
        case: &'static Case,
        steps: &[WriteStep<E>],
        value: Value<'_>,
        position: &mut Position,
        depth: Depth,
    ) -> Outcome {
        match case.serde {
            Some(hook) => self.by_serde(hook, value, position),
            None => self.body(&case.body, steps, value, position, depth),
        }
    }
}

#[cold]
fn misplaced(value: Value<'_>, position: &Position) -> Error {
    let ty = value.ty();
    match position {
        Position::Key => error!(
            Unsupported,
            "this `{ty}` cannot be the key of an object, which must be a string or a scalar"
        ),
        _ => error!(
            Unsupported,
            "this `{ty}` has no keys, so it cannot be flattened or stand beside a `tag`"
        ),
    }
}
