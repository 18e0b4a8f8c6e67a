//! Merge patches, JSON Patch, and diffs that are written as JSON Patch.

mod keeping;
mod laws;
mod merge;
mod patch;
mod sharing;
mod size;

use rtype::{Error, ErrorKind};

/// The kind and the path of the error, and the text of `patch` from its position on.
#[track_caller]
fn fault(result: Result<(), Error>, patch: &str) -> (ErrorKind, String, String) {
    let error = result.expect_err("it should fail");
    let offset = error.position().expect("it should have a position").offset();
    (error.kind(), error.path().to_string(), patch[offset..].chars().take(6).collect())
}
