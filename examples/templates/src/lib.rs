//! `minijinja` templates over any reflected value, which they read where it lies.

use std::fmt;
use std::sync::Arc;

use minijinja::value::{Enumerator, Object, ObjectRepr, Value as Jinja, ValueKind};
use minijinja::{AutoEscape, Environment, State, UndefinedBehavior};
use rtype::{Any, Args, Builder, Error, ErrorKind, Kind, Owned, Reflect, Value};
use send_wrapper::SendWrapper;

/// Renders `source` as HTML, with the fields of `value` as its variables and the whole as `this`.
/// An `Rc` or `Arc` lets the caller keep the value.
///
/// ```
/// #[derive(rtype::Reflect)]
/// struct Page { pub title: String }
///
/// let page = Page { title: "Q&A".into() };
/// assert_eq!(rtype_templates::render("h1", "{{ title }}", page)?, "Q&amp;A");
/// # Ok::<(), minijinja::Error>(())
/// ```
///
/// # Errors
///
/// For bad syntax, an unknown name, a misused method, or a method that returns `Err`.
pub fn render<T: Reflect + 'static>(
    name: &str,
    source: &str,
    value: T,
) -> Result<String, minijinja::Error> {
    let this = Origin::own(Any::new(value)).map_err(invalid)?;
    let mut environment = Environment::new();
    environment.set_auto_escape_callback(|_| AutoEscape::Html);
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    // Otherwise an error would hold views, and could not go to another thread.
    environment.set_debug(false);
    environment.add_global("this", this.clone());
    environment.render_named_str(name, source, this)
}

/// Where a value lies. `minijinja` takes only `'static` objects, so they hold the way to a value
/// in place of a reference.
enum Origin {
    /// `minijinja` asks for `Send` and `Sync`, but renders on the caller's thread.
    Root(SendWrapper<Any>),
    Part(Arc<Origin>, Step),
}

enum Step {
    Field(String),
    Element(usize),
    Key(usize),
    Entry(String),
    /// A method whose result borrows from its receiver.
    Getter(String, Vec<Jinja>),
}

type Visitor<'f, R> = &'f mut dyn FnMut(Value<'_>) -> Result<R, Error>;

impl Origin {
    fn own(value: Any) -> Result<Jinja, Error> {
        let root = Arc::new(Self::Root(SendWrapper::new(value)));
        root.visit(&mut |value| root.present(value))
    }

    fn then(self: &Arc<Self>, step: Step) -> Arc<Self> {
        Arc::new(Self::Part(self.clone(), step))
    }

    /// Shows the value to `visitor`, while the locks and results on the way to it are held.
    fn visit<R>(&self, visitor: Visitor<'_, R>) -> Result<R, Error> {
        let (parent, step) = match self {
            Self::Root(root) => return open(root.value(), visitor),
            Self::Part(parent, step) => (parent, step),
        };
        parent.visit(&mut |value| {
            let part = match step {
                Step::Field(name) => {
                    Some(value.field(name.as_str())?).filter(|part| !part.flags().is_read_only())
                }
                Step::Element(index) => value.elements()?.nth(*index),
                Step::Key(index) => value.entries()?.nth(*index).map(|(key, _)| key),
                // What cannot be a key of this map is not in it.
                Step::Entry(key) => value.get(key).ok().flatten(),
                Step::Getter(name, arguments) => {
                    let mut args = arguments_for(value, name, arguments)?;
                    return open(call(value, name, &mut args)?.value(), visitor);
                }
            };
            open(part.ok_or_else(|| Error::new(ErrorKind::NotFound, "no such part"))?, visitor)
        })
    }

    /// `value`, which lies here, as a template sees it. Only scalars and text are copied.
    fn present(self: &Arc<Self>, value: Value<'_>) -> Result<Jinja, Error> {
        let view = |repr| Jinja::from_object(View { origin: self.clone(), repr });
        open(value, &mut |value| {
            Ok(match value.kind() {
                _ if value.flags().is_secret() => format!("{value:?}").into(),
                Kind::Option | Kind::Weak => ().into(),
                Kind::Bool => value.to_bool()?.into(),
                Kind::Char => value.to_char()?.into(),
                Kind::Str | Kind::String => value.as_str()?.into(),
                // Widening 0.1 directly would give 0.10000000149011612.
                Kind::F32 => text(value).parse::<f64>().ok().into(),
                Kind::F64 => value.to_f64()?.into(),
                Kind::U128 => value.to_u128()?.into(),
                kind if kind.is_integer() => value.to_i128()?.into(),
                Kind::Enum if value.fields()?.next().is_none() => value.variant()?.name().into(),
                Kind::Array | Kind::Slice | Kind::List | Kind::Set => view(ObjectRepr::Seq),
                Kind::Tuple => view(ObjectRepr::Seq),
                Kind::Struct | Kind::Enum | Kind::Map => view(ObjectRepr::Map),
                _ => view(ObjectRepr::Plain),
            })
        })
    }
}

/// Steps through pointers, options and cells. A `dyn Trait` stays, for the sake of its methods.
fn open<R>(value: Value<'_>, visitor: Visitor<'_, R>) -> Result<R, Error> {
    match value.kind() {
        Kind::Pointer => open(value.deref()?, visitor),
        Kind::Interface if value.ty().is::<Any>() => open(value.deref()?, visitor),
        Kind::Cell => open(value.borrow()?.value(), visitor),
        Kind::Option => match value.option()? {
            Some(payload) => open(payload, visitor),
            None => visitor(value),
        },
        Kind::Weak => match value.upgrade()? {
            Some(target) => open(target.value(), visitor),
            None => visitor(value),
        },
        _ => visitor(value),
    }
}

/// The template's `arguments`, as the types that the method takes.
fn arguments_for(value: Value<'_>, name: &str, given: &[Jinja]) -> Result<Args<'static>, Error> {
    let method = value.method(name)?.method();
    if method.signature().is_async() {
        return Err(Error::new(
            ErrorKind::Unsupported,
            format!("a template cannot await `{name}`"),
        ));
    }
    let mut parameters = method.parameters().iter();
    let convert = |argument| {
        // The call itself reports an argument that is one too many.
        let Some(parameter) = parameters.next() else { return Ok(Any::empty()) };
        let mut builder = Builder::new(parameter.owned_type()?);
        fill(&mut builder, argument).and_then(|()| builder.build()).map_err(|error| {
            Error::new(error.kind(), format!("`{parameter}` of `{name}`: {error}"))
        })
    };
    given.iter().map(convert).collect()
}

fn fill(builder: &mut Builder, argument: &Jinja) -> Result<(), Error> {
    let unfit = |reason: &dyn fmt::Display| Error::new(ErrorKind::TypeMismatch, reason);
    match (argument.downcast_object_ref::<View>(), argument.kind()) {
        (_, ValueKind::None) if builder.ty().kind() == Kind::Option => Ok(()),
        _ if builder.ty().kind() == Kind::Option => fill(builder.inner()?, argument),
        (_, ValueKind::Seq) => {
            let mut items = argument.try_iter().map_err(|error| unfit(&error))?;
            items.try_for_each(|item| fill(builder.push()?, &item))
        }
        (Some(view), _) => builder.set(view.origin.visit(&mut |value| value.deep_clone())?),
        (_, ValueKind::Bool) => builder.set(argument.is_true()),
        (_, ValueKind::Number | ValueKind::String) => builder.set_parsed(&argument.to_string()),
        (_, kind) => Err(unfit(&format_args!("expected `{}`, found {kind}", builder.ty()))),
    }
}

/// Calls a method, whose `Err` stops the template.
fn call<'a>(value: Value<'a>, name: &str, args: &'a mut Args<'_>) -> Result<Owned<'a>, Error> {
    value.call(name, args)?.into_result().map_err(|failure| {
        Error::new(ErrorKind::Invalid, format!("`{name}` failed: {}", text(failure.value())))
    })
}

fn text(value: Value<'_>) -> String {
    match value.native_display() {
        Ok(display) if !value.flags().is_secret() => display.to_string(),
        _ => format!("{value:?}"),
    }
}

fn invalid(error: Error) -> minijinja::Error {
    minijinja::Error::new(minijinja::ErrorKind::InvalidOperation, error.to_string())
}

/// A value with parts or methods.
struct View {
    origin: Arc<Origin>,
    repr: ObjectRepr,
}

impl View {
    /// What a `for` loop gives: elements, or else the keys of a map or the names of fields.
    fn items(&self, value: Value<'_>) -> Result<Vec<Jinja>, Error> {
        let present = |step, part| self.origin.then(step).present(part);
        match value.kind() {
            Kind::Struct | Kind::Enum => {
                let exported = value.fields()?.filter(|(field, _)| field.is_exported());
                Ok(exported.map(|(field, _)| field.name().into()).collect())
            }
            Kind::Tuple => value
                .fields()?
                .map(|(at, part)| present(Step::Field(at.name().into()), part))
                .collect(),
            Kind::Map => value
                .entries()?
                .enumerate()
                .map(|(at, (key, _))| present(Step::Key(at), key))
                .collect(),
            _ => value
                .elements()?
                .enumerate()
                .map(|(at, it)| present(Step::Element(at), it))
                .collect(),
        }
    }
}

impl Object for View {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        self.repr
    }

    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        let step = self.origin.visit(&mut |value| {
            Ok(match value.kind() {
                Kind::Map if key.kind() == ValueKind::Bool => {
                    Some(Step::Entry(key.is_true().to_string()))
                }
                Kind::Map => Some(Step::Entry(key.to_string())),
                Kind::Struct | Kind::Enum | Kind::Tuple | Kind::Interface => {
                    Some(Step::Field(key.to_string()))
                }
                _ => key.as_usize().map(Step::Element),
            })
        });
        let part = step.transpose()?.map(|step| self.origin.then(step));
        match part.and_then(|part| part.visit(&mut |value| part.present(value))) {
            Ok(part) => Some(part),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => Some(invalid(error).into()),
        }
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        if self.repr == ObjectRepr::Plain {
            return Enumerator::NonEnumerable;
        }
        let items = self.origin.visit(&mut |value| self.items(value));
        Enumerator::Values(items.unwrap_or_else(|error| vec![invalid(error).into()]))
    }

    fn enumerator_len(self: &Arc<Self>) -> Option<usize> {
        let len = |value: Value<'_>| value.len().or_else(|_| Ok(self.items(value)?.len()));
        self.origin.visit(&mut |value| len(value)).ok()
    }

    fn is_true(self: &Arc<Self>) -> bool {
        !self.origin.visit(&mut |value| value.is_empty()).unwrap_or(false)
    }

    fn call_method(
        self: &Arc<Self>,
        _: &mut State<'_, '_>,
        name: &str,
        arguments: &[Jinja],
    ) -> Result<Jinja, minijinja::Error> {
        let result = self.origin.visit(&mut |value| {
            let mut args = arguments_for(value, name, arguments)?;
            let result = call(value, name, &mut args)?;
            if result.value().flags().is_exact() {
                return Origin::own(result.into_any()?);
            }
            self.origin.then(Step::Getter(name.into(), arguments.into())).present(result.value())
        });
        result.map_err(invalid)
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }
}

impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.origin.visit(&mut |value| Ok(text(value)));
        f.write_str(&shown.unwrap_or_else(|error| format!("<{error}>")))
    }
}
