//! The model is no way round private fields or secrets.

use std::cell::Cell;
use std::rc::Rc;

use rtype::wire::{Role, Side};
use rtype::{Error, ErrorKind, Reflect, Value};

use super::{body, member, model, variants};

/// Whether it is read-only, and whether it is secret.
fn flags(value: Value<'_>) -> (bool, bool) {
    (value.flags().is_read_only(), value.flags().is_secret())
}

#[derive(Reflect, Clone)]
#[serde(into = "Shown")]
struct Counter {
    count: Rc<Cell<u8>>,
}

#[derive(Reflect)]
struct Shown {
    pub count: Rc<Cell<u8>>,
}

impl From<Counter> for Shown {
    fn from(counter: Counter) -> Self {
        Self { count: counter.count }
    }
}

#[derive(Reflect, Clone)]
#[serde(into = "u16")]
struct Card {
    #[reflect(secret)]
    pin: u16,
}

impl From<Card> for u16 {
    fn from(card: Card) -> Self {
        card.pin
    }
}

#[test]
fn written_members_keep_their_flags() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Base {
        pub shown: u8,
        kept: u8,
    }
    #[derive(Reflect)]
    struct Login {
        pub user: Option<u8>,
        visits: Option<u8>,
        #[reflect(secret)]
        pub pin: Option<u8>,
        #[reflect(embed, secret)]
        base: Box<Base>,
    }

    let base = Box::new(Base { shown: 4, kept: 5 });
    let login = Login { user: Some(1), visits: Some(2), pin: Some(3), base };
    let mut found = Vec::new();
    for entry in body::<Login>(Side::Write).written(Value::of(&login)) {
        let (member, value) = entry?;
        match member.role() {
            Role::Inlined(base) => found.extend(base.written(value).map(|it| flags(it.unwrap().1))),
            _ => found.push(flags(member.model().inner(value)?.unwrap().value())),
        }
    }
    assert_eq!(found, [(false, false), (true, false), (false, true), (false, true), (true, true)]);
    Ok(())
}

#[test]
fn a_proxy_cannot_change_the_private_field_that_it_shares() -> Result<(), Error> {
    let counter = Counter { count: Rc::new(Cell::new(1)) };

    let proxy = model::<Counter>(Side::Write).inner(Value::of_static(&counter))?.unwrap();
    let count = proxy.value().field("count")?;

    assert_eq!(count.borrow()?.value().to_u64()?, 1);
    assert_eq!(count.borrow_mut().err().map(|it| it.kind()), Some(ErrorKind::ReadOnly));
    assert_eq!(
        proxy.value().downcast::<Shown>().err().map(|it| it.kind()),
        Some(ErrorKind::ReadOnly)
    );
    Ok(())
}

#[test]
fn the_proxy_of_a_type_with_a_secret_is_secret() -> Result<(), Error> {
    let proxy = model::<Card>(Side::Write).inner(Value::of(&Card { pin: 1815 }))?.unwrap();

    assert_eq!((proxy.value().to_u64()?, format!("{proxy:?}")), (1815, "<secret>".into()));
    Ok(())
}

#[test]
fn defaults_are_read_only_and_keep_their_secrets() -> Result<(), Error> {
    #[derive(Reflect, Default)]
    #[serde(default)]
    struct Settings {
        #[serde(default = "Rc::default")]
        shared: Rc<Cell<u8>>,
        pub open: u8,
        #[reflect(secret)]
        pub from_struct: u8,
        #[reflect(secret)]
        #[serde(default)]
        pub from_field: u8,
    }
    #[derive(Reflect)]
    #[reflect(secret)]
    struct Key {
        #[serde(default)]
        pub part: u8,
    }

    let members = body::<Settings>(Side::Read).own().chain(body::<Key>(Side::Read).own());
    let found = members.map(|member| flags(member.default_value().unwrap().unwrap().value()));
    assert_eq!(
        Vec::from_iter(found),
        [(true, false), (true, false), (true, true), (true, true), (true, true)]
    );
    let shared = member::<Settings>(Side::Read, "shared").default_value()?.unwrap();
    assert_eq!(shared.value().borrow_mut().err().map(|it| it.kind()), Some(ErrorKind::ReadOnly));
    Ok(())
}

#[test]
fn a_model_refuses_values_that_it_does_not_write() {
    type Outcome = Result<u8, u8>;
    let (card, shown) = (Card { pin: 1815 }, Shown { count: Rc::default() });
    let (card, shown, ok) = (Value::of(&card), Value::of(&shown), Value::of(&Outcome::Ok(1)));
    let only_error = |body: &rtype::wire::Body, owner| {
        assert_eq!(body.written(owner).count(), 1);
        body.written(owner).find_map(Result::err)
    };

    let errors = [
        model::<Counter>(Side::Write).inner(card).err(),
        model::<Card>(Side::Read).inner(card).err(),
        model::<String>(Side::Write).text(card).err(),
        model::<Card>(Side::Write).text(card).err(),
        only_error(body::<Shown>(Side::Write), card),
        only_error(body::<Shown>(Side::Read), shown),
        only_error(variants::<Outcome>(Side::Write).cases()[1].body(), ok),
        body::<Shown>(Side::Write).verify(card).err(),
        variants::<Outcome>(Side::Write).written(Value::of(&2.cmp(&1))).err(),
        variants::<Outcome>(Side::Read).written(ok).err(),
    ];
    assert_eq!(errors.map(|it| it.map(|it| it.kind())), [Some(ErrorKind::TypeMismatch); 10]);
}

#[test]
fn a_clash_inside_a_secret_does_not_quote_its_key() -> Result<(), Error> {
    type Map = std::collections::BTreeMap<String, u8>;
    #[derive(Reflect)]
    struct Twice {
        #[serde(flatten)]
        pub first: Map,
        #[serde(flatten)]
        pub second: Map,
    }
    #[derive(Reflect)]
    struct Vault(#[reflect(secret)] pub Twice);

    let map = Map::from([("hunter2".into(), 1)]);
    let vault = Vault(Twice { first: map.clone(), second: map });
    let message = |value| body::<Twice>(Side::Write).verify(value).unwrap_err().to_string();

    assert!(message(Value::of(&vault.0)).contains("hunter2"));
    assert!(!message(Value::of(&vault).field(0)?).contains("hunter2"));
    Ok(())
}
