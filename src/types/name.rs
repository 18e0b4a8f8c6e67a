//! The names of types. Users store them, so their spelling must never change.

use alloc::string::{String, ToString};
use core::fmt::{self, Write};

use super::Type;
use super::cache::TypeCache;
use crate::descriptor::Argument;
use crate::descriptor::shape::Shape;

impl Type {
    /// The name without module paths, such as `Vec<User>`.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert_eq!(Type::of::<Vec<String>>().name(), "Vec<String>");
    /// ```
    pub fn name(self) -> &'static str {
        static NAMES: TypeCache<String> = TypeCache::new();
        match self.0.name.arguments {
            [] => self.0.name.text,
            _ => NAMES.get_or_insert(self, || Spelled { ty: self, in_full: false }.to_string()),
        }
    }

    /// The name with module paths, such as `std::vec::Vec<app::User>`, the same in every build.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert_eq!(Type::of::<Vec<u8>>().full_name(), "std::vec::Vec<u8>");
    /// ```
    pub fn full_name(self) -> &'static str {
        static NAMES: TypeCache<String> = TypeCache::new();
        NAMES.get_or_insert(self, || Spelled { ty: self, in_full: true }.to_string())
    }

    /// The path of the module that declares the type, or `""` for a built-in or run-time type.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// assert_eq!((Type::of::<String>().module(), Type::of::<u8>().module()), ("std::string", ""));
    /// ```
    pub const fn module(self) -> &'static str {
        self.0.name.module
    }
}

/// The short name.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The full name.
impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.full_name())
    }
}

struct Spelled {
    ty: Type,
    in_full: bool,
}

impl Spelled {
    fn argument(&self, argument: &Argument, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match argument {
            Argument::Type(edge) => write!(f, "{}", Self { ty: Type(edge.get()), ..*self }),
            Argument::Const(value) => write!(f, "{value}"),
            Argument::Unknown => f.write_char('_'),
        }
    }
}

impl fmt::Display for Spelled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.ty.0.name;
        if name.is_pattern {
            let mut arguments = name.arguments.iter();
            return name.text.split("{}").try_for_each(|literal| {
                f.write_str(literal)?;
                arguments.next().map_or(Ok(()), |argument| self.argument(argument, f))
            });
        }
        match self.ty.shape() {
            _ if !self.in_full || name.module.is_empty() => f.write_str(name.text),
            // The module goes between the keyword and the trait.
            Shape::Interface(_) => {
                write!(f, "dyn {}::{}", name.module, name.text.trim_start_matches("dyn "))
            }
            _ => write!(f, "{}::{}", name.module, name.text),
        }?;
        for (position, argument) in name.arguments.iter().enumerate() {
            f.write_str(if position == 0 { "<" } else { ", " })?;
            self.argument(argument, f)?;
        }
        f.write_str(if name.arguments.is_empty() { "" } else { ">" })
    }
}
