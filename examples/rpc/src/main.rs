//! Serves a sample stock on standard input and output.

use std::collections::BTreeMap;
use std::io;
use std::process::ExitCode;

use rtype::{Reflect, ValueMut};

#[derive(Reflect, Default)]
struct Stock {
    counts: BTreeMap<String, u32>,
}

#[rtype::methods]
impl Stock {
    /// Adds `count` of an item, or else one, and gives the new count.
    pub fn add(&mut self, item: &str, count: Option<u32>) -> Result<u32, String> {
        let held = self.counts.entry(item.into()).or_default();
        *held = held.checked_add(count.unwrap_or(1)).ok_or("there is no room for so many")?;
        Ok(*held)
    }

    /// Takes `count` of an item, and gives what is left.
    pub fn take(&mut self, item: &str, count: u32) -> Result<u32, String> {
        let held = self.counts.get_mut(item).ok_or(format!("there is no {item}"))?;
        *held = held.checked_sub(count).ok_or(format!("there are only {held}"))?;
        Ok(*held)
    }

    /// The count of each item.
    pub fn list(&self) -> &BTreeMap<String, u32> {
        &self.counts
    }
}

fn main() -> ExitCode {
    let (input, output) = (io::stdin().lock(), io::stdout().lock());
    match rtype_rpc::serve(ValueMut::of(&mut Stock::default()), input, output) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
