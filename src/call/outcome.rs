//! Taking the result of a call apart.

use crate::descriptor::Role;
use crate::{Owned, Type};

impl Type {
    /// The `T` and `E` of a `Result<T, E>`.
    ///
    /// ```
    /// use rtype::Type;
    ///
    /// let parts = Type::of::<Result<u8, String>>().result_parts();
    /// assert_eq!(parts, Some((Type::of::<u8>(), Type::of::<String>())));
    /// assert_eq!(Type::of::<u8>().result_parts(), None);
    /// ```
    pub fn result_parts(self) -> Option<(Type, Type)> {
        let mut arguments = self.arguments();
        (self.0.role == Role::Result).then(|| arguments.next().zip(arguments.next()))?
    }
}

impl Owned<'_> {
    /// The content of a `Result`. Any other value is `Ok` as it is.
    ///
    /// ```
    /// let failed = rtype::Owned::new(Err::<u8, _>("no")).into_result();
    /// assert_eq!(failed.unwrap_err().value().as_str()?, "no");
    /// # Ok::<(), rtype::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The content of an `Err`.
    pub fn into_result(self) -> Result<Self, Self> {
        if self.ty().result_parts().is_none() {
            return Ok(self);
        }
        let is_ok = self.value().0.variant_index() == Some(0);
        let content = self.into_only_field()?;
        if is_ok { Ok(content) } else { Err(content) }
    }
}
