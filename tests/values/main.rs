//! Types and values, through the public API.

#![forbid(unsafe_code)]

mod derive;
