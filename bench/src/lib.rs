//! What the Rust workers share: a [`Case`] to time, and the conversation with the driver.
//!
//! The driver writes `<request> <case>` on a line, and the worker replies on a line:
//!
//! - `answer`: the result as JSON (more lines if pretty), or `absent` if the library cannot do it.
//! - `warm`, `cold`, `once`: the nanoseconds that one call takes.
//! - a number: the nanoseconds of so many calls, for a profiler to watch.

mod case;
mod other_work;

use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;
use std::{env, fs, io};

pub use case::Case;
use other_work::OtherWork;

/// Replies to the driver until it hangs up. `find` prepares the case of a name.
pub fn serve(find: fn(&str) -> Option<Case>) {
    let mut cases = HashMap::new();
    let mut other_work = None;
    for line in io::stdin().lines() {
        let line = line.expect("the driver writes text");
        let (request, name) = line.split_once(' ').expect("a request names a case");
        let Some(case) = cases.entry(name.to_owned()).or_insert_with(|| find(name)) else {
            println!("absent");
            continue;
        };
        match request {
            "answer" => println!("{}", case.answer()),
            "warm" => println!("{}", case.warm()),
            "once" => println!("{}", case.once()),
            "cold" => {
                other_work.get_or_insert_with(OtherWork::new).run();
                println!("{}", case.once());
            }
            _ => println!("{}", case.repeat(request.parse().expect("the request is known"))),
        }
    }
}

/// One of the documents in the folder that the driver names as the worker's argument.
pub fn document(name: &str) -> String {
    let folder = PathBuf::from(env::args_os().nth(1).expect("the driver names a folder"));
    let path = folder.join(name).with_extension("json");
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The text of an encoder's output.
pub fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

/// The one value of its type, which `make` gives the first time.
pub fn shared<T: Clone + 'static>(make: impl FnOnce() -> T) -> &'static T {
    thread_local!(static VALUES: RefCell<Vec<&'static dyn Any>> = RefCell::default());
    VALUES.with_borrow_mut(|values| {
        values.iter().find_map(|&value| value.downcast_ref()).unwrap_or_else(|| {
            // Clones lie alike in memory, whichever decoder made the original.
            let original: &T = Box::leak(Box::new(make()));
            let value: &T = Box::leak(Box::new(original.clone()));
            values.push(value);
            value
        })
    })
}

/// An answer that stands for a long output: its length and its hash.
pub fn digest(bytes: &[u8]) -> String {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    format!(r#"{{"length":{},"hash":{}}}"#, bytes.len(), hasher.finish())
}
