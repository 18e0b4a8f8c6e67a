//! Describing a method, and calling it with JSON.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rtype::json::{self, Raw};
use rtype::schema::{self, Schema};
use rtype::{
    Args, BoundMethodMut, Error, ErrorKind, FieldSpec, Kind, Method, Reflect, Segment, Type,
};

use crate::message::{Code, Fault, encode, members};

/// What `rpc.schema` says of a method.
#[derive(Reflect)]
pub struct Procedure {
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'static str>,
    /// The names of the parameters, by position.
    order: Vec<String>,
    params: Schema,
    result: Schema,
}

impl Procedure {
    pub fn of(method: Method) -> Result<Self, Error> {
        if method.signature().is_async() {
            let message = "it is `async`; leave it out with `#[reflect(skip)]`";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let (parameters, output) = (parameters(method)?, method.signature().output());
        let fields = parameters.iter().map(|(name, ty)| FieldSpec::new(name, *ty));
        Ok(Self {
            description: method.docs(),
            params: schema::for_reading(Type::struct_of(method.name(), fields)?)?,
            result: schema::for_writing(output.result_parts().map_or(output, |(ok, _)| ok))?,
            order: parameters.into_iter().map(|(name, _)| name).collect(),
        })
    }
}

/// The name of each parameter, or else its position, and the type to decode for it.
fn parameters(method: Method) -> Result<Vec<(String, Type)>, Error> {
    let all = method.parameters().iter().enumerate();
    all.map(|(at, it)| {
        Ok((it.name().map_or_else(|| at.to_string(), String::from), it.owned_type()?))
    })
    .collect()
}

pub fn call(mut bound: BoundMethodMut<'_>, params: Option<&Raw>) -> Result<Raw, Fault> {
    let method = bound.method();
    let mut args = arguments(method, params).map_err(|error| Code::InvalidParams.because(error))?;
    let run = AssertUnwindSafe(|| {
        let output = bound.call(&mut args).map_err(|error| Code::Internal.because(error))?;
        let failure = match output.into_result() {
            Ok(result) => return encode(result.value()),
            Err(failure) => failure,
        };
        Err(match failure.value().native_display() {
            Ok(text) if !failure.ty().reaches_secret() => Code::Failed.because(text),
            _ => Code::Failed.because(format!("{failure:?}")),
        })
    });
    catch_unwind(run).unwrap_or_else(|_| Err(Code::Internal.because("the method panicked")))
}

fn arguments(method: Method, params: Option<&Raw>) -> Result<Args<'static>, Error> {
    let misfit = |problem: String| Error::new(ErrorKind::Invalid, format!("{problem} `{method}`"));
    let parameters = parameters(method)?;
    let mut given = match params {
        None => BTreeMap::new(),
        Some(named) if named.as_str().starts_with('{') => members(named)?,
        Some(positional) => {
            let values: Vec<Raw> = json::from_str(positional.as_str())?;
            if values.len() > parameters.len() {
                return Err(misfit("too many parameters for".into()));
            }
            parameters.iter().map(|(name, _)| name.clone()).zip(values).collect()
        }
    };
    if let Some(name) = given.keys().find(|&key| parameters.iter().all(|(name, _)| name != key)) {
        return Err(misfit(format!("there is no {name:?} in")));
    }
    let decode = |(name, ty): (String, Type)| {
        let value = given.remove(&name).or_else(|| (ty.kind() == Kind::Option).then(Raw::default));
        let value = value.ok_or_else(|| misfit(format!("`{name}` is missing for")))?;
        json::from_value_as(ty, &value).map_err(|error| error.within(Segment::field(name)))
    };
    parameters.into_iter().map(decode).collect()
}
