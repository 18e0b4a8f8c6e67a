use rtype::{Any, Args, Error, Func, Reflect, Value, ValueMut};

#[derive(Reflect)]
struct Name(String);

#[rtype::methods]
impl Name {
    pub fn or<'x>(&'x self, other: &'x str) -> &'x str {
        if self.0.is_empty() { other } else { &self.0 }
    }
}

fn outlives_receiver(name: Name) -> Result<(), Error> {
    let result = Value::of(&name).call("or", ("",))?;
    drop(name);
    Ok(drop(result))
}

fn outlives_argument(name: &Name, other: String) -> Result<(), Error> {
    let result = Value::of(name).call("or", (&other,))?;
    drop(other);
    Ok(drop(result))
}

fn outlives_list(name: &Name, mut args: Args<'static>) -> Result<(), Error> {
    let result = Value::of(name).call("or", &mut args)?;
    drop(args);
    Ok(drop(result))
}

fn outlives_any(mut any: Any) -> Result<(), Error> {
    let result = any.call("or", ("",))?;
    drop(any);
    Ok(drop(result))
}

fn outlives_function_argument(func: Func, text: String) -> Result<(), Error> {
    let future = func.call((Value::of(&text),))?.into_future();
    drop(text);
    Ok(drop(future))
}

fn aliases_exclusive_receiver(name: &mut Name) -> Result<(), Error> {
    let mut method = ValueMut::of(name).method("or")?;
    let first = method.call(("",))?;
    method.call(("",))?;
    Ok(drop(first))
}

fn main() {}
