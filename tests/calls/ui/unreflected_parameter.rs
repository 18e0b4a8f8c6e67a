struct Socket;

#[derive(rtype::Reflect)]
struct Service;

#[rtype::methods]
impl Service {
    pub fn serve(&self, _: &Socket) {}
}

fn main() {}
