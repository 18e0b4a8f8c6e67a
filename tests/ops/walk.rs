use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rtype::{Error, ErrorKind, Reflect, Value, ValueMut, Walk};

use crate::failure;
use crate::sample::{Ring, Sample};

/// The path of each integer that a walk comes to, when `steer` says where it goes.
fn integers<T: Reflect>(value: &T, steer: impl Fn(&str) -> Walk) -> Result<Vec<String>, Error> {
    let mut paths = Vec::new();
    Value::of(value).walk(|path, part| {
        paths.extend(part.kind().is_integer().then(|| path.to_string()));
        steer(&path.to_string())
    })?;
    Ok(paths)
}

#[test]
fn a_walk_goes_depth_first_and_can_skip_or_stop() -> Result<(), Error> {
    let value = (Some(1), BTreeMap::from([("a.b", [2, 3])]), RefCell::new(Box::new(4)));
    let at = |place, turn| move |path: &str| if path == place { turn } else { Walk::Continue };
    assert_eq!(
        integers(&value, |_| Walk::Continue)?,
        ["0", r#"1["a.b"][0]"#, r#"1["a.b"][1]"#, "2"]
    );
    assert_eq!(integers(&value, at("1", Walk::Skip))?, ["0", "2"]);
    assert_eq!(integers(&value, at("1", Walk::Stop))?, ["0"]);
    Ok(())
}

#[test]
fn each_path_leads_to_the_part_that_was_visited() -> Result<(), Error> {
    let sample = Sample::random(&mut fastrand::Rng::with_seed(4));
    let (value, mut count) = ((sample.shapes, sample.scores, sample.grid, sample.queue), 0);
    Value::of(&value).walk(|path, part| {
        assert_eq!(Value::of(&value).at(path).unwrap().address(), part.address(), "{path}");
        count += 1;
        Walk::Continue
    })?;
    assert!(count > 12);
    Ok(())
}

#[test]
fn a_walk_goes_round_a_cycle_once() -> Result<(), Error> {
    assert_eq!(integers(&Ring::of(&[1, 2]).0, |_| Walk::Continue)?, ["id", "links[0].id"]);
    Ok(())
}

#[test]
fn a_cell_in_use_is_an_error_unless_it_is_skipped() {
    let value = (1, RefCell::new(2));
    let _in_use = value.1.borrow_mut();
    assert_eq!(failure(integers(&value, |_| Walk::Continue)), (ErrorKind::Busy, "1".into()));
    let skip_cell = |path: &str| if path == "1" { Walk::Skip } else { Walk::Continue };
    assert_eq!(integers(&value, skip_cell).unwrap(), ["0"]);
}

#[test]
fn a_mutable_walk_changes_each_exported_part_once() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Counts {
        pub own: BTreeMap<u8, Option<u8>>,
        pub shared: [Rc<(u8, RefCell<u8>)>; 2],
        private: RefCell<u8>,
    }
    let shared = Rc::new((1, RefCell::new(1)));
    let own = [(1, Some(1))].into();
    let mut counts = Counts { own, shared: [shared.clone(), shared.clone()], private: 1.into() };
    ValueMut::of(&mut counts).walk(|_, part| {
        _ = part.downcast::<u8>().map(|count| *count += 1);
        Walk::Continue
    })?;
    assert_eq!(counts.own, [(1, Some(2))].into());
    assert_eq!([shared.0, *shared.1.borrow(), *counts.private.borrow()], [1, 2, 1]);
    Ok(())
}

#[test]
fn a_walk_gives_the_field_that_its_path_ends_in() -> Result<(), Error> {
    #[derive(Reflect)]
    struct Job {
        pub limit: Option<Rc<RefCell<u8>>>,
        pub steps: Vec<Result<u8, ()>>,
    }
    let check = |path: &rtype::Path, field: Option<rtype::Field>| {
        let name = field.map(|field| rtype::Segment::field(field.name()));
        let last = path.segments().last().filter(|it| matches!(it, rtype::Segment::Field(_)));
        assert_eq!(name.as_ref(), last, "{path}");
        usize::from(field.is_some())
    };
    let limit = Rc::new(RefCell::new(1));
    let (mut job, mut counts) = (Job { limit: Some(limit.clone()), steps: vec![Ok(2)] }, [0, 0]);
    Value::of(&job).walk_fields(|path, field, _| {
        counts[0] += check(path, field);
        Walk::Continue
    })?;
    ValueMut::of(&mut job).walk_fields(|path, field, _| {
        counts[1] += check(path, field);
        Walk::Continue
    })?;
    // The walk that changes does not visit the cell itself, which is shared.
    assert_eq!(counts, [6, 5]);
    Ok(())
}
