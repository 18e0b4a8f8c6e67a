//! `Reflect` for closures behind pointers.
