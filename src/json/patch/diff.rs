//! The differences between two values, written as a JSON Patch.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::node::{Content, Node, Object, in_order, require_depth};
use super::part::Part;
use super::row::Row;
use super::text::Text;
use super::{Context, Format};
use crate::json::{self, DECODER};
use crate::ops::align::align;
use crate::ops::holds::Holds;
use crate::{Error, Segment, Value};

/// The JSON Patch (RFC 6902) that turns the JSON of `old` into that of `new`.
///
/// Each is a reference to anything reflected, or a [`Value`]. Like all JSON, the patch carries
/// secrets as they are. A set is replaced as a whole, since its order means nothing.
///
/// ```
/// let (mut old, new) = (vec![1, 2], vec![0, 1, 2]);
/// let patch = rtype::json::diff(&old, &new)?;
/// assert_eq!(patch, r#"[{"op":"add","path":"/0","value":0}]"#);
/// rtype::json::patch(&mut old, &patch)?;
/// assert_eq!(old, new);
/// # Ok::<(), rtype::Error>(())
/// ```
///
/// # Errors
///
/// Those of an [`Encoder`](json::Encoder).
pub fn diff<'v>(old: impl Into<Value<'v>>, new: impl Into<Value<'v>>) -> Result<String, Error> {
    let (old, new) = (old.into(), new.into());
    Holds::scope(|holds| {
        let context = Context { holds, decoder: DECODER, format: Format::Operations };
        let mut writer =
            Writer { context, pointer: String::new(), depth: 0, operations: Vec::new() };
        let node = |value| Node::typed(Part::plain(value), 0);
        writer.nodes(node(old), node(new))?;
        Ok(format!("[{}]", writer.operations.join(",")))
    })
}

struct Writer<'h, 'outer> {
    context: Context<'h, 'outer>,
    pointer: String,
    depth: usize,
    operations: Vec<String>,
}

impl<'h> Writer<'h, '_> {
    fn write(&mut self, name: &str, value: Option<&str>) -> Result<(), Error> {
        let path = json::to_string(&self.pointer)?;
        let value = value.map(|value| format!(r#","value":{value}"#)).unwrap_or_default();
        self.operations.push(format!(r#"{{"op":"{name}","path":{path}{value}}}"#));
        Ok(())
    }

    fn text(&self, node: &Node<'h>) -> Result<String, Error> {
        Text::of(self.context, node).map(|text| text.json)
    }

    fn nodes(&mut self, mut old: Node<'h>, mut new: Node<'h>) -> Result<(), Error> {
        if require_depth(self.depth + 1).is_ok() {
            old.unfold_typed(self.context)?;
            new.unfold_typed(self.context)?;
        }
        match (&mut old.content, &mut new.content) {
            (Content::Object(old), Content::Object(new)) => self.objects(old, new),
            (Content::Array(old), Content::Array(new)) => self.arrays(old, new),
            _ => self.wholes(&old, &new),
        }
        .map_err(|error| old.discreet(new.discreet(error)))
    }

    fn wholes(&mut self, old: &Node<'h>, new: &Node<'h>) -> Result<(), Error> {
        let (before, after) = (self.text(old)?, self.text(new)?);
        let differ_only_in_order = || match (old.origin, new.origin) {
            (Some(old), Some(new)) if before.starts_with(['[', '{']) => {
                self.context.holds.are_same(old.value, new.value).unwrap_or(false)
            }
            _ => false,
        };
        if before == after || differ_only_in_order() {
            return Ok(());
        }
        self.write("replace", Some(&after))
    }

    /// Compares, adds or removes the part that `token` leads to.
    fn step(
        &mut self,
        token: &str,
        old: Option<&Node<'h>>,
        new: Option<&Node<'h>>,
    ) -> Result<(), Error> {
        let len = self.pointer.len();
        self.pointer += &format!("/{}", token.replace('~', "~0").replace('/', "~1"));
        self.depth += 1;
        match (old, new) {
            (Some(old), Some(new)) => self.nodes(old.clone(), new.clone()),
            (None, Some(new)) => self.write("add", Some(&self.text(new)?)),
            (_, None) => self.write("remove", None),
        }?;
        self.depth -= 1;
        self.pointer.truncate(len);
        Ok(())
    }

    fn objects(&mut self, old: &Object<'h>, new: &Object<'h>) -> Result<(), Error> {
        let had = |key| old.entries.get(key).is_some_and(|entry| entry.visible().is_some());
        for (key, _, node) in in_order(old.iter()) {
            let other = new.entries.get(key).and_then(|entry| entry.visible());
            self.step(key, Some(node), other).map_err(|error| error.within(old.segment(key)))?;
        }
        for (key, _, node) in in_order(new.iter().filter(|(key, _)| !had(*key))) {
            self.step(key, None, Some(node)).map_err(|error| error.within(new.segment(key)))?;
        }
        Ok(())
    }

    fn arrays(&mut self, old: &Row<Box<Node<'h>>>, new: &Row<Box<Node<'h>>>) -> Result<(), Error> {
        let [old, new] = [old, new].map(|row| Vec::from_iter(row.iter().map(Box::as_ref)));
        let values = |nodes: &[&Node<'h>]| -> Vec<_> {
            nodes.iter().filter_map(|node| Some(node.origin?.value)).collect()
        };
        let mut now = 0;
        for (a, b) in align(self.context.holds, &values(&old), &values(&new)) {
            let (a, b) = (a.map(|at| old[at]), b.map(|at| new[at]));
            self.step(&format!("{now}"), a, b).map_err(|it| it.within(Segment::Index(now)))?;
            now += usize::from(b.is_some());
        }
        Ok(())
    }
}
