//! One descriptor for each description, kept for good, up to a limit.

use alloc::string::String;
use alloc::vec::Vec;
use core::hash::{Hash, Hasher};
use core::sync::atomic::{AtomicUsize, Ordering};

use crate::descriptor::Descriptor;
use crate::descriptor::table::Table;
use crate::error::error;
use crate::types::cache::TypeCache;
use crate::{Error, Field, Type};

/// One word of the description of a run-time type.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Token {
    Text(String),
    Number(usize),
    Type(Type),
}

/// Dropping a value and spelling a name recurse once for each level.
const DEEPEST: usize = 64;

static TYPES: Table<Vec<Token>, Type> = Table::new();
/// Every descriptor by its number, so that one which loses a race stays reachable too.
static KEPT: Table<usize, Descriptor> = Table::new();
static COUNT: AtomicUsize = AtomicUsize::new(0);
static LIMIT: AtomicUsize = AtomicUsize::new(1 << 16);

/// The type that `description` stands for. `describe` runs only if it is new, and counts against
/// the limit even if it fails, so callers check their input first.
pub(crate) fn intern(
    mut description: Vec<Token>,
    describe: impl FnOnce() -> Result<Descriptor, Error>,
) -> Result<Type, Error> {
    let hash = hash_of(&description);
    if let Some(&ty) = TYPES.get(hash, &description) {
        return Ok(ty);
    }
    let is_deepest = |token: &Token| matches!(token, Token::Type(part) if depth(*part) >= DEEPEST);
    if description.iter().any(is_deepest) {
        return Err(error!(TooDeep, "run-time types nest at most {DEEPEST} levels deep"));
    }
    let number = take_number()?;
    let ty = Type(KEPT.insert(hash_of(&number), number, describe()?));
    description.shrink_to_fit();
    Ok(*TYPES.insert(hash, description, ty))
}

fn take_number() -> Result<usize, Error> {
    let limit = Type::run_time_limit();
    let next = |count| (count < limit).then(|| count + 1);
    COUNT.fetch_update(Ordering::Relaxed, Ordering::Relaxed, next).map_err(|_| {
        error!(
            TooLarge,
            "a program keeps at most {limit} run-time types; raise that with `Type::set_run_time_limit`"
        )
    })
}

/// How many run-time types lie one inside another in `ty`.
fn depth(ty: Type) -> usize {
    static DEPTHS: TypeCache<usize> = TypeCache::new();
    if !ty.is_run_time() {
        return 0;
    }
    let parts = ty.fields().map(Field::ty).chain(ty.arguments());
    *DEPTHS.get_or_insert(ty, || 1 + parts.map(depth).max().unwrap_or(0))
}

/// # The limit on run-time types
///
/// A run-time type is never freed, so a program keeps only so many. Describing one that exists
/// already costs nothing, and works even at the limit.
///
/// ```
/// use rtype::{ErrorKind, Type};
///
/// let bytes = Type::list_of(Type::of::<u8>())?;
/// assert!(bytes.is_run_time());
///
/// Type::set_run_time_limit(Type::run_time_count());
/// assert_eq!(Type::list_of(bytes).unwrap_err().kind(), ErrorKind::TooLarge);
/// assert_eq!(Type::list_of(Type::of::<u8>())?, bytes);
/// # Ok::<(), rtype::Error>(())
/// ```
impl Type {
    /// Whether this type was made at run time, so that no Rust type stands for it.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert!(Type::list_of(Type::of::<u8>())?.is_run_time());
    /// assert!(!Type::of::<Vec<u8>>().is_run_time());
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn is_run_time(self) -> bool {
        self.0.is_run_time()
    }

    /// How many run-time types the program keeps.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// let before = Type::run_time_count();
    /// Type::array_of(Type::of::<u8>(), 3)?;
    /// Type::array_of(Type::of::<u8>(), 3)?;
    /// assert_eq!(Type::run_time_count(), before + 1);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub fn run_time_count() -> usize {
        COUNT.load(Ordering::Relaxed)
    }

    /// The most run-time types that the program keeps: 65,536 unless it is changed.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert_eq!(Type::run_time_limit(), 65_536);
    /// ```
    pub fn run_time_limit() -> usize {
        LIMIT.load(Ordering::Relaxed)
    }

    /// Changes the limit for all threads. Lowering it frees nothing.
    ///
    /// ```
    /// use rtype::{ErrorKind, Type};
    ///
    /// Type::set_run_time_limit(0);
    /// assert_eq!(Type::list_of(Type::of::<u8>()).unwrap_err().kind(), ErrorKind::TooLarge);
    /// ```
    pub fn set_run_time_limit(limit: usize) {
        LIMIT.store(limit, Ordering::Relaxed);
    }
}

fn hash_of(value: &impl Hash) -> u64 {
    let mut hasher = Fnv(0xCBF2_9CE4_8422_2325);
    value.hash(&mut hasher);
    hasher.finish()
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
