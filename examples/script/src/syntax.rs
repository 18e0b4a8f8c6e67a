//! Assignments to a part of what a method returns, which Rhai's parser refuses.
//!
//! It does take an index there, so `world.find_mut("a").hp = 1` is compiled as
//! `world[method_call("find_mut", ["a"])].hp = 1`, and the indexer makes the call.

use rhai::{AST, Array, Engine, ParseError, ParseErrorType, Position};

pub(crate) const METHOD_CALL: &str = "method_call";

/// A method's name and arguments, as an index.
#[derive(Clone)]
pub(crate) struct MethodCall(pub(crate) String, pub(crate) Array);

pub(crate) fn compile(engine: &Engine, source: &str) -> Result<AST, ParseError> {
    let mut source = source.to_owned();
    loop {
        source = match engine.compile(&source) {
            Err(error) if matches!(*error.0, ParseErrorType::AssignmentToInvalidLHS(_)) => {
                call_as_index(engine, &source, error.1).ok_or(error)?
            }
            compiled => return compiled,
        };
    }
}

/// `source`, with an index in place of the method call whose name starts at `at`.
fn call_as_index(engine: &Engine, source: &str, at: Position) -> Option<String> {
    let line: usize = source.split_inclusive('\n').take(at.line()? - 1).map(str::len).sum();
    let (column, _) = source[line..].char_indices().nth(at.position()? - 1)?;
    let (before, call) = source.split_at(line + column);
    let before = before.trim_end().strip_suffix('.')?;
    let (name, rest) = call.split_once('(')?;
    if !name.trim_end().chars().all(|it| it.is_alphanumeric() || it == '_') {
        return None;
    }
    // The arguments end at the first `)` that Rhai agrees is theirs.
    let (arguments, after) = (rest.match_indices(')'))
        .map(|(end, _)| (&rest[..end], &rest[end + 1..]))
        .find(|(arguments, _)| compile(engine, &format!("f({arguments})")).is_ok())?;
    Some(format!("{before}[{METHOD_CALL}({:?}, [{arguments}])]{after}", name.trim_end()))
}
