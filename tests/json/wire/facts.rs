//! What the model tells a decoder or a generator of declarations.

use rtype::wire::{Absence, Case, Form, Member, Model, Node, Placement, Role, Side, Tagging};
use rtype::{Error, ErrorKind, Reflect};

use super::{body, member, model, variants};

fn seven() -> u8 {
    7
}

#[derive(Reflect)]
#[serde(deny_unknown_fields)]
struct Options {
    #[serde(rename(serialize = "out", deserialize = "in"), alias = "old")]
    pub needed: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub maybe: Option<u8>,
    #[serde(default = "seven")]
    pub retries: u8,
    #[serde(skip_deserializing)]
    pub computed: u8,
    #[tag(json = "list,omitempty")]
    pub list: Vec<u8>,
}

#[test]
fn keys_and_requirements_follow_the_direction() {
    let keys =
        |side| Vec::from_iter(body::<Options>(side).own().map(|it| (it.key(), it.is_required())));

    assert_eq!(
        keys(Side::Write),
        [("out", true), ("maybe", false), ("retries", true), ("computed", true), ("list", false)]
    );
    assert_eq!(
        keys(Side::Read),
        [("in", true), ("maybe", false), ("retries", false), ("list", false)]
    );
    assert_eq!(member::<Options>(Side::Read, "needed").aliases(), ["old"]);
    assert!(member::<Options>(Side::Write, "needed").aliases().is_empty());
    assert!(body::<Options>(Side::Read).denies_unknown());
    assert!(member::<Options>(Side::Read, "list").model().reads_null_as_empty());
    assert!(!model::<Vec<u8>>(Side::Read).reads_null_as_empty());
}

#[test]
fn each_absence_has_its_default() -> Result<(), Error> {
    #[derive(Reflect)]
    #[serde(default = "preset")]
    struct Preset {
        pub first: u8,
        #[serde(default = "seven")]
        pub second: u8,
        pub third: u8,
    }
    fn preset() -> Preset {
        Preset { first: 1, second: 2, third: 3 }
    }
    let default = |member: &Member| {
        let shown = member.default_value()?.map(|it| format!("{it:?}"));
        Ok::<_, Error>((member.absence(), shown.unwrap_or_default()))
    };
    let members = [body::<Options>(Side::Read).members(), body::<Preset>(Side::Read).members()];

    let expected = [
        (Absence::Required, ""),
        (Absence::Null, ""),
        (Absence::FieldDefault, "7"),
        (Absence::TypeDefault, "0"),
        (Absence::TypeDefault, "[]"),
        (Absence::StructDefault, "1"),
        (Absence::FieldDefault, "7"),
        (Absence::StructDefault, "3"),
    ];
    let found = members.into_iter().flatten().map(default).collect::<Result<Vec<_>, _>>()?;
    assert_eq!(found, expected.map(|(absence, text)| (absence, text.to_owned())));
    Ok(())
}

#[test]
fn parts_tell_whether_they_may_be_absent() {
    #[derive(Reflect)]
    struct Audit {
        pub by: u8,
    }
    #[derive(Reflect)]
    struct Record {
        #[reflect(embed)]
        pub audit: Option<Audit>,
        #[serde(flatten)]
        pub span: std::ops::Range<u8>,
    }

    let record = body::<Record>(Side::Read);
    let [audit, span] = record.members() else { panic!("{record:?}") };
    assert!(matches!(audit.role(), Role::Inlined(body) if body.own().map(Member::key).eq(["by"])));
    assert!(matches!(span.role(), Role::Flattened));
    assert_eq!((audit.is_required(), span.is_required()), (false, true));
    assert!(span.model().identifying_keys().eq(["start", "end"]));
    assert_eq!((record.parts().count(), record.has_fixed_keys()), (2, false));
}

#[test]
fn cases_tell_their_names_and_places() {
    #[derive(Reflect)]
    #[serde(tag = "t", content = "c")]
    enum Event {
        #[serde(alias = "Begin")]
        Start(Option<u8>),
        #[serde(skip_deserializing)]
        Tick,
        #[serde(other)]
        Unknown,
    }

    let (read, write) = (variants::<Event>(Side::Read), variants::<Event>(Side::Write));
    assert_eq!(read.tagging(), Tagging::Adjacent { tag: "t", content: "c" });
    assert!(read.tagged().flat_map(Case::names).eq(["Start", "Begin", "Unknown"]));
    assert!(write.tagged().flat_map(Case::names).eq(["Start", "Tick", "Unknown"]));
    assert_eq!(read.other().map(Case::name), Some("Unknown"));
    let start = &read.cases()[0];
    assert_eq!((start.tag(), start.placement()), (Some("t"), Placement::Under("c")));
    assert!(start.may_lack_content() && start.body().variant() == Some(start.variant()));
}

#[test]
fn a_body_tells_why_it_cannot_be_read() {
    #[derive(Reflect)]
    struct Closed {
        count: u8,
    }

    assert_eq!(body::<Closed>(Side::Read).refusal().map(Error::kind), Some(ErrorKind::ReadOnly));
    assert!(body::<Options>(Side::Read).refusal().is_none());
}

#[test]
fn a_recursive_model_prints_and_can_be_shared_between_threads() {
    #[derive(Reflect)]
    struct Tree(pub Vec<Tree>);
    fn shared<T: Send + Sync + std::fmt::Debug>() {}

    shared::<(Model, Form, Node, Member, Role, Case)>();
    let (tree, list) = (model::<Tree>(Side::Read), member::<Tree>(Side::Read, "0").model());
    assert!(matches!(list.form(), Form::Sequence(node) if node.model().ty() == tree.ty()));
    assert_eq!(format!("{:?}", list.form()), format!("Sequence(Node({:?}))", tree.ty()));
    assert!(format!("{tree:?}").contains(r#"Newtype, members: [Member { key: "0""#));
}
