use rtype::Reflect;

struct Socket;

#[derive(Reflect)]
struct Plain {
    id: u8,
    socket: Socket,
}

#[derive(Reflect)]
enum Nested<'a> {
    Many(Vec<(&'a str, Socket)>),
}

#[derive(Reflect)]
struct Undescribed(#[reflect(with = Plain)] Socket);

#[derive(Reflect)]
#[reflect(Clone)]
struct NotWhatItSays;

fn main() {}
