//! Promotion by Go's rules.

use rtype::{Builder, Error, ErrorKind, Field, Reflect, Type, Value, ValueMut};

use crate::{error, kind};

#[derive(Reflect, Default)]
struct Left {
    pub dup: u8,
    pub id: u8,
}

#[derive(Reflect, Default)]
struct Right {
    pub dup: u8,
    #[reflect(embed)]
    pub deep: Option<Box<Deep>>,
}

#[derive(Reflect, Default)]
struct Deep {
    pub id: u8,
    pub level: u8,
}

#[derive(Reflect, Default)]
struct Both {
    #[reflect(embed)]
    pub left: Left,
    #[reflect(embed)]
    pub right: Box<Right>,
}

#[test]
fn the_shallowest_name_wins_and_a_tie_hides_it() -> Result<(), Error> {
    let ty = Type::of::<Both>();
    assert_eq!(ty.field("id")?.index_path(), [0, 1]);
    assert_eq!(ty.field("level")?.index_path(), [1, 1, 1]);
    let visible: Vec<_> = ty.visible_fields().map(Field::name).collect();
    assert_eq!(visible, ["left", "id", "right", "deep", "level"]);
    Ok(())
}

#[test]
fn an_ambiguous_name_is_refused_with_both_of_its_meanings() {
    let refusal = error(Value::of(&Both::default()).field("dup"));
    assert_eq!(refusal.kind(), ErrorKind::Ambiguous);
    assert_eq!(refusal.message(), "`dup` is ambiguous in `Both`; say `left.dup` or `right.dup`");
}

#[test]
fn a_field_behind_an_absent_embedded_struct_names_that_struct() {
    let refusal = error(Value::of(&Both::default()).field("level"));
    assert_eq!(refusal.kind(), ErrorKind::NotFound);
    assert_eq!(refusal.to_string(), "at `right.deep`: the `Option<Box<Deep>>` is `None`");
}

#[test]
fn a_promoted_field_is_built_and_changed_through_pointers() -> Result<(), Error> {
    let mut builder = Builder::new(Type::of::<Both>());
    builder.field("level")?.set(1u8)?;
    let mut both: Both = builder.build()?.take()?;
    let level = Type::of::<Both>().field("level")?;
    assert_eq!(ValueMut::of(&mut both).field(level)?.replace(2u8)?.take::<u8>()?, 1);
    assert_eq!(both.right.deep.map(|deep| deep.level), Some(2));
    Ok(())
}

#[test]
fn a_struct_that_embeds_itself_has_each_name_once() {
    #[derive(Reflect)]
    struct Chain {
        #[reflect(embed)]
        next: Option<Box<Chain>>,
    }

    assert_eq!(Type::of::<Chain>().visible_fields().count(), 1);
    assert_eq!(kind(Type::of::<Chain>().field("missing")), ErrorKind::NotFound);
}

#[test]
fn a_struct_that_is_embedded_twice_at_one_depth_promotes_nothing() {
    #[derive(Reflect)]
    struct Twice(#[reflect(embed)] Right, #[reflect(embed)] Box<Right>);

    assert_eq!(kind(Type::of::<Twice>().field("level")), ErrorKind::Ambiguous);
}
