//! What editors, scripts and servers need, with the crates that they use.

mod calls;
mod containers;
mod design;
