use rtype::Reflect;

#[derive(Reflect)]
union Bits {
    float: f32,
    integer: u32,
}

#[derive(Reflect)]
#[repr(C, packed(2))]
struct Packed(u8, u32);

mod foreign {
    #[repr(packed)]
    pub struct Packed(pub u8, pub u32);
    pub struct Boxed(pub Box<u8>);
    pub struct Longer(pub u8, pub String);
    pub struct Private(u8);
    pub enum More {
        A,
        B,
    }
}

#[derive(Reflect)]
#[reflect(remote = foreign::Packed)]
struct RemotePacked(pub u8, pub u32);

#[derive(Reflect)]
#[reflect(remote = foreign::Boxed)]
struct RemoteCoerced(pub u8);

#[derive(Reflect)]
#[reflect(remote = foreign::Longer)]
struct RemoteShorter(pub u8);

#[derive(Reflect)]
#[reflect(remote = foreign::Private)]
struct RemoteExposed(pub u8);

#[derive(Reflect)]
#[reflect(remote = foreign::More)]
enum RemoteFewer {
    A,
}

fn main() {}
