//! Any reflected value in a Rhai script.
