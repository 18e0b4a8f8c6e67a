//! What edits and diffs cost, counted in allocations.

use std::collections::{BTreeMap, HashMap};

use rtype::{Error, diff};

use crate::allocator::{Usage, measure};
use crate::sharing::{items, tree};

/// What `run` uses once the caches are filled.
fn usage<T>(mut make: impl FnMut() -> T, run: impl Fn(&mut T) -> Result<(), Error>) -> Usage {
    run(&mut make()).unwrap();
    let mut value = make();
    let (outcome, usage) = measure(|| run(&mut value));
    outcome.map(|()| usage).unwrap()
}

/// Eight times the size must not cost much more than eight times the work.
#[track_caller]
fn assert_linear<T>(make: impl Fn(usize) -> T, run: impl Fn(&mut T) -> Result<(), Error>) {
    let [small, large] = [50, 400].map(|size| usage(|| make(size), &run).allocations);
    assert!(large < 10 * small, "{small}, then {large}");
}

#[test]
fn a_diff_of_cyclic_data_is_linear() {
    assert_linear(
        |size| (tree(0..size), tree((0..size).map(|it| if it == 3 { 1 << 30 } else { it }))),
        |(old, new)| {
            assert_eq!(diff(&old.borrow().kids, &new.borrow().kids)?.len(), 1);
            Ok(())
        },
    );
}

#[test]
fn diffing_and_patching_shared_data_is_linear() {
    let catalog =
        |size: usize, first: usize| (first..first + size).map(|it| it.to_string()).collect();
    let lead = |(old, new): &mut (Vec<_>, Vec<_>)| diff(old, new)?.apply(old);
    assert_linear(|size| (Vec::new(), items(size, catalog(size, 0))), lead);
    assert_linear(|size| (items(size, catalog(size, 0)), Vec::new()), lead);
    assert_linear(|size| (items(size, catalog(size, 0)), items(size, catalog(size, 1))), lead);
    #[cfg(feature = "json")]
    assert_linear(
        |size| (items(size, catalog(size, 0)), items(size, catalog(size, 1))),
        |(old, new)| {
            let patch = rtype::json::diff(&*old, &*new)?;
            rtype::json::patch(old, &patch)?;
            assert!(std::sync::Arc::ptr_eq(&old[0].catalog, &old[7].catalog));
            assert_eq!(old[7].catalog, new[7].catalog);
            Ok(())
        },
    );
}

#[test]
#[cfg_attr(miri, ignore = "it needs an input that is too large for Miri")]
fn the_memory_of_a_diff_follows_the_change() {
    let make = || {
        let bytes = Vec::from_iter((0..200_000).map(|it| (it % 251) as u8));
        let pairs = BTreeMap::from_iter((0..20_000).map(|it| ((it, it), 0.5)));
        let names = HashMap::<_, _>::from_iter((0..20_000).map(|it| (it.to_string(), it)));
        let old = (bytes, pairs, names);
        let mut new = old.clone();
        new.0.insert(9, 255);
        new.0[190_000] = 255;
        new.1.remove(&(0, 0));
        new.2.insert("x".into(), 0);
        (old, new)
    };
    let typed = usage(make, |(old, new)| diff(old, new).map(|patch| assert_eq!(patch.len(), 4)));
    assert!(typed.peak < 600_000, "{typed:?}");
    #[cfg(feature = "json")]
    {
        let same = usage(
            || vec![7_u8; 10_000_000],
            |it| rtype::json::diff(&*it, &*it).map(|it| assert_eq!(it, "[]")),
        );
        assert!(same.peak < 1000, "{same:?}");
        let make = || {
            let (old, new) = make();
            ((old.0, old.2), (new.0, new.2))
        };
        let json = usage(make, |(old, new)| {
            rtype::json::diff(&*old, &*new).map(|it| assert_eq!(it.matches("path").count(), 3))
        });
        assert!(json.peak < 600_000, "{json:?}");
    }
}

#[cfg(feature = "json")]
#[test]
#[cfg_attr(miri, ignore = "it needs an input that is too large for Miri")]
fn an_edit_costs_the_same_in_a_collection_of_any_size() {
    use std::collections::BTreeSet;
    use std::sync::{Arc, RwLock};

    use rtype::{Any, Reflect, json};

    #[derive(Reflect)]
    struct Large {
        pub names: HashMap<String, usize>,
        pub locked: Arc<RwLock<BTreeMap<usize, usize>>>,
        pub untyped: Any,
        pub list: Vec<String>,
        pub set: BTreeSet<usize>,
        #[serde(flatten)]
        pub rest: Option<BTreeMap<String, usize>>,
    }
    let make = |size: usize| {
        let named = || (0..size).map(|it| (format!("k{it}"), it));
        let mut large = Large {
            names: named().collect(),
            locked: Arc::new(RwLock::new((0..size).map(|it| (it, it)).collect())),
            untyped: Any::new(json::Object::from_iter(
                named().map(|(key, it)| (key, Any::new(it))),
            )),
            list: named().map(|it| it.0).collect(),
            set: (0..size).collect(),
            rest: Some(named().collect()),
        };
        large.names.reserve(1);
        large.list.reserve(1);
        large.untyped.value_mut().reserve(1).unwrap();
        (large.locked.clone(), large)
    };
    let keys = r#""k1": 5, "k2": null, "x": 1"#;
    let merge =
        format!(r#"{{"names": {{{keys}}}, "untyped": {{{keys}}}, "locked": {{"7": 0}}, {keys}}}"#);
    let patch = r#"[{"op": "move", "from": "/list/3", "path": "/list/-"},
        {"op": "add", "path": "/list/0", "value": "a"}, {"op": "add", "path": "/set/-", "value": 999999}]"#;
    let [small, large] = [2000, 40_000].map(|size| {
        usage(
            || make(size),
            |(_, it)| json::merge(it, &merge).and_then(|()| json::patch(it, patch)),
        )
    });
    assert!(
        large.allocations < small.allocations + 20 && large.total < small.total + 4000,
        "{small:?} {large:?}"
    );
}

#[cfg(all(feature = "json", feature = "std"))]
#[test]
#[cfg_attr(miri, ignore = "it reads megabytes")]
fn streaming_an_array_keeps_nothing_that_it_has_passed() {
    let (long, rows) =
        ("é".repeat(400_000), r#"{"id": [1, "a long enough name"]},"#.repeat(15_000));
    let text = format!(
        r#"{{"{long}": [{rows} "{long}"], "items": [{rows} /* {long} */], "z": "{long}"}}"#
    );
    let decoder = rtype::json::Decoder::new().allow_comments(true).max_size(100);
    let items = decoder.elements::<BTreeMap<String, (u8, String)>, _>(text.as_bytes(), "items");
    let (count, usage) = measure(|| items.map(Result::unwrap).count());
    assert_eq!(count, 15_000);
    assert!(text.len() > 4_000_000 && usage.peak < 300_000, "{usage:?}");
}
