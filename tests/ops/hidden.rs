//! What a diff cannot see: skipped fields, and who shares a cell.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::{Arc, Mutex};

use rtype::{Error, ErrorKind, Reflect, deep_clone, diff};

use crate::failure;

type Lock = Arc<Mutex<u32>>;

fn lock(number: u32) -> Lock {
    Arc::new(Mutex::new(number))
}

#[test]
fn a_private_difference_is_refused_if_its_owner_would_lose_something() -> Result<(), Error> {
    #[derive(Reflect, Clone)]
    struct Cached(u8, #[reflect(skip)] pub u8);
    #[derive(Reflect, Clone)]
    struct Live(u8, pub Lock);

    let mut old = [Cached(1, 7)];
    let patch = diff(&old, &[Cached(2, 0)])?;
    assert_eq!(failure(patch.apply(&mut old)), (ErrorKind::ReadOnly, "[0].1".into()));
    assert_eq!((old[0].0, old[0].1), (1, 7));

    let (holder, new) = (lock(5), Live(2, lock(5)));
    let mut old = Live(1, holder.clone());
    let patch = diff(&old, &new)?;
    assert_eq!(failure(patch.apply(&mut old)), (ErrorKind::ReadOnly, "1".into()));
    assert!(old.0 == 1 && Arc::ptr_eq(&old.1, &holder));

    drop(holder);
    patch.apply(&mut old)?;
    assert!(old.0 == 2 && !Arc::ptr_eq(&old.1, &new.1));
    Ok(())
}

#[test]
fn exported_fields_get_their_own_cells_after_their_owners_clone() -> Result<(), Error> {
    #[derive(Reflect, Clone)]
    struct Counter(pub Rc<Cell<u8>>, #[reflect(skip)] u8);

    let cell = Rc::new(Cell::new(1));
    let copy = deep_clone(&(Counter(cell.clone(), 7), cell.clone()))?;
    cell.set(2);
    assert_eq!((copy.0.0.get(), copy.0.1), (1, 7));
    assert!(Rc::ptr_eq(&copy.0.0, &copy.1));
    Ok(())
}

#[test]
fn a_cycle_through_a_type_with_its_own_clone_closes_in_the_copy() -> Result<(), Error> {
    #[derive(Reflect, Clone)]
    struct Node(pub Weak<RefCell<Node>>, u8);

    let node = Rc::new_cyclic(|this| RefCell::new(Node(this.clone(), 7)));
    let copy = deep_clone(&node)?;
    assert!(Rc::ptr_eq(&copy.borrow().0.upgrade().unwrap(), &copy));
    assert_eq!(copy.borrow().1, 7);
    Ok(())
}

#[test]
fn a_changed_element_keeps_its_skipped_field_when_it_shifts() -> Result<(), Error> {
    #[derive(Reflect, Clone, Debug, PartialEq)]
    struct User(pub char, pub u8, #[reflect(skip)] u8);

    let both = || vec![User('a', 30, 1), User('b', 40, 2)];
    let mut users = both();
    let patch = diff(&users, &vec![User('b', 41, 0)])?;
    patch.apply(&mut users)?;
    assert_eq!((patch.len(), users), (2, vec![User('b', 41, 2)]));

    let mut users = both();
    diff(&users, &vec![User('b', 41, 0), User('c', 50, 3)])?.apply(&mut users)?;
    assert_eq!(users, [User('b', 41, 2), User('c', 50, 3)]);

    let mut users = both();
    diff(&users, &vec![User('a', 40, 0), User('b', 30, 0)])?.apply(&mut users)?;
    assert_eq!(users, [User('a', 40, 1), User('b', 30, 2)]);
    Ok(())
}

#[test]
fn a_changed_element_is_recognised_by_the_lock_that_it_shares() -> Result<(), Error> {
    let (first, second) = (lock(1), lock(2));
    let mut old = vec![('a', first.clone()), ('b', second.clone())];
    diff(&old, &vec![('r', second.clone())])?.apply(&mut old)?;
    assert_eq!((old.len(), old[0].0, *first.lock().unwrap()), (1, 'r', 1));
    assert!(Arc::ptr_eq(&old[0].1, &second));
    Ok(())
}

#[test]
#[cfg(feature = "json")]
fn a_validator_may_take_a_lock_through_a_skipped_field() -> Result<(), Error> {
    #[derive(Reflect)]
    #[reflect(validate = Limit::holds)]
    struct Limit {
        pub most: u32,
        #[reflect(skip)]
        used: Lock,
    }
    impl Limit {
        fn holds(&self) -> Result<(), &'static str> {
            let used = self.used.try_lock().expect("the edit should have let go");
            (*used <= self.most).then_some(()).ok_or("it is exceeded")
        }
    }
    #[derive(Reflect)]
    struct Pool {
        pub used: Lock,
        pub limit: Limit,
    }

    let used = lock(1);
    let mut pool = Pool { used: used.clone(), limit: Limit { most: 1, used: used.clone() } };
    rtype::json::merge(&mut pool, r#"{"used": 2, "limit": {"most": 2}}"#)?;
    let refused = rtype::json::merge(&mut pool, r#"{"used": 9, "limit": {"most": 3}}"#);
    assert_eq!(failure(refused).1, "limit");
    assert_eq!((*used.lock().unwrap(), pool.limit.most), (2, 2));
    Ok(())
}

#[test]
#[cfg(feature = "std")]
fn a_validator_may_take_the_lock_around_it_through_a_skipped_field() -> Result<(), Error> {
    #[derive(Reflect, Clone)]
    #[reflect(validate = Node::is_free)]
    struct Node(pub u8, #[reflect(skip)] std::sync::Weak<Mutex<Node>>);
    impl Node {
        fn is_free(&self) -> Result<(), &'static str> {
            self.1.upgrade().unwrap().try_lock().map(drop).map_err(|_| "it is locked")
        }
    }
    let node = |value| Arc::new_cyclic(|this| Mutex::new(Node(value, this.clone())));
    let mut old = node(1);
    diff(&old, &node(2))?.apply(&mut old)?;
    assert_eq!(old.lock().unwrap().0, 2);
    Ok(())
}

#[test]
fn a_slice_changes_its_length_only_if_its_other_elements_lose_nothing() -> Result<(), Error> {
    #[derive(Reflect, Clone)]
    struct Cached(pub u8, #[reflect(skip)] pub u8);
    let slice = |ids: &[u8], cache| Box::<[_]>::from_iter(ids.iter().map(|&id| Cached(id, cache)));

    let mut old = slice(&[1, 2], 7);
    let patch = diff(&old, &slice(&[2], 0))?;
    assert_eq!(failure(patch.apply(&mut old)), (ErrorKind::ReadOnly, "[1].1".into()));
    assert_eq!(Vec::from_iter(old.iter().map(|it| (it.0, it.1))), [(1, 7), (2, 7)]);

    diff(&old, &slice(&[], 0))?.apply(&mut old)?;
    assert!(old.is_empty());
    Ok(())
}
