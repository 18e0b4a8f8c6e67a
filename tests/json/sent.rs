//! Untyped data that can go to another thread.

use std::rc::Rc;

use rtype::json::{self, Object};
use rtype::{Any, Error, ErrorKind, Reflect, SendAny, Type, Value, ValueMut};

const TEXT: &str = r#"{"z":[-1,18446744073709551615,1000000000000000000000000000000000000000007],"a":[1.5,"s",true,null,{"b":[[]]}]}"#;

#[derive(Reflect)]
struct Message {
    pub body: SendAny,
    #[serde(flatten)]
    pub rest: SendAny,
}

/// That the two print alike, apart from the names of the containers that differ.
#[track_caller]
fn assert_alike(sent: &SendAny, any: &Any) {
    assert!(sent.ty().is_send());
    assert_eq!(
        sent.ty().name().replace("<SendAny>", "").replace("Send", ""),
        any.ty().name().replace("<Any>", "")
    );
    assert_eq!(format!("{sent:?}").replace("Send", ""), format!("{any:?}"));
}

#[test]
fn a_send_any_reads_what_an_any_does() -> Result<(), Error> {
    for text in [TEXT, "null", "-0", "[]", r#""a""#, r#"{"a":1,"a":2}"#] {
        let (sent, any) = (json::from_str::<SendAny>(text)?, json::from_str::<Any>(text)?);
        assert_alike(&sent, &any);
        assert_alike(&json::from_value(&any)?, &json::from_value(&sent)?);
        let write = move || json::to_string(&sent);
        let has_threads = cfg!(not(target_family = "wasm"));
        let written =
            if has_threads { std::thread::spawn(write).join().unwrap() } else { write() }?;
        assert_eq!(written, json::to_string(&any)?);
    }
    for text in ["[1,", r#"{"a":[1e999]}"#, &"[".repeat(200)] {
        let (sent, any) = (json::from_str::<SendAny>(text), json::from_str::<Any>(text));
        assert_eq!(sent.unwrap_err().to_string(), any.unwrap_err().to_string());
    }
    let text = format!(r#"{{"body":{TEXT},"more":[2]}}"#);
    assert_eq!(json::to_string(&json::from_str::<Message>(&text)?)?, text);
    assert_eq!(Type::of::<Object>().full_name(), "rtype::json::Object");
    Ok(())
}

#[test]
fn nothing_that_is_not_send_gets_inside_decoded_data() -> Result<(), Error> {
    let (mut data, shared) = (json::from_str::<SendAny>(TEXT)?, Rc::new(1u8));
    let errors = [
        ValueMut::of(&mut data).set(shared.clone()).unwrap_err(),
        ValueMut::of(&mut data).set(json::from_str::<Any>("[]")?).unwrap_err(),
        data.value_mut().insert_entry(String::from("new"), shared.clone()).unwrap_err(),
        data.value_mut().at(r#"["z"]"#)?.push(shared.clone()).unwrap_err(),
        data.value_mut().at(r#"["a"][4]["b"][0]"#)?.set(Any::new(shared.clone())).unwrap_err(),
        Value::of(&vec![Any::empty()]).convert(Type::of::<SendAny>()).unwrap_err(),
    ];
    for error in errors {
        assert_eq!(error.kind(), ErrorKind::TypeMismatch);
        assert!(error.to_string().contains("not known to be `Send`"), "{error}");
    }
    assert_eq!((json::to_string(&data)?.as_str(), Rc::strong_count(&shared)), (TEXT, 1));

    data.value_mut().at(r#"["z"]"#)?.set(Any::new(vec![7u8]))?;
    data.value_mut().at(r#"["a"]"#)?.set(Value::of(&'c').convert(Type::of::<SendAny>())?)?;
    assert_eq!(json::to_string(&data)?, r#"{"z":[7],"a":"c"}"#);
    Ok(())
}

#[test]
fn a_send_any_is_patched_as_an_any_is() -> Result<(), Error> {
    let (mut sent, mut any) = (json::from_str::<SendAny>(TEXT)?, json::from_str::<Any>(TEXT)?);
    let patch = r#"[
        {"op": "add", "path": "/z/0", "value": {"k": [1]}},
        {"op": "move", "from": "/a/4", "path": "/moved"},
        {"op": "copy", "from": "/z", "path": "/a/1"},
        {"op": "replace", "path": "/a/0", "value": [null]},
        {"op": "test", "path": "/moved", "value": {"b": [[]]}}
    ]"#;
    let merge = r#"{"z": {"y": [2]}, "moved": {"b": null, "c": {}}}"#;
    json::patch(&mut sent, patch).and_then(|()| json::merge(&mut sent, merge))?;
    json::patch(&mut any, patch).and_then(|()| json::merge(&mut any, merge))?;
    assert_alike(&sent, &any);
    Ok(())
}

#[test]
#[cfg(feature = "msgpack")]
fn message_pack_reads_into_a_send_any() -> Result<(), Error> {
    use rtype::{format::SendPairs, msgpack};

    // A map from 1 to bytes, and from nil to an array of an `f32`, an extension and an object.
    let bytes = b"\x82\x01\xc4\x02hi\xc0\x93\xca\x3f\xc0\0\0\xd4\x05\x09\x81\xa1a\xff";
    let sent: SendAny = msgpack::from_slice(bytes)?;
    assert_alike(&sent, &msgpack::from_slice(bytes)?);
    assert_eq!(msgpack::to_vec(&sent)?, bytes);
    assert_eq!(msgpack::to_vec(&msgpack::from_slice::<SendPairs>(bytes)?)?, bytes);
    Ok(())
}

#[test]
#[cfg(feature = "cbor")]
fn cbor_reads_into_a_send_any() -> Result<(), Error> {
    use rtype::{cbor, format::SendTagged};

    let (tagged, tagged_null) = (b"\xd8\x63\x82\xf7\x41\x07", b"\xd8\x63\xf6");
    assert_alike(&cbor::from_slice(tagged)?, &cbor::from_slice(tagged)?);
    assert_eq!(cbor::to_vec(&cbor::from_slice::<SendTagged>(tagged)?)?, tagged);
    assert_eq!(cbor::to_vec(&cbor::from_slice::<Option<SendAny>>(tagged_null)?)?, tagged_null);
    Ok(())
}

#[test]
#[cfg(feature = "serde")]
fn the_bridge_reads_into_a_send_any() {
    use rtype::serde::Serde;

    let text = r#"{"body":{"z":[1,null],"a":1.5},"more":["s"]}"#;
    let Serde::<Message>(message) = serde_json::from_str(text).unwrap();
    assert!(message.body.ty().is::<Object<SendAny>>());
    assert_eq!(json::to_string(&message).unwrap(), text);
}
