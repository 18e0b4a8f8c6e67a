//! JSON Merge Patch, RFC 7396.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::overlay::{Content, Overlay, require_depth};
use super::{Context, placed};
use crate::Error;

pub(super) fn apply<'h>(
    context: Context<'h, '_>,
    target: &mut Overlay<'h>,
    mut patch: Overlay<'h>,
    depth: usize,
) -> Result<(), Error> {
    let at = patch.at;
    if matches!(&patch.content, Content::Text(text) if text.starts_with('{')) {
        require_depth(depth + 1).map_err(|error| placed(error, at))?;
        patch.unfold(context)?;
    }
    let Content::Object(members) = patch.content else {
        *target = patch.over(target);
        return Ok(());
    };
    target.unfold(context).map_err(|error| placed(error, at))?;
    if !matches!(target.content, Content::Object(_)) {
        *target = Overlay {
            is_secret: target.is_secret,
            ..Overlay::new(Content::Object(Box::default()), at).over(target)
        };
    }
    target.touch(at);
    let Content::Object(object) = &mut target.content else { return Ok(()) };
    let mut members: Vec<_> = members.entries.into_iter().collect();
    members.sort_unstable_by_key(|(_, member)| member.order);
    for (name, member) in members {
        let segment = object.segment(&name);
        let entry = object.name(context, name, member.at);
        let entry = entry.map_err(|error| placed(error, member.at).hidden_if(target.is_secret))?;
        match member.node.filter(|value| !value.is_null()) {
            None => entry.node = None,
            Some(value) => {
                let part = entry.node.get_or_insert_with(|| Overlay::text("null".into(), None));
                apply(context, part, value, depth + 1)
                    .map_err(|error| error.within(segment).hidden_if(target.is_secret))?;
            }
        }
    }
    Ok(())
}
