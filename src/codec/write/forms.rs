//! The general writer: every form, as tokens, in safe code.

use alloc::string::String;

use super::plan::{Target, WriteLink, WritePlan, WriteStep};
use crate::codec::depth::Depth;
use crate::codec::op::{Op, width};
use crate::tokens::{Bracket, Leaf, Null, Opening, Output, Position, Push};
use crate::untyped::Raw;
use crate::value::scalar::Scalar;
use crate::wire::body::{Arrangement, Body, Role};
use crate::wire::linked::Rules;
use crate::wire::variants::{Case, Placement, Variants};
use crate::wire::{Form, Model, SerdeHook, behind_options};
use crate::{Error, Kind, Segment, Value};

type Outcome = Result<(), Error>;
type Steps<W> = [WriteStep<<W as GeneralWriter>::Target>];

/// What stands in place of a secret that is masked.
const MASK: &str = "<secret>";

/// Writes values to whatever takes their tokens. Only the methods before [`at`](Self::at) are its
/// own, and their defaults are JSON's.
pub(crate) trait GeneralWriter: Push + Sized {
    type Target: Target;

    /// If not, a variant goes by its index, and nothing is left out.
    const SELF_DESCRIBING: bool = true;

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

    #[inline]
    fn masks_secrets(&self) -> bool {
        false
    }

    /// Whether a member of the array or object that is open can be left out.
    #[inline]
    fn may_omit(&self) -> bool {
        true
    }

    /// Whether the format has a form of its own for the type, which [`write_own`](Self::write_own)
    /// writes.
    #[inline]
    fn has_own_form(_: &WritePlan<Self::Target>) -> bool {
        false
    }

    fn write_own(
        &mut self,
        _: &WritePlan<Self::Target>,
        value: Value<'_>,
        position: Position,
        _: Depth,
    ) -> Outcome {
        Err(misplaced(value, position))
    }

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
            _ if self.masks_secrets() && is_secret(value, plan.model) => self.mask(position),
            _ if Self::has_own_form(plan) => self.write_own(plan, value, position, depth),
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
        written.map_err(|error| error.hidden_if(is_secret(value, plan.model)))
    }

    #[cold]
    fn mask(&mut self, mut position: Position) -> Outcome {
        if position == Position::Flattened {
            self.field(MASK);
            position = Position::Whole;
        }
        position.leaf(self, Leaf::Text(MASK))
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
            Some(inner) => {
                if position == Position::Whole
                    && matches!(model.form, Form::Option(_) | Form::Weak(_))
                {
                    self.some();
                }
                self.at(inner, position, depth)
            }
            None => self.null(Null::None, value, position),
        })?
    }

    fn null(&mut self, null: Null, value: Value<'_>, position: Position) -> Outcome {
        match position {
            Position::Key => Err(misplaced(value, position)),
            _ => position.leaf(self, Leaf::Null(null)),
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
        if self.masks_secrets() && (value.flags().is_secret() || value.ty().reaches_secret()) {
            return self.mask(position);
        }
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
        let opening = match plan.model.form {
            Form::Array(_, len) => Opening::Tuple(len),
            _ => Opening::List(Some(self.likely_len(value))),
        };
        self.enclosed(opening, value, position, depth, |this, depth| {
            value.elements()?.enumerate().try_for_each(|(index, element)| {
                this.element();
                this.write_linked(&plan.inner, element, depth)
                    .map_err(|error| error.within(Segment::Index(index)))
            })
        })
    }

    /// JSON has no use for it.
    #[inline]
    fn likely_len(&self, collection: Value<'_>) -> usize {
        let len = || collection.0.len().or_else(|| collection.deref().ok()?.0.len());
        if self.is_json() { 0 } else { len().unwrap_or(0) }
    }

    /// The opening of an object that has `tags` entries, and then those of `body`.
    #[inline]
    fn opening(&self, body: &Body, tags: usize) -> Opening {
        match self.is_json() || !body.has_fixed_keys() {
            true => Opening::Map(None),
            false => Opening::Record(tags + usize::from(body.tag.is_some()) + body.own().count()),
        }
    }

    /// Has `write` add parts to an array or object: a new one, or the one that `value` is
    /// flattened into.
    #[inline]
    fn enclosed(
        &mut self,
        opening: Opening,
        value: Value<'_>,
        position: Position,
        depth: Depth,
        write: impl FnOnce(&mut Self, Depth) -> Outcome,
    ) -> Outcome {
        let depth = self.enter(opening, value, position, depth)?;
        write(self, depth)?;
        if position == Position::Whole {
            self.close(opening.bracket());
        }
        Ok(())
    }

    #[inline]
    fn enter(
        &mut self,
        opening: Opening,
        value: Value<'_>,
        position: Position,
        depth: Depth,
    ) -> Result<Depth, Error> {
        match (position, opening) {
            (Position::Whole, _) => depth.nested().inspect(|_| self.open(opening)),
            (Position::Flattened, Opening::Map(None)) => {
                depth.wrapped().inspect(|_| self.forget_length())
            }
            (Position::Flattened, _) if opening.bracket() == Bracket::Object => depth.wrapped(),
            _ => Err(misplaced(value, position)),
        }
    }

    #[inline(never)]
    fn map(
        &mut self,
        plan: &WritePlan<Self::Target>,
        map: Value<'_>,
        position: Position,
        depth: Depth,
    ) -> Outcome {
        self.enclosed(
            Opening::Map(Some(self.likely_len(map))),
            map,
            position,
            depth,
            |this, depth| {
                for (key, value) in map.entries()? {
                    match key.0.string().filter(|_| plan.key.op == Op::String) {
                        Some(text) => this.field(text),
                        None => this.map_key(&plan.key, key, depth)?,
                    }
                    this.write_linked(&plan.inner, value, depth)
                        .map_err(|error| error.within(Rules::key_segment(key)))?;
                }
                Ok(())
            },
        )
    }

    /// Writes a key, up to its value. Only JSON turns it into text.
    fn map_key(&mut self, link: &WriteLink<Self::Target>, key: Value<'_>, depth: Depth) -> Outcome {
        if self.is_json() {
            return self.form(link.plan(), key, Position::Key, depth);
        }
        self.start_key();
        self.write_linked(link, key, depth).map(|()| self.end_key())
    }

    #[inline(never)]
    fn interface(&mut self, object: Value<'_>, position: Position, depth: Depth) -> Outcome {
        let (name, concrete) = Rules::entry(object)?;
        self.enclosed(Opening::Map(Some(1)), object, position, depth, |this, depth| {
            this.field(name);
            this.write_whole(concrete, depth)
                .map_err(|error| error.within(Segment::key(String::from(name))))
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
                self.enclosed(self.opening(body, 0), owner, position, depth, |this, depth| {
                    this.tag(body.tag);
                    this.members(steps, owner, depth)
                })
            }
            (Arrangement::Newtype | Arrangement::Transparent(_), [only, ..]) => {
                self.newtype(only, owner, position, depth)
            }
            (Arrangement::Positional, _) => self.positionals(steps, owner, position, depth),
            _ if owner.kind() == Kind::Struct => self.null(Null::UnitStruct, owner, position),
            _ => self.null(Null::Unit, owner, position),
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
        self.enclosed(Opening::Tuple(steps.len()), owner, position, depth, |this, depth| {
            for step in steps {
                let value = step.member.of(owner)?;
                if !(this.may_omit() && step.member.is_omitted(value)) {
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
            _ if step.op == Op::Special && self.may_omit() && step.member.is_omitted(value) => {
                Ok(())
            }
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
        match (value.kind(), value.as_str()) {
            _ if self.masks_secrets() && value.flags().is_secret() => self.mask(Position::Whole),
            (Kind::Pointer, _) => self.quoted(value.deref()?),
            (Kind::Option, _) => match value.option()? {
                Some(payload) => {
                    self.some();
                    self.quoted(payload)
                }
                None => self.value(Leaf::Null(Null::None)),
            },
            (_, Ok(text)) => self.write_quoted(Leaf::Text(text)),
            (Kind::Char, _) => scalar(value, |leaf| self.value(leaf)),
            _ => scalar(value, |leaf| self.write_quoted(leaf)),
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
            (_, Position::Whole | Position::Key)
                if case.is_bare_name() || !Self::SELF_DESCRIBING && case.is_unit() =>
            {
                position.leaf(self, Leaf::Variant(case.variant.index() as u32, case.name))
            }
            (placement, _) => {
                self.enclosed(self.case_opening(case), value, position, depth, |this, depth| {
                    this.tag(
                        case.tag.filter(|_| Self::SELF_DESCRIBING).map(|key| (key, case.name)),
                    );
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

    /// The opening of the object that holds the name of a variant, as serde's derive makes it.
    #[inline]
    fn case_opening(&self, case: &'static Case) -> Opening {
        match case.placement {
            _ if self.is_json() => Opening::Map(None),
            _ if case.tag.is_none() || !Self::SELF_DESCRIBING => {
                Opening::Variant(case.variant.index() as u32)
            }
            Placement::Under(_) => Opening::Record(2),
            Placement::Alone | Placement::Omitted => Opening::Record(1),
            Placement::BesideTag => match keyed_content(case) {
                Some(body) => self.opening(body, 1),
                None => Opening::Map(Some(1)),
            },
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

fn is_secret(value: Value<'_>, model: &Model) -> bool {
    value.flags().is_secret() || model.is_secret
}

/// The body that has the keys of a variant: its own, or that of the struct which it wraps.
fn keyed_content(case: &'static Case) -> Option<&'static Body> {
    let body = match case.body.content() {
        None => &case.body,
        Some(only) => match &only.node.model().layers().last()?.form {
            Form::Struct(body) if only.serde.is_none() => body,
            _ => return None,
        },
    };
    (case.serde.is_none() && body.arrangement == Arrangement::Keyed).then_some(body)
}

/// Passes a number, `bool` or `char` on as a leaf.
fn scalar(value: Value<'_>, write: impl FnOnce(Leaf<'_>) -> Outcome) -> Outcome {
    let (scalar, mut letter) = (value.0.scalar(), [0; 4]);
    let width = width(value.ty());
    write(match scalar.as_ref().ok_or_else(|| value.ty().is_not("a scalar"))? {
        &Scalar::Bool(value) => Leaf::Bool(value),
        Scalar::Char(value) => Leaf::Text(value.encode_utf8(&mut letter)),
        &Scalar::F32(value) => Leaf::F32(value),
        &Scalar::F64(value) => Leaf::F64(value),
        Scalar::Signed(wide) => {
            (*wide).try_into().map_or(Leaf::WideSigned(wide), |it| Leaf::Signed(it, width))
        }
        Scalar::Unsigned(wide) => {
            (*wide).try_into().map_or(Leaf::WideUnsigned(wide), |it| Leaf::Unsigned(it, width))
        }
    })
}

#[cold]
fn misplaced(value: Value<'_>, position: Position) -> Error {
    position.refusal(&format_args!("`{}`", value.ty()))
}
