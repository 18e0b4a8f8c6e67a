#[macro_use]
mod shared;

use rtype::json;

program!(json);
