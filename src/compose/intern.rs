//! One descriptor for each description, kept for good, up to a limit.

use alloc::string::String;
use alloc::vec::Vec;
use core::hash::{Hash, Hasher};
use core::sync::atomic::{AtomicUsize, Ordering};

use crate::error::error;
use crate::raw::descriptor::Descriptor;
use crate::raw::table::Table;
use crate::{Error, Type};

/// One word of the description of a run-time type.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Token {
    Text(String),
    Number(usize),
    Type(Type),
}

static TYPES: Table<Vec<Token>, Descriptor> = Table::new();
static COUNT: AtomicUsize = AtomicUsize::new(0);
static LIMIT: AtomicUsize = AtomicUsize::new(1 << 16);

/// The type that `description` stands for. `describe` runs only if it is new.
pub(crate) fn intern(
    description: Vec<Token>,
    describe: impl FnOnce() -> Result<Descriptor, Error>,
) -> Result<Type, Error> {
    let mut hasher = Fnv(0xCBF2_9CE4_8422_2325);
    description.hash(&mut hasher);
    let hash = hasher.finish();
    if let Some(descriptor) = TYPES.get(hash, &description) {
        return Ok(Type(descriptor));
    }
    let limit = LIMIT.load(Ordering::Relaxed);
    if COUNT.load(Ordering::Relaxed) >= limit {
        return Err(error!(
            TooLarge,
            "there are already {limit} run-time types, which are never freed"
        ));
    }
    let descriptor = describe()?;
    COUNT.fetch_add(1, Ordering::Relaxed);
    Ok(Type(TYPES.insert(hash, description, descriptor)))
}

struct Fnv(u64);

impl Hasher for Fnv {
    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3);
        }
    }

    fn finish(&self) -> u64 {
        self.0.wrapping_mul(0x9E37_79B9_7F4A_7C15)
    }
}
