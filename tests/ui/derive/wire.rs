use rtype::Reflect;

#[derive(Reflect)]
#[serde(content = "data")]
enum ContentWithoutTag {}

#[derive(Reflect)]
#[serde(tag = "kind")]
struct TaggedTuple(u8);

#[derive(Reflect)]
#[serde(default)]
struct DefaultedUnit;

#[derive(Reflect)]
#[serde(transparent)]
struct TransparentPair(u8, u8);

#[derive(Reflect)]
enum OtherWithFields {
    #[serde(other)]
    Rest(u8),
}

#[derive(Reflect)]
#[serde(untagged)]
enum OtherWithoutTag {
    #[serde(other)]
    Rest,
}

#[derive(Reflect)]
enum OtherTooEarly {
    #[serde(other)]
    Rest,
    Known,
}

#[derive(Reflect)]
enum UntaggedTooEarly {
    #[serde(untagged)]
    Bare,
    Tagged,
}

#[derive(Reflect)]
#[serde(variant_identifier)]
enum IdentifierWithFields {
    Name(u8),
}

#[derive(Reflect)]
#[serde(tag = "kind")]
enum TaggedTupleVariant {
    Pair(u8, u8),
}

#[derive(Reflect)]
struct FlattenedPosition(#[serde(flatten)] u8);

#[derive(Reflect)]
struct GetterWithoutRemote(#[serde(getter = "get")] u8);

#[derive(Reflect)]
#[serde(remote = "Other")]
enum GetterInEnum {
    Only(#[serde(getter = "get")] u8),
}

fn main() {}
