//! bevy_reflect's single operations, without its `debug` feature.

use std::hint::black_box;

use bevy_reflect::func::{ArgList, FunctionRegistry, FunctionResult, IntoFunction};
use bevy_reflect::{ParsedPath, PartialReflect, Reflect, ReflectPath, TypeRegistry, reflect_trait};
use rtype_bench::Case;

macro_rules! documents {
    ($($item:item)*) => { $(#[derive(bevy_reflect::Reflect)] $item)* };
}

#[path = "../cases/server.rs"]
mod server;

use server::{FIELD_INDEX, FIELD_NAME, NEW_TIMEOUT, Server};

const PATH: &str = "listeners[1].limits.burst";

impl Server {
    fn backoff(&self, attempt: u32) -> u32 {
        self.timeout_ms * attempt
    }
}

#[reflect_trait]
trait Health {
    fn retries_left(&self) -> u32;
}

impl Health for Server {
    fn retries_left(&self) -> u32 {
        self.retries
    }
}

#[inline(always)]
fn number(value: &dyn PartialReflect) -> u32 {
    *value.try_downcast_ref().unwrap()
}

fn arguments(receiver: &dyn PartialReflect) -> ArgList<'_> {
    ArgList::new().with_ref(receiver).with_owned(black_box(4u32))
}

fn returned(result: FunctionResult<'_>) -> u32 {
    number(&*result.unwrap().unwrap_owned())
}

fn find(name: &str) -> Option<Case> {
    let server: &Server = server::leaked();
    let value: &dyn PartialReflect = server;
    let fields = move || black_box(value).reflect_ref().as_struct().unwrap();
    Some(match name {
        "field/index" => {
            Case::plain(move || number(fields().field_at(black_box(FIELD_INDEX)).unwrap()))
        }
        "field/name" => Case::plain(move || number(fields().field(black_box(FIELD_NAME)).unwrap())),
        "set/name" => Case::changing(
            server::leaked() as &mut dyn PartialReflect,
            |value| {
                let fields = value.reflect_mut().as_struct().unwrap();
                let field = fields.field_mut(black_box(FIELD_NAME)).unwrap();
                *field.try_downcast_mut().unwrap() = black_box(NEW_TIMEOUT);
            },
            |value| value.try_downcast_ref::<Server>().unwrap().timeout_ms.to_string(),
        ),
        "path/text" => {
            Case::plain(move || number(black_box(PATH).reflect_element(black_box(value)).unwrap()))
        }
        "path/prepared" => {
            // Indices spare it the search for each name.
            let path = ParsedPath::parse("#7[1]#2#1").unwrap();
            Case::plain(move || number(black_box(&path).reflect_element(black_box(value)).unwrap()))
        }
        "call/name" => {
            let mut functions = FunctionRegistry::default();
            functions.register_with_name("backoff", Server::backoff).unwrap();
            Case::plain(move || {
                returned(functions.call(black_box("backoff"), arguments(black_box(value))).unwrap())
            })
        }
        "call/prepared" => {
            let function = Server::backoff.into_function();
            Case::plain(move || returned(black_box(&function).call(arguments(black_box(value)))))
        }
        "cast/interface" => {
            let mut types = TypeRegistry::new();
            types.register::<Server>();
            types.register_type_data::<Server, ReflectHealth>();
            let cast = move || {
                let value = black_box(server as &dyn Reflect);
                let health = types.get_type_data::<ReflectHealth>(value.type_id()).unwrap();
                health.get(value).unwrap()
            };
            Case::new(cast, |health| health.retries_left().to_string())
        }
        _ => return None,
    })
}

fn main() {
    rtype_bench::serve(find);
}
