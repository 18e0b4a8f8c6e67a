//! A trait of the user's must not answer the questions that the derive asks about a type.

// Rust may come to prefer the items of a subtrait.
trait Forged: rtype::__private::Absent {
    const BORROWS: bool = false;
}

impl<T: rtype::__private::Absent> Forged for T {}

#[derive(rtype::Reflect)]
struct Holder<T>(#[reflect(opaque)] T);

fn main() {}
