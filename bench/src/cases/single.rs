//! rtype's single operations.
//!
//! As in the peers, each starts from an erased value and a key that the compiler cannot see, and
//! ends with a typed result.

use std::hint::black_box;

use rtype::{Type, Value, ValueMut};
use rtype_bench::Case;

macro_rules! documents {
    ($server:item $($item:item)*) => {
        #[derive(rtype::Reflect)]
        #[reflect(implements(crate::single::Health))]
        $server
        $(#[derive(rtype::Reflect)] $item)*
    };
}

#[path = "server.rs"]
mod server;

use server::{FIELD_INDEX, FIELD_NAME, NEW_TIMEOUT, Server};

const PATH: &str = "listeners[1].limits.burst";

#[rtype::methods]
impl Server {
    pub fn backoff(&self, attempt: u32) -> u32 {
        self.timeout_ms * attempt
    }

    pub fn is_enabled(&self) -> bool {
        self.enabled
    }

    pub fn listener_count(&self) -> usize {
        self.listeners.len()
    }
}

#[rtype::interface]
pub trait Health {
    fn retries_left(&self) -> u32;
}

impl Health for Server {
    fn retries_left(&self) -> u32 {
        self.retries
    }
}

#[inline(always)]
fn number(value: Value<'_>) -> u32 {
    *value.downcast().unwrap()
}

pub fn find(name: &str) -> Option<Case> {
    let value = Value::of(&*server::leaked());
    Some(match name {
        "field/index" => {
            Case::plain(move || number(black_box(&value).field(black_box(FIELD_INDEX)).unwrap()))
        }
        "field/name" => {
            Case::plain(move || number(black_box(&value).field(black_box(FIELD_NAME)).unwrap()))
        }
        "set/name" => Case::changing(
            ValueMut::of(server::leaked()),
            |value| {
                let mut field = value.reborrow().field(black_box(FIELD_NAME)).unwrap();
                field.set(black_box(NEW_TIMEOUT)).unwrap();
            },
            |value| value.value().downcast::<Server>().unwrap().timeout_ms.to_string(),
        ),
        "path/text" => Case::plain(move || number(black_box(&value).at(black_box(PATH)).unwrap())),
        "path/prepared" => {
            let path = Type::of::<Server>().prepare(PATH).unwrap();
            Case::plain(move || number(black_box(&path).get(*black_box(&value)).unwrap()))
        }
        "call/name" => Case::plain(move || {
            let result = black_box(&value).call(black_box("backoff"), (black_box(4u32),));
            result.unwrap().take::<u32>().unwrap()
        }),
        "call/prepared" => {
            let method = Type::of::<Server>().method("backoff").unwrap();
            Case::plain(move || {
                let result = black_box(&method).call((*black_box(&value), black_box(4u32)));
                result.unwrap().take::<u32>().unwrap()
            })
        }
        "cast/interface" => Case::new(
            move || black_box(&value).cast::<dyn Health>().unwrap(),
            |health| health.retries_left().to_string(),
        ),
        _ => return None,
    })
}
