use rtype::Reflect;

#[derive(Reflect)]
#[reflect(opne)]
struct Unknown;

#[derive(Reflect)]
struct UnknownToSerde(#[serde(skipp)] u8);

#[derive(Reflect)]
#[reflect(embed)]
struct Misplaced;

#[derive(Reflect)]
#[reflect(open, open)]
struct Twice;

#[derive(Reflect)]
#[tag(db = "a")]
#[tag(db = "b")]
struct TagTwice;

#[derive(Reflect)]
#[tag(db)]
struct TagWithoutValue;

#[derive(Reflect)]
#[serde(rename(write = "a"))]
struct UnknownSide;

#[derive(Reflect)]
#[serde(rename = "a", rename(serialize = "b"))]
struct SideTwice;

#[derive(Reflect)]
#[serde(rename_all = "Title Case")]
struct UnknownCase;

#[derive(Reflect)]
#[reflect(without(Copy))]
struct UnknownTrait;

#[derive(Reflect)]
#[reflect(open = true)]
struct WordWithValue;

fn main() {}
