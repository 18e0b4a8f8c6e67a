use std::borrow::Cow;
use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex};

use rtype::{Any, Error, ErrorKind, Reflect, Value, assert_deep_eq, deep_clone};

use crate::failure;
use crate::sample::{Handle, Node, Ring};

#[test]
fn a_clone_shares_within_itself_and_not_with_its_source() -> Result<(), Error> {
    let lock = Arc::new(Mutex::new(1));
    let copy = deep_clone(&(lock.clone(), Some(lock.clone()), AtomicU8::new(3)))?;
    *copy.0.lock().unwrap() = 2;
    assert_eq!((*lock.lock().unwrap(), *copy.1.unwrap().lock().unwrap()), (1, 2));
    assert_eq!((Arc::strong_count(&lock), copy.2.load(Ordering::Relaxed)), (1, 3));
    Ok(())
}

#[test]
fn a_cycle_is_cloned_as_a_cycle() -> Result<(), Error> {
    let ring = Ring::of(&[1, 2, 3]);
    let copy = Ring(deep_clone(&ring.0)?);
    assert!(Rc::ptr_eq(&copy.0.next().next().next(), &copy.0) && !Rc::ptr_eq(&copy.0, &ring.0));
    assert_eq!((Rc::strong_count(&ring.0), Rc::strong_count(&copy.0)), (2, 2));
    assert_deep_eq!(copy.0, ring.0);
    Ok(())
}

#[test]
fn weak_pointers_lead_into_the_clone_if_it_owns_their_targets() -> Result<(), Error> {
    let (outside, root, child) = (Node::new(0), Node::new(1), Node::new(2));
    root.parent.replace(Rc::downgrade(&outside));
    child.parent.replace(Rc::downgrade(&root));
    root.links.borrow_mut().push(child);

    let copy = deep_clone(&root)?;
    let parent = |node: &Node| node.parent.borrow().upgrade().unwrap();
    assert!(Rc::ptr_eq(&parent(&copy.next()), &copy) && Rc::ptr_eq(&parent(&copy), &outside));
    Ok(())
}

#[test]
fn a_type_with_a_private_field_is_copied_by_its_own_clone_or_not_at_all() -> Result<(), Error> {
    #[derive(Reflect, Clone)]
    struct Counter(Rc<Cell<u8>>);
    #[derive(Reflect)]
    struct Length(usize);

    let counters = vec![Counter(Rc::default())];
    assert!(Rc::ptr_eq(&deep_clone(&counters)?[0].0, &counters[0].0));
    assert_eq!(failure(Value::of(&counters[0]).field(0)?.deep_clone()).0, ErrorKind::ReadOnly);
    assert_eq!(failure(deep_clone(&(1, vec![Length(3)]))), (ErrorKind::ReadOnly, "1[0]".into()));
    assert_eq!(failure(deep_clone(&[Some(Handle)])), (ErrorKind::Unsupported, "[0]".into()));
    Ok(())
}

#[test]
fn a_type_with_a_destructor_is_not_copied_behind_its_back() {
    #[derive(Reflect)]
    struct Descriptor(pub i32);
    impl Drop for Descriptor {
        fn drop(&mut self) {}
    }
    assert_eq!(failure(deep_clone(&vec![Descriptor(3)])), (ErrorKind::ReadOnly, "[0]".into()));
}

#[test]
fn a_skipped_field_is_cloned_by_its_owner_or_the_clone_is_refused() -> Result<(), Error> {
    #[derive(Reflect, Clone)]
    struct Kept(pub u8, #[reflect(skip)] u8);
    #[derive(Reflect)]
    struct Closed(pub u8, #[reflect(skip)] u8);
    #[derive(Reflect, Clone)]
    struct Generic<T>(pub T, #[reflect(skip)] u8);
    #[derive(Reflect, Clone)]
    #[reflect(Clone)]
    struct Named<T>(pub T, #[reflect(skip)] u8);
    #[derive(Reflect)]
    struct Stateless(pub u8, #[reflect(skip)] ());

    let (kept, named, stateless) = deep_clone(&(Kept(1, 2), Named(3, 4), Stateless(5, ())))?;
    assert_eq!([kept.0, kept.1, named.0, named.1, stateless.0], [1, 2, 3, 4, 5]);
    assert_eq!(failure(deep_clone(&[Closed(3, 4)])), (ErrorKind::ReadOnly, "[0].1".into()));
    assert_eq!(failure(deep_clone(&Generic(3, 4))), (ErrorKind::ReadOnly, "1".into()));
    Ok(())
}

#[test]
fn a_custom_list_keeps_its_own_state_and_gets_elements_of_its_own() -> Result<(), Error> {
    #[derive(Reflect, Clone, Default)]
    #[reflect(list)]
    struct Bounded(Vec<Rc<Cell<u8>>>, usize);

    impl rtype::List for Bounded {
        type Item = Rc<Cell<u8>>;

        fn len(&self) -> usize {
            self.0.len()
        }
        fn get(&self, index: usize) -> Option<&Self::Item> {
            self.0.get(index)
        }
        fn get_mut(&mut self, index: usize) -> Option<&mut Self::Item> {
            self.0.get_mut(index)
        }
        fn iter_mut(&mut self) -> impl Iterator<Item = &mut Self::Item> {
            self.0.iter_mut()
        }
        fn insert(&mut self, index: usize, item: Self::Item) {
            self.0.insert(index, item)
        }
        fn remove(&mut self, index: usize) -> Option<Self::Item> {
            Some(self.0.remove(index))
        }
    }

    let source = Bounded(vec![Rc::new(Cell::new(1))], 64);
    let copy = deep_clone(&source)?;
    source.0[0].set(2);
    assert_eq!((copy.0[0].get(), copy.1), (1, 64));
    Ok(())
}

#[test]
fn pinned_pointers_share_as_others_do() -> Result<(), Error> {
    let pinned = Rc::pin(Cell::new(1));
    let copy = deep_clone(&[pinned.clone(), pinned.clone()])?;
    copy[0].set(2);
    assert_eq!((pinned.get(), copy[1].get()), (1, 2));
    Ok(())
}

#[test]
fn unsized_borrowed_untyped_and_empty_parts_are_cloned() -> Result<(), Error> {
    let value = (
        Box::<str>::from("a"),
        Arc::<[String]>::from(["b".to_owned()]),
        Cow::Borrowed("c"),
        "d",
        Any::new(vec![Any::new(1.5)]),
        vec![(); usize::MAX],
    );
    assert_deep_eq!(deep_clone(&value)?, value);
    Ok(())
}

#[test]
fn what_may_borrow_is_not_cloned_out() {
    let text = String::from("local");
    assert_eq!(failure(Value::of(&Some(text.as_str())).deep_clone()).0, ErrorKind::Lifetime);
}
