//! Signatures with types that are not `Reflect`.

#![forbid(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;
use std::rc::Rc;

use rtype::{Any, Error, ErrorKind, Kind, Reflect, Type, Value, ValueMut};

use crate::assert_fails;

#[derive(Debug, Clone, PartialEq)]
#[repr(align(64))]
pub struct Socket(u16, Rc<()>);

#[derive(Debug)]
pub struct Refused;

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("it was refused")
    }
}

type Fallible<T> = Result<T, Refused>;
type Done = Fallible<()>;

#[derive(Reflect, Debug)]
#[reflect(secret)]
pub struct Token(&'static str);

#[derive(Reflect)]
pub struct Net(#[reflect(skip)] Vec<Socket>);

#[rtype::methods]
impl Net {
    pub fn add(&mut self, socket: Socket) -> Done {
        if socket.0 == 0 {
            return Err(Refused);
        }
        self.0.push(socket);
        Ok(())
    }

    pub fn pop(&mut self) -> Result<Socket, String> {
        self.0.pop().ok_or("none is left".into())
    }

    pub fn first(&self) -> Option<&Socket> {
        self.0.first()
    }

    pub fn first_mut(&mut self) -> &mut Socket {
        &mut self.0[0]
    }

    pub fn all(&self) -> Fallible<Vec<Socket>> {
        Ok(self.0.clone())
    }

    pub fn name(&self) -> Fallible<&str> {
        Ok("net")
    }

    pub fn port(socket: &Socket) -> u16 {
        socket.0
    }

    pub fn bump(socket: &mut Socket) {
        socket.0 += 1;
    }

    pub fn sum(sockets: &[Socket], extra: Option<&Socket>) -> u16 {
        sockets.iter().chain(extra).map(|socket| socket.0).sum()
    }

    pub fn log_in() -> (Token, Refused) {
        (Token("hunter2"), Refused)
    }
}

fn socket(port: u16) -> Socket {
    Socket(port, Rc::new(()))
}

#[test]
fn a_foreign_value_goes_in_and_comes_out_once() -> Result<(), Error> {
    let (ty, mut net, count) = (Type::of::<Net>(), Net(Vec::new()), Rc::new(()));
    let mut any = Any::opaque(Socket(79, count.clone()));
    ty.call("bump", (&mut any,))?;
    assert_fails(ty.call("bump", (&any,)), ErrorKind::ReadOnly, "`&mut Socket`");
    assert_fails(ty.call("port", (Any::opaque(Refused),)), ErrorKind::TypeMismatch, "`Socket`");
    assert!(ValueMut::of(&mut net).call("add", (any,))?.into_result().is_ok());

    let popped = ValueMut::of(&mut net).call("pop", ())?.into_result().unwrap().into_any()?;
    assert_eq!((popped.ty().kind(), popped.ty().is_send()), (Kind::Opaque, false));
    assert_eq!(popped.ty().full_name(), "calls::foreign::Socket");
    assert_eq!(format!("{popped:?}"), "Socket(80, ())");
    assert_eq!(ty.call("port", (&popped,))?.take::<u16>()?, 80);
    assert_eq!(popped.take::<Socket>()?.0, 80);
    assert_eq!(Rc::strong_count(&count), 1);
    Ok(())
}

#[test]
fn a_result_is_taken_apart_through_an_alias() -> Result<(), Error> {
    let mut net = Net(Vec::new());
    let add = Type::of::<Net>().method("add")?;
    assert_eq!(add.to_string(), "fn add(&mut self, socket: Socket) -> Result<(), Refused>");
    let refused = add.call((&mut net, Any::opaque(socket(0))))?;
    assert!(refused.ty().is_send());
    assert_eq!(format!("{refused:?}"), "Err(Refused)");
    let error = refused.into_result().unwrap_err();
    assert_eq!(error.value().native_display()?.to_string(), "it was refused");
    assert_eq!(error.value().cast::<dyn fmt::Display>()?.to_string(), "it was refused");
    drop(error);

    let name = Value::of(&net).call("name", ())?.into_result().unwrap();
    assert_eq!(name.value().as_str()?, "net");
    assert_fails(name.into_any(), ErrorKind::Lifetime, "may borrow");
    Ok(())
}

#[test]
fn containers_and_references_lead_to_their_foreign_parts() -> Result<(), Error> {
    let (ty, mut net) = (Type::of::<Net>(), Net(vec![socket(1), socket(5)]));
    ty.call("bump", (ValueMut::of(&mut net).call("first_mut", ())?,))?;
    let first = Value::of(&net).call("first", ())?;
    assert_eq!(first.ty().name(), "Option<&Socket>");
    assert_eq!(first.value().option()?.unwrap().deref()?.downcast::<Socket>()?.0, 2);

    let all = Value::of(&net).call("all", ())?.into_result().unwrap();
    assert_eq!(ty.call("port", (all.value().index(1)?,))?.take::<u16>()?, 5);
    assert_eq!(ty.call("sum", (all.value(), first.value()))?.take::<u16>()?, 9);
    assert_fails(first.into_any(), ErrorKind::Lifetime, "may borrow");
    assert_eq!(all.take::<Vec<Socket>>()?, net.0);
    Ok(())
}

#[test]
fn an_opaque_result_does_not_print_a_secret_in_it() -> Result<(), Error> {
    let pair = Type::of::<Net>().call("log_in", ())?;
    assert!(!format!("{pair:?}").contains("hunter2"));
    assert_eq!(pair.take::<(Token, Refused)>()?.0.0, "hunter2");
    Ok(())
}

#[test]
#[allow(clippy::upper_case_acronyms, reason = "such a name could be that of a constant")]
fn a_secret_whose_name_is_in_capitals_is_not_printed() -> Result<(), Error> {
    const ONE: usize = 1;

    #[derive(Reflect, Debug)]
    #[reflect(secret)]
    struct JWT(&'static str);

    #[derive(Debug)]
    struct ROW<T, const N: usize>([T; N]);

    #[derive(Reflect)]
    #[reflect(methods)]
    struct Issuer<T, const N: usize>(PhantomData<T>);

    #[rtype::methods]
    impl<T: fmt::Debug + 'static, const N: usize> Issuer<T, N> {
        pub fn issue() -> ROW<JWT, ONE> {
            ROW([JWT("hunter2")])
        }

        pub fn wrap(parts: [T; N]) -> ROW<T, N> {
            ROW(parts)
        }

        pub fn count() -> ROW<u8, ONE> {
            ROW([7])
        }
    }

    let issuer = Type::of::<Issuer<Token, 1>>();
    let wrapped = issuer.call("wrap", (Any::new([Token("hunter2")]),))?;
    for result in [issuer.call("issue", ())?, wrapped] {
        assert!(!format!("{result:?}").contains("hunter2"));
    }
    assert!(format!("{:?}", issuer.call("count", ())?).contains("ROW([7])"));
    Ok(())
}

#[test]
fn an_alias_that_is_used_first_does_not_uncover_a_secret() -> Result<(), Error> {
    #[derive(Debug)]
    struct Session<T>(T);

    type Current = Session<Token>;

    #[derive(Reflect)]
    struct Gate;

    #[rtype::methods]
    impl Gate {
        pub fn close(_: Option<Current>) {}

        pub fn open() -> Option<Session<Token>> {
            Some(Session(Token("hunter2")))
        }
    }

    let gate = Type::of::<Gate>();
    gate.call("close", (Any::opaque(None::<Current>),))?;
    let session = gate.call("open", ())?;
    assert!(!format!("{session:?}").contains("hunter2"));
    gate.call("close", (session,))?;
    Ok(())
}

#[derive(Reflect)]
#[reflect(methods)]
pub struct Slot<T>(T);

#[rtype::methods]
impl<T: Clone> Slot<T> {
    pub fn get(&self) -> Fallible<T> {
        Ok(self.0.clone())
    }
}

#[test]
fn a_generic_block_describes_each_instance() -> Result<(), Error> {
    assert_eq!(Value::of(&Slot(1u8)).call("get", ())?.into_result().unwrap().take::<u8>()?, 1);
    assert_eq!(Value::of(&Slot('a')).call("get", ())?.ty().name(), "Result<char, Refused>");
    Ok(())
}
