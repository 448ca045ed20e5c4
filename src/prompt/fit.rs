//! Decides what a draft keeps within its budget.
//!
//! It fills the budget in stages, and each stage sees only those before it. So the prefix that a
//! provider caches does not depend on what the L2 recall found.

use super::{
    draft::{Draft, Rendered},
    fill::{Fill, Piece, Region},
    item::Item,
    parts::Placement,
    report::DropReason,
};
use crate::{chat::Meter, error::CompileError};

/// Keeps what fits of a draft that keeps nothing yet. Gives the result and its size.
pub(super) fn fit<'a>(
    draft: &mut Draft<'a>,
    meter: &Meter<'_>,
) -> Result<(Rendered<'a>, usize), CompileError> {
    let mut fill = Fill::new(draft, meter, Region::Prompt);
    if fit_instructions(&mut fill, meter)? {
        fit_recalls(&mut fill, meter);
    } else {
        let recalls = candidates(fill.draft, |item| !item.is_authored());
        fill.set(&recalls, Some(DropReason::InstructionsDropped));
    }
    Ok(fill.finish())
}

/// Keeps the authored text and the notice, as far as they fit. Says whether all of it did.
fn fit_instructions(fill: &mut Fill<'_, '_>, meter: &Meter<'_>) -> Result<bool, CompileError> {
    // Any declared recall calls for the notice, even an empty one. Otherwise the cached system
    // prompt would change with what a recall finds.
    let wants_notice = !fill.draft.items.iter().all(Item::is_authored);
    let pinned = candidates(fill.draft, |item| item.spec.pinned);
    let unpinned = candidates(fill.draft, |item| item.is_authored() && !item.spec.pinned);

    // Nearly always it all fits, and one measurement shows that.
    fill.set(&pinned, None);
    fill.set(&unpinned, None);
    fill.draft.notice = wants_notice;
    if fill.measure(meter.limit).is_ok() {
        return Ok(true);
    }

    fill.set(&unpinned, Some(DropReason::OverBudget));
    fill.draft.notice = false;
    if let Err(needed) = fill.measure(meter.limit) {
        return Err(CompileError::PinnedOverBudget {
            needed,
            budget: meter.limit,
            unit: meter.unit,
        });
    }
    fill.admit(&unpinned, meter.limit, DropReason::OverBudget);
    fill.draft.notice = wants_notice;
    if fill.measure(meter.limit).is_err() {
        fill.draft.notice = false;
    }
    Ok(false)
}

/// Gives the room that the instructions left to the L1 recalls, and then to the L2 recalls.
fn fit_recalls(fill: &mut Fill<'_, '_>, meter: &Meter<'_>) {
    let has_l2_recall = fill.draft.items.iter().any(|item| item.is_recall_in(Placement::PerTurn));
    // The size that the prompt has once L1 has taken half of the room.
    let l1_limit = fill.size().midpoint(meter.limit);

    // A recall with a cap is not bound by `l1_limit`. It goes first, so what it takes still counts
    // against that limit for the recalls without one.
    apply_caps(fill.draft, meter, Placement::Standing);
    let on_l1 = |item: &Item<'_>| item.placement == Placement::Standing;
    let capped = candidates(fill.draft, |item| on_l1(item) && item.spec.cap.is_some());
    fill.admit(&capped, meter.limit, DropReason::OverBudget);
    let uncapped = candidates(fill.draft, |item| on_l1(item) && item.spec.cap.is_none());
    if has_l2_recall {
        fill.admit(&uncapped, l1_limit, DropReason::OverCap);
    } else {
        fill.admit(&uncapped, meter.limit, DropReason::OverBudget);
    }

    fill.draft.drop_duplicates();
    apply_caps(fill.draft, meter, Placement::PerTurn);
    let on_l2 = candidates(fill.draft, |item| item.is_recall_in(Placement::PerTurn));
    fill.admit(&on_l2, meter.limit, DropReason::OverBudget);
}

/// Rules out the passages that would take a recall's block past its cap. The rest stay candidates.
fn apply_caps(draft: &mut Draft<'_>, meter: &Meter<'_>, placement: Placement) {
    // Earlier recalls may yet lose passages, so a block is measured with the longest numbers that
    // it could get.
    let mut cited_before = 0;
    for index in 0..draft.items.len() {
        let item = &draft.items[index];
        let numbers = if item.spec.cited { item.passages().len() } else { 0 };
        if let Some(cap) = item.spec.cap
            && item.is_recall_in(placement)
        {
            let pieces: Vec<_> = candidates_of(index, item).collect();
            let region = Region::Block { item: index, cited_before };
            Fill::new(draft, meter, region).admit(&pieces, cap, DropReason::OverCap);
            // What fits the cap must still fit the budget, so it becomes a candidate again.
            for dropped in &mut draft.items[index].dropped {
                dropped.get_or_insert(DropReason::OverBudget);
            }
        }
        cited_before += numbers;
    }
}

/// The candidates of the wanted items, in the order in which they are offered room.
///
/// A candidate is a piece that is marked `OverBudget`, as every piece is at first. Any other reason
/// for dropping a piece is final.
fn candidates(draft: &Draft<'_>, wanted: impl Fn(&Item<'_>) -> bool) -> Vec<Piece> {
    let items = draft.items.iter().enumerate().filter(|(_, item)| wanted(item));
    items.flat_map(|(index, item)| candidates_of(index, item)).collect()
}

fn candidates_of(index: usize, item: &Item<'_>) -> impl Iterator<Item = Piece> {
    let ranks = 0..item.dropped.len();
    ranks
        .filter(|&rank| item.dropped[rank] == Some(DropReason::OverBudget))
        .map(move |rank| Piece { item: index, rank })
}
