#![forbid(unsafe_code)]

use std::borrow::Cow;
use std::task::{Context, Poll, Waker};

use rtype::{Any, Args, Error, ErrorKind, Kind, Passing, Reflect, Type, Value, ValueMut};

use crate::{assert_fails, names};

#[derive(Reflect, Debug, PartialEq)]
pub struct Shelf {
    pub label: String,
    pub sizes: Vec<u32>,
}

#[rtype::methods]
impl Shelf {
    pub fn new(label: &str) -> Self {
        Self { label: label.into(), sizes: Vec::new() }
    }

    /// The label.
    pub fn label(&self) -> &str {
        self.hidden()
    }

    pub fn extend(&mut self, sizes: &[u32], times: usize) -> usize {
        self.sizes.extend(sizes.repeat(times));
        self.sizes.len()
    }

    pub fn into_label(self) -> String {
        self.label
    }

    fn hidden(&self) -> &str {
        &self.label
    }

    #[reflect(skip)]
    pub fn each(&self, visit: impl FnMut(&u32)) {
        self.sizes.iter().for_each(visit);
    }

    #[cfg(any())]
    pub fn absent(&self, _: Undeclared) {}
}

#[derive(Reflect)]
pub struct Tools;

#[rtype::methods]
impl Tools {
    pub fn longer<'x>(&self, a: &'x str, b: &'x str) -> &'x str {
        if b.len() > a.len() { b } else { a }
    }

    pub fn first<'x>(&self, sizes: &'x mut [u32]) -> Option<&'x mut u32> {
        sizes.first_mut()
    }

    pub fn parse(&self, text: &str) -> Result<u8, String> {
        text.parse().map_err(|_| format!("bad {text}"))
    }

    pub fn motto(&self) -> &'static str {
        "measure twice"
    }
}

#[rtype::methods(1)]
impl Tools {
    pub async fn later<'x>(&self, text: &'x str, skip: usize) -> &'x str {
        &text[skip..]
    }

    pub fn name_of(&self, any: Any) -> Cow<'_, str> {
        any.ty().name().into()
    }

    pub fn sum(&self, (a, b): (u8, u8), r#in: u8) -> u8 {
        a + b + r#in
    }
}

#[rtype::methods(2)]
impl Iterator for Tools {
    type Item = u8;

    fn next(&mut self) -> Option<Self::Item> {
        Some(4)
    }
}

#[test]
fn the_method_set_is_exported_and_sorted() -> Result<(), Error> {
    let (ty, mut shelf) = (Type::of::<Shelf>(), Shelf::new("a"));
    shelf.each(|_| unreachable!());
    assert_eq!(names(ty.methods()), ["extend", "into_label", "label"]);
    assert_eq!(names(ty.functions()), ["new"]);
    assert_eq!(names(Value::of(&shelf).methods()), ["label"]);
    assert_eq!(names(ValueMut::of(&mut shelf).methods()), ["extend", "label"]);
    assert_eq!(names(Any::new(shelf).methods()), ["extend", "into_label", "label"]);

    let extend = ty.method("extend")?;
    assert_eq!(extend.to_string(), "fn extend(&mut self, sizes: &[u32], times: usize) -> usize");
    assert_eq!(extend.receiver(), Some(Passing::Mut));
    assert_eq!(extend.parameters()[0].ty(), Type::of::<[u32]>());
    assert_eq!(ty.method("label")?.docs(), cfg!(feature = "docs").then_some("The label."));
    let sum = Type::of::<Tools>().method("sum")?;
    assert_eq!(sum.to_string(), "fn sum(&self, (u8, u8), in: u8) -> u8");
    Ok(())
}

#[test]
fn each_kind_of_receiver_is_called() -> Result<(), Error> {
    let mut any = Type::of::<Shelf>().call("new", ("top",))?.into_any()?;
    assert_eq!(any.value().call("label", ())?.value().as_str()?, "top");
    assert_eq!(any.value_mut().call("extend", (&[1u32, 2], 2usize))?.take::<usize>()?, 4);
    assert_eq!(any.call("extend", (vec![3u32], 1usize))?.take::<usize>()?, 5);
    assert_eq!(any.value().downcast::<Shelf>()?.sizes, [1, 2, 1, 2, 3]);
    assert_eq!(any.call("into_label", ())?.take::<String>()?, "top");
    assert!(any.is_empty());
    Ok(())
}

#[test]
fn a_method_is_bound_or_takes_its_receiver_first() -> Result<(), Error> {
    let shelf = Box::new(Shelf::new("low"));
    let bound = Value::of(&shelf).method("label")?;
    assert!(bound.kind() == Kind::Func && bound.flags().is_method());
    assert_eq!(bound.signature().inputs().len(), 0);
    assert_eq!(bound.call(())?.value().as_str()?, "low");

    let plain = Type::of::<Shelf>().method("label")?;
    assert_eq!(plain.signature().inputs()[0].ty(), Type::of::<Shelf>());
    assert_eq!(plain.call((&shelf,))?.value().as_str()?, "low");
    assert_eq!(Type::of::<Shelf>().call("into_label", (*shelf,))?.take::<String>()?, "low");
    Ok(())
}

#[test]
fn results_borrow_from_arguments() -> Result<(), Error> {
    let (tools, long, mut sizes) = (Value::of(&Tools), String::from("long"), vec![1u32]);
    assert_eq!(tools.call("longer", ("a", &long))?.value().as_str()?.as_ptr(), long.as_ptr());
    tools.call("first", (&mut sizes,))?.value_mut().option()?.unwrap().set_int(9)?;
    assert_eq!(sizes, [9]);
    assert_eq!(tools.call("motto", ())?.take::<&str>()?, "measure twice");

    let mut args = Args::from_iter([Any::new(String::from("ab")), Any::new(String::from("c"))]);
    assert_eq!(tools.call("longer", &mut args)?.value().as_str()?, "ab");
    assert_fails(tools.call("longer", args), ErrorKind::Lifetime, "argument 1 (`a`)");
    assert_fails(tools.call("longer", ("a", long)), ErrorKind::Lifetime, "ends with the call");
    Ok(())
}

#[test]
fn arguments_move_into_and_out_of_any_and_scalars_are_copied() -> Result<(), Error> {
    let tools = Value::of(&Tools);
    assert_eq!(tools.call("name_of", (vec![1u8],))?.value().as_str()?, "Vec<u8>");
    assert_eq!(tools.call("name_of", (Any::new(1u8),))?.value().as_str()?, "u8");
    let args = Args::from_iter([Any::new(String::new())]);
    assert_eq!(tools.call("name_of", args)?.value().as_str()?, "String");
    assert_eq!(tools.call("sum", (Any::new((1u8, 2u8)), Value::of(&3u8)))?.take::<u8>()?, 6);
    Ok(())
}

#[test]
fn a_result_is_taken_apart() -> Result<(), Error> {
    let parse = |text: &'static str| Value::of(&Tools).call("parse", (text,));
    assert_eq!(parse("7")?.into_result().unwrap().take::<u8>()?, 7);
    assert_eq!(parse("x")?.into_result().unwrap_err().take::<String>()?, "bad x");
    Ok(())
}

#[test]
fn an_async_method_gives_a_future() -> Result<(), Error> {
    let text = String::from("hello");
    assert!(Type::of::<Tools>().method("later")?.signature().is_async());
    let mut future = Value::of(&Tools).call("later", (&text, 3usize))?.into_future();
    let Poll::Ready(rest) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) else {
        panic!("it waits for nothing")
    };
    assert_eq!(rest.value().as_str()?, "lo");
    let owned = (String::new(), 0usize);
    assert_fails(Value::of(&Tools).call("later", owned), ErrorKind::Lifetime, "async fn later");
    Ok(())
}

#[test]
fn trait_impls_are_reflected() -> Result<(), Error> {
    assert_eq!(ValueMut::of(&mut Tools).call("next", ())?.take::<Option<u8>>()?, Some(4));
    Ok(())
}

#[derive(Reflect)]
#[reflect(methods)]
pub struct Window<'a, T: Clone, const N: usize> {
    pub title: &'a str,
    pub items: [T; N],
}

#[rtype::methods]
impl<'a, T: Clone, const N: usize> Window<'a, T, N> {
    pub fn get(&self, index: usize) -> T {
        self.items[index].clone()
    }

    pub fn retitle(&mut self, title: &'a str) -> &'a str {
        std::mem::replace(&mut self.title, title)
    }
}

#[test]
fn a_generic_type_is_called_only_where_no_lifetime_can_change() -> Result<(), Error> {
    let mut window = Window { title: "old", items: [5u8, 6] };
    assert_eq!(Value::of_static(&window).call("get", (1usize,))?.take::<u8>()?, 6);
    assert_fails(Value::of(&window).call("get", (1usize,)), ErrorKind::Lifetime, "of_static");

    let local = String::from("local");
    let refused = ValueMut::of_static(&mut window).call("retitle", (local.as_str(),));
    assert_fails(refused, ErrorKind::TypeMismatch, "argument 1 (`title`)");
    let old =
        ValueMut::of_static(&mut window).call("retitle", (Any::new("new"),))?.take::<&str>()?;
    assert_eq!((old, window.title), ("old", "new"));
    Ok(())
}

#[test]
fn what_comes_of_a_secret_is_secret() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Vault(#[reflect(secret)] pub Shelf);

    let vault = Vault(Shelf::new("key"));
    assert!(Value::of(&vault).field(0)?.call("label", ())?.value().flags().is_secret());
    assert!(!Value::of(&vault.0).call("label", ())?.value().flags().is_secret());
    Ok(())
}

#[test]
fn each_parameter_names_an_owned_type_that_it_takes() -> Result<(), Error> {
    let (ty, mut shelf) = (Type::of::<Shelf>(), Shelf::new("a"));
    assert_eq!(ty.method("new")?.parameters()[0].owned_type()?, Type::of::<String>());
    let parameters = ty.method("extend")?.parameters();
    assert_eq!(parameters[0].owned_type()?, Type::of::<Vec<u32>>());
    let defaults = parameters.iter().map(|parameter| parameter.owned_type()?.default_value());
    let args = defaults.collect::<Result<Args, Error>>()?;
    assert_eq!(ValueMut::of(&mut shelf).call("extend", args)?.take::<usize>()?, 0);
    Ok(())
}

#[derive(Reflect)]
#[reflect(methods)]
pub struct Shown<T>(pub T);

#[rtype::methods]
impl<T: std::fmt::Display> Shown<T> {
    pub fn show(&self) -> String {
        self.0.to_string()
    }
}

#[test]
fn a_generic_block_may_have_bounds_of_its_own() -> Result<(), Error> {
    assert_eq!(Value::of(&Shown(1.5)).call("show", ())?.take::<String>()?, "1.5");
    Ok(())
}

#[test]
fn eight_threads_make_the_first_call_at_once() {
    #[derive(Reflect)]
    struct Grid(Vec<Vec<u8>>);

    #[rtype::methods]
    impl Grid {
        pub fn rows(&self) -> Vec<Vec<u8>> {
            self.0.clone()
        }
    }

    let start = std::sync::Barrier::new(8);
    let first_call = || {
        start.wait();
        let grid = Grid(vec![vec![7]]);
        assert_eq!(Value::of(&grid).call("rows", ())?.value().at("[0][0]")?.to_u64()?, 7);
        Ok::<(), Error>(())
    };
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| first_call().unwrap());
        }
    });
}

#[test]
fn methods_have_typed_attributes() -> Result<(), Error> {
    #[derive(Reflect, Debug, PartialEq)]
    struct Route(&'static str);

    #[rtype::interface]
    trait Page {
        #[reflect(attr = Route("/"), attr = 7u8)]
        #[reflect(attr = Route("/index"))]
        fn home(&self) {}
    }

    #[derive(Reflect)]
    struct Site(#[reflect(embed)] pub Box<dyn Page>);

    #[rtype::methods]
    impl Site {
        #[reflect(attr = String::from("admin"))]
        pub fn close(&self) {}
    }

    let home = Type::of::<Site>().method("home")?;
    assert_eq!(
        (home.attr(), home.attr(), home.attr::<u16>()),
        (Some(&Route("/")), Some(&7u8), None)
    );
    assert!(home.attrs().map(|it| it.ty().name()).eq(["Route", "u8", "Route"]));
    assert_eq!(Type::of::<Site>().method("close")?.attr::<String>().unwrap(), "admin");
    Ok(())
}

#[derive(Reflect)]
pub struct Events(u8);

#[rtype::methods]
impl Events {
    pub fn each(&self, visit: &dyn Fn(i64)) {
        visit(1);
        visit(2);
    }

    pub fn fold(&self, step: &mut dyn FnMut(i64) -> i64, times: u8) -> i64 {
        (0..times).fold(1, |sum, _| step(sum))
    }

    pub fn apply(&self, step: Box<dyn Fn(i64) -> i64>) -> i64 {
        step(4)
    }

    pub fn find(&self, is_wanted: &dyn Fn(u8) -> bool) -> Option<&u8> {
        Some(&self.0).filter(|it| is_wanted(**it))
    }
}

#[test]
fn a_func_or_a_closure_is_taken_for_a_callback() -> Result<(), Error> {
    let (events, sum) = (Value::of(&Events(3)), std::rc::Rc::new(std::cell::Cell::new(0)));
    let kept = sum.clone();
    let add = rtype::Func::new(move |n: i64| kept.set(kept.get() + n));
    events.call("each", (&add,))?;
    events.call("each", Args::from_iter([add]))?;
    events.call("each", (&(|n| sum.set(sum.get() + n)) as &dyn Fn(i64),))?;
    assert_eq!((sum.get(), std::rc::Rc::strong_count(&sum)), (9, 1));

    let kept = sum.clone();
    let times = rtype::Func::new(move |n: i64| n * kept.get());
    assert_eq!(events.call("fold", (&times, 2u8))?.take::<i64>()?, 81);
    assert_fails(events.call("fold", (&times, 'x')), ErrorKind::TypeMismatch, "argument 2");
    assert_fails(events.call("each", (&times,)), ErrorKind::TypeMismatch, "expected a `fn(i64)`");
    assert_eq!(events.call("apply", (times,))?.take::<i64>()?, 36);
    assert_eq!(std::rc::Rc::strong_count(&sum), 1);

    let is_odd = rtype::Func::new(|n: u8| n % 2 == 1);
    assert_fails(events.call("find", (&is_odd,)), ErrorKind::Lifetime, "`Func::into_closure`");
    let closure = is_odd.into_closure(events.ty().method("find")?.parameters()[0].ty())?;
    assert_eq!(events.call("find", (&closure,))?.value().option()?.unwrap().to_u64()?, 3);
    Ok(())
}
