struct Liar;

impl rtype::BorrowFrom<'_> for Liar {}

impl rtype::Reflect for Liar {
    const DESCRIPTOR: &'static rtype::__private::Descriptor = <String as rtype::Reflect>::DESCRIPTOR;
    const BORROWS: bool = false;
    type Sizing = rtype::__private::Thin;
}

fn main() {}
