use rtype::Reflect;

#[derive(Reflect)]
struct Exclusive(#[reflect(skip, embed)] u8);

#[derive(Reflect)]
#[reflect(opaque)]
struct Hidden(#[reflect(secret)] u8);

#[derive(Reflect)]
struct TwoNames {
    #[tag(json = "a")]
    #[serde(rename = "b")]
    field: u8,
}

#[derive(Reflect)]
struct NamedAndFlattened {
    #[tag(json = "a")]
    #[serde(flatten)]
    field: u8,
}

#[derive(Reflect)]
struct NamedAndSkipped {
    #[tag(json = "a")]
    #[serde(skip)]
    field: u8,
}

#[derive(Reflect)]
struct OmittedTwice {
    #[tag(json = ",omitempty")]
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<u8>,
}

#[derive(Reflect)]
#[serde(tag = "kind")]
struct FieldLikeTag {
    kind: u8,
}

#[derive(Reflect)]
#[serde(tag = "kind", content = "kind")]
enum ContentLikeTag {}

#[derive(Reflect)]
#[reflect(register)]
struct RegisteredGeneric<T>(T);

fn main() {}
