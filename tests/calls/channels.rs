use std::rc::Rc;
use std::sync::mpsc;

use rtype::{Any, Direction, Error, ErrorKind, Kind, SendAny, Type, Value};

use crate::assert_fails;

#[test]
fn ends_send_and_receive_and_lose_nothing() -> Result<(), Error> {
    let (sender, receiver) = mpsc::sync_channel::<String>(1);
    let (to, from) = (Value::of(&sender), Value::of(&receiver));
    assert_eq!((to.kind(), to.ty().direction()?), (Kind::Chan, Direction::Send));
    assert_eq!(from.ty().element()?, Type::of::<String>());
    assert_fails(from.try_recv(), ErrorKind::Busy, "empty");
    assert_fails(to.recv(), ErrorKind::TypeMismatch, "the receiving end");
    assert_eq!(to.send(1u8).unwrap_err().into_value().take::<u8>()?, 1);

    to.send(Any::new(String::from("a")))?;
    let full = to.try_send(String::from("b")).unwrap_err();
    assert_eq!(full.error().kind(), ErrorKind::Busy);
    assert_eq!(full.into_value().take::<String>()?, "b");
    drop(sender);
    assert_eq!(from.recv()?.take::<String>()?, "a");
    assert_fails(from.recv(), ErrorKind::Disconnected, "gone");
    Ok(())
}

#[test]
fn a_channel_of_interfaces_takes_only_what_it_may() -> Result<(), Error> {
    let (sender, receiver) = mpsc::channel::<Any>();
    Value::of(&sender).send(1u8)?;
    Value::of(&sender).send(Any::new(2u8))?;
    let received: Result<Vec<u8>, Error> = receiver.try_iter().map(Any::take).collect();
    assert_eq!(received?, [1, 2]);

    let (sender, receiver) = mpsc::channel::<SendAny>();
    assert!(Value::of(&sender).send(Rc::new(1u8)).is_err());
    Value::of(&sender).send(SendAny::new(3u8))?;
    assert_eq!(receiver.recv().unwrap().value().to_u64()?, 3);
    Ok(())
}

#[test]
fn a_channel_of_borrows_is_refused() {
    let local = String::from("local");
    let (sender, receiver) = mpsc::channel();
    sender.send(local.as_str()).unwrap();
    assert_fails(Value::of(&receiver).recv(), ErrorKind::Lifetime, "may borrow");
}

#[test]
fn a_made_channel_checks_its_elements_and_drops_those_left() -> Result<(), Error> {
    let count = Rc::new(0u8);
    let (sender, receiver) = Type::make_channel(Type::of::<Rc<u8>>(), Some(1))?;
    assert_eq!(sender.ty().name(), "chan<- Rc<u8>");
    assert!(sender.value().send(1u8).is_err());
    sender.value().send(count.clone())?;
    assert!(sender.value().try_send(count.clone()).unwrap_err().into_value().ty().is::<Rc<u8>>());
    assert_eq!(Rc::strong_count(&count), 2);
    assert!(sender.into_send().is_err() && receiver.into_send().is_err());
    assert_eq!(Rc::strong_count(&count), 1);
    assert_fails(
        Type::make_channel(Type::of::<u8>(), Some(usize::MAX)),
        ErrorKind::TooLarge,
        "room",
    );
    Ok(())
}

#[test]
fn a_made_channel_of_plain_data_crosses_threads() -> Result<(), Error> {
    let (sender, receiver) = Type::make_channel(Type::of::<(u8, Vec<String>)>(), None)?;
    let sender = sender.into_send().unwrap();
    std::thread::spawn(move || sender.value().send((7u8, Vec::<String>::new())).is_ok());
    assert_eq!(receiver.value().recv()?.value().field(0)?.to_u64()?, 7);
    Ok(())
}

#[test]
#[cfg(feature = "crossbeam-channel")]
fn select_runs_the_case_that_is_ready() -> Result<(), Error> {
    let (to_words, words) = crossbeam_channel::unbounded::<String>();
    let (to_numbers, numbers) = crossbeam_channel::bounded::<u8>(1);
    let (_, standard) = mpsc::channel::<u8>();
    let mut select = rtype::Select::new();
    assert_fails(select.wait(), ErrorKind::NotFound, "no case");
    assert_fails(select.recv(Value::of(&standard)), ErrorKind::Unsupported, "crossbeam-channel");
    let word = select.recv(Value::of(&words))?;
    let number = select.send(Value::of(&to_numbers), 5u8)?;

    assert_eq!((select.wait()?.index(), numbers.try_recv()), (number, Ok(5)));
    assert_fails(select.wait_for(std::time::Duration::ZERO), ErrorKind::Busy, "ready");
    to_words.send("hi".into()).unwrap();
    assert_eq!(select.wait()?.into_result()?.take::<String>()?, "hi");

    drop(numbers);
    select.remove(word);
    select.send(Value::of(&to_numbers), 6u8)?;
    assert_eq!(select.wait()?.into_result().unwrap_err().into_value().take::<u8>()?, 6);
    Ok(())
}
