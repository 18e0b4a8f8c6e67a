//! Declared rules, and the ranges of numbers that they narrow.
//!
//! A field with a rule is spelled out down to the value that the rule is about. So `range = 1..`
//! on an `Option<Percent>`, where `Percent` has `range = ..=100` on its `u8`, is one schema: an
//! integer from 1 to 100, or null.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::mem::discriminant;
use core::ops::Bound;

use super::generator::{Generator, MOST_LAYERS};
use super::keys::choice;
use super::strict;
use super::values::nullable;
use crate::json::Object;
use crate::wire::{Form, Member, Model};
use crate::{Any, Error, Kind, Number, Rule};

/// One end of a range.
#[derive(Clone, Copy)]
struct End {
    number: Number,
    is_excluded: bool,
}

/// What all the rules about one value demand together.
#[derive(Clone, Default)]
pub(super) struct Limits {
    lower: Option<End>,
    upper: Option<End>,
    shortest: usize,
    longest: Option<usize>,
    patterns: Vec<&'static str>,
}

impl Limits {
    fn add(&mut self, rule: Rule) {
        match rule {
            Rule::Range { min, max } => {
                narrow(&mut self.lower, min, Ordering::Greater);
                narrow(&mut self.upper, max, Ordering::Less);
            }
            Rule::Len { min, max } => {
                self.shortest = self.shortest.max(min);
                self.longest = self.longest.into_iter().chain(max).min();
            }
            Rule::Pattern(pattern) if !self.patterns.contains(&pattern) => {
                self.patterns.push(pattern);
            }
            _ => {}
        }
    }

    fn within(mut self, min: Number, max: Number) -> Self {
        self.add(Rule::Range { min: Bound::Included(min), max: Bound::Included(max) });
        self
    }

    /// Whether the ends of the range are in order.
    fn is_possible(&self) -> bool {
        self.lower
            .zip(self.upper)
            .is_none_or(|(a, b)| a.number.compare(b.number) != Some(Ordering::Greater))
    }

    fn number(&self, ty: &'static str) -> Object {
        let mut schema = object! { "type": ty };
        let ends = [
            (self.lower, ["minimum", "exclusiveMinimum"]),
            (self.upper, ["maximum", "exclusiveMaximum"]),
        ];
        for (end, keywords) in ends {
            let Some(End { number, is_excluded }) = end else { continue };
            let number = match number {
                Number::Signed(number) => Any::new(number),
                Number::Unsigned(number) => Any::new(number),
                Number::Float(number) if number.is_finite() => Any::new(number),
                Number::Float(_) => continue,
            };
            schema.insert(keywords[usize::from(is_excluded)], number);
        }
        schema
    }

    fn lengths(&self, [least, most]: [&'static str; 2]) -> Object {
        let least = (self.shortest > 0).then(|| (least, Any::new(self.shortest)));
        least.into_iter().chain(self.longest.map(|len| (most, Any::new(len)))).collect()
    }

    fn text(&self) -> Object {
        let mut schema = self.lengths(["minLength", "maxLength"]);
        let patterns = self.patterns.iter().map(|&pattern| object! { "pattern": pattern });
        if !self.patterns.is_empty() {
            schema.extend(choice("allOf", patterns.collect()));
        }
        schema
    }
}

/// Moves `end` to `bound` if that lies `inward` of it.
fn narrow(end: &mut Option<End>, bound: Bound<Number>, inward: Ordering) {
    let (Bound::Included(number) | Bound::Excluded(number)) = bound else { return };
    let is_excluded = matches!(bound, Bound::Excluded(_));
    let is_narrower = end.is_none_or(|end| match number.compare(end.number) {
        Some(Ordering::Equal) | None => is_excluded,
        Some(order) => order == inward,
    });
    if is_narrower {
        *end = Some(End { number, is_excluded });
    }
}

/// The value that rules are about, and what the options, pointers and newtypes around it add.
struct Subject {
    model: &'static Model,
    limits: Limits,
    is_nullable: bool,
    is_secret: bool,
    docs: Option<&'static str>,
}

impl Subject {
    /// `None` if the wire form is not the value's own, so that a rule says nothing about it.
    fn inside(mut model: &'static Model, rules: impl Iterator<Item = Rule>) -> Option<Self> {
        let mut limits = Limits::default();
        rules.for_each(|rule| limits.add(rule));
        let (mut is_nullable, mut is_secret, mut docs) = (false, false, None);
        for _ in 0..MOST_LAYERS {
            is_secret |= model.is_secret();
            docs = docs.or(model.ty().docs());
            is_nullable |= matches!(model.form(), Form::Option(_));
            model = match model.form() {
                Form::Option(inner) | Form::Pointer(inner) | Form::Cell(inner) => inner.model(),
                Form::Struct(body) => {
                    let only = body.content().filter(|only| has_own_form(only))?;
                    only.field().rules().for_each(|rule| limits.add(rule));
                    is_secret |= only.field().is_secret();
                    only.model()
                }
                Form::Scalar
                | Form::Text
                | Form::Sequence(_)
                | Form::Array(..)
                | Form::Map { .. } => {
                    return Some(Self { model, limits, is_nullable, is_secret, docs });
                }
                _ => return None,
            };
        }
        None
    }
}

fn has_own_form(member: &Member) -> bool {
    !member.has_serde_code() && !member.is_quoted()
}

/// What the newtypes around the text of a map's key declare, if anything.
pub(super) fn of_key(key: &'static Model) -> Option<Object> {
    Some(Subject::inside(key, core::iter::empty())?.limits.text()).filter(|it| !it.is_empty())
}

impl Generator<'_> {
    pub(super) fn with_rules(&mut self, member: &'static Member) -> Result<Object, Error> {
        let subject = Subject::inside(member.model(), member.field().rules());
        match subject.filter(|_| has_own_form(member)) {
            Some(subject) => {
                let plain = self.secret_if(subject.is_secret, |this| {
                    // A description tells what the elements of the collection are.
                    let like = member.described_as().map(Model::innermost);
                    let like = like
                        .filter(|it| discriminant(it.form()) == discriminant(subject.model.form()));
                    this.value(like.unwrap_or(subject.model))
                });
                self.limited(plain?, subject)
            }
            None if self.is_strict => Err(strict::cannot_state_rule()),
            None => self.without_rules(member),
        }
    }

    fn limited(&self, mut schema: Object, subject: Subject) -> Result<Object, Error> {
        let Subject { model, mut limits, .. } = subject;
        // Repeats count as items, and not as members of the set.
        let must_be_unique = model.ty().kind() == Kind::Set && limits.shortest > 1;
        if self.is_strict && (must_be_unique || limits.patterns.len() > 1) {
            return Err(strict::cannot_state_rule());
        }
        // Under Go's tag, null is an empty list or map.
        if model.reads_null_as_empty() && limits.shortest > 0 {
            let ty = if model.ty().kind() == Kind::Map { "object" } else { "array" };
            schema.insert("type", Any::new(ty));
        }
        if let &Form::Array(_, len) = model.form() {
            limits.add(Rule::Len { min: len, max: Some(len) });
        }
        match model.form() {
            Form::Scalar => schema = self.scalar(model, limits),
            Form::Text => schema.extend(limits.text()),
            Form::Map { .. } => schema.extend(limits.lengths(["minProperties", "maxProperties"])),
            _ => schema.extend(limits.lengths(["minItems", "maxItems"])),
        }
        schema.extend(must_be_unique.then(|| ("uniqueItems", Any::new(true))));
        let schema = if subject.is_nullable { nullable(schema) } else { schema };
        Ok(self.described(schema, subject.docs))
    }

    pub(super) fn scalar(&self, model: &Model, limits: Limits) -> Object {
        let (least, most) = match (model.ty().kind(), model.integer_range()) {
            (_, Some(range)) => range,
            (Kind::Bool, _) => return object! { "type": "boolean" },
            (Kind::Char, _) => return object! { "type": "string", "minLength": 1, "maxLength": 1 },
            (Kind::F32, _) if self.is_strict => {
                let most = f64::from(f32::MAX);
                return limits.within(Number::Float(-most), Number::Float(most)).number("number");
            }
            _ => return limits.number("number"),
        };
        let (least, most) = (Number::Signed(least), Number::Unsigned(most));
        let has_gap = model.ty().kind().is_signed() && model.excludes_zero();
        if has_gap && self.is_strict {
            let halves = [(least, Number::Signed(-1)), (Number::Signed(1), most)];
            let halves = halves.map(|(least, most)| limits.clone().within(least, most));
            let possible = halves.iter().filter(|half| half.is_possible());
            return choice("anyOf", possible.map(|half| half.number("integer")).collect());
        }
        let mut schema = limits.within(least, most).number("integer");
        schema.extend(has_gap.then(|| ("not", Any::new(object! { "const": 0 }))));
        schema
    }
}
