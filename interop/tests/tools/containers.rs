//! `with` inside the containers of other crates, with glam's types.

use glam::Vec3;
use indexmap::IndexMap;
use rtype::{Any, Error, Reflect, ValueMut, json};
use smallvec::SmallVec;

#[derive(Reflect)]
#[reflect(remote = Vec3)]
struct Vec3Def {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

#[derive(Reflect, Default)]
struct Mesh {
    #[reflect(with = Vec3Def)]
    pub points: Vec<Vec3>,
    #[reflect(with = Vec3Def)]
    pub paths: IndexMap<u8, SmallVec<[Option<Vec3>; 2]>>,
}

#[test]
fn vectors_are_edited_in_any_container() -> Result<(), Error> {
    let mut mesh: Mesh = json::from_str(r#"{"points": [], "paths": {"7": [null]}}"#)?;
    ValueMut::of(&mut mesh).field("points")?.push(Any::opaque(Vec3::X))?;
    ValueMut::of(&mut mesh).at("paths[7][0]")?.set_some(Any::opaque(Vec3::Y))?;
    ValueMut::of(&mut mesh).at("paths[7][0].z")?.set_float(2.0)?;
    assert_eq!(mesh.points, [Vec3::X]);
    assert_eq!(mesh.paths[&7][0], Some(Vec3::new(0.0, 1.0, 2.0)));
    Ok(())
}
