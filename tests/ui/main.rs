//! What must not compile, with the message that the user sees.
//!
//! `TRYBUILD=overwrite` records the messages anew. CI compares them on any compiler.

#![cfg(not(rtype_no_ui))]

#[rustversion::attr(not(stable(1.95)), ignore = "the messages are those of Rust 1.95")]
#[test]
#[cfg_attr(miri, ignore = "it runs the compiler")]
fn mistakes_are_compile_errors() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/ui/derive/*.rs");
    cases.compile_fail("tests/ui/soundness/*.rs");
    if !cfg!(feature = "serde") {
        cases.compile_fail("tests/ui/without_serde/*.rs");
    }
}
