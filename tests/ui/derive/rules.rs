use rtype::Reflect;

#[derive(Reflect)]
struct Unsuited {
    #[reflect(range = 1..)]
    text: Option<Box<String>>,
    #[reflect(len = 1..)]
    number: u8,
    #[reflect(range = 0.5..)]
    integer: u8,
    #[reflect(range = -1..=300)]
    narrow: u8,
}

#[derive(Reflect)]
struct Empty {
    #[reflect(range = 5..5)]
    number: u8,
    #[reflect(range = 1.0..=0.5)]
    float: f64,
    #[reflect(len = ..0)]
    text: String,
}

#[derive(Reflect)]
struct NoRange(#[reflect(range = 5)] u8);

#[derive(Reflect)]
struct NoBound(#[reflect(len = ..)] String);

fn main() {}
