//! From the wire model of a type to its tree.

use std::iter::repeat_n;
use std::mem;

use rtype::wire::{
    Arrangement, Body, Case, Form, Member, Model, Placement, Role, Side, Tagging, Variants,
};
use rtype::{Error, Kind, Segment, Type};

use crate::numbers::{LargeInteger, is_exact, is_kept_exact};
use crate::object::{Alternative, Part, Property, object};
use crate::rules::tags;
use crate::text::{doc_lines, literal};
use crate::tree::{Head, Tree, index, union, word};

/// The longest array that is spelled out as a tuple.
const LONGEST_TUPLE: usize = 32;

/// What a type looks like. Other types that need a declaration are only named in it.
pub(crate) struct Description {
    pub tree: Tree,
    pub large_integers: Vec<LargeInteger>,
    /// The types whose keys stand among those of others.
    pub merged: Vec<Type>,
}

/// The use of `ty`.
pub(crate) fn reference(ty: Type, side: Side) -> Result<Description, Error> {
    Describer::run(ty, side, Describer::expression)
}

/// The declaration of `ty`.
pub(crate) fn definition(ty: Type, side: Side) -> Result<Description, Error> {
    Describer::run(ty, side, |this, model| {
        let mut docs = doc_lines(ty.docs());
        if let Form::Struct(body) = model.form() {
            docs.extend(body.content().into_iter().flat_map(tags));
        }
        Ok(this.spelled_out(model)?.with_docs(docs))
    })
}

struct Describer {
    side: Side,
    /// The type, and then the Rust names of the variants and fields that lead to the current part.
    place: Vec<&'static str>,
    /// The types that are being spelled out, outermost first.
    open: Vec<Type>,
    /// The types whose keys are being added to the current object.
    flattened: Vec<Type>,
    /// Whether a rule keeps the current integer exact.
    is_kept_exact: bool,
    merged: Vec<Type>,
    large_integers: Vec<LargeInteger>,
}

impl Describer {
    fn run(
        ty: Type,
        side: Side,
        describe: impl FnOnce(&mut Self, &'static Model) -> Result<Tree, Error>,
    ) -> Result<Description, Error> {
        let mut this = Self {
            side,
            place: vec![ty.name()],
            open: Vec::new(),
            flattened: Vec::new(),
            is_kept_exact: false,
            merged: Vec::new(),
            large_integers: Vec::new(),
        };
        let tree = describe(&mut this, Model::of(ty, side))?;
        Ok(Description { tree, large_integers: this.large_integers, merged: this.merged })
    }

    fn at<R>(&mut self, name: &'static str, describe: impl FnOnce(&mut Self) -> R) -> R {
        self.place.push(name);
        let described = describe(self);
        self.place.pop();
        described
    }

    fn expression(&mut self, model: &'static Model) -> Result<Tree, Error> {
        let ty = model.ty();
        // A newtype under Go's tag or a rule is not what its declaration says.
        let is_plain = !model.is_under_go_tag() && !self.is_kept_exact;
        let tree = if is_declared(model) && is_plain || self.open.contains(&ty) {
            let arguments = ty.arguments().map(|it| reference(it, self.side).map(|it| it.tree));
            // An argument without a wire form can only be a marker.
            Head::Instance(ty).of(arguments.collect::<Result<Vec<_>, _>>().unwrap_or_default())
        } else {
            self.spelled_out(model)?
        };
        Ok(Head::Of(ty).of([tree]))
    }

    fn spelled_out(&mut self, model: &'static Model) -> Result<Tree, Error> {
        let outer = mem::take(&mut self.flattened);
        self.open.push(model.ty());
        let tree = self.form(model);
        self.open.pop();
        self.flattened = outer;
        if model.reads_null_as_empty() { tree.map(Tree::or_null) } else { tree }
    }

    fn form(&mut self, model: &'static Model) -> Result<Tree, Error> {
        if let Some(like) = model.described_as() {
            return self.expression(like);
        }
        if let Some(numbers) = model.discriminants().filter(|_| !model.takes_any_number()) {
            return Ok(union(numbers.map(|(variant, number)| {
                let is_exact = is_exact(number, number.unsigned_abs());
                let tree = word(number.to_string()).with_remark(variant.name());
                let tree = if is_exact { tree } else { self.large(model, tree) };
                tree.with_docs(doc_lines(variant.docs()))
            })));
        }
        Ok(match model.form() {
            Form::Scalar => match (model.ty().kind(), model.integer_range()) {
                (Kind::Bool, _) => word("boolean"),
                (Kind::Char, _) => word("string"),
                (_, Some((least, most))) if !is_exact(least, most) && !self.is_kept_exact => {
                    self.large(model, word("number"))
                }
                _ => word("number"),
            },
            Form::Numeral => word("number"),
            Form::Serde(_) if model.is_number() => word("number"),
            Form::Text | Form::Displayed => {
                match model.text_format().or(model.is_base64().then_some("base64")) {
                    Some(format) => word("string").with_remark(format),
                    None => word("string"),
                }
            }
            Form::Option(inner) | Form::Weak(inner) => self.expression(inner.model())?.or_null(),
            // The name of a proxy may be private.
            Form::Proxy(proxy) if is_declared(model) && !self.open.contains(&proxy.ty()) => {
                self.spelled_out(proxy.model())?
            }
            Form::Pointer(inner) | Form::Cell(inner) | Form::Proxy(inner) => {
                self.expression(inner.model())?
            }
            Form::Array(element, len) if *len <= LONGEST_TUPLE => {
                Head::Tuple(*len).of(repeat_n(self.expression(element.model())?, *len))
            }
            Form::Sequence(element) | Form::Array(element, _) => {
                Head::Array.of([self.expression(element.model())?])
            }
            Form::Map { key, value } => {
                let values = self.expression(value.model())?;
                Head::Object.of([Head::Index(self.signature(key.model())).of([values])])
            }
            Form::Struct(body) => self.body(body)?,
            Form::Enum(variants) => {
                let each = usable(variants).map(|case| {
                    let tree = self.at(case.variant().name(), |this| this.variant(variants, case));
                    Ok(tree?.with_docs(doc_lines(case.variant().docs())))
                });
                union(each.collect::<Result<Vec<_>, Error>>()?)
            }
            Form::Interface => Head::Object.of([index("string", word("unknown"))]),
            Form::Refused(error) => return Err(error.clone()),
            // Serde code, untyped data and raw JSON can be anything.
            _ => word("unknown"),
        })
    }

    fn large(&mut self, model: &Model, tree: Tree) -> Tree {
        self.large_integers.push(LargeInteger { place: self.place.join("."), ty: model.ty() });
        tree.with_remark(format!("{}, inexact past 2^53: use #[reflect(text)]", model.ty()))
    }

    /// What stands before the colon in the type of a map with such keys.
    fn signature(&self, key: &'static Model) -> String {
        let among = |names: Vec<String>| match names.is_empty() {
            true => "[key: string]".into(),
            false => format!("[key in {}]?", names.join(" | ")),
        };
        let numbered = key.layers().find(|it| it.discriminants().is_some());
        if let Some(numbers) = numbered.filter(|it| !it.takes_any_number()) {
            let numbers = numbers.discriminants().into_iter().flatten();
            return among(numbers.map(|(_, number)| literal(&number.to_string())).collect());
        }
        let key = key.innermost();
        match (key.form(), key.integer_range()) {
            (Form::Scalar, Some((least, most))) if is_exact(least, most) => "[key: number]".into(),
            // The digits of a large integer are not those of any number.
            (Form::Scalar, Some(_)) => "[key: `${number}`]".into(),
            (Form::Scalar, _) if key.ty().kind() == Kind::Bool => {
                among(vec![literal("false"), literal("true")])
            }
            (Form::Enum(variants), _)
                if usable(variants)
                    .all(|it| it.is_keyed_by_name() && !self.takes_any_name(variants, it)) =>
            {
                let names = usable(variants).filter(|it| it.is_unit()).flat_map(Case::names);
                among(names.map(literal).collect())
            }
            _ => "[key: string]".into(),
        }
    }

    /// A struct, or the content of a variant.
    fn body(&mut self, body: &'static Body) -> Result<Tree, Error> {
        match (body.arrangement(), body.content()) {
            (_, Some(only)) => self.member(only),
            (Arrangement::Keyed, _) => Ok(object(&self.keys_of_body(body)?)),
            (Arrangement::Positional, _) => {
                let members = Vec::from_iter(body.own());
                let required = members.iter().rposition(|it| it.is_required());
                let elements = members.iter().map(|member| self.member(member));
                let elements = elements.collect::<Result<Vec<_>, _>>()?;
                Ok(Head::Tuple(required.map_or(0, |last| last + 1)).of(elements))
            }
            _ => Ok(word("null")),
        }
    }

    fn member(&mut self, member: &'static Member) -> Result<Tree, Error> {
        let field = member.field();
        let model = match member.described_as() {
            Some(like) => like,
            None if member.has_serde_code() => return Ok(word("unknown")),
            None if member.is_quoted() => return Ok(quoted(field.ty())),
            None => member.model(),
        };
        let outer = self.is_kept_exact;
        self.is_kept_exact |= !member.has_serde_code() && is_kept_exact(member);
        let tree = self.at(field.name(), |this| this.expression(model));
        self.is_kept_exact = outer;
        tree.map_err(|error| error.within(Segment::field(member.key())))
    }

    fn variant(&mut self, variants: &Variants, case: &'static Case) -> Result<Tree, Error> {
        if case.is_untagged() {
            self.content(case)
        } else if case.is_keyed_by_name() && self.takes_any_name(variants, case) {
            Ok(word("string"))
        } else if case.is_bare_name() {
            Ok(names(case))
        } else {
            Ok(object(&self.keys_of_case(variants, case)?))
        }
    }

    fn content(&mut self, case: &'static Case) -> Result<Tree, Error> {
        match case.described_as() {
            Some(like) => self.expression(like),
            None if case.has_serde_code() => Ok(word("unknown")),
            None => self.body(case.body()),
        }
    }

    fn takes_any_name(&self, variants: &Variants, case: &Case) -> bool {
        let is_other = variants.other().is_some_and(|other| other.variant() == case.variant());
        self.side == Side::Read && (is_other || variants.is_identifier() && !case.is_unit())
    }

    fn keys_of_case(
        &mut self,
        variants: &Variants,
        case: &'static Case,
    ) -> Result<Vec<Part>, Error> {
        let mut parts = Vec::from_iter(case.tag().map(|it| Part::property(it, true, names(case))));
        match case.placement() {
            Placement::Omitted => {}
            Placement::Under(_) => {
                let is_adjacent = matches!(variants.tagging(), Tagging::Adjacent { .. });
                let is_required =
                    !(is_adjacent && self.side == Side::Read && case.may_lack_content());
                let value = self.content(case)?;
                parts.extend(under_any(case.content_keys(), is_required, &[], &value));
            }
            _ if case.has_serde_code() => parts.extend(self.keys_like(case.described_as())?),
            _ => parts.extend(self.keys_of_body(case.body())?),
        }
        Ok(parts)
    }

    fn keys_of_body(&mut self, body: &'static Body) -> Result<Vec<Part>, Error> {
        match (body.arrangement(), body.content()) {
            (_, Some(only)) => return self.keys_of_part(only),
            (Arrangement::Positional, _) => return Ok(has_no_keys(body.title())),
            _ => {}
        }
        let is_written = self.side == Side::Write;
        let tag = |(key, name)| Part::property(key, is_written, word(literal(name)));
        let mut parts = Vec::from_iter(body.tag().map(tag));
        for member in body.own() {
            let docs = [doc_lines(member.field().docs()), tags(member)].concat();
            let value = self.member(member)?;
            parts.extend(under_any(member.names(), member.is_required(), &docs, &value));
        }
        for part in body.parts() {
            let keys = self.keys_of_part(part);
            parts.extend(keys.map_err(|error| error.within(Segment::field(part.key())))?);
        }
        Ok(parts)
    }

    fn keys_of_part(&mut self, part: &'static Member) -> Result<Vec<Part>, Error> {
        self.merged.extend([part.field().ty(), part.model().innermost().ty()]);
        let keys = self.at(part.field().name(), |this| match part.role() {
            Role::Inlined(body) => this.keys_of_body(body),
            _ if part.has_serde_code() => this.keys_like(part.described_as()),
            _ => this.keys_of_value(part.described_as().unwrap_or(part.model())),
        })?;
        let may_be_absent = match part.role() {
            Role::Inlined(_) => !part.is_required(),
            _ => self.side == Side::Write && part.may_be_omitted(),
        };
        Ok(if may_be_absent { optional(keys) } else { keys })
    }

    /// The keys that serde code handles.
    fn keys_like(&mut self, like: Option<&'static Model>) -> Result<Vec<Part>, Error> {
        like.map_or_else(|| Ok(vec![Part::anything()]), |like| self.keys_of_value(like))
    }

    fn keys_of_value(&mut self, model: &'static Model) -> Result<Vec<Part>, Error> {
        if self.flattened.contains(&model.ty()) {
            return Ok(vec![Part::anything()]);
        }
        self.flattened.push(model.ty());
        self.merged.push(model.ty());
        let keys = self.keys_of_form(model);
        self.flattened.pop();
        keys
    }

    fn keys_of_form(&mut self, model: &'static Model) -> Result<Vec<Part>, Error> {
        Ok(match model.form() {
            Form::Struct(body) => self.keys_of_body(body)?,
            Form::Enum(variants) => {
                let each = usable(variants).map(|case| {
                    let variant = case.variant();
                    let parts =
                        self.at(variant.name(), |this| this.keys_of_case(variants, case))?;
                    Ok(Alternative { docs: doc_lines(variant.docs()), parts })
                });
                vec![Part::Choice(each.collect::<Result<_, Error>>()?)]
            }
            Form::Pointer(inner) | Form::Cell(inner) | Form::Proxy(inner) => {
                self.keys_of_value(inner.model())?
            }
            Form::Option(inner) | Form::Weak(inner) => optional(self.keys_of_value(inner.model())?),
            Form::Map { value, .. } => vec![Part::Rest(self.expression(value.model())?)],
            Form::Serde(_) => self.keys_like(model.described_as())?,
            Form::Untyped | Form::Raw | Form::Interface => vec![Part::anything()],
            Form::Refused(error) => return Err(error.clone()),
            _ => has_no_keys(model.ty()),
        })
    }
}

/// Whether it has a declaration under its name. A type takes over that of its proxy.
fn is_declared(model: &'static Model) -> bool {
    let is_proxy = |it: &&Model| matches!(it.form(), Form::Proxy(_));
    let is_named = |it: &Model| {
        matches!(it.form(), Form::Struct(_) | Form::Enum(_)) && it.ty().kind() != Kind::Tuple
    };
    model.discriminants().is_some() || model.layers().find(|it| !is_proxy(it)).is_some_and(is_named)
}

fn usable(variants: &Variants) -> impl Iterator<Item = &Case> {
    variants.cases().iter().filter(|case| !case.is_skipped())
}

fn names(case: &Case) -> Tree {
    union(case.names().map(|name| word(literal(name))))
}

/// A value that goes by any one of `keys`.
fn under_any(
    keys: impl Iterator<Item = &'static str>,
    is_required: bool,
    docs: &[String],
    value: &Tree,
) -> Vec<Part> {
    let property = |key| Property { key, is_required, docs: docs.to_vec(), value: value.clone() };
    let parts = Vec::from_iter(keys.map(property).map(Part::Property));
    match is_required && parts.len() > 1 {
        true => vec![Part::one_of(parts.into_iter().map(|part| vec![part]))],
        false => parts,
    }
}

fn optional(keys: Vec<Part>) -> Vec<Part> {
    let may_be_empty = |part: &Part| match part {
        Part::Property(property) => !property.is_required,
        part => matches!(part, Part::Rest(_)),
    };
    if keys.iter().all(may_be_empty) { keys } else { vec![Part::one_of([keys, Vec::new()])] }
}

fn has_no_keys(what: impl std::fmt::Display) -> Vec<Part> {
    let reason = format!("{what} has no keys, so it cannot be flattened or stand beside a tag");
    vec![Part::Impossible(reason)]
}

/// Go's `string` option.
fn quoted(ty: Type) -> Tree {
    match (ty.kind(), ty.element()) {
        (Kind::Pointer, Ok(target)) => quoted(target),
        (Kind::Option, _) => word("string").or_null(),
        _ => word("string"),
    }
}
