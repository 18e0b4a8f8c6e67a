//! Layout tables and drawings.

#![cfg(target_pointer_width = "64")]

use rtype::{Error, Reflect, Type};

#[derive(Reflect)]
#[repr(C)]
struct Order {
    paid: bool,
    id: u64,
    quantity: u16,
    customer: Box<str>,
    audit: Audit,
    rush: bool,
}

#[derive(Reflect)]
#[repr(C)]
struct Audit {
    revision: u32,
    #[expect(clippy::box_collection, reason = "the picture is to show one word")]
    note: Option<Box<String>>,
}

#[test]
fn the_table_shows_offsets_nesting_padding_and_pointers() {
    let expected = "\
Order: size 64, alignment 8, padding 24
offset  size  field        type                 pointers
     0     1  paid         bool
     1     7  (padding)
     8     8  id           u64
    16     2  quantity     u16
    18     6  (padding)
    24    16  customer     Box<str>             24..32
    40    16  audit        Audit
    40     4    revision   u32
    44     4    (padding)
    48     8    note       Option<Box<String>>  48..56
    56     1  rush         bool
    57     7  (padding)
ordering the fields as id, customer, audit, quantity, paid, rush saves 16 bytes
";
    assert_eq!(Type::of::<Order>().layout_picture().to_string(), expected);
}

#[test]
#[cfg_attr(miri, ignore = "it reads a file")]
fn the_picture_in_the_docs_is_what_the_code_draws() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/layout.svg");
    let drawn = Type::of::<Order>().layout_picture().svg().to_string();
    if std::env::var_os("RTYPE_REDRAW").is_some() {
        std::fs::write(file, &drawn).unwrap();
    }
    let committed = std::fs::read_to_string(file).unwrap();
    assert!(committed.lines().eq(drawn.lines()), "set RTYPE_REDRAW=1 to draw {file} anew");
}

#[test]
fn names_stay_text() -> Result<(), Error> {
    let name = "</text><script>&\"\n\u{1b}";
    let inner = Type::struct_of(name, [(name, Type::of::<u8>()), ("b", Type::of::<u64>())])?;
    let byte = Type::of::<u8>();
    let picture =
        Type::struct_of(name, [("a", byte), (name, inner), ("z", byte)])?.layout_picture();

    let (svg, table) = (picture.svg().to_string(), picture.to_string());
    assert!(svg.contains(r"&lt;/text&gt;&lt;script&gt;&amp;&quot;\n\u{1b}"), "{svg}");
    assert!(!svg.contains("<script") && !svg.contains('\u{1b}') && !table.contains('\u{1b}'));
    assert_eq!(table.lines().count(), 11, "{table}");
    Ok(())
}

#[test]
fn a_huge_type_has_a_small_picture() -> Result<(), Error> {
    let pair = Type::of::<(u8, Box<u8>)>();
    let doubled = (0..40).try_fold(pair, |ty, _| Type::struct_of("Two", [("a", ty), ("b", ty)]))?;
    let array = Type::array_of(pair, 1 << 40)?;

    assert!(doubled.layout_picture().to_string().lines().count() < 1100);
    assert!(array.layout_picture().to_string().ends_with(&format!("0..{}\n", array.size())));
    assert!(array.layout_picture().svg().to_string().len() < 4000);
    Ok(())
}

#[test]
fn types_without_bytes_have_a_picture_too() {
    for (ty, summary) in [
        (Type::of::<()>(), "(): size 0, alignment 1, padding 0"),
        (Type::of::<[u16]>(), "[u16]: unsized, alignment at least 2"),
    ] {
        assert_eq!(ty.layout_picture().to_string().lines().next(), Some(summary));
        assert!(ty.layout_picture().svg().to_string().contains(summary));
    }
}
