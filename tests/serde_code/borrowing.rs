//! Serde code that borrows from the input.

use std::borrow::Cow;

use rtype::{Error, Reflect, json};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

#[derive(Serialize, Deserialize, Reflect)]
struct Packet<'a> {
    #[serde(with = "serde_bytes", borrow)]
    body: Cow<'a, [u8]>,
}

#[derive(Reflect)]
struct Word<'a>(Cow<'a, str>);

impl<'de> Deserialize<'de> for Word<'de> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        <&str>::deserialize(input).map(|text| Self(text.trim().into()))
    }
}

#[test]
fn it_borrows_where_the_input_is_known_to_live() -> Result<(), Error> {
    #[derive(Serialize, Deserialize, Reflect)]
    struct View<'a> {
        #[serde(borrow)]
        raw: &'a RawValue,
        bytes: &'a [u8],
        #[serde(with = "serde_bytes")]
        more: &'a [u8],
        #[serde(borrow)]
        packet: Packet<'a>,
    }

    let text =
        String::from(r#"{"raw": [1, 2], "bytes": "a", "more": "b", "packet": {"body": "c"}}"#);
    let view: View<'_> = json::from_str_borrowed(&text)?;
    let parts = [view.raw.get().as_bytes(), view.bytes, view.more, &view.packet.body];
    assert_eq!(parts, [&b"[1, 2]"[..], b"a", b"b", b"c"]);
    assert!(parts.iter().all(|part| text.as_bytes().as_ptr_range().contains(&part.as_ptr())));
    crate::writes_as_serde(&view);
    assert_eq!(json::from_str_borrowed::<Word<'_>>(r#"" a ""#)?.0, "a");
    Ok(())
}

#[test]
fn it_gets_copies_everywhere_else() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Kept(pub Packet<'static>);

    let text = String::from(r#"{"body": "c"}"#);
    assert!(matches!(json::from_str::<Packet<'static>>(&text)?.body, Cow::Owned(_)));
    assert!(matches!(json::from_str_borrowed::<Kept>(&text)?.0.body, Cow::Owned(_)));
    assert!(json::from_str::<Word<'static>>(r#""a""#).is_err());
    Ok(())
}
