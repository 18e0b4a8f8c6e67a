//! Turning the changes in an array into edits of a tuple, list or set.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::rc::Rc;
use alloc::vec::Vec;

use super::overlay::Overlay;
use super::part::{Layer, Part, Reading};
use super::placed;
use super::row::{Piece, Row};
use super::update::Update;
use crate::ops::Identity;
use crate::ops::edit::{Edit, Key, New, Parcel, Position, Step};
use crate::ops::order::entry_address;
use crate::{Any, Error, Kind, Segment, Value};

/// The nodes that go into one collection. One that comes out of the same takes its value along.
pub(super) struct Arrivals<'n, 'h> {
    by_origin: BTreeMap<Identity, &'n Overlay<'h>>,
    parcels: BTreeMap<*const Overlay<'h>, Rc<Parcel>>,
}

impl<'n, 'h> Arrivals<'n, 'h> {
    pub(super) fn new(nodes: impl Iterator<Item = &'n Overlay<'h>>) -> Self {
        let origin = |node: &Overlay<'h>| node.origin.filter(|it| !it.is_copy && it.is_plain());
        let by_origin = nodes.filter_map(|node| Some((Identity::of(origin(node)?.value), node)));
        Self { by_origin: by_origin.collect(), parcels: BTreeMap::new() }
    }
}

/// The step to the entry of a map under `key`, and the same in the JSON.
pub(super) fn key_step(map: Value<'_>, key: Any, position: Option<Position>) -> (Step, Segment) {
    let key = key.secret_if(map.flags().is_secret());
    let segment = key.value().0.as_segment().abridged();
    let key = Key { value: Some(key.into()), segment: segment.clone().into() };
    (Step::Key(key.into(), position), segment)
}

impl<'h> Update<'h, '_> {
    pub(super) fn array(
        &mut self,
        part: Part<'h>,
        node: &Overlay<'h>,
        row: &Row<'h>,
    ) -> Result<bool, Error> {
        let is_made = self.attempt(part, |this| {
            match (part.layer(this.context.guards)?, part.value.kind()) {
                (Layer::Wrapper(step, inner), _) => {
                    this.enter(step, None, |this| this.array(inner, node, row))
                }
                (Layer::Sequence, Kind::List) => this.list(part, row, node.at).map(|()| true),
                (Layer::Sequence, Kind::Set) => this.set(part, row, node.at).map(|()| true),
                (Layer::Sequence, _) if part.value.0.len() == Some(row.len()) => {
                    this.fixed(row, |index| Ok((Step::index(index), row.element(index)?)))
                }
                (Layer::Elements(old), _) if old.len() == row.len() => {
                    this.fixed(row, |index| Ok(old[index].clone()))
                }
                _ => Ok(false),
            }
        })?;
        if !is_made && part.can_be_replaced() {
            self.rebuild_array(part, node)?;
        }
        Ok(is_made || part.can_be_replaced())
    }

    /// Updates elements whose number is fixed.
    fn fixed(
        &mut self,
        row: &Row<'h>,
        old: impl Fn(usize) -> Result<(Step, Part<'h>), Error>,
    ) -> Result<bool, Error> {
        let mut index = 0;
        let mut update = |index, node: &Overlay<'h>| {
            let (step, part) = old(index)?;
            self.enter(Some(step), Some(Segment::Index(index)), |this| match node.home {
                Some(home) if home != index => this.replace(part, node),
                _ => this.node(part, node),
            })
        };
        for piece in row.pieces() {
            match piece {
                Piece::Untouched(range) if range.start == index => index = range.end,
                Piece::Untouched(range) => {
                    for home in range {
                        update(index, &Overlay::typed(row.element(home)?, home))?;
                        index += 1;
                    }
                }
                Piece::Overlay(node) => {
                    update(index, node)?;
                    index += 1;
                }
            }
        }
        Ok(true)
    }

    #[inline(never)]
    fn list(&mut self, list: Part<'h>, row: &Row<'h>, at: Option<usize>) -> Result<(), Error> {
        let Changes { changed, removed, inserted } = Changes::of(list, row);
        for (position, node) in changed {
            let (step, segment) = (Step::Index(position), Segment::Index(position.now));
            self.enter(Some(step), Some(segment), |this| {
                this.node(row.element(position.before)?, node)
            })?;
        }
        let mut arrivals = Arrivals::new(inserted.iter().map(|&(_, node)| node));
        let targets = BTreeMap::from_iter(
            inserted.iter().map(|&(at, node)| (core::ptr::from_ref(node), at.now)),
        );
        for mut position in removed {
            let element = (!arrivals.by_origin.is_empty())
                .then(|| row.element(position.before))
                .transpose()?;
            let arrival = element.and_then(|it| arrivals.by_origin.get(&Identity::of(it.value)));
            position.now =
                arrival.map_or(position.now, |&node| targets[&core::ptr::from_ref(node)]);
            self.remove(
                (Step::Index(position), Segment::Index(position.now)),
                element,
                &mut arrivals,
                at,
            )?;
        }
        for (position, node) in inserted {
            let steps = (Step::Index(position), Segment::Index(position.now));
            self.insert(steps, list.element_reading()?, node, &arrivals)?;
        }
        Ok(())
    }

    /// A member cannot change, so one that is edited gives way to another.
    #[inline(never)]
    fn set(&mut self, set: Part<'h>, row: &Row<'h>, at: Option<usize>) -> Result<(), Error> {
        let Changes { changed, mut removed, mut inserted } = Changes::of(set, row);
        removed.extend(changed.iter().map(|(position, _)| position));
        inserted.extend(changed);
        inserted.sort_by_key(|(position, _)| position.now);
        let (mut gone, mut repeats) = (BTreeSet::new(), 0);
        for position in removed {
            let member = row.element(position.before)?.value;
            let (step, _) = key_step(set.value, member.shallow_clone()?, None);
            gone.extend(entry_address(set.value, member)?);
            self.remove(
                (step, Segment::Index(position.now)),
                None,
                &mut Arrivals::new([].into_iter()),
                at,
            )?;
        }
        for (Position { before, now }, node) in inserted {
            self.enter(None, Some(Segment::Index(now)), |this| {
                let member = this.value(set.element_reading()?, node)?.into_value()?;
                if entry_address(set.value, member.value())?.is_some_and(|it| !gone.contains(&it)) {
                    repeats += 1;
                    return Ok(());
                }
                let (step, _) =
                    key_step(set.value, member, Some(Position { before, now: now - repeats }));
                this.enter(Some(step), None, |this| {
                    this.edit(Edit::Insert(Any::empty().into()), node.at);
                    Ok(())
                })
            })
            .map_err(|error| placed(error, node.at))?;
        }
        Ok(())
    }

    /// Takes `element` out of its collection, with the patch's changes to it if it goes back in.
    pub(super) fn remove(
        &mut self,
        (step, segment): (Step, Segment),
        element: Option<Part<'h>>,
        arrivals: &mut Arrivals<'_, 'h>,
        at: Option<usize>,
    ) -> Result<(), Error> {
        let parcel = Rc::<Parcel>::default();
        if let Some(element) = element
            && let Some(node) = arrivals.by_origin.remove(&Identity::of(element.value))
        {
            self.enter(Some(step.clone()), Some(segment.clone()), |this| this.node(element, node))?;
            arrivals.parcels.insert(node, parcel.clone());
        }
        self.enter(Some(step), Some(segment), |this| {
            this.edit(Edit::Remove(parcel), at);
            Ok(())
        })
    }

    pub(super) fn insert(
        &mut self,
        (step, segment): (Step, Segment),
        reading: Reading,
        node: &Overlay<'h>,
        arrivals: &Arrivals<'_, 'h>,
    ) -> Result<(), Error> {
        self.enter(Some(step), Some(segment), |this| {
            let new = match arrivals.parcels.get(&core::ptr::from_ref(node)) {
                Some(parcel) => New::from(parcel.clone()),
                None => this
                    .arriving(reading, node)
                    .map_err(|it| placed(it, node.at).hidden_if(node.is_secret))?,
            };
            this.edit(Edit::Insert(new), node.at);
            Ok(())
        })
    }
}

/// What a patch did to the elements of a sequence, each in ascending order.
#[derive(Default)]
struct Changes<'n, 'h> {
    changed: Vec<(Position, &'n Overlay<'h>)>,
    removed: Vec<Position>,
    inserted: Vec<(Position, &'n Overlay<'h>)>,
}

impl<'n, 'h> Changes<'n, 'h> {
    fn of(sequence: Part<'h>, row: &'n Row<'h>) -> Self {
        let (mut changes, mut at) = (Self::default(), Position { before: 0, now: 0 });
        let len = sequence.value.0.len().unwrap_or(0);
        for piece in row.pieces().chain([Piece::Untouched(len..len)]) {
            let (kept, node) = match piece {
                Piece::Untouched(range) => (range, None),
                Piece::Overlay(
                    node @ (&Overlay { home: Some(home), .. }
                    | &Overlay { replaces: Some(home), .. }),
                ) => (home..home + 1, Some(node)),
                Piece::Overlay(node) => {
                    changes.inserted.push((at, node));
                    at.now += 1;
                    continue;
                }
            };
            changes.removed.extend((at.before..kept.start).map(|before| Position { before, ..at }));
            let position = Position { before: kept.start, ..at };
            changes
                .changed
                .extend(node.filter(|node| !node.is_untouched()).map(|node| (position, node)));
            at = Position { before: kept.end, now: at.now + kept.len() };
        }
        changes
    }
}
