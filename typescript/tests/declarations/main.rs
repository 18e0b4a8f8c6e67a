//! The declarations of each form, and what the compiler makes of them.

mod forms;
mod generics;
mod names;
mod tsc;

use rtype::{Reflect, Type};
use rtype_typescript::Declarations;

fn written<T: Reflect>(module: &mut Declarations) -> String {
    module.for_writing(Type::of::<T>()).unwrap()
}

fn read<T: Reflect>(module: &mut Declarations) -> String {
    module.for_reading(Type::of::<T>()).unwrap()
}

#[track_caller]
fn assert_has(module: &Declarations, parts: &[&str]) {
    let text = module.to_string();
    let words = Vec::from_iter(text.split_whitespace()).join(" ");
    for part in parts {
        assert!(words.contains(part), "no `{part}` in:\n{text}");
    }
}

#[test]
#[ignore = "needs RTYPE_TSC"]
fn the_compiler_agrees() {
    let (mut module, mut program) = (Declarations::new(), tsc::Program::default());
    forms::add_to(&mut module, &mut program);
    generics::add_to(&mut module, &mut program);
    names::add_to(&mut module, &mut program);
    program.check("declarations", &module.to_string());
}
