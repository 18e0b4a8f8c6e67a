//! The one extension type that MessagePack itself defines.

use crate::format::Extension;
use crate::{Error, ErrorKind, Reflect};

const KIND: i8 = -1;

/// In the form of 8 bytes, the seconds have this many bits, below those of the nanoseconds.
const SECONDS_BITS: u32 = 34;

/// A moment, counted from the start of 1970 in UTC.
///
/// It is written as the [`Extension`] of kind -1, in the shortest of its three sizes. Untyped data
/// holds that extension, which `try_from` converts.
///
/// ```
/// use rtype::msgpack::{self, Timestamp};
///
/// let bytes = msgpack::to_vec(&Timestamp::new(60, 0)?)?;
/// assert_eq!(bytes, [0xd6, 0xff, 0, 0, 0, 60]);
/// assert_eq!(msgpack::from_slice::<Timestamp>(&bytes)?.seconds(), 60);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect)]
#[reflect(proxy = Extension)]
pub struct Timestamp {
    seconds: i64,
    nanoseconds: u32,
}

impl Timestamp {
    /// The moment `nanoseconds` after the start of a second, also before 1970.
    ///
    /// ```
    /// use rtype::msgpack::Timestamp;
    ///
    /// assert!(Timestamp::new(-1, 999_999_999)? < Timestamp::new(0, 0)?);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// `Invalid` if the nanoseconds make a second or more.
    pub fn new(seconds: i64, nanoseconds: u32) -> Result<Self, Error> {
        if nanoseconds >= 1_000_000_000 {
            return Err(invalid("the nanoseconds of a timestamp must be less than a second"));
        }
        Ok(Self { seconds, nanoseconds })
    }

    /// The whole seconds, rounded down.
    ///
    /// ```
    /// assert_eq!(rtype::msgpack::Timestamp::new(-2, 5)?.seconds(), -2);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub const fn seconds(self) -> i64 {
        self.seconds
    }

    /// The nanoseconds since the start of the second.
    ///
    /// ```
    /// assert_eq!(rtype::msgpack::Timestamp::new(-2, 5)?.nanoseconds(), 5);
    /// # Ok::<(), rtype::Error>(())
    /// ```
    pub const fn nanoseconds(self) -> u32 {
        self.nanoseconds
    }
}

impl From<&Timestamp> for Extension {
    fn from(&Timestamp { seconds, nanoseconds }: &Timestamp) -> Self {
        let data = if seconds >> SECONDS_BITS == 0 {
            let both = u64::from(nanoseconds) << SECONDS_BITS | seconds.cast_unsigned();
            match u32::try_from(both) {
                Ok(seconds) => seconds.to_be_bytes().into(),
                Err(_) => both.to_be_bytes().into(),
            }
        } else {
            [&nanoseconds.to_be_bytes()[..], &seconds.to_be_bytes()].concat()
        };
        Self { kind: KIND, data }
    }
}

impl TryFrom<Extension> for Timestamp {
    type Error = Error;

    fn try_from(Extension { kind, data }: Extension) -> Result<Self, Error> {
        if kind != KIND {
            return Err(invalid("a timestamp is the extension of kind -1"));
        }
        let seconds_bits = match data.len() {
            4 | 8 => SECONDS_BITS,
            12 => i64::BITS,
            _ => return Err(invalid("a timestamp has 4, 8 or 12 bytes")),
        };
        let both = data.iter().fold(0, |high, &byte| high << 8 | u128::from(byte));
        Self::new((both % (1 << seconds_bits)) as i64, (both >> seconds_bits) as u32)
    }
}

#[cold]
fn invalid(message: &str) -> Error {
    Error::new(ErrorKind::Invalid, message)
}
