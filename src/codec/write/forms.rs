//! The general writer: every form, as tokens, in safe code.

use super::plan::{Target, WriteLink, WritePlan, WriteStep};
use crate::codec::depth::Depth;
use crate::codec::op::Op;
use crate::tokens::{Bracket, Leaf, Output, Position, Push};
use crate::untyped::Raw;
use crate::value::scalar::Scalar;
use crate::wire::body::{Arrangement, Body, Role};
use crate::wire::variants::{Case, Placement, Variants};
use crate::wire::{Form, Model, SerdeHook, behind_options};
use crate::{Error, Kind, Segment, Value};

type Outcome = Result<(), Error>;
type Steps<W> = [WriteStep<<W as GeneralWriter>::Target>];

/// Writes values to whatever takes their tokens. Only the `write` methods are its own.
pub(crate) trait GeneralWriter: Push + Sized {
    type Target: Target;

    /// Writes `value` by itself, on a fast path if there is one. `link` is likely for its type.
    fn write_linked(
        &mut self,
        link: &WriteLink<Self::Target>,
        value: Value<'_>,
        depth: Depth,
    ) -> Outcome;

    /// The same without a link.
    fn write_whole(&mut self, value: Value<'_>, depth: Depth) -> Outcome;

    /// Writes the JSON of `leaf` as a string.
    fn write_quoted(&mut self, leaf: Leaf<'_>) -> Outcome;

    fn at(&mut self, value: Value<'_>, position: Position, depth: Depth) -> Outcome {
        match position {
            Position::Whole => self.write_whole(value, depth),
            _ => self.form(WritePlan::of(value.ty()), value, position, depth),
        }
    }

    /// Writes `value`, which `plan` is for.
    fn form(
        &mut self,
        plan: &WritePlan<Self::Target>,
        value: Value<'_>,
        position: Position,
        depth: Depth,
    ) -> Outcome {
        self.check_stack()?;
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
            Form::Serde(hook) => self.by_serde(*hook, value, position, depth),
            form => self.leaf(form, value, position),
        };
        written.map_err(|error| error.hidden_if(value.flags().is_secret() || plan.model.is_secret))
    }

    fn target(&mut self, pointer: Value<'_>, position: Position, depth: Depth) -> Outcome {
        self.at(pointer.deref()?, position, depth.wrapped()?)
    }

    #[inline(never)]
    fn wrapper(
        &mut self,
        value: Value<'_>,
        model: &Model,
        position: Position,
        depth: Depth,
    ) -> Outcome {
        let depth = depth.wrapped()?;
        model.with_inner(value, |inner| match inner {
            Some(inner) => self.at(inner, position, depth),
            None => self.null(value, position),
        })?
    }

    fn null(&mut self, value: Value<'_>, position: Position) -> Outcome {
        match position {
            Position::Key => Err(misplaced(value, position)),
            _ => position.leaf(self, Leaf::Null),
        }
    }

    #[inline(never)]
    fn leaf(&mut self, form: &Form, value: Value<'_>, position: Position) -> Outcome {
        match (form, position) {
            (Form::Refused(error), _) => Err(error.clone()),
            (Form::Raw, _) => position.leaf(self, Leaf::Json(Raw::text_of(value)?)),
            (_, Position::Flattened) => Err(misplaced(value, position)),
            (Form::Text, _) => position.leaf(self, Leaf::Text(value.as_text()?)),
            (Form::Displayed, _) => position.leaf(self, Leaf::Shown(&value.native_display()?)),
            _ => scalar(value, |leaf| position.leaf(self, leaf)),
        }
    }

    #[inline]
    fn by_serde(
        &mut self,
        hook: SerdeHook,
        value: Value<'_>,
        position: Position,
        depth: Depth,
    ) -> Outcome {
        hook.write(value, Output::new(self, position, depth.levels()))
            .map_err(|error| error.hidden_if(value.ty().reaches_secret()))
    }

    #[inline(never)]
    fn sequence(
        &mut self,
        plan: &WritePlan<Self::Target>,
        value: Value<'_>,
        position: Position,
        depth: Depth,
    ) -> Outcome {
        self.enclosed(Bracket::Array, value, position, depth, |this, depth| {
            value.elements()?.enumerate().try_for_each(|(index, element)| {
                this.element();
                this.write_linked(&plan.inner, element, depth)
                    .map_err(|error| error.within(Segment::Index(index)))
            })
        })
    }

    /// Has `write` add parts to an array or object: a new one, or the one that `value` is
    /// flattened into.
    #[inline]
    fn enclosed(
        &mut self,
        bracket: Bracket,
        value: Value<'_>,
        position: Position,
        depth: Depth,
        write: impl FnOnce(&mut Self, Depth) -> Outcome,
    ) -> Outcome {
        let depth = match (position, bracket) {
            (Position::Whole, _) => depth.nested().inspect(|_| self.open(bracket))?,
            (Position::Flattened, Bracket::Object) => depth.wrapped()?,
            _ => return Err(misplaced(value, position)),
        };
        write(self, depth)?;
        if position == Position::Whole {
            self.close(bracket);
        }
        Ok(())
    }

    #[inline(never)]
    fn map(
        &mut self,
        plan: &WritePlan<Self::Target>,
        map: Value<'_>,
        position: Position,
        depth: Depth,
    ) -> Outcome {
        self.enclosed(Bracket::Object, map, position, depth, |this, depth| {
            for (key, value) in map.entries()? {
                match key.0.string().filter(|_| plan.key.op == Op::String) {
                    Some(text) => this.field(text),
                    None => this.form(plan.key.plan(), key, Position::Key, depth)?,
                }
                this.write_linked(&plan.inner, value, depth)
                    .map_err(|error| error.within(key.0.as_segment()))?;
            }
            Ok(())
        })
    }

    #[inline(never)]
    fn interface(&mut self, object: Value<'_>, position: Position, depth: Depth) -> Outcome {
        let concrete = object.deref()?;
        let name = concrete.ty().full_name();
        self.enclosed(Bracket::Object, object, position, depth, |this, depth| {
            this.field(name);
            this.write_whole(concrete, depth).map_err(|error| error.within(Segment::key(name)))
        })
    }

    /// Writes the fields of a struct or of the current variant.
    fn body(
        &mut self,
        body: &'static Body,
        steps: &Steps<Self>,
        owner: Value<'_>,
        position: Position,
        depth: Depth,
    ) -> Outcome {
        if position == Position::Whole {
            body.require_readable(owner)?;
        }
        match (body.arrangement, steps) {
            (Arrangement::Keyed, _) => {
                self.enclosed(Bracket::Object, owner, position, depth, |this, depth| {
                    this.tag(body.tag);
                    this.members(steps, owner, depth)
                })
            }
            (Arrangement::Newtype | Arrangement::Transparent(_), [only, ..]) => {
                self.newtype(only, owner, position, depth)
            }
            (Arrangement::Positional, _) => self.positionals(steps, owner, position, depth),
            _ => self.null(owner, position),
        }
    }

    /// Writes a key and a name, if there are any.
    fn tag(&mut self, tag: Option<(&str, &str)>) {
        if let Some((key, name)) = tag {
            self.field(key);
            self.text(name);
        }
    }

    fn newtype(
        &mut self,
        only: &WriteStep<Self::Target>,
        owner: Value<'_>,
        position: Position,
        depth: Depth,
    ) -> Outcome {
        self.content(only, only.member.of(owner)?, position, depth.wrapped()?)
    }

    #[inline(never)]
    fn positionals(
        &mut self,
        steps: &Steps<Self>,
        owner: Value<'_>,
        position: Position,
        depth: Depth,
    ) -> Outcome {
        self.enclosed(Bracket::Array, owner, position, depth, |this, depth| {
            for step in steps {
                let value = step.member.of(owner)?;
                if !step.member.is_omitted(value) {
                    this.element();
                    this.content(step, value, Position::Whole, depth)
                        .map_err(|it| step.blame(it))?;
                }
            }
            Ok(())
        })
    }

    fn members(&mut self, steps: &Steps<Self>, owner: Value<'_>, depth: Depth) -> Outcome {
        for step in steps {
            self.member(step, step.member.of(owner)?, depth)?;
        }
        Ok(())
    }

    /// Writes one member of an object, unless it is left out.
    fn member(
        &mut self,
        step: &WriteStep<Self::Target>,
        value: Value<'_>,
        depth: Depth,
    ) -> Outcome {
        let written = match &step.member.role {
            Role::Inlined(_) => self.inlined(step, value, depth),
            _ if step.op == Op::Special && step.member.is_omitted(value) => Ok(()),
            Role::Flattened => self.content(step, value, Position::Flattened, depth),
            _ => {
                self.field(step.member.key);
                self.content(step, value, Position::Whole, depth)
            }
        };
        written.map_err(|error| step.blame(error))
    }

    fn inlined(
        &mut self,
        step: &WriteStep<Self::Target>,
        embedded: Value<'_>,
        depth: Depth,
    ) -> Outcome {
        match behind_options(embedded)? {
            Some(embedded) => self.members(&step.inlined, embedded, depth.wrapped()?),
            None => Ok(()),
        }
    }

    /// Writes the value of a member.
    #[inline]
    fn content(
        &mut self,
        step: &WriteStep<Self::Target>,
        value: Value<'_>,
        position: Position,
        depth: Depth,
    ) -> Outcome {
        match (step.member.serde, position) {
            (Some(hook), _) => self.by_serde(hook, value, position, depth),
            (_, Position::Whole) if step.member.is_quoted => self.quoted(value),
            (_, Position::Whole) => self.write_linked(&step.link, value, depth),
            _ => self.form(step.link.plan(), value, position, depth),
        }
    }

    /// Go's `string` option. A `char` is a string already.
    #[inline(never)]
    fn quoted(&mut self, value: Value<'_>) -> Outcome {
        match behind_options(value)?.map(|value| (value, value.as_str())) {
            None => self.value(Leaf::Null),
            Some((_, Ok(text))) => self.write_quoted(Leaf::Text(text)),
            Some((value, _)) if value.kind() == Kind::Char => {
                scalar(value, |leaf| self.value(leaf))
            }
            Some((value, _)) => scalar(value, |leaf| self.write_quoted(leaf)),
        }
    }

    fn variant(
        &mut self,
        plan: &WritePlan<Self::Target>,
        variants: &'static Variants,
        value: Value<'_>,
        position: Position,
        depth: Depth,
    ) -> Outcome {
        #[cfg(feature = "serde_json")]
        if let (Position::Whole, Op::Other, Some(json)) = (position, plan.own.op, value.0.stored())
        {
            return super::serde_json::write(self, json, depth);
        }
        let case = variants.case_of(value)?;
        let steps = &plan.bodies[case.variant.index()].steps;
        if case.placement == Placement::BesideTag && position == Position::Whole {
            case.body.require_readable(value)?;
        }
        match (case.placement, position) {
            (Placement::Alone, _) => self.case(case, steps, value, position, depth),
            (_, Position::Whole | Position::Key) if case.is_bare_name() => {
                position.leaf(self, Leaf::Text(case.name))
            }
            (placement, _) => {
                self.enclosed(Bracket::Object, value, position, depth, |this, depth| {
                    this.tag(case.tag.map(|key| (key, case.name)));
                    let Placement::Under(key) = placement else {
                        return this.case(case, steps, value, Position::Flattened, depth);
                    };
                    this.field(key);
                    this.case(case, steps, value, Position::Whole, depth)
                        .map_err(|error| error.within(Segment::field(key)))
                })
            }
        }
    }

    /// Writes the content of a variant.
    #[inline]
    fn case(
        &mut self,
        case: &'static Case,
        steps: &Steps<Self>,
        value: Value<'_>,
        position: Position,
        depth: Depth,
    ) -> Outcome {
        match case.serde {
            Some(hook) => self.by_serde(hook, value, position, depth),
            None => self.body(&case.body, steps, value, position, depth),
        }
    }
}

/// Passes a number, `bool` or `char` on as a leaf.
fn scalar(value: Value<'_>, write: impl FnOnce(Leaf<'_>) -> Outcome) -> Outcome {
    let (scalar, mut letter) = (value.0.scalar(), [0; 4]);
    write(match scalar.as_ref().ok_or_else(|| value.ty().is_not("a scalar"))? {
        &Scalar::Bool(value) => Leaf::Bool(value),
        Scalar::Char(value) => Leaf::Text(value.encode_utf8(&mut letter)),
        &Scalar::F32(value) => Leaf::F32(value),
        &Scalar::F64(value) => Leaf::F64(value),
        Scalar::Signed(wide) => (*wide).try_into().map_or(Leaf::WideSigned(wide), Leaf::Signed),
        Scalar::Unsigned(wide) => {
            (*wide).try_into().map_or(Leaf::WideUnsigned(wide), Leaf::Unsigned)
        }
    })
}

#[cold]
fn misplaced(value: Value<'_>, position: Position) -> Error {
    position.refusal(&format_args!("`{}`", value.ty()))
}
