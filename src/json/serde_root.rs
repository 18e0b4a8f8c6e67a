//! Root types that have only serde's traits.

use crate::Reflect;

/// Writes a value that has only `Serialize`, with any function or [`Encoder`](super::Encoder).
///
/// ```
/// use rtype::json::{self, Serialized};
///
/// #[derive(serde::Serialize)]
/// struct Token { id: u8 }
///
/// assert_eq!(json::to_string(&Serialized(&Token { id: 7 }))?, r#"{"id":7}"#);
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(bound = "T: serde_core::Serialize")]
#[serde(transparent)]
pub struct Serialized<T>(#[reflect(opaque)] pub T);

/// Reads a value that has only `Deserialize`, with any function or [`Decoder`](super::Decoder).
///
/// ```
/// use rtype::json::{self, Deserialized};
///
/// #[derive(serde::Deserialize, Debug)]
/// struct Token { id: u8 }
///
/// let Deserialized(tokens): Deserialized<Vec<Token>> = json::from_str(r#"[{"id": 7}]"#)?;
/// assert_eq!(tokens[0].id, 7);
/// let error = json::from_str::<Deserialized<Vec<Token>>>(r#"[{"id": 300}]"#).unwrap_err();
/// assert_eq!(error.path().to_string(), "[0].id");
/// # Ok::<(), rtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(bound = "T: serde_core::de::DeserializeOwned")]
#[serde(transparent)]
pub struct Deserialized<T>(#[reflect(opaque)] pub T);
