use crate::formats::Format;
use crate::subject::Outcome;
use rtype::{Error, Type};
pub fn in_json(_: Type, _: &str, _: &Outcome, _: &Outcome) -> bool {
    false
}
pub fn in_binary(_: Type, _: &Format, _: &Outcome, _: &Outcome) -> bool {
    false
}
pub fn is_misread_by_index(_: Type, _: &Format) -> bool {
    false
}
pub fn is_beyond_schemas(_: Type, _: &str, e: &Error) -> bool {
    e.kind() == rtype::ErrorKind::Duplicate
}
