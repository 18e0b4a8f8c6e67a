//! The public wire model, as the author of a format or a tool uses it.

#![forbid(unsafe_code)]

mod agreement;
mod encoder;
mod facts;
mod privacy;

use rtype::wire::{Body, Form, Member, Model, Side, Variants};
use rtype::{Reflect, Type};

fn model<T: Reflect>(side: Side) -> &'static Model {
    Model::of(Type::of::<T>(), side)
}

#[track_caller]
fn body<T: Reflect>(side: Side) -> &'static Body {
    match model::<T>(side).form() {
        Form::Struct(body) => body,
        form => panic!("{form:?}"),
    }
}

#[track_caller]
fn variants<T: Reflect>(side: Side) -> &'static Variants {
    match model::<T>(side).form() {
        Form::Enum(variants) => variants,
        form => panic!("{form:?}"),
    }
}

#[track_caller]
fn member<T: Reflect>(side: Side, field: &str) -> &'static Member {
    body::<T>(side).members().iter().find(|member| member.field().name() == field).unwrap()
}
