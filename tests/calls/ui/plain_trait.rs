trait Plain {}

fn main() {
    let _ = rtype::Value::of(&1u8).cast::<dyn Plain>();
}
