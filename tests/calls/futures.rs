//! Boxed futures, and futures that go to another thread.

#![forbid(unsafe_code)]

use std::future::{poll_fn, ready};
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use rtype::{Any, Error, ErrorKind, Owned, Reflect, SendAny, Type, Value};

use crate::assert_fails;

type Local<T> = Pin<Box<dyn Future<Output = T>>>;
type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

pub fn finish<T>(future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return output;
        }
    }
}

/// Is pending once.
async fn pause() {
    let mut is_ready = false;
    poll_fn(
        |_| if std::mem::replace(&mut is_ready, true) { Poll::Ready(()) } else { Poll::Pending },
    )
    .await;
}

#[derive(Debug)]
pub struct Refused;

#[rtype::interface]
trait Handler {
    // As `#[async_trait]` writes it.
    fn run<'life0, 'life1, 'async_trait>(
        &'life0 self,
        text: Option<&'life1 str>,
    ) -> Pin<Box<dyn Future<Output = Result<usize, Refused>> + Send + 'async_trait>>
    where
        'life0: 'async_trait,
        'life1: 'async_trait,
        Self: 'async_trait;
}

#[derive(Reflect)]
pub struct Service(pub String);

impl Handler for Service {
    fn run<'life0, 'life1, 'async_trait>(
        &'life0 self,
        text: Option<&'life1 str>,
    ) -> BoxFuture<'async_trait, Result<usize, Refused>>
    where
        'life0: 'async_trait,
        'life1: 'async_trait,
    {
        Box::pin(async move { text.map(|text| text.len() + self.0.len()).ok_or(Refused) })
    }
}

#[rtype::methods]
impl Service {
    pub fn name(&self) -> BoxFuture<'_, &str> {
        Box::pin(async {
            pause().await;
            &*self.0
        })
    }

    pub fn doubled(future: Local<u8>) -> Local<u8> {
        Box::pin(async { future.await * 2 })
    }

    pub fn counted(&self) -> Rc<u8> {
        Rc::new(1)
    }

    #[reflect(send)]
    pub async fn greet(&self, name: &str, suffix: String) -> String {
        pause().await;
        format!("{} {name}{suffix}", self.0)
    }

    /// Its future is `Send`, but the compiler fails where it is asked.
    pub async fn unprovable(&self) -> usize {
        let mut lengths = [&self.0].into_iter().map(|text| text.len());
        pause().await;
        lengths.next().unwrap()
    }
}

#[test]
fn a_boxed_future_is_a_field_a_parameter_and_a_result() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Job(pub Local<u8>);

    let (ty, mut job) = (Type::of::<Service>(), Job(Box::pin(ready(0))));
    assert_eq!(Type::of::<Job>().field(0)?.ty().name(), "Pin<Box<dyn Future<Output = u8>>>");
    let twice = ty.call("doubled", (Any::new::<Local<u8>>(Box::pin(ready(3))),))?;
    let four_times = ty.call("doubled", (twice,))?.into_any()?;
    rtype::ValueMut::of_static(&mut job).field(0)?.set(four_times)?;
    assert_eq!(finish(Owned::new(job.0).into_future()).take::<u8>()?, 12);

    let service = Service("a".into());
    let name = finish(Value::of(&service).call("name", ())?.into_future());
    assert_eq!(name.value().as_str()?, "a");
    assert_fails(name.into_any(), ErrorKind::Lifetime, "may borrow");
    Ok(())
}

#[test]
fn a_send_future_is_finished_on_another_thread() -> Result<(), Error> {
    let service = Service("hello".into());
    let mut args = vec![SendAny::new(String::from("Ada")), SendAny::new(String::from("!"))];
    let greet = Value::of(&service).call("greet", &mut args)?.into_send_future()?;
    let run = Type::of::<dyn Handler>().method("run")?;
    let run = run.call((&service as &dyn Handler, &Some("ab")))?.into_send_future()?;
    let ready = Owned::new(1u8).into_send_future()?;
    std::thread::scope(|scope| {
        scope.spawn(|| {
            assert_eq!(finish(greet).take::<String>().unwrap(), "hello Ada!");
            assert_eq!(finish(run).into_result().unwrap().take::<usize>().unwrap(), 7);
            assert_eq!(finish(ready).take::<u8>().unwrap(), 1);
        });
    });
    assert!(!args[0].is_empty() && args[1].is_empty());
    Ok(())
}

#[test]
fn what_is_not_known_to_be_send_stays_on_its_thread() -> Result<(), Error> {
    let service = Service("abc".into());
    let (call, kind) = (|name| Value::of(&service).call(name, ()), ErrorKind::Unsupported);
    assert_fails(call("unprovable")?.into_send_future(), kind, "`#[reflect(send)]`");
    assert_fails(call("counted")?.into_send_future(), kind, "`Rc<u8>` is not known to be `Send`");
    let local = Owned::new::<Local<u8>>(Box::pin(ready(1)));
    assert_fails(local.into_send_future(), kind, "add `+ Send`");
    assert_eq!(finish(call("unprovable")?.into_future()).take::<usize>()?, 3);
    Ok(())
}

#[test]
fn the_output_of_a_secrets_future_is_secret() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Vault(#[reflect(secret)] pub Service);

    let vault = Vault(Service("key".into()));
    let name = Value::of(&vault).field(0)?.call("name", ())?.into_send_future()?;
    assert!(finish(name).value().flags().is_secret());
    Ok(())
}
