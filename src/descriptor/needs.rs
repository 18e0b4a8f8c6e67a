//! Which code a type needs, so that a program links no more than its types can reach.
//!
//! The linker keeps a function if anything that it keeps has that function's address. So the common
//! code calls the rest through a table that starts empty, and the addresses come from two sides:
//!
//! - A descriptor has the function that fills in the rules of `wire` which its own type needs.
//! - `json::from_str::<T>` has a [`Linker`] visit the types that `T` leads to, and fills in the
//!   readers of their forms. A descriptor cannot have those, or every program would link JSON.

use super::Reflect;

/// Visits types at compile time, as far as the linker can tell.
pub trait Linker {
    /// Meets `T`, and says whether the caller is to go on to its parts. If this did that, each
    /// wrapper on a path of types would count towards the compiler's recursion limit.
    fn enter<T: ?Sized + Reflect>(&mut self) -> bool;

    /// Meets a type that could lead to any other.
    fn link_all(&mut self);
}

#[cfg(feature = "json")]
pub(crate) use with_json::*;

#[cfg(feature = "json")]
mod with_json {
    use crate::descriptor::attr::Attr;
    use crate::descriptor::record::{FieldDef, Record, Style};
    use crate::descriptor::serde_hooks::Code;
    use crate::descriptor::shape::Shape;
    use crate::descriptor::table::OnceRef;
    use crate::descriptor::{Descriptor, Role};

    /// A set of the constants below. A struct of scalars, strings, options and lists needs none.
    pub(crate) type Needs = u16;

    // A descriptor keeps these, which have rules in `wire`, in a byte.
    pub(crate) const MAPS: Needs = 1;
    /// Several readers of one object, and members that might not read back.
    pub(crate) const PARTS: Needs = 1 << 1;
    pub(crate) const DEFAULTS: Needs = 1 << 2;
    /// Validators and declared rules.
    pub(crate) const CHECKS: Needs = 1 << 3;
    /// Go's tag, and embedded structs.
    pub(crate) const GO: Needs = 1 << 4;
    pub(crate) const CELLS: Needs = 1 << 5;
    pub(crate) const INTERFACES: Needs = 1 << 6;

    pub(crate) const ENUMS: Needs = 1 << 7;
    /// Pointers, arrays, tuples, newtypes and units.
    pub(crate) const WRAPPERS: Needs = 1 << 8;
    /// Types that are parsed from a string.
    pub(crate) const TEXT: Needs = 1 << 9;
    /// The error for an unknown key.
    pub(crate) const STRICT: Needs = 1 << 10;
    pub(crate) const UNTYPED: Needs = 1 << 11;
    /// Reading it can come to types that are not among its parts, and so to any form.
    pub(crate) const ANYTHING: Needs = 1 << 12;

    /// Any further names of a type's fields are taken to overlap, since the compiler limits the steps
    /// of a constant.
    const MOST_NAMES: usize = 1000;

    /// `for`, in a constant.
    macro_rules! each {
        ($item:ident in $items:expr => $body:expr) => {{
            let mut rest = $items;
            while let [$item, later @ ..] = rest {
                rest = later;
                $body;
            }
        }};
    }

    pub(in crate::descriptor) const fn of_shape(shape: &Shape) -> Needs {
        let mut budget = MOST_NAMES;
        match shape {
            Shape::Struct(record) => of_record(record, &mut budget),
            Shape::Enum(shape) => {
                let mut needs = ENUMS;
                each!(variant in shape.variants => {
                    needs |= of_record(&variant.record, &mut budget) | of_attrs(variant.attrs)
                });
                needs
            }
            Shape::Array { .. } | Shape::Pointer(_) => WRAPPERS,
            Shape::Map(_) => MAPS,
            Shape::Weak(_) | Shape::Cell(_) => CELLS | ANYTHING,
            Shape::Any | Shape::SendAny => UNTYPED,
            Shape::Interface(_) => INTERFACES | ANYTHING,
            _ => 0,
        }
    }

    const fn of_record(record: &Record, budget: &mut usize) -> Needs {
        let is_named = matches!(record.style, Style::Named);
        let mut needs = if is_named { 0 } else { WRAPPERS };
        let (mut has_names, mut may_omit) = (false, false);
        if record.all.len() > record.fields().len() {
            needs |= DEFAULTS;
        }
        each!(field in record.all => {
            needs |= of_attrs(field.attrs) | if field.is_embedded { GO_RULES } else { 0 };
            each!(attr in field.attrs => {
                has_names |= name_in(attr).is_some();
                may_omit |= matches!(attr, Attr::SkipIf(_))
            })
        });
        let may_mislead =
            if is_named { has_names && may_overlap(record.all, budget) } else { may_omit };
        needs | if may_mislead { PARTS } else { 0 }
    }

    const GO_RULES: Needs = GO | PARTS | DEFAULTS | ANYTHING;

    pub(in crate::descriptor) const fn of_attrs(attrs: &[Attr]) -> Needs {
        let (mut needs, mut stand_ins) = (0, 0);
        each!(attr in attrs => match attr {
            Attr::Tag(key, _) if is_same(key, "json") => needs |= GO_RULES,
            Attr::Default(_) | Attr::SkipReading => needs |= DEFAULTS,
            Attr::Validate(_) | Attr::Rule(_) => needs |= CHECKS,
            Attr::Flatten | Attr::TagKey(_) => needs |= PARTS,
            Attr::DenyUnknown => needs |= STRICT,
            // Its markers are skipped.
            Attr::Transparent => needs |= WRAPPERS | DEFAULTS,
            Attr::Text => needs |= TEXT,
            Attr::RawJson | Attr::Numeral => needs |= ANYTHING,
            Attr::From(_) | Attr::Bytes => stand_ins = ANYTHING,
            Attr::Serde(hook) if !matches!(hook.code(), Code::Write(_)) => stand_ins = ANYTHING,
            _ => {}
        });
        // JSON has the text in place of the others.
        needs | if needs & TEXT == 0 { stand_ins } else { 0 }
    }

    /// Whether two fields could have one key. Each name takes one from the `budget`.
    const fn may_overlap(fields: &[FieldDef], budget: &mut usize) -> bool {
        let (mut table, mut owner) = ([(0, 0); 2 * MOST_NAMES], 0);
        each!(field in fields => {
            owner += 1;
            if !claim(&mut table, field.name, owner, budget) {
                return true;
            }
            each!(attr in field.attrs => if let Some(name) = name_in(attr)
                && !claim(&mut table, name, owner, budget)
            {
                return true;
            })
        });
        false
    }

    /// Notes the hash of `name` with its `owner`, unless another has it or the `budget` is spent.
    const fn claim(table: &mut [(u32, u32)], name: &str, owner: u32, budget: &mut usize) -> bool {
        if *budget == 0 {
            return false;
        }
        *budget -= 1;
        let mut hash = 0;
        each!(byte in name.as_bytes() => hash = ((hash as u64 + *byte as u64) * 0x9E37_79B1) as u32);
        let mut slot = hash as usize >> 8;
        loop {
            match &mut table[slot % (2 * MOST_NAMES)] {
                vacant @ (_, 0) => *vacant = (hash, owner),
                (found, first) if *found == hash => return *first == owner,
                _ => slot += 1,
            }
        }
    }

    const fn name_in(attr: &Attr) -> Option<&'static str> {
        match attr {
            Attr::WriteAs(name) | Attr::ReadAs(name) | Attr::Alias(name) => Some(name),
            _ => None,
        }
    }

    const fn is_same(a: &str, b: &str) -> bool {
        let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
        while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b)
            && *x == *y
        {
            (a, b) = (a_rest, b_rest);
        }
        a.is_empty() && b.is_empty()
    }

    impl Descriptor {
        pub(in crate::descriptor) const fn needing(mut self, needs: Needs) -> Self {
            self.rules |= needs as u8;
            self.link_rules = crate::wire::linked::linker_for(self.rules as Needs);
            self
        }

        pub(crate) fn has_parts(&self) -> bool {
            Needs::from(self.rules) & PARTS != 0
        }

        /// Fills in the rules that the type needs.
        #[inline]
        pub(crate) fn link_rules(&self) {
            self.link_rules.inspect(|link| link());
        }

        /// What reading it needs, with the fields that no [`Linker`](super::Linker) meets, since
        /// their types are not `Reflect`.
        pub(crate) const fn needs_to_read(&self) -> Needs {
            const fn of_fields(record: &Record) -> Needs {
                let mut needs = 0;
                each!(field in record.fields() => if let Shape::Opaque = field.descriptor.shape {
                    needs |= of_attrs(field.descriptor.attrs)
                });
                needs
            }
            let mut needs = of_shape(&self.shape) | of_attrs(self.attrs);
            match &self.shape {
                _ if matches!(self.role, Role::JsonValue) => needs |= ANYTHING,
                Shape::Struct(record) => needs |= of_fields(record),
                Shape::Enum(shape) => each!(it in shape.variants => needs |= of_fields(&it.record)),
                _ => {}
            }
            needs
        }
    }

    /// Declares functions that a program links only if it has one of their needs.
    ///
    /// Each becomes a function of the table's type, which calls through the table at `$table` if
    /// `$is_late`, and else directly. `link::<NEEDS>()` fills in the entries that serve those needs.
    macro_rules! linked {
        (
            $(#[$doc:meta])*
            $vis:vis struct $name:ident $(<$param:ident: $bound:path>)? in $table:expr, if $is_late:expr;
            $([$needs:expr] fn $entry:ident $(<$life:lifetime>)? ($($arg:ident: $ty:ty),*) -> $result:ty $body:block)*
        ) => {
            $(#[$doc])*
            #[allow(clippy::type_complexity, reason = "the entries spell the types")]
            $vis struct $name $(<$param: $bound>)? {
                $($entry: $crate::descriptor::table::OnceRef<$(for<$life>)? fn($($ty),*) -> $result>,)*
            }

            impl $(<$param: $bound>)? $name $(<$param>)? {
                $vis const fn new() -> Self {
                    Self { $($entry: $crate::descriptor::table::OnceRef::new(),)* }
                }

                pub(crate) fn link<const NEEDS: $crate::descriptor::needs::Needs>() {
                    $(if const { NEEDS & ($needs) != 0 } {
                        $table.$entry.set(const {
                            &((|$($arg),*| $body) as $(for<$life>)? fn($($ty),*) -> $result)
                        });
                    })*
                }

                $(#[inline(always)]
                $vis fn $entry $(<$life>)? ($($arg: $ty),*) -> $result {
                    // Unoptimised, a call through the table would take stack at each level.
                    if const { $is_late && !cfg!(debug_assertions) } {
                        $table.$entry.linked()($($arg),*)
                    } else {
                        if const { $is_late } {
                            $table.$entry.linked();
                        }
                        $body
                    }
                })*
            }
        };
    }
    pub(crate) use linked;

    impl<T> OnceRef<T> {
        /// An entry of such a table.
        #[inline]
        pub(crate) fn linked(&self) -> &'static T {
            self.get().expect("each type links the code that it needs")
        }
    }
}
