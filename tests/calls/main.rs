//! Methods, functions, interfaces, channels and the registry.

#![allow(unexpected_cfgs, reason = "`inventory` names systems that this compiler does not know")]

mod allocations;
#[path = "../support/allocator.rs"]
mod allocator;
#[cfg(feature = "std")]
mod channels;
mod closures;
mod foreign;
mod functions;
mod futures;
mod gathered;
mod interfaces;
mod methods;
mod misuse;
mod promotion;
mod registry;

#[cfg(not(rtype_no_ui))]
#[rustversion::attr(not(stable(1.95)), ignore = "the messages are those of Rust 1.95")]
#[test]
#[cfg_attr(miri, ignore = "it runs the compiler")]
fn misuse_does_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/calls/ui/*.rs");
}

use rtype::{Error, ErrorKind, Method};

fn names(methods: impl Iterator<Item = Method>) -> Vec<&'static str> {
    methods.map(Method::name).collect()
}

#[track_caller]
fn assert_fails<T>(result: Result<T, Error>, kind: ErrorKind, text: &str) {
    let Err(error) = result else { panic!("expected {kind:?}") };
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(text), "{error}");
}
