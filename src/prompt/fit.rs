//! Decides what stays when a draft is over its budget.
//!
//! It fills the budget in stages, and each stage sees only those before it. So the cached prefix
//! does not depend on the L2 recall.

use super::{CompileError, DropReason, compiled::SEPARATOR, draft::Draft, item::Item};
use crate::chat::Meter;
use crate::contribution::Layer;

/// How many near misses of one stage are measured in place. Each costs a count of the whole draft.
const SECOND_LOOKS: usize = 8;

/// Bounds a search that counts the whole draft at each step, so that time stays linear. It is exact
/// up to 64 pieces, and beyond that may drop one in 64 that had room.
const HALVINGS: usize = 6;

#[derive(Clone, Copy)]
struct Piece {
    item: usize,
    rank: usize,
}

struct Filling<'a, 'b> {
    draft: &'a mut Draft<'b>,
    meter: &'a Meter<'a>,
    /// The measured size of what is kept so far.
    size: usize,
}

/// Drops pieces until the draft fits, and gives its size.
pub(super) fn fit(draft: &mut Draft<'_>, meter: &Meter<'_>) -> Result<usize, CompileError> {
    let wants_notice = std::mem::take(&mut draft.notice);
    let mut filling = Filling { draft, meter, size: 0 };
    filling.set(&filling.pieces(|item| !item.spec.pinned), Some(DropReason::OverBudget));
    if let Err(needed) = filling.measure() {
        return Err(CompileError::PinnedOverBudget {
            needed,
            budget: meter.limit,
            unit: meter.unit,
        });
    }

    let all_authored =
        filling.admit(&filling.pieces(|item| item.is_authored() && !item.spec.pinned));
    filling.draft.notice = wants_notice;
    filling.draft.notice = wants_notice && filling.measure().is_ok();
    if !(all_authored && filling.draft.notice) {
        let recalls = filling.pieces(|item| !item.is_authored());
        filling.set(&recalls, Some(DropReason::InstructionsDropped));
        return Ok(filling.size);
    }

    filling.admit(&filling.pieces(|item| item.is_recall_on(Layer::L1)));
    filling.draft.drop_duplicates();
    let mut per_turn = filling.pieces(|item| item.is_recall_on(Layer::L2));
    per_turn.retain(|piece| {
        filling.draft.items[piece.item].verdict(piece.rank) != Some(DropReason::Duplicate)
    });
    filling.fill(&per_turn);
    Ok(filling.size)
}

impl Filling<'_, '_> {
    /// The pieces of the wanted items, in the order that they get the budget.
    fn pieces(&self, wanted: impl Fn(&Item<'_>) -> bool) -> Vec<Piece> {
        let items = self.draft.items.iter().enumerate().filter(|(_, item)| wanted(item));
        items
            .flat_map(|(index, item)| {
                (0..item.piece_count()).map(move |rank| Piece { item: index, rank })
            })
            .collect()
    }

    fn set(&mut self, pieces: &[Piece], verdict: Option<DropReason>) {
        for piece in pieces {
            self.draft.items[piece.item].set_verdict(piece.rank, verdict);
        }
    }

    /// Measures the draft as it stands, and records its size if it fits.
    fn measure(&mut self) -> Result<(), usize> {
        let size = self.draft.render().size(self.meter);
        if size > self.meter.limit {
            return Err(size);
        }
        self.size = size;
        Ok(())
    }

    /// Keeps the first `count` of `pieces` and drops the rest. Says whether that fits.
    fn try_first(&mut self, pieces: &[Piece], count: usize) -> bool {
        self.set(&pieces[..count], None);
        self.set(&pieces[count..], Some(DropReason::OverBudget));
        self.measure().is_ok()
    }

    /// Keeps all of `pieces` if they fit, and says so. Otherwise keeps those that do.
    fn admit(&mut self, pieces: &[Piece]) -> bool {
        if pieces.is_empty() || self.try_first(pieces, pieces.len()) {
            return true;
        }
        self.set(pieces, Some(DropReason::OverBudget));
        self.fill(pieces);
        false
    }

    /// Keeps each of `pieces` in turn, unless it is too large for what is left.
    ///
    /// To measure the draft after each would take quadratic time. So pieces are counted alone and
    /// added up, which is exact for bytes and close for tokens, and the result is measured.
    fn fill(&mut self, pieces: &[Piece]) {
        let Meter { limit, seam, .. } = *self.meter;
        let mut second_looks = SECOND_LOOKS;
        let mut estimate = self.size;
        let mut unmeasured = Vec::new();
        let mut open_block = None;
        let mut scratch = String::new();
        for &piece in pieces {
            scratch.clear();
            if estimate > 0 {
                scratch.push_str(SEPARATOR);
            }
            let item = &self.draft.items[piece.item];
            item.write(&mut scratch, item.passages().get(piece.rank));
            // A block's first passage pays for the wrapper, and the others only for their line.
            let added =
                if open_block == Some(piece.item) { inner_line(&scratch) } else { &scratch };
            let longer = estimate.saturating_add((self.meter.count)(added));
            if longer <= limit {
                self.set(&[piece], None);
                unmeasured.push(piece);
                (estimate, open_block) = (longer, Some(piece.item));
            } else if second_looks > 0 && longer - limit <= seam * (unmeasured.len() + 1) {
                second_looks -= 1;
                if self.try_first(&[piece], 1) {
                    unmeasured.clear();
                    (estimate, open_block) = (self.size, Some(piece.item));
                } else {
                    self.set(&[piece], Some(DropReason::OverBudget));
                }
            }
        }
        if !unmeasured.is_empty() && self.measure().is_err() {
            self.shed(&unmeasured);
        }
    }

    /// Drops the last of `pieces` until the draft fits, for a whole that counts more than they did.
    fn shed(&mut self, pieces: &[Piece]) {
        let (mut fits, mut too_many) = (0, pieces.len());
        for _ in 0..HALVINGS {
            if fits + 1 == too_many {
                break;
            }
            let middle = fits.midpoint(too_many);
            *if self.try_first(pieces, middle) { &mut fits } else { &mut too_many } = middle;
        }
        self.set(&pieces[fits..], Some(DropReason::OverBudget));
    }
}

/// The passage's line, with its line break, in a block of one passage.
fn inner_line(block: &str) -> &str {
    block.trim_start().split_inclusive('\n').nth(1).unwrap_or(block)
}
