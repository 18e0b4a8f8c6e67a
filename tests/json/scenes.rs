//! Files of trait objects that outlive changes to their types.

use std::fmt::Debug;

use rtype::format::Unknown;
use rtype::json::{self, Decoder};
use rtype::wire::{Model, Side};
use rtype::{Error, ErrorKind, Reflect, Registry, Type, Value, ValueMut};

#[rtype::interface]
trait Component: Debug + Send + Sync {}

#[rtype::interface]
trait Tool {}

#[derive(Reflect, Debug)]
#[reflect(implements(Component), name = "Lamp", alias = "old::Light", alias = "Lam")]
struct Light {
    pub power: u8,
}

#[derive(Reflect, Debug)]
#[reflect(implements(Component))]
#[serde(rename = "Ignored")]
struct Plain(pub u8);

#[derive(Reflect, Debug)]
#[reflect(name = "Many", alias = "old::Group")]
struct Group<T, const N: usize>(pub [T; N]);

impl Component for Light {}
impl Component for Plain {}
impl Component for Group<(Light, Plain), 0> {}
impl Component for Unknown {}
impl Tool for Unknown {}

type Scene = Vec<Box<dyn Component>>;

#[derive(Reflect, Debug)]
struct Entity {
    pub id: u8,
    #[serde(flatten)]
    pub component: Box<dyn Component>,
}

fn registry() -> Registry {
    rtype::implement::<Group<(Light, Plain), 0>, dyn Component>();
    Registry::from_iter([Type::of::<Group<(Light, Plain), 0>>()])
}

fn keeping() -> Registry {
    registry().keep_unknown::<dyn Component>().clone()
}

fn resaved<T: Reflect>(registry: &Registry, text: &str) -> Result<String, Error> {
    json::to_string(&Decoder::new().registry(registry).decode::<T>(text)?)
}

#[test]
fn every_key_that_a_type_has_had_reads_and_the_name_is_written() -> Result<(), Error> {
    let registry = registry();
    for light in ["Lamp", "old::Light", "Lam", "json::scenes::Light"] {
        let text = format!(r#"[{{"{light}":{{"power":1}}}},{{"Plain":2}}]"#);
        let saved = r#"[{"Lamp":{"power":1}},{"json::scenes::Plain":2}]"#;
        assert_eq!(resaved::<Scene>(&registry, &text)?, saved);

        let text = format!(r#"{{"{light}":{{"power":1}},"id":3}}"#);
        assert_eq!(resaved::<Entity>(&registry, &text)?, r#"{"id":3,"Lamp":{"power":1}}"#);

        for group in ["Many", "old::Group", "json::scenes::Group"] {
            let text = format!(r#"[{{"{group}<({light}, json::scenes::Plain), 0>":[]}}]"#);
            let saved = r#"[{"Many<(Lamp, json::scenes::Plain), 0>":[]}]"#;
            assert_eq!(resaved::<Scene>(&registry, &text)?, saved);
        }
    }
    for key in ["Many", "Many<(Lamp, Lamp), 0>", "Many<(Lamp, json::scenes::Plain), 1>", "Lamp<u8>"]
    {
        assert_eq!(registry.get(key).unwrap_err().kind(), ErrorKind::NotFound, "{key}");
    }
    assert_eq!(Model::of(Type::of::<Vec<Light>>(), Side::Write).key(), "std::vec::Vec<Lamp>");
    Ok(())
}

#[test]
fn a_key_that_two_components_have_is_an_error_even_where_unknown_ones_are_kept() {
    #[derive(Reflect, Debug)]
    #[reflect(implements(Component), alias = "Lamp")]
    struct Torch;
    impl Component for Torch {}

    #[derive(Reflect)]
    #[reflect(implements(Tool), name = "Lamp")]
    struct Flashlight;
    impl Tool for Flashlight {}

    let (mut registry, text) = (keeping(), r#"[{"Lamp":{"power":1}}]"#);
    assert_eq!(resaved::<Scene>(registry.add::<Flashlight>(), text).unwrap(), text);
    registry.add::<Torch>();
    let flattened = resaved::<Entity>(&registry, r#"{"id":1,"Lamp":null}"#);
    for error in [resaved::<Scene>(&registry, text).unwrap_err(), flattened.unwrap_err()] {
        assert_eq!(error.kind(), ErrorKind::Ambiguous);
        assert!(error.to_string().contains("Torch") && error.to_string().contains("Light"));
    }
}

#[test]
fn an_unknown_component_is_an_error_unless_its_trait_keeps_it() -> Result<(), Error> {
    let text =
        r#"[{"Fog":{"z": 1.50,"a":[1e999,"\u0041"],"z":0}},{"Lamp":{"power":1}},{"a\"b":null}]"#;
    assert_eq!(resaved::<Scene>(&keeping(), text)?, text);
    for registry in [registry(), registry().keep_unknown::<dyn Tool>().clone()] {
        let error = resaved::<Scene>(&registry, text).unwrap_err();
        assert_eq!((error.kind(), error.path().to_string()), (ErrorKind::NotFound, "[0]".into()));
    }
    let kind = |text| resaved::<Scene>(&keeping(), text).unwrap_err().kind();
    assert_eq!(kind(r#"[{"Fog":[1,]}]"#), ErrorKind::Syntax);
    assert_eq!(kind(r#"[{"Lamp":{"power":true}}]"#), ErrorKind::TypeMismatch);
    assert_eq!(kind(r#"[{"Fog":1,"Mist":2}]"#), ErrorKind::TypeMismatch);
    Ok(())
}

#[test]
fn a_scene_with_an_unknown_component_is_cloned_compared_and_patched() -> Result<(), Error> {
    let registry = keeping();
    let decoder = Decoder::new().registry(&registry);
    let mut scene: Scene = decoder.decode(r#"[{"Fog":{"depth":1}},{"old::Light":{"power":1}}]"#)?;
    let copy = Value::of_static(&scene).deep_clone()?;
    assert!(copy.value().deep_eq(Value::of_static(&scene))?);

    let patch = r#"[
        {"op": "replace", "path": "/0/Fog/depth", "value": 2},
        {"op": "replace", "path": "/1/Lamp/power", "value": 3},
        {"op": "add", "path": "/-", "value": {"old::Light": {"power": 4}}}
    ]"#;
    decoder.patch(ValueMut::of_static(&mut scene), patch)?;
    let saved = r#"[{"Fog":{"depth":2}},{"Lamp":{"power":3}},{"Lamp":{"power":4}}]"#;
    assert_eq!(json::to_string(&scene)?, saved);

    let mut copy: Scene = copy.take()?;
    let difference = json::diff(&copy, &scene)?;
    decoder.patch(ValueMut::of_static(&mut copy), &difference)?;
    assert_eq!(json::to_string(&copy)?, saved);
    Ok(())
}

#[test]
#[cfg(feature = "msgpack")]
fn message_pack_keeps_an_unknown_component() -> Result<(), Error> {
    use rtype::msgpack;

    // A map from 1 to bytes, and from nil to an array of an `f32`, an extension and an object.
    let fog = b"\x81\xa3Fog\x82\x01\xc4\x02hi\xc0\x93\xca\x7f\xc0\0\0\xd4\x05\x09\x81\xa1a\xff";
    let lamp = b"\x81\xa4Lamp\x81\xa5power\x01";
    let (bytes, registry) = ([b"\x92", &fog[..], lamp].concat(), keeping());
    let scene: Scene = msgpack::Decoder::new().registry(&registry).decode(&bytes)?;
    assert_eq!(msgpack::to_vec(&scene)?, bytes);
    assert!(Value::of_static(&scene).deep_clone()?.value().deep_eq(Value::of_static(&scene))?);

    let scene: Scene = Decoder::new().registry(&registry).decode(r#"[{"Fog": [1]}]"#)?;
    assert_eq!(msgpack::to_vec(&scene)?, b"\x91\x81\xa3Fog\x91\x01");
    Ok(())
}

#[test]
#[cfg(feature = "cbor")]
fn cbor_keeps_an_unknown_component() -> Result<(), Error> {
    // An array of a tagged null, `undefined` and bytes.
    let (bytes, registry) = (b"\x81\xa1\x63Fog\x83\xd8\x63\xf6\xf7\x41\x07", keeping());
    let scene: Scene = rtype::cbor::Decoder::new().registry(&registry).decode(bytes)?;
    assert_eq!(rtype::cbor::to_vec(&scene)?, bytes);
    Ok(())
}

#[test]
#[cfg(feature = "serde")]
fn the_bridge_has_the_same_keys_and_keeps_an_unknown_component() {
    use rtype::serde::{Seed, Serde};
    use serde::de::DeserializeSeed;

    let (text, registry) =
        (r#"[{"Fog":{"z":[1.5],"a":null}},{"old::Light":{"power":1}}]"#, keeping());
    let seed = Seed::new(Type::of::<Scene>()).registry(&registry);
    let scene = seed.deserialize(&mut serde_json::Deserializer::from_str(text)).unwrap();
    let saved = serde_json::to_string(&Serde(&scene.take::<Scene>().unwrap())).unwrap();
    assert_eq!(saved, text.replace("old::Light", "Lamp"));
}

#[test]
fn a_component_reads_though_fields_have_stand_ins_for_its_type() -> Result<(), Error> {
    #[derive(Reflect)]
    #[reflect(remote = Light)]
    #[allow(dead_code)]
    struct LightDef {
        pub power: u8,
    }

    #[derive(Reflect)]
    #[allow(dead_code)]
    struct Views {
        #[reflect(opaque)]
        hidden: Light,
        #[reflect(with = LightDef)]
        remote: Light,
    }

    let (views, real) = (Type::of::<Views>(), Type::of::<Light>());
    for registry in [[views, real], [real, views]].map(Registry::from_iter) {
        assert_eq!(
            resaved::<Scene>(&registry, r#"[{"Light":{"power":1}}]"#)?,
            r#"[{"Lamp":{"power":1}}]"#
        );
    }
    assert_eq!(Registry::from_iter([views]).get("Light")?, views.field("remote")?.ty());
    Ok(())
}

#[test]
fn a_fault_in_a_component_names_its_fix() {
    let message = |text| resaved::<Scene>(&registry(), text).unwrap_err().to_string();
    let unknown = message(r#"[{"Fog":1}]"#);
    assert!(
        unknown.contains("keep_unknown::<dyn Component>()") && !unknown.contains("u8"),
        "{unknown}"
    );
    assert!(message(r#"["Lamp"]"#).contains("an object with the name of a type as its one key"));
}
