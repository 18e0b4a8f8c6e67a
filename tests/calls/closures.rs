//! Closures behind pointers: as fields, parameters and results, and made from a `Func`.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::Arc;

use rtype::{Any, Error, ErrorKind, Func, Kind, Owned, Reflect, Type, Value, ValueMut};

#[derive(Reflect)]
struct Button {
    pub on_click: Box<dyn Fn(i64) -> i64>,
    pub on_key: Box<dyn FnMut(&str) -> usize + Send>,
    #[reflect(secret)]
    pub token: Arc<dyn Fn() -> u32 + Send + Sync>,
    hidden: Rc<dyn Fn()>,
}

#[rtype::methods]
impl Button {
    pub fn each(&self, f: &dyn Fn(i64)) {
        (1..=3).for_each(f);
    }

    pub fn listen(&mut self, on_click: Box<dyn Fn(i64) -> i64>) {
        self.on_click = on_click;
    }

    pub fn adder(&self, step: i64) -> Box<dyn Fn(i64) -> i64> {
        Box::new(move |it| it + step)
    }

    pub fn handler(&self) -> &dyn Fn(i64) -> i64 {
        &*self.on_click
    }
}

fn button() -> Button {
    let mut typed = String::new();
    Button {
        on_click: Box::new(|it| it * 2),
        on_key: Box::new(move |key| {
            typed.push_str(key);
            typed.len()
        }),
        token: Arc::new(|| 7),
        hidden: Rc::new(|| unreachable!("it is private")),
    }
}

fn closure<T: Reflect + 'static>(func: Func) -> Result<T, Error> {
    func.into_closure(Type::of::<T>())?.take()
}

#[test]
fn a_field_has_a_signature_and_is_called() -> Result<(), Error> {
    let button = button();
    let field = Value::of(&button).field("on_click")?;
    assert_eq!(field.ty().name(), "Box<dyn Fn(i64) -> i64>");
    assert_eq!(field.deref()?.kind(), Kind::Func);
    assert_eq!(field.signature()?.to_string(), "fn(i64) -> i64");
    assert_eq!(field.invoke((4i64,))?.take::<i64>()?, 8);
    assert_eq!(field.invoke((true,)).unwrap_err().kind(), ErrorKind::TypeMismatch);
    assert_eq!(field.invoke(()).unwrap_err().kind(), ErrorKind::TypeMismatch);
    Ok(())
}

#[test]
fn a_closure_that_changes_itself_needs_exclusive_access() -> Result<(), Error> {
    let mut button = button();
    let error = Value::of(&button).field("on_key")?.invoke(("a",)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ReadOnly);
    assert!(error.to_string().contains("`ValueMut::invoke`"));

    let mut field = ValueMut::of(&mut button).field("on_key")?;
    assert_eq!(field.invoke(("ab",))?.take::<usize>()?, 2);
    assert_eq!(field.invoke(("c",))?.take::<usize>()?, 3);

    let mut shared: Rc<dyn FnMut()> = Rc::new(|| unreachable!("it is shared"));
    let _other = shared.clone();
    assert_eq!(ValueMut::of(&mut shared).invoke(()).unwrap_err().kind(), ErrorKind::ReadOnly);
    Ok(())
}

#[test]
fn privacy_and_secrets_hold() -> Result<(), Error> {
    let mut button = button();
    let error = ValueMut::of(&mut button).field("hidden")?.invoke(()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ReadOnly);
    assert!(Value::of(&button).field("token")?.invoke(())?.value().flags().is_secret());
    Ok(())
}

#[test]
fn a_closure_may_borrow_unless_its_signature_does() -> Result<(), Error> {
    fn keeper<'a>(kept: &'a Cell<&'a str>) -> Box<dyn Fn(&'a str) -> &'a str + 'a> {
        Box::new(|text| kept.replace(text))
    }
    let local = String::from("local");
    let measure: &dyn Fn() -> usize = &|| local.len();
    assert_eq!(Value::of(measure).invoke(())?.take::<usize>()?, 5);

    let kept = Cell::new(local.as_str());
    let error = Value::of(&keeper(&kept)).invoke((Any::new("a"),)).unwrap_err();
    assert_eq!((error.kind(), kept.get()), (ErrorKind::Lifetime, "local"));
    Ok(())
}

#[test]
fn closures_are_parameters_and_results() -> Result<(), Error> {
    let mut button = button();
    let sum = Rc::new(Cell::new(0));
    let seen = sum.clone();
    let add: Box<dyn Fn(i64)> = Box::new(move |it| seen.set(seen.get() + it));
    Value::of(&button).call("each", (Any::new(add),))?;
    assert_eq!(sum.get(), 6);

    let adder = Value::of(&button).call("adder", (10i64,))?.into_any()?;
    ValueMut::of(&mut button).call("listen", (adder,))?;
    let handler = Value::of(&button).call("handler", ())?;
    assert_eq!(handler.value().invoke((1i64,))?.take::<i64>()?, 11);
    Ok(())
}

#[test]
fn a_closure_that_runs_once_is_dropped_once() -> Result<(), Error> {
    let count = Rc::new(());
    let once = || {
        let count = count.clone();
        Owned::new(Box::new(move |step: usize| Rc::strong_count(&count) + step)
            as Box<dyn FnOnce(usize) -> usize>)
    };
    assert_eq!(once().invoke_once((1usize,))?.take::<usize>()?, 3);
    assert!(once().invoke_once(()).is_err() && once().invoke_once((true,)).is_err());
    assert!(once().value_mut().invoke((1usize,)).unwrap_err().to_string().contains("invoke_once"));
    assert_eq!(Rc::strong_count(&count), 1);
    Ok(())
}

#[test]
fn a_func_becomes_each_kind_of_closure() -> Result<(), Error> {
    assert_eq!(closure::<Rc<dyn Fn(&str) -> usize>>(Func::new(str::len))?("abc"), 3);
    assert_eq!(closure::<Arc<dyn Fn() -> &'static str>>(Func::new(|| "a"))?(), "a");
    let bytes = closure::<Box<dyn FnOnce(String) -> Vec<u8>>>(Func::new(String::into_bytes))?;
    assert_eq!(bytes("a".into()), b"a");

    let mut text = String::from("a");
    closure::<Box<dyn FnMut(&mut String, &str)>>(Func::new(String::push_str))?(&mut text, "b");
    assert_eq!(text, "ab");

    let ty = Type::of::<dyn Fn(u8, u8, u8) -> usize>();
    let count = Func::dynamic(ty, |args| Ok(Owned::new(args.len())))?.into_closure(ty)?;
    assert_eq!(count.take::<Box<dyn Fn(u8, u8, u8) -> usize>>()?(1, 2, 3), 3);
    Ok(())
}

#[test]
fn a_func_becomes_no_other_closure() {
    let refused = [
        (Type::of::<Box<dyn Fn(&str) -> usize + Send>>(), "not `Send`"),
        (Type::of::<Arc<dyn Fn(&str) -> usize + Send + Sync>>(), "not `Send`"),
        (Type::of::<Box<dyn Fn(&str) -> u8>>(), "expected a `fn(&str) -> u8`"),
        (Type::of::<Box<dyn Fn(&mut str) -> usize>>(), "expected a `fn(&mut str) -> usize`"),
        (Type::of::<Box<dyn Fn() -> usize>>(), "expected a `fn() -> usize`"),
        (Type::of::<&dyn Fn(&str) -> usize>(), "expected a closure"),
        (Type::of::<fn(&str) -> usize>(), "expected a closure"),
    ];
    for (ty, message) in refused {
        let error = Func::new(str::len).into_closure(ty).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TypeMismatch);
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn a_func_that_fails_in_a_closure_panics_with_its_error() -> Result<(), Error> {
    let func = Func::dynamic(Type::of::<dyn Fn(Rc<()>) -> u8>(), |_| Ok(Owned::new(true)))?;
    let (failing, count) = (closure::<Box<dyn Fn(Rc<()>) -> u8>>(func)?, Rc::new(()));
    let panic = catch_unwind(AssertUnwindSafe(|| failing(count.clone()))).unwrap_err();
    assert!(panic.downcast_ref::<String>().unwrap().contains("expected `u8`, found `bool`"));
    assert_eq!(Rc::strong_count(&count), 1);
    Ok(())
}

#[test]
fn a_value_with_closures_prints_and_is_not_cloned() {
    let button = button();
    assert!(format!("{:?}", Value::of(&button)).contains("on_click"));
    let error = Value::of(&button).field("on_click").unwrap().deep_clone().unwrap_err();
    assert!(error.message().ends_with("keep the closure in an `Rc` or `Arc`"), "{error}");

    let shared: Rc<dyn Fn() -> u8> = Rc::new(|| 7);
    let copy = Value::of_static(&shared).deep_clone().unwrap();
    assert_eq!(copy.take::<Rc<dyn Fn() -> u8>>().unwrap()(), 7);
}

#[test]
fn a_func_is_set_into_a_field_unless_that_is_send() -> Result<(), Error> {
    let mut button = button();
    ValueMut::of(&mut button).field("on_click")?.set(Func::new(i64::abs))?;
    assert_eq!((button.on_click)(-3), 3);

    let error = ValueMut::of(&mut button).field("on_key")?.set(Func::new(|_: &str| 9usize));
    assert!(error.unwrap_err().to_string().contains("not `Send`"));
    assert_eq!((button.on_key)("a"), 1);
    Ok(())
}

#[test]
fn a_closure_is_send_only_by_its_bounds() {
    assert!(Type::of::<Box<dyn FnMut(Rc<u8>) + Send>>().is_send());
    assert!(Type::of::<Arc<dyn Fn(&str) + Send + Sync>>().is_send());
    assert!(!Type::of::<Box<dyn Fn(u8) -> u8>>().is_send());
    assert!(!Type::of::<Arc<dyn Fn() + Send>>().is_send());
    assert!(!Type::of::<Rc<dyn Fn() + Send + Sync>>().is_send());
}
