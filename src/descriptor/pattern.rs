//! The matcher of a `pattern` rule.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use std::sync::OnceLock;

use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::meta::Regex;
use regex_automata::util::primitives::StateID;
use regex_automata::util::start;

use crate::Error;
use crate::error::error;

/// The most memory for a pattern's table, and for making it.
const LARGEST_TABLE: Option<usize> = Some(256 << 10);

/// A regular expression, which is compiled when it is first used.
pub struct Pattern {
    /// In the syntax of the `regex` crate.
    source: &'static str,
    compiled: OnceLock<Result<Compiled, String>>,
}

enum Compiled {
    /// A table of states, and the first of them. Fields are short, so starting a general search
    /// would take longer than this whole one.
    Table(Box<dense::DFA<Vec<u32>>>, StateID),
    /// For a pattern whose table would be too large.
    General(Regex),
}

impl Pattern {
    /// The derive has checked the syntax and the size of `source`.
    pub const fn new(source: &'static str) -> Self {
        Self { source, compiled: OnceLock::new() }
    }

    /// Whether `text` has a match.
    #[inline]
    pub fn is_match(&self, text: &str) -> Result<bool, Error> {
        match self.compiled.get_or_init(|| compile(self.source)) {
            Ok(Compiled::Table(table, start)) => Ok(walk(table, *start, text)),
            Ok(Compiled::General(regex)) => Ok(regex.is_match(text)),
            Err(why) => Err(error!(Unsupported, "the pattern does not compile: {why}")),
        }
    }
}

#[cold]
fn compile(source: &str) -> Result<Compiled, String> {
    table(source).map(Ok).unwrap_or_else(|| {
        let regex = Regex::builder().configure(Regex::config().nfa_size_limit(None)).build(source);
        regex.map(Compiled::General).map_err(|error| error.to_string())
    })
}

fn table(source: &str) -> Option<Compiled> {
    let config = (dense::Config::new().start_kind(StartKind::Unanchored).accelerate(false))
        .dfa_size_limit(LARGEST_TABLE)
        .determinize_size_limit(LARGEST_TABLE);
    let table = dense::Builder::new().configure(config).build(source).ok()?;
    let start = table.start_state(&start::Config::new()).ok()?;
    // A table would find an empty match inside a character too.
    (!table.has_empty()).then(|| Compiled::Table(Box::new(table), start))
}

#[inline]
fn walk(table: &dense::DFA<Vec<u32>>, mut state: StateID, text: &str) -> bool {
    for byte in text.bytes() {
        state = table.next_state(state, byte);
        // The only special states are a match, and the end of all hope of one.
        if table.is_special_state(state) {
            return table.is_match_state(state);
        }
    }
    table.is_match_state(table.next_eoi_state(state))
}
