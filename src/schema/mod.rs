//! JSON Schema for any reflected type.
