//! The rest of the standard library: results, ranges, time, paths, addresses and wrappers.
//!
//! Each has the wire form that serde gives it.

use core::alloc::Layout;
use core::any::TypeId;
use core::cell::UnsafeCell;
use core::cmp::{Ordering, Reverse};
use core::convert::Infallible;
use core::ffi::c_void;
use core::fmt::Debug;
use core::hash::Hasher;
use core::marker::PhantomPinned;
use core::mem::{ManuallyDrop, MaybeUninit};
use core::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use core::num::{Saturating, Wrapping};
use core::ops::{
    Bound, ControlFlow, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive,
};
use core::task::Poll;
use core::time::Duration;

use crate::descriptor::Descriptor;
use crate::descriptor::attr::Attr;
use crate::descriptor::natives::{Compare, Natives};
use crate::error::error;
use crate::{__natives, Error, Reflect, Value};

rtype_derive::reflect_foreign! {
    "std::result" as Result enum Result<T, E> { Ok(T), Err(E) }
    "std::cmp" enum Ordering { Less = -1, Equal, Greater }
    "std::cmp" #[serde(transparent)] struct Reverse<T>(pub T);
    "std::num" #[serde(transparent)] struct Wrapping<T>(pub T);
    "std::num" #[serde(transparent)] struct Saturating<T>(pub T);
    "std::ops" enum Bound<T> { Unbounded = 2, Included(T) = 0, Excluded(T) }
    "std::ops" as Range #[serde(deny_unknown_fields)] struct Range<T> { pub start: T, pub end: T }
    "std::ops" as Range #[serde(deny_unknown_fields)] struct RangeFrom<T> { pub start: T }
    "std::ops" as Range #[serde(deny_unknown_fields)] struct RangeTo<T> { pub end: T }
    "std::ops" as RangeToInclusive #[serde(deny_unknown_fields)] struct RangeToInclusive<T> { pub end: T }
    "std::ops" as Range struct RangeFull;
    "std::ops" as Added enum ControlFlow<B, C> { Continue(C), Break(B) }
    "std::task" as Added enum Poll<T> { Ready(T), Pending }
}

#[derive(Reflect)]
#[serde(rename = "RangeInclusive", deny_unknown_fields)]
struct Ends<T> {
    pub start: T,
    pub end: T,
}

#[derive(Reflect)]
#[serde(rename = "Duration", deny_unknown_fields)]
struct Span {
    pub secs: u64,
    pub nanos: u32,
}

fn duration(secs: u64, nanos: u32) -> Result<Duration, Error> {
    let sum = Duration::from_secs(secs).checked_add(Duration::from_nanos(nanos.into()));
    sum.ok_or_else(|| error!(Overflow, "the seconds and nanoseconds do not fit in a `Duration`"))
}

impl<T: Reflect + PartialEq> Compare for RangeInclusive<T> {
    fn equals(&self, other: &Self) -> bool {
        self == other
    }

    /// Only an end's own `Hash` is sure to agree with its own `PartialEq`.
    fn feed(&self, state: &mut dyn Hasher) {
        [self.start(), self.end()]
            .into_iter()
            .for_each(|end| _ = Value::of(end).native_hash(state));
    }
}

reflect! {
    impl<T> RangeInclusive<T> where [T: Clone + Debug + PartialEq] =
        Descriptor::opaque::<Self>(name!("std::ops", "RangeInclusive", T), __natives!(Self)).compared_as::<Self>().with_attrs(const { &[
            Attr::write_as(|range: &Self| Ok(Ends { start: range.start().clone(), end: range.end().clone() })),
            Attr::read_as(|ends: Ends<T>| Ok(Self::new(ends.start, ends.end))),
        ] });

    // What these hold may be dropped, uninitialised or in use, so it is never looked at.
    impl<T> ManuallyDrop<T> = Descriptor::opaque::<Self>(name!("std::mem", "ManuallyDrop", T), Natives::NONE);
    impl<T> MaybeUninit<T> = Descriptor::opaque::<Self>(name!("std::mem", "MaybeUninit", T), Natives::NONE);
    impl<T> UnsafeCell<T> = Descriptor::opaque::<Self>(name!("std::cell", "UnsafeCell", T), Natives::NONE);
}

/// An address is text, except in binary formats, which get serde's compact form.
macro_rules! addresses {
    ($($ty:ident $($format:literal)?,)*) => {
        opaque! {$(
            "std::net" $ty [Attr::Text, Attr::serialize::<$ty>(), Attr::deserialize::<$ty>(), $(Attr::Format($format))?];
        )*}
    };
}

addresses!(IpAddr, Ipv4Addr "ipv4", Ipv6Addr "ipv6", SocketAddr, SocketAddrV4, SocketAddrV6,);

opaque! {
    "std::convert" Infallible;
    "std::ffi" c_void;
    "std::alloc" Layout as Added;
    "std::any" TypeId as Added;
    "std::marker" PhantomPinned as Added;
    "std::time" Duration [
        Attr::write_as(|time: &Self| Ok(Span { secs: time.as_secs(), nanos: time.subsec_nanos() })),
        Attr::read_as(|span: Span| duration(span.secs, span.nanos)),
    ];
}

#[cfg(feature = "std")]
pub(super) mod system {
    use std::ffi::OsString;
    use std::io::ErrorKind;
    use std::path::{Path, PathBuf};
    use std::string::String;
    use std::sync::{Barrier, Condvar, Once};
    use std::thread::ThreadId;
    use std::time::{Instant, SystemTime, UNIX_EPOCH};

    use super::{__natives, Attr, Descriptor, Error, Reflect, duration, error};
    use crate::Kind;
    use crate::descriptor::Role;
    use crate::descriptor::shape::Shape;

    #[derive(Reflect)]
    #[serde(rename = "SystemTime", deny_unknown_fields)]
    struct SinceEpoch {
        pub secs_since_epoch: u64,
        pub nanos_since_epoch: u32,
    }

    fn since_epoch(time: &SystemTime) -> Result<SinceEpoch, Error> {
        let span = time
            .duration_since(UNIX_EPOCH)
            .map_err(|_| error!(Invalid, "the time is before 1970"))?;
        Ok(SinceEpoch { secs_since_epoch: span.as_secs(), nanos_since_epoch: span.subsec_nanos() })
    }

    fn system_time(span: SinceEpoch) -> Result<SystemTime, Error> {
        let time = UNIX_EPOCH.checked_add(duration(span.secs_since_epoch, span.nanos_since_epoch)?);
        time.ok_or_else(|| error!(Overflow, "the time does not fit in a `SystemTime`"))
    }

    pub(crate) fn path_text(path: &Path) -> Result<&str, Error> {
        path.to_str().ok_or_else(|| error!(Invalid, "the path is not UTF-8"))
    }

    #[cfg(any(unix, windows))]
    mod os {
        #[cfg(unix)]
        use std::os::unix::ffi::OsStringExt;
        #[cfg(windows)]
        use std::os::windows::ffi::{OsStrExt, OsStringExt};
        use std::vec::Vec;

        use super::{Error, OsString, Reflect, error};

        #[derive(Reflect)]
        #[serde(rename = "OsString")]
        pub(super) enum Units {
            Unix(Vec<u8>),
            Windows(Vec<u16>),
        }

        pub(super) fn units(string: &OsString) -> Result<Units, Error> {
            #[cfg(unix)]
            return Ok(Units::Unix(string.clone().into_vec()));
            #[cfg(windows)]
            return Ok(Units::Windows(string.encode_wide().collect()));
        }

        pub(super) fn string(units: Units) -> Result<OsString, Error> {
            match units {
                #[cfg(unix)]
                Units::Unix(bytes) => Ok(OsString::from_vec(bytes)),
                #[cfg(windows)]
                Units::Windows(wide) => Ok(OsString::from_wide(&wide)),
                _ => Err(error!(Invalid, "the `OsString` is from another kind of system")),
            }
        }
    }

    opaque! {
        #[cfg(not(any(unix, windows)))]
        "std::ffi" OsString;
        #[cfg(any(unix, windows))]
        "std::ffi" OsString [Attr::write_as::<Self, _>(os::units), Attr::read_as::<Self, _>(os::string)];
        "std::time" Instant;
        "std::io" ErrorKind as Added;
        "std::sync" Barrier as Added;
        "std::sync" Condvar as Added;
        "std::sync" Once as Added;
        "std::thread" ThreadId as Added;
        "std::time" SystemTime [Attr::write_as::<Self, _>(since_epoch), Attr::read_as::<Self, _>(system_time), Attr::IdOrTime];
        "std::path" PathBuf [
            Attr::write_as(|path: &Self| path_text(path).map(String::from)),
            Attr::read_as(|text: String| Ok(Self::from(text))),
        ];
    }

    reflect! {
        impl<> Path as Wide =
            Descriptor::dynamically_sized::<Self, u8>(name!("std::path", "Path"), Kind::Opaque, Shape::Opaque)
                .with_role(Role::Path)
                .with_natives(__natives!(Self));
    }
}
