//! Borrowing the parts that several handles name, all at once.
//!
//! For `world.units[0].attack(world.units[1])` this borrows the root, follows `units`, which both
//! paths share, and splits that into `[0]` and `[1]`. Each step may open a cell, whose guard lasts
//! only as long as a closure runs, so the rest of the work happens inside that closure.

use rtype::{Error, ErrorKind, Path, Segment, Value, ValueMut};

use crate::Handle;
use crate::convert::{content_mut, is_none};

pub(crate) enum Part<'a> {
    Shared(Value<'a>),
    Exclusive(ValueMut<'a>),
}

impl Part<'_> {
    pub(crate) fn value(&self) -> Value<'_> {
        match self {
            Self::Shared(value) => *value,
            Self::Exclusive(value) => value.value(),
        }
    }
}

/// A handle to borrow for the argument at `position`.
#[derive(Clone, Copy)]
pub(crate) struct Request<'h> {
    pub(crate) position: usize,
    pub(crate) handle: &'h Handle,
    pub(crate) is_exclusive: bool,
}

/// A part, and the requests whose first `depth` steps lead to it.
struct Branch<'a, 'h> {
    part: Part<'a>,
    depth: usize,
    requests: Vec<Request<'h>>,
}

pub(crate) type Lent<'a, 'h> = Vec<(Request<'h>, Part<'a>)>;

/// Gives `then` the part for each request, in any order.
pub(crate) fn lend<'h, T>(
    requests: Vec<Request<'h>>,
    mut then: impl FnMut(Lent<'_, 'h>) -> Result<T, Error>,
) -> Result<T, Error> {
    let (mut shared, mut exclusive) = (Vec::new(), Vec::new());
    for requests in groups(requests, |a, b| a.shares_root(b)) {
        let root = requests[0].handle;
        match requests.iter().any(|it| it.is_exclusive) {
            true => exclusive.push((root.borrow_mut()?, requests)),
            false => shared.push((root.borrow()?, requests)),
        }
    }
    let branch = |part, requests: &Vec<_>| Branch { part, depth: 0, requests: requests.clone() };
    let mut branches = Vec::new();
    for (root, requests) in &shared {
        branches.push(branch(Part::Shared(root.value()), requests));
    }
    for (root, requests) in &mut exclusive {
        branches.push(branch(Part::Exclusive(root.value_mut()), requests));
    }
    follow(branches, Vec::new(), &mut then)
}

fn follow<'a, 'h, T>(
    mut branches: Vec<Branch<'a, 'h>>,
    lent: Lent<'a, 'h>,
    then: &mut dyn FnMut(Lent<'_, 'h>) -> Result<T, Error>,
) -> Result<T, Error> {
    let Some(Branch { part, depth, mut requests }) = branches.pop() else { return then(lent) };
    let value = match part {
        Part::Exclusive(value) if requests.iter().any(|it| it.is_exclusive) => {
            let first = requests[0].handle;
            let agree = |at| requests.iter().all(|it| step(it.handle, at) == step(first, at));
            let fork = (depth..first.path.len()).find(|&at| !agree(at)).unwrap_or(first.path.len());
            return value.with_at_mut(steps(first, depth, fork), |value| {
                let (mut branches, mut lent) = (branches, lent);
                match requests[..] {
                    [only] => lent.push((only, Part::Exclusive(content_mut(value)?))),
                    _ => branches.extend(split(value, fork, requests)?),
                }
                follow(branches, lent, then)
            })?;
        }
        Part::Exclusive(value) => value.into_value(),
        Part::Shared(value) => value,
    };
    let Some(request) = requests.pop() else { return follow(branches, lent, then) };
    branches.push(Branch { part: Part::Shared(value), depth, requests });
    value.with_at(steps(request.handle, depth, request.handle.path.len()), |mut value| {
        while let Ok(payload) = value.option() {
            value = payload.ok_or_else(is_none)?;
        }
        let mut lent = lent;
        lent.push((request, Part::Shared(value)));
        follow(branches, lent, then)
    })?
}

/// One branch for each way that the requests take from `value`, which is `fork` steps deep.
fn split<'a, 'h>(
    value: ValueMut<'a>,
    fork: usize,
    requests: Vec<Request<'h>>,
) -> Result<Vec<Branch<'a, 'h>>, Error> {
    if let Some(whole) = requests.iter().find(|it| it.handle.path.len() == fork) {
        let message = "the arguments overlap, and the method changes one; pass separate parts";
        return Err(whole.handle.locate(Error::new(ErrorKind::Conflict, message)));
    }
    let ways = groups(requests, |a, b| step(a, fork) == step(b, fork));
    let parts =
        value.at_disjoint_vec(ways.iter().map(|way| steps(way[0].handle, fork, fork + 1)))?;
    let branch =
        |(part, requests)| Branch { part: Part::Exclusive(part), depth: fork + 1, requests };
    Ok(parts.into_iter().zip(ways).map(branch).collect())
}

fn groups<'h>(
    requests: Vec<Request<'h>>,
    are_alike: impl Fn(&Handle, &Handle) -> bool,
) -> Vec<Vec<Request<'h>>> {
    let mut groups: Vec<Vec<Request<'h>>> = Vec::new();
    for request in requests {
        match groups.iter_mut().find(|group| are_alike(group[0].handle, request.handle)) {
            Some(group) => group.push(request),
            None => groups.push(vec![request]),
        }
    }
    groups
}

fn step(handle: &Handle, at: usize) -> Option<&Segment> {
    handle.path.segments().nth(at)
}

fn steps(handle: &Handle, from: usize, to: usize) -> Path {
    handle.path.segments().take(to).skip(from).cloned().collect()
}
