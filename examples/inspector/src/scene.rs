//! A sample scene of boxed components.
#![allow(missing_docs, reason = "the names say it all")]

use std::cell::RefCell;
use std::rc::Rc;

use glam::Vec3;
use rtype::format::Unknown;
use rtype::{Reflect, Registry};

use crate::Limits;

#[derive(Reflect)]
#[reflect(remote = Vec3)]
pub struct Vec3Def {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

#[derive(Reflect)]
pub struct Scene {
    pub entities: Vec<Entity>,
}

#[derive(Reflect)]
pub struct Entity {
    pub name: String,
    pub components: Vec<Box<dyn Component>>,
}

#[rtype::interface]
pub trait Component {}

impl Component for Light {}
impl Component for Mesh {}
impl Component for Unknown {}

/// Older files call it `Lamp`.
#[derive(Reflect, Default)]
#[reflect(implements(Component), name = "Light", alias = "Lamp")]
pub struct Light {
    #[reflect(with = Vec3Def)]
    pub position: Vec3,
    #[reflect(attr = Limits(0.0, 100.0))]
    pub power: f32,
}

#[rtype::methods]
impl Light {
    pub fn brighten(&mut self, factor: f32) {
        self.power *= factor;
    }
}

#[derive(Reflect, Default)]
#[reflect(implements(Component), name = "Mesh")]
pub struct Mesh {
    #[reflect(with = Vec3Def)]
    pub points: Vec<Vec3>,
    pub material: Rc<RefCell<Material>>,
}

#[rtype::methods]
impl Mesh {
    pub fn scale(&mut self, factor: f32) {
        self.points.iter_mut().for_each(|point| *point *= factor);
    }
}

#[derive(Reflect, Default)]
pub struct Material {
    #[reflect(attr = Limits(0.0, 1.0))]
    pub roughness: f32,
}

/// The components that can be added or loaded. Any other in a file is kept as it is.
pub fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.add::<Light>();
    registry.add::<Mesh>();
    registry.keep_unknown::<dyn Component>();
    registry
}

/// Two meshes that share a material, and a light.
pub fn sample() -> Scene {
    let stone = Rc::new(RefCell::new(Material { roughness: 0.5 }));
    let mesh = |end| Box::new(Mesh { points: vec![Vec3::ZERO, end], material: stone.clone() });
    let entity =
        |name: &str, part: Box<dyn Component>| Entity { name: name.into(), components: vec![part] };
    let sun = Box::new(Light { position: Vec3::Y, power: 60.0 });
    Scene {
        entities: vec![
            entity("floor", mesh(Vec3::X)),
            entity("wall", mesh(Vec3::Y)),
            entity("sun", sun),
        ],
    }
}
