use rtype::Reflect;

#[derive(Reflect)]
#[reflect(serde)]
struct Bridged;

fn main() {}
