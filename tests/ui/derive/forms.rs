use rtype::Reflect;

#[derive(Reflect)]
#[reflect(discriminant)]
enum WithFields {
    Unit,
    Pair(u8, u8),
}

#[derive(Reflect)]
#[reflect(discriminant)]
#[serde(tag = "type")]
enum Tagged {
    Unit,
}

#[derive(Reflect)]
struct Twice {
    #[serde(default)]
    #[reflect(default = 1)]
    count: u8,
}

#[derive(Reflect)]
struct Mistyped {
    #[reflect(default = true)]
    count: u8,
}

fn main() {}
