use rtype::Reflect;

mod other {
    pub struct Point {
        pub x: i32,
    }
}

#[derive(Reflect)]
#[reflect(remote = other::Point)]
struct PointDef {
    pub x: i32,
}

#[derive(Reflect)]
struct Unreached {
    #[reflect(with = PointDef)]
    pairs: Vec<(u8, String)>,
}

#[derive(Reflect)]
struct Unit(&'static str);

#[derive(Reflect)]
struct Misspelt {
    #[reflect(attr = Unti("s"))]
    timeout: u32,
}

#[derive(Reflect)]
#[reflect(attr = std::rc::Rc::new(1u8))]
struct Local;

fn main() {}
