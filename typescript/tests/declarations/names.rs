use rtype::Reflect;
use rtype_typescript::Declarations;

use crate::forms::agree;
use crate::tsc::Program;
use crate::{assert_has, written};

macro_rules! newtypes {
    ($($name:ident)*) => {$(
        #[derive(Reflect)]
        #[allow(non_camel_case_types)]
        pub struct $name(pub u8);
    )*};
}

newtypes!(Record Array string Date T class Item);

mod other {
    use rtype::Reflect;

    newtypes!(Item);
}

type Awkward = (Record, Array, string, Date, T, class, Item, other::Item);

#[doc = "Ends */ early\u{2028}// @ts-nocheck\r@ts-expect-error"]
#[derive(Reflect)]
struct Odd {
    #[doc = "@ts-expect-error *"]
    #[serde(rename = "a\"b\\c\u{2028}\n")]
    pub quoted: Word,
    #[doc = "/ for ann@example.org"]
    pub __proto__: u8,
    #[serde(rename = "")]
    pub blank: u8,
    pub new: u8,
}

#[derive(Reflect)]
enum Word {
    #[serde(rename = "\"; type X = `${1}` */")]
    Only,
}

#[test]
fn names_do_not_collide() {
    let text = written::<Awkward>(&mut Declarations::new());
    assert_eq!(text, "[Record_, Array_, string_, Date_, T_, class_, Item, Item_2]");
}

#[test]
fn text_stays_text() {
    let mut module = Declarations::new();
    written::<Odd>(&mut module);
    assert_has(&module, &[r"Ends *\/ early * // \@ts-nocheck * \@ts-expect-error */"]);
    assert_has(&module, &[r#""a\"b\\c\u2028\u000a": Word;"#, "ann@example.org", r#""": number"#]);
}

pub fn add_to(module: &mut Declarations, program: &mut Program) {
    agree::<Awkward>((module, program), &["[1,2,3,4,5,6,7,8]"], &[r#"[1,2,"",4,5,6,7,8]"#]);
    let good = r#"{"a\"b\\c\u2028\n":"\"; type X = `${1}` */","__proto__":1,"":2,"new":3}"#;
    agree::<Odd>((module, program), &[good], &[&good.replace("X", "Y")]);
}
