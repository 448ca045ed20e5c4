//! Fills room with pieces of a draft by first fit: each in turn is kept unless it is too large.
//!
//! To measure the draft after each piece would take quadratic time. So pieces are counted alone and
//! added up, which is exact for bytes and close for tokens, and then the result is measured.

use super::{
    draft::{Draft, Rendered},
    parts::SEPARATOR,
    report::DropReason,
};
use crate::{chat::Meter, contribution::Content};

/// A near miss is a piece whose estimate is over the limit by no more than the estimate's error, so
/// it may still fit. Finding out takes a measurement of the draft, so only this many are tried.
const NEAR_MISSES: usize = 8;

/// The most steps that a binary search takes. Each step measures the draft, so a fixed number keeps
/// the time linear. The search is exact up to 64 pieces, and beyond that may drop one in 64 that
/// had room.
const BISECTIONS: usize = 6;

/// A passage, or the whole of an authored text.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) item: usize,
    pub(super) rank: usize,
}

/// What a limit applies to.
#[derive(Clone, Copy)]
pub(super) enum Region {
    Prompt,
    /// One recall's block, measured alone.
    Block {
        item: usize,
        cited_before: usize,
    },
}

/// Fills one region of a draft.
///
/// `kept` and `size` are those of the last measurement that fitted. Whenever `admit` returns, that
/// is exactly what the draft keeps of the region, so no result rests on an estimate.
pub(super) struct Fill<'a, 'f> {
    pub(super) draft: &'f mut Draft<'a>,
    meter: &'f Meter<'f>,
    region: Region,
    kept: Rendered<'a>,
    size: usize,
}

impl<'a, 'f> Fill<'a, 'f> {
    /// Starts on a region in which nothing is kept.
    pub(super) fn new(draft: &'f mut Draft<'a>, meter: &'f Meter<'f>, region: Region) -> Self {
        Self { draft, meter, region, kept: Rendered::default(), size: 0 }
    }

    pub(super) fn size(&self) -> usize {
        self.size
    }

    pub(super) fn finish(self) -> (Rendered<'a>, usize) {
        (self.kept, self.size)
    }

    /// Marks `pieces` as dropped for a reason, or with `None` as kept. It measures nothing.
    pub(super) fn set(&mut self, pieces: &[Piece], dropped: Option<DropReason>) {
        for piece in pieces {
            self.draft.items[piece.item].dropped[piece.rank] = dropped;
        }
    }

    /// Measures the region as it stands. Records it if it fits, and gives its size if not.
    pub(super) fn measure(&mut self, limit: usize) -> Result<(), usize> {
        let rendered = match self.region {
            Region::Prompt => self.draft.render(),
            Region::Block { item, cited_before } => self.draft.render_alone(item, cited_before),
        };
        let size = rendered.parts.size(self.meter);
        if size > limit {
            return Err(size);
        }
        (self.kept, self.size) = (rendered, size);
        Ok(())
    }

    /// Keeps those of `pieces` that fit within `limit`, and drops the others for `reason`.
    ///
    /// It first tries them all at once. If that is too much, it takes them one by one on an estimate,
    /// and then measures the result. If the estimate was too low, it gives up the last ones taken.
    pub(super) fn admit(&mut self, pieces: &[Piece], limit: usize, reason: DropReason) {
        if pieces.is_empty() || self.try_keeping(pieces, limit, reason) {
            return;
        }
        let mut near_misses_left = NEAR_MISSES;
        let mut estimate = self.size;
        // The pieces that are kept on the strength of the estimate alone.
        let mut unmeasured = Vec::new();
        let mut cited = match self.region {
            Region::Prompt => self.kept.cited.len(),
            Region::Block { cited_before, .. } => cited_before,
        };
        let mut last_kept_item = None;
        for &piece in pieces {
            let opens_block = last_kept_item != Some(piece.item);
            let text = self.text_of(piece, cited, opens_block, estimate > 0);
            let with_piece = estimate.saturating_add((self.meter.count)(&text));
            if with_piece <= limit {
                self.set(&[piece], None);
                unmeasured.push(piece);
                estimate = with_piece;
            } else {
                let max_error = self.meter.max_saving_per_join * (unmeasured.len() + 1);
                if near_misses_left == 0 || with_piece - limit > max_error {
                    continue;
                }
                near_misses_left -= 1;
                if !self.try_keeping(&[piece], limit, reason) {
                    continue;
                }
                unmeasured.clear();
                estimate = self.size;
            }
            last_kept_item = Some(piece.item);
            cited += usize::from(self.draft.items[piece.item].spec.cited);
        }
        if !unmeasured.is_empty() && self.measure(limit).is_err() {
            self.keep_longest_prefix(&unmeasured, limit, reason);
        }
    }

    /// Keeps all of `pieces` if they fit, and none if they do not.
    fn try_keeping(&mut self, pieces: &[Piece], limit: usize, reason: DropReason) -> bool {
        self.set(pieces, None);
        let fits = self.measure(limit).is_ok();
        if !fits {
            self.set(pieces, Some(reason));
        }
        fits
    }

    /// Keeps the longest prefix of `pieces` that fits, by binary search. All of them together must
    /// be too large. Throughout, the first `fits` are kept, and the first `too_many` do not fit.
    fn keep_longest_prefix(&mut self, pieces: &[Piece], limit: usize, reason: DropReason) {
        self.set(pieces, Some(reason));
        let (mut fits, mut too_many) = (0, pieces.len());
        for _ in 0..BISECTIONS {
            let middle = usize::midpoint(fits, too_many);
            if middle == fits {
                break;
            }
            if self.try_keeping(&pieces[fits..middle], limit, reason) {
                fits = middle;
            } else {
                too_many = middle;
            }
        }
    }

    /// The text that keeping `piece` adds. For a block's first passage, that includes the tags.
    fn text_of(&self, piece: Piece, cited: usize, opens_block: bool, follows_text: bool) -> String {
        let item = &self.draft.items[piece.item];
        let mut text = String::from(if opens_block && follows_text { SEPARATOR } else { "" });
        match item.content {
            Content::Authored(instructions) => text.push_str(instructions),
            Content::Recalled(reading) => {
                let (block, passage) =
                    (self.draft.block(item, cited), &reading.passages()[piece.rank]);
                if opens_block {
                    block.write(&mut text, [passage]);
                } else {
                    block.write_passage(&mut text, 0, passage);
                }
            }
        }
        text
    }
}
