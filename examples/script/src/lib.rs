//! Any reflected value in a Rhai script.

#![forbid(unsafe_code)]

mod call;
mod convert;
mod handle;
mod lend;
mod syntax;

use std::cell::Cell;
use std::rc::{Rc, Weak};

use rhai::{AST, Array, Dynamic, Engine, EvalAltResult, ParseError, Scope};
use rtype::Error;

use crate::convert::Secret;
pub use crate::handle::Handle;
use crate::syntax::MethodCall;

type Outcome<T> = Result<T, Box<EvalAltResult>>;

/// A compiled script. Each closure that it gives to Rust keeps it alive.
pub struct Script {
    engine: Engine,
    ast: AST,
    /// How many of the script's calls to Rust are running.
    calls: Cell<usize>,
}

impl Script {
    /// Compiles `source`.
    ///
    /// # Errors
    ///
    /// Rhai's, for bad syntax.
    pub fn compile(source: &str) -> Result<Rc<Self>, ParseError> {
        let mut engine = Engine::new();
        let ast = syntax::compile(&engine, source)?;
        Ok(Rc::new_cyclic(|script| {
            bind(&mut engine, script);
            Self { engine, ast, calls: Cell::new(0) }
        }))
    }

    /// Runs it with these variables, and gives the value of its last expression.
    ///
    /// # Errors
    ///
    /// Whatever the script throws and does not catch.
    pub fn run(&self, variables: &[(&str, &Handle)]) -> Outcome<Dynamic> {
        let mut scope = Scope::new();
        for &(name, handle) in variables {
            scope.push(name, handle.clone());
        }
        self.engine.eval_ast_with_scope(&mut scope, &self.ast)
    }
}

fn thrown<T>(result: Result<T, Error>) -> Outcome<T> {
    result.map_err(|error| error.to_string().into())
}

/// Teaches `engine` the one type that stands for all others.
fn bind(engine: &mut Engine, script: &Weak<Script>) {
    let script = script.clone();
    let script = move || script.upgrade().expect("the script owns its engine");

    // Rhai tries the indexer for a property that it does not know.
    let owner = script.clone();
    let get = move |this: &mut Handle, key: Dynamic| match key.try_cast_result::<MethodCall>() {
        Ok(MethodCall(name, arguments)) => thrown(call::method(&owner(), this, &name, arguments)),
        Err(key) => thrown(this.get(&key)),
    };
    let owner = script.clone();
    let set = move |this: &mut Handle, key: Dynamic, value: Dynamic| match key.is::<MethodCall>() {
        // After a change, Rhai writes back each step that led to it.
        true => Ok(()),
        false => thrown(this.set(&owner(), key, value)),
    };
    engine.register_indexer_get(get.clone()).register_indexer_set(set.clone());

    // Rhai has a property of this name on every value.
    engine.register_get("tag", move |this: &mut Handle| get(this, "tag".into()));
    engine.register_set("tag", move |this: &mut Handle, value| set(this, "tag".into(), value));

    #[allow(deprecated, reason = "Rhai marks what it may still change in this way")]
    engine.on_missing_function(move |name, arguments, is_method, _| {
        let Some((this, rest)) = arguments.split_first().filter(|_| is_method) else {
            return Ok(None);
        };
        let Some(this) = this.flatten_clone().try_cast::<Handle>() else { return Ok(None) };
        let rest = rest.iter().map(|it| it.flatten_clone()).collect();
        thrown(call::method(&script(), &this, name, rest)).map(Some)
    });
    engine.register_fn(syntax::METHOD_CALL, |name: &str, arguments: Array| {
        MethodCall(name.into(), arguments)
    });

    engine.register_type_with_name::<Handle>("Handle").register_iterator_result::<Handle, _>();
    engine.register_type_with_name::<Secret>("Secret");
    for name in ["to_string", "to_debug", "print", "debug"] {
        engine.register_fn(name, |this: Handle| thrown(this.read(|it| Ok(format!("{it:?}")))));
        engine.register_fn(name, |_: Secret| "<secret>");
    }
}
