//! Layered configuration for any struct: defaults, a file, environment variables and `--set`.

#![forbid(unsafe_code)]

mod file;
mod setting;

use std::ffi::OsString;
use std::fmt;
use std::path::Path;

use rtype::{Error, ErrorKind, Reflect, Type, Value, ValueMut};

/// A configuration, with the layers that it has so far. Each overrides those before it, and must
/// leave a value that its `validate` hooks accept.
///
/// ```
/// #[derive(rtype::Reflect, Default)]
/// struct Config { pub port: u16, pub host: String }
///
/// let config = rtype_config::Layers::new(Config::default())
///     .environment("APP", [("APP_PORT", "80"), ("APP_HOST", "db")])?
///     .assignments(["port=443"])?
///     .finish();
/// assert_eq!((config.port, config.host.as_str()), (443, "db"));
/// # Ok::<(), rtype_config::LayerError>(())
/// ```
#[must_use]
pub struct Layers<T>(T);

impl<T: Reflect + 'static> Layers<T> {
    /// Starts with `defaults`.
    pub fn new(defaults: T) -> Self {
        Self(defaults)
    }

    /// Merges the `.toml` or `.json` file at `path`.
    pub fn file(mut self, path: &Path) -> Result<Self, LayerError> {
        file::merge(self.value(), path).map_err(blame(format!("file {}", path.display())))?;
        Ok(self)
    }

    /// Applies those of `variables` whose names start with `prefix` and `_`.
    pub fn environment(
        mut self,
        prefix: &str,
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Result<Self, LayerError> {
        let mut done = Vec::new();
        for (name, text) in variables {
            let (name, text) = (name.into(), text.into());
            let shown = name.to_string_lossy();
            let Some(rest) = shown.strip_prefix(prefix).filter(|it| it.starts_with('_')) else {
                continue;
            };
            let mut apply = || {
                let (Some(_), Some(text)) = (name.to_str(), text.to_str()) else {
                    return Err(Error::new(ErrorKind::Syntax, "it is not UTF-8"));
                };
                let path = setting::for_variable(Type::of::<T>(), rest)?;
                if done.contains(&path) {
                    let message = "another variable, in other letter case, sets this too";
                    return Err(Error::new(ErrorKind::Duplicate, message));
                }
                setting::assign(self.value(), &path, text).map(|()| done.push(path))
            };
            apply().map_err(blame(format!("environment variable {shown}")))?;
        }
        self.validated("environment")
    }

    /// Applies the arguments of `--set`, such as `db.pool_size=8`.
    pub fn assignments(
        mut self,
        assignments: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, LayerError> {
        for assignment in assignments {
            setting::split(assignment.as_ref())
                .and_then(|(path, text)| setting::assign(self.value(), &path, text))
                .map_err(blame("--set"))?;
        }
        self.validated("--set")
    }

    /// The configuration.
    pub fn finish(self) -> T {
        self.0
    }

    fn value(&mut self) -> ValueMut<'_> {
        ValueMut::of_static(&mut self.0)
    }

    fn validated(self, layer: &str) -> Result<Self, LayerError> {
        Value::of(&self.0).validate().map_err(blame(layer))?;
        Ok(self)
    }
}

/// Lists each setting with its variable, its doc comment and, unless it is secret, its default.
pub fn help<T: Reflect>(defaults: &T, prefix: &str) -> String {
    let describe = |(path, field): (rtype::Path, rtype::Field)| {
        let mut variable = format!("{prefix}_{path}").replace('.', "_").to_uppercase();
        if setting::content(field.ty()).kind() == rtype::Kind::Map {
            variable += "_<key>";
        }
        let default = match Value::of(defaults).at(&path) {
            Ok(value) if value.flags().is_secret() || value.ty().reaches_secret() => {
                Some("secret".into())
            }
            Ok(value) => rtype::json::to_string(value).ok().map(|it| format!("default {it}")),
            Err(_) => None,
        };
        let default = default.map(|text| format!(", {text}")).unwrap_or_default();
        let docs = field.docs().unwrap_or_default().lines().map(|line| format!("    {line}\n"));
        format!("{path}: {} ({variable}{default})\n{}", field.ty(), docs.collect::<String>())
    };
    setting::all(Type::of::<T>(), &[]).into_iter().map(describe).collect()
}

/// What went wrong, and in which layer.
#[derive(Debug)]
pub struct LayerError {
    /// The file, the variable, `environment` or `--set`.
    pub layer: String,
    /// The fault, with the path of its setting.
    pub error: Error,
}

fn blame(layer: impl Into<String>) -> impl FnOnce(Error) -> LayerError {
    |error| LayerError { layer: layer.into(), error }
}

impl fmt::Display for LayerError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.layer, self.error)
    }
}

impl std::error::Error for LayerError {}
