//! JSON Patch, RFC 6902, and its pointers, RFC 6901.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use super::object::Object;
use super::overlay::{Content, Overlay, require_depth};
use super::part::{Part, Presence, Reading};
use super::text::Text;
use super::{Context, placed};
use crate::depth::require_stack;
use crate::error::{error, suggest};
use crate::json;
use crate::{Any, Error, Segment, Type};

/// The bytes of JSON that one patch may copy, or test beyond those that it spells out. Each `copy`
/// can double a document.
const MOST_COPIED: usize = 16 << 20;

const NAMES: [&str; 6] = ["add", "remove", "replace", "move", "copy", "test"];

pub(super) fn apply<'h>(
    context: Context<'h, '_>,
    document: &mut Overlay<'h>,
    mut patch: Overlay<'h>,
) -> Result<(), Error> {
    patch.unfold(context)?;
    let Content::Array(operations) = patch.content else {
        return Err(placed(error!(Invalid, "expected an array of operations"), patch.at));
    };
    let mut patching = Patching { context, document, copied: 0 };
    operations.nodes().try_for_each(|operation| {
        let mut operation = operation?.into_owned();
        operation.unfold(context)?;
        match operation.content {
            Content::Object(members) => patching.perform(Operation(members)),
            _ => Err(error!(Invalid, "expected an operation, which is an object")),
        }
        .map_err(|error| placed(error, operation.at))
    })
}

struct Operation<'h>(Box<Object<'h>>);

impl<'h> Operation<'h> {
    fn member(&mut self, name: &str) -> Result<Overlay<'h>, Error> {
        let node = self.0.entries.get_mut(name).and_then(|entry| entry.node.take());
        node.ok_or_else(|| error!(Invalid, "this operation needs the key `{name}`"))
    }

    fn string(&mut self, name: &str) -> Result<(String, Option<usize>), Error> {
        let node = self.member(name)?;
        let not_text = || placed(error!(Invalid, "expected a string for `{name}`"), node.at);
        Ok((node.string().ok_or_else(not_text)?, node.at))
    }

    fn pointer(&mut self, name: &str) -> Result<Pointer, Error> {
        let (text, at) = self.string(name)?;
        let malformed = |reason| Err(placed(error!(Invalid, "{reason}"), at));
        if !text.is_empty() && !text.starts_with('/') {
            return malformed("a pointer is empty or starts with `/`");
        }
        if text.split('~').skip(1).any(|rest| !rest.starts_with(['0', '1'])) {
            return malformed("in a pointer, write `~` as `~0` and `/` as `~1`");
        }
        require_depth(text.matches('/').count()).map_err(|error| placed(error, at))?;
        let unescape = |token: &str| token.replace("~1", "/").replace("~0", "~");
        Ok(Pointer { tokens: text.split('/').skip(1).map(unescape).collect(), at })
    }
}

struct Pointer {
    tokens: Vec<String>,
    at: Option<usize>,
}

/// What happens at the end of a pointer.
#[derive(Clone, Copy)]
enum Access {
    Read,
    /// With the height of what is put there.
    Write(usize),
}

struct Patching<'d, 'h, 'outer> {
    context: Context<'h, 'outer>,
    document: &'d mut Overlay<'h>,
    copied: usize,
}

impl<'h> Patching<'_, 'h, '_> {
    fn perform(&mut self, mut operation: Operation<'h>) -> Result<(), Error> {
        let (context, (name, name_at)) = (self.context, operation.string("op")?);
        if !NAMES.contains(&name.as_str()) {
            let hint = suggest::hint(&name, NAMES);
            return Err(placed(error!(Invalid, "there is no such operation{hint}"), name_at));
        }
        let path = operation.pointer("path")?;
        match name.as_str() {
            "add" => self.add(&path, operation.member("value")?),
            "remove" => self.remove(&path).map(drop),
            "replace" => {
                let value = operation.member("value")?;
                self.visit(&path, path.tokens.len(), Access::Write(0), |old| {
                    *old = Overlay {
                        is_secret: old.is_secret,
                        replaces: old.home.or(old.replaces),
                        ..value.over(old)
                    };
                    Ok(())
                })
            }
            "move" => {
                let from = operation.pointer("from")?;
                // Only a key can move onto itself to any effect: it goes to the end of its object.
                if path.tokens == from.tokens && !self.is_key(&from)? {
                    self.visit(&from, from.tokens.len(), Access::Read, |_| Ok(()))
                } else if path.tokens != from.tokens && path.tokens.starts_with(&from.tokens) {
                    Err(placed(error!(Invalid, "a value cannot move into itself"), path.at))
                } else {
                    let value = self.remove(&from)?;
                    self.add(&path, value)
                }
            }
            "copy" => {
                let from = operation.pointer("from")?;
                let (value, len) = self.visit(&from, from.tokens.len(), Access::Read, |node| {
                    let text = Text::of(context, node)?;
                    let len = text.cost();
                    let copy = match node.origin.filter(|_| !node.is_changed) {
                        Some(part) => Overlay::typed(Part { is_copy: true, ..part }, 0),
                        None => Overlay::text(text.json.into(), None),
                    };
                    Ok((Overlay { is_secret: text.has_secret, ..copy }, len))
                })?;
                self.charge(len)?;
                self.add(&path, value)
            }
            _ => {
                let untyped = |text: &Text| {
                    let reading = || Reading::plain(Type::of::<Any>());
                    let read = reading().decode(context.decoder, &with_exact_numbers(&text.json));
                    // An error is about the text as it was given.
                    read.or_else(|error| text.decode(context, reading()).and(Err(error)))?
                        .take::<Any>()
                };
                let spelled = Text::of(context, &operation.member("value")?)?;
                let expected = untyped(&spelled)?;
                let cost = self.visit(&path, path.tokens.len(), Access::Read, |node| {
                    let text = Text::of(context, node)?;
                    let differs =
                        || error!(Conflict, "the value is not the one that the test expects");
                    let is_equal = are_equal(&untyped(&text)?, &expected);
                    require_stack()?;
                    is_equal.then(|| text.cost()).ok_or_else(differs)
                })?;
                // The same value may be spelled a little longer in the target.
                self.charge(cost.saturating_sub(2 * spelled.cost()))
            }
        }
    }

    /// Whether `pointer` leads to an entry of an object.
    fn is_key(&mut self, pointer: &Pointer) -> Result<bool, Error> {
        let (context, Some(len)) = (self.context, pointer.tokens.len().checked_sub(1)) else {
            return Ok(false);
        };
        self.visit(pointer, len, Access::Read, |owner| {
            owner.unfold(context).map(|()| matches!(owner.content, Content::Object(_)))
        })
    }

    fn charge(&mut self, cost: usize) -> Result<(), Error> {
        self.copied += cost;
        if self.copied > MOST_COPIED {
            return Err(error!(TooLarge, "a patch may copy or test at most {MOST_COPIED} bytes"));
        }
        Ok(())
    }

    /// Calls `then` on the node that the first `len` tokens lead to.
    fn visit<R>(
        &mut self,
        pointer: &Pointer,
        len: usize,
        access: Access,
        then: impl FnOnce(&mut Overlay<'h>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let (mut node, mut way) = (&mut *self.document, Vec::new());
        let locate =
            |error: Error, way: Vec<Segment>| placed(error.within_all(way.into_iter()), pointer.at);
        for (depth, token) in pointer.tokens[..len].iter().enumerate() {
            let mut height = pointer.tokens.len() - depth;
            let unfolded = node.unfold(self.context);
            if let Access::Write(below) = access {
                node.touch(pointer.at);
                height += below;
            }
            node.height = node.height.max(height);
            let is_secret = node.is_secret;
            let (segment, child) = match unfolded.and_then(|()| child(self.context, node, token)) {
                Ok(found) => found,
                Err(error) => return Err(locate(error.hidden_if(is_secret), way)),
            };
            way.push(if is_secret && !matches!(segment, Segment::Field(_)) {
                Segment::SECRET_KEY
            } else {
                segment
            });
            child.is_secret |= is_secret;
            node = child;
        }
        then(node).map_err(|error| locate(error, way))
    }

    /// Calls `then` on the unfolded array or object that holds what `pointer` leads to.
    fn edit<R>(
        &mut self,
        pointer: &Pointer,
        height: usize,
        then: impl FnOnce(&mut Overlay<'h>, &str) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let Some((last, way)) = pointer.tokens.split_last() else {
            return Err(placed(
                error!(Invalid, "the whole document cannot be removed"),
                pointer.at,
            ));
        };
        let context = self.context;
        require_depth(pointer.tokens.len() + height)?;
        self.visit(pointer, way.len(), Access::Write(height), |owner| {
            owner.unfold(context)?;
            owner.touch(pointer.at);
            owner.height = owner.height.max(height + 1);
            then(owner, last).map_err(|error| owner.redact(error))
        })
    }

    fn add(&mut self, pointer: &Pointer, mut value: Overlay<'h>) -> Result<(), Error> {
        (value.home, value.replaces, value.at) = (None, None, value.at.or(pointer.at));
        if pointer.tokens.is_empty() {
            *self.document = value;
            return Ok(());
        }
        let context = self.context;
        self.edit(pointer, value.height, |owner, last| {
            match &mut owner.content {
                Content::Object(object) => {
                    let entry = object.name(context, String::from(last).into(), pointer.at)?;
                    entry.node = Some(entry.node.iter().fold(value, Overlay::over));
                }
                Content::Array(elements) if last == "-" => elements.push(value),
                Content::Array(elements) => {
                    elements.insert(index(last, elements.len(), true)?, value);
                }
                _ => return Err(has_no_parts()),
            }
            Ok(())
        })
    }

    fn remove(&mut self, pointer: &Pointer) -> Result<Overlay<'h>, Error> {
        let context = self.context;
        self.edit(pointer, 0, |owner, last| {
            child(context, owner, last)?;
            let removed = match &mut owner.content {
                Content::Array(elements) => {
                    Some(elements.remove(index(last, elements.len(), false)?)?)
                }
                Content::Object(object) => {
                    object.name(context, String::from(last).into(), pointer.at)?.node.take()
                }
                _ => None,
            };
            let removed = removed.ok_or_else(has_no_parts)?;
            Ok(Overlay { is_secret: removed.is_secret || owner.is_secret, ..removed })
        })
    }
}

fn child<'n, 'h>(
    context: Context<'h, '_>,
    node: &'n mut Overlay<'h>,
    token: &str,
) -> Result<(Segment, &'n mut Overlay<'h>), Error> {
    match &mut node.content {
        Content::Array(elements) => {
            let index = index(token, elements.len(), false)?;
            Ok((Segment::Index(index), elements.get_mut(index)?))
        }
        Content::Object(object) => {
            let segment = object.segment(token);
            let entry = object.get_mut(context, token)?;
            match entry
                .filter(|it| it.presence == Presence::Written)
                .and_then(|it| it.node.as_mut())
            {
                Some(child) => Ok((segment, child)),
                None => Err(error!(NotFound, "the object has no such key").within(segment)),
            }
        }
        _ => Err(has_no_parts()),
    }
}

fn index(token: &str, len: usize, may_be_end: bool) -> Result<usize, Error> {
    let is_plain = token.bytes().all(|byte| byte.is_ascii_digit())
        && (token == "0" || !token.starts_with('0'));
    match token.parse::<usize>().ok().filter(|_| is_plain) {
        Some(index) if index < len + usize::from(may_be_end) => Ok(index),
        Some(index) => {
            Err(error!(NotFound, "index {index} is out of range for an array of length {len}"))
        }
        None => Err(error!(
            NotFound,
            "expected the index of an element, in digits without leading zeros"
        )),
    }
}

fn has_no_parts() -> Error {
    error!(NotFound, "the pointer goes on past this value, which is no array or object")
}

/// Turns the numbers in well-formed JSON into strings, which are equal where the numbers are.
///
/// `[1.50, "a"]` becomes `["n15e-1", "sa"]`. The first letter keeps numbers and strings apart.
fn with_exact_numbers(mut json: &str) -> String {
    let mut exact = String::new();
    while let Some(start) = json.find(|c: char| matches!(c, '"' | '-' | '0'..='9')) {
        exact.push_str(&json[..start]);
        json = &json[start..];
        let len = match json.strip_prefix('"') {
            Some(string) => {
                let mut is_escaped = false;
                let is_end = |c| {
                    !core::mem::replace(&mut is_escaped, false) && {
                        is_escaped = c == '\\';
                        c == '"'
                    }
                };
                let len = string.find(is_end).map_or(string.len(), |end| end + 1);
                exact.extend(["\"s", &string[..len]]);
                len + 1
            }
            None => {
                let is_other = |c: char| !c.is_ascii_digit() && !"+-.eE".contains(c);
                let len = json.find(is_other).unwrap_or(json.len());
                exact.extend(["\"n", &normalized(&json[..len]), "\""]);
                len
            }
        };
        json = &json[len..];
    }
    exact + json
}

/// The sign, the significant digits and the exponent of a number.
fn normalized(number: &str) -> String {
    let (digits, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let (sign, digits) = digits.split_at(usize::from(digits.starts_with('-')));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let digits = [whole, fraction].concat();
    let shift = digits.trim_end_matches('0').len() as i128 - whole.len() as i128;
    match (digits.trim_matches('0'), exponent.parse::<i64>()) {
        ("", _) => "0".into(),
        (digits, Ok(exponent)) => alloc::format!("{sign}{digits}e{}", i128::from(exponent) - shift),
        _ => number.into(),
    }
}

/// Equality of untyped JSON, in which the order of keys does not count.
fn are_equal(a: &Any, b: &Any) -> bool {
    if require_stack().is_err() {
        return false;
    }
    let (a, b) = (a.value(), b.value());
    if let (Ok(a), Ok(b)) = (a.downcast::<Vec<Any>>(), b.downcast::<Vec<Any>>()) {
        return a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_equal(a, b));
    }
    if let (Ok(a), Ok(b)) = (a.downcast::<json::Object>(), b.downcast::<json::Object>()) {
        let is_in_b = |(key, a)| b.get(key).is_some_and(|b| are_equal(a, b));
        return a.len() == b.len() && a.iter().all(is_in_b);
    }
    a.deep_eq(b).unwrap_or(false)
}
