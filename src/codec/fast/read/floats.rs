//! The interpreter's part for `f64`s in a row, and for lists of points, where commas part them.

use super::Next;
use super::collections::Run;
use crate::codec::depth::Depth;
use crate::codec::dialect::{Bracket, Dialect, FastScan, Left};
use crate::codec::op::Op;
use crate::codec::plan::{Link, Program};
use crate::codec::read::Parser;
use crate::descriptor::shape::Shape;

impl<F: Dialect> Parser<'_, '_, F> {
    /// Reads elements for as long as they are usual `f64`s, or arrays of those.
    ///
    /// # Safety
    ///
    /// The run must be exclusive memory for its capacity in values of the link's type.
    #[inline(never)]
    pub(super) unsafe fn floats(
        &self,
        link: &Link<F>,
        run: &mut Run<'_>,
        mut at: usize,
        depth: Depth,
    ) -> Next {
        let (is_row, width) = match (link.op, link.ty.shape()) {
            (Op::F64, _) => (false, 1),
            (Op::Array, &Shape::Array { len: len @ 1.., .. }) => match &link.plan().program {
                Program::Sequence(inner) if inner.op == Op::F64 && depth.levels() > 0 => {
                    (true, len)
                }
                _ => return Next::Value(at),
            },
            _ => return Next::Value(at),
        };
        let scanner = self.scanner;
        let comma = |at| scanner.comma(at, &mut Left::default()).map(|at| scanner.gap(at));
        let close = |at| scanner.close(scanner.gap(at), Bracket::Array, Left::UNKNOWN);
        let element = |mut at, first: *mut f64| {
            if is_row {
                at = scanner.gap(scanner.open(at, Bracket::Array)?.0);
            }
            let mut index = 0;
            loop {
                let (number, end) = scanner.inline_f64(at)?;
                // SAFETY: by the ops an element is `width` floats, and this one is vacant. They need
                // no drop, so it stays so unless the run counts it.
                unsafe { first.add(index).write(number) };
                index += 1;
                if index == width {
                    return if is_row { close(end) } else { Some(end) };
                }
                at = comma(end)?;
            }
        };
        while *run.len < run.capacity
            && let Some(end) = element(at, run.data.cast::<f64>().wrapping_add(*run.len * width))
        {
            let Some(next) = comma(end) else {
                return close(end).inspect(|_| *run.len += 1).map_or(Next::Value(at), Next::End);
            };
            (*run.len, at) = (*run.len + 1, next);
        }
        Next::Value(at)
    }
}
