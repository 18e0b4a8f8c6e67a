//! Boxed closures.
