use rtype::Reflect;

#[derive(Reflect)]
struct With(#[serde(with = "module")] u8);

#[derive(Reflect)]
#[reflect(serde)]
struct Bridged;

fn main() {}
