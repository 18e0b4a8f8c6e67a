//! What must not compile, with the message that the user sees.
//!
//! The messages are those of the current stable compiler. `TRYBUILD=overwrite` records them anew.

#[test]
fn mistakes_are_compile_errors() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/ui/derive/*.rs");
    cases.compile_fail("tests/ui/soundness/*.rs");
    if !cfg!(feature = "serde") {
        cases.compile_fail("tests/ui/without_serde/*.rs");
    }
}
