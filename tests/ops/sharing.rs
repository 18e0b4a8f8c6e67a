//! A diff and its patch keep what is shared shared.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use rtype::{Error, ErrorKind, Reflect, assert_deep_eq, deep_clone, diff};

use crate::failure;
use crate::support::scaled;

#[derive(Reflect)]
pub struct Tree {
    pub value: usize,
    pub parent: Weak<RefCell<Tree>>,
    pub kids: Vec<Rc<RefCell<Tree>>>,
}

pub fn tree(values: impl IntoIterator<Item = usize>) -> Rc<RefCell<Tree>> {
    let node = |value, parent| Rc::new(RefCell::new(Tree { value, parent, kids: Vec::new() }));
    let root = node(0, Weak::new());
    root.borrow_mut().kids = values.into_iter().map(|it| node(it, Rc::downgrade(&root))).collect();
    root
}

fn owns_its_kids(root: &Rc<RefCell<Tree>>) -> bool {
    root.borrow().kids.iter().all(|kid| kid.borrow().parent.ptr_eq(&Rc::downgrade(root)))
}

#[derive(Reflect, Clone)]
pub struct Item {
    pub id: usize,
    pub catalog: Arc<Vec<String>>,
}

pub fn items(count: usize, catalog: Vec<String>) -> Vec<Item> {
    let catalog = Arc::new(catalog);
    (0..count).map(|id| Item { id, catalog: catalog.clone() }).collect()
}

fn share_a_catalog(items: &[Item]) -> bool {
    items.iter().all(|item| Arc::ptr_eq(&item.catalog, &items[0].catalog))
}

#[test]
fn undoing_an_edit_behind_a_lock_reaches_every_holder() -> Result<(), Error> {
    let outside = Arc::new(Mutex::new(vec![0]));
    let mut scene = (outside.clone(), outside.clone());
    let old = deep_clone(&scene)?;
    outside.lock().unwrap().push(9);
    let patch = diff(&old, &scene)?;
    assert_eq!(patch.to_string(), "+ 0[1]: 9");
    patch.inverted().apply(&mut scene)?;
    assert_eq!(*outside.lock().unwrap(), [0]);
    assert!(Arc::ptr_eq(&scene.0, &outside) && Arc::ptr_eq(&scene.1, &outside));
    Ok(())
}

#[test]
fn a_patch_applies_to_a_target_that_shares_more_or_less() -> Result<(), Error> {
    let cell = |list: &[u8]| Rc::new(RefCell::new(list.to_vec()));
    let shared = |list| [cell(list); 1].map(|it| (it.clone(), it))[0].clone();
    let apart = |list| (cell(list), cell(list));
    for patch in [diff(&shared(&[1]), &shared(&[1, 2]))?, diff(&apart(&[1]), &apart(&[1, 2]))?] {
        for mut target in [shared(&[1]), apart(&[1])] {
            patch.apply(&mut target)?;
            assert_eq!(target, apart(&[1, 2]));
        }
    }
    let (mut target, patch) = (shared(&[1]), diff(&apart(&[1]), &(cell(&[2]), cell(&[3])))?);
    assert_eq!(failure(patch.apply(&mut target)), (ErrorKind::Conflict, "1[0]".into()));
    assert_eq!(target, shared(&[1]));
    Ok(())
}

#[test]
fn a_cell_that_the_new_value_has_too_is_left_as_it_is() -> Result<(), Error> {
    let cell = Rc::new(Cell::new(1));
    let (mut old, new) = ((cell.clone(), cell.clone()), (Rc::new(Cell::new(2)), cell.clone()));
    diff(&old, &new)?.apply(&mut old)?;
    assert_eq!([old.0.get(), old.1.get(), cell.get()], [2, 1, 1]);
    assert!(Rc::ptr_eq(&old.1, &cell));
    Ok(())
}

#[test]
fn an_edit_below_a_weak_parent_is_one_change() -> Result<(), Error> {
    let (old, new) = (tree([1, 2, 3]), tree([1, 9, 3]));
    assert_eq!(diff(&old, &new)?.to_string(), "~ kids[1].value: 2 -> 9");
    assert_eq!(diff(&*old, &*new)?.to_string(), "~ kids[1].value: 2 -> 9");
    let mut kids = old.borrow().kids.clone();
    let patch = diff(&kids, &new.borrow().kids)?;
    assert_eq!(patch.to_string(), "~ [1].value: 2 -> 9");
    patch.apply(&mut kids)?;
    assert_deep_eq!(old, new);
    assert!(owns_its_kids(&old));

    new.borrow_mut().value = 5;
    let patch = diff(&kids, &new.borrow().kids)?;
    assert_eq!(patch.to_string(), "~ [0].parent.value: 0 -> 5");
    patch.apply(&mut kids)?;
    assert_eq!(old.borrow().value, 5);
    Ok(())
}

#[test]
fn an_inserted_node_gets_the_parent_that_it_is_inserted_under() -> Result<(), Error> {
    let mut root = tree([1, 2]);
    let patch = diff(&root, &tree([7, 1, 2]))?;
    assert_eq!(patch.len(), 1);
    patch.apply(&mut root)?;
    assert!(root.borrow().kids.len() == 3 && owns_its_kids(&root));
    patch.inverted().apply(&mut root)?;
    assert_deep_eq!(root, tree([1, 2]));
    Ok(())
}

#[test]
fn what_inserted_values_share_stays_shared_among_them_and_with_the_target() -> Result<(), Error> {
    let make = |count| items(count, vec!["a".into()]);
    for mut old in [make(0), make(1)] {
        diff(&old, &make(4))?.apply(&mut old)?;
        assert!(old.len() == 4 && share_a_catalog(&old));
    }
    Ok(())
}

#[test]
fn a_change_behind_a_pointer_that_all_share_is_one_change_and_one_copy() -> Result<(), Error> {
    let (mut old, new) = (items(5, vec!["a".into()]), items(6, vec!["b".into()]));
    let outside = old[0].catalog.clone();
    let patch = diff(&old, &new[1..].to_vec())?;
    assert_eq!(patch.to_string().matches(r#""a" -> "b""#).count(), 1, "{patch}");
    diff(&old, &new[..5].to_vec())?.apply(&mut old)?;
    assert!(share_a_catalog(&old) && *old[4].catalog == ["b"] && *outside == ["a"]);
    Ok(())
}

#[test]
fn a_copy_shares_all_that_the_original_shared_or_is_refused() -> Result<(), Error> {
    let make = |pool| Arc::new((pool, Arc::new(Mutex::new(0))));
    let mut db = make(1);
    let worker = db.clone();
    diff(&db, &make(2))?.apply(&mut db)?;
    assert!((db.0, worker.0) == (2, 1) && Arc::ptr_eq(&db.1, &worker.1));

    let make = |pool| Arc::new((pool, Mutex::new(0)));
    let (mut db, patch) = (make(1), diff(&make(1), &make(2))?);
    let worker = db.clone();
    assert_eq!(failure(patch.apply(&mut db)), (ErrorKind::ReadOnly, "1".into()));
    assert!(Arc::ptr_eq(&db, &worker));

    let mut watched = Arc::new((1, 1));
    let watcher = Arc::downgrade(&watched);
    assert_eq!(
        failure(diff(&watched, &Arc::new((1, 2)))?.apply(&mut watched)).0,
        ErrorKind::ReadOnly
    );
    assert!(watcher.upgrade().is_some());
    Ok(())
}

#[test]
fn an_element_that_moves_keeps_its_holders() -> Result<(), Error> {
    let mut list = Vec::from([1, 2, 3].map(|it| Rc::new(Cell::new(it))));
    let (first, mut new) = (list[0].clone(), deep_clone(&list)?);
    new.rotate_left(1);
    diff(&list, &new)?.apply(&mut list)?;
    assert!(list == new && Rc::ptr_eq(&list[2], &first));
    Ok(())
}

/// Lists of lists, which share a few cells at random.
type SharedBytes = Rc<RefCell<Vec<u8>>>;

fn web(rng: &mut Rng) -> Vec<Rc<Vec<SharedBytes>>> {
    let bytes = |rng: &mut Rng| Vec::from_iter((0..rng.usize(..3)).map(|_| rng.u8(..3)));
    let cells = Vec::from_iter((0..4).map(|_| Rc::new(RefCell::new(bytes(rng)))));
    let mut list = || Rc::new((0..rng.usize(..4)).map(|_| cells[rng.usize(..4)].clone()).collect());
    let lists = [list(), list(), list()];
    (0..rng.usize(..5)).map(|_| Rc::clone(&lists[rng.usize(..3)])).collect()
}

#[test]
fn whatever_two_values_share_a_patch_leads_from_one_to_the_other() -> Result<(), Error> {
    for seed in 0..scaled(2000, 10) {
        let rng = &mut Rng::with_seed(seed);
        let (mut old, new) = (web(rng), web(rng));
        let (patch, before, expected) = (diff(&old, &new)?, format!("{old:?}"), format!("{new:?}"));
        patch.apply(&mut old).unwrap_or_else(|error| panic!("{seed}: {error}\n{before}\n{patch}"));
        assert_eq!(format!("{old:?}"), expected, "{seed}: {before}\n{patch}");
    }
    Ok(())
}
