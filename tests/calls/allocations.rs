use std::ops::Range;

use rtype::{Args, Error, Func, Reflect, Type, Value, ValueMut};

use crate::allocator::measure;
use crate::methods::Shelf;

#[test]
fn calls_and_casts_allocate_nothing() -> Result<(), Error> {
    let (mut shelf, none): (_, &[u32]) = (Shelf::new("a"), &[]);
    let (extend, len) = (Type::of::<Shelf>().method("extend")?, Func::new(str::len));
    let mut args = Args::from_iter([String::from("abc")]);

    let mut calls = || {
        ValueMut::of(&mut shelf).call("extend", (none, 1usize))?;
        extend.call((&mut shelf, none, 1usize))?;
        assert_eq!(len.call(&mut args)?.take::<usize>()?, 3);
        Value::of(&shelf.label).cast::<dyn std::fmt::Display>()?;
        Ok::<(), Error>(())
    };
    // The first look-up by name builds the type's method set.
    calls()?;
    let (outcome, usage) = measure(calls);
    outcome?;
    assert_eq!(usage.allocations, 0);
    Ok(())
}

#[derive(Reflect)]
struct Pool {
    pub size: u32,
    pub longest_wait_in_milliseconds: u32,
    pub ranges: Vec<Range<u16>>,
}

#[test]
fn fields_and_paths_allocate_nothing_even_the_first_time() -> Result<(), Error> {
    let mut pool = Pool { size: 1, longest_wait_in_milliseconds: 2, ranges: vec![3..4, 5..6] };
    let prepared = Type::of::<Pool>().prepare("ranges[1].end")?;

    let (outcome, usage) = measure(|| {
        ValueMut::of(&mut pool).field("size")?.set(7u32)?;
        ValueMut::of(&mut pool).at("ranges[0].end")?.set_int(8)?;
        let pool = Value::of(&pool);
        assert_eq!(pool.field(0)?.downcast::<u32>()?, &7);
        assert_eq!(pool.field("longest_wait_in_milliseconds")?.to_u64()?, 2);
        assert_eq!(pool.at("ranges[0].end")?.to_u64()?, 8);
        assert_eq!(prepared.get(pool)?.downcast::<u16>()?, &6);
        Ok::<(), Error>(())
    });
    outcome?;
    assert_eq!(usage.allocations, 0);
    Ok(())
}
