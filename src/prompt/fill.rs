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

/// How many pieces that miss only by the error of the estimate are tried by measuring the draft.
const NEAR_MISSES: usize = 8;

/// Bounds a binary search that measures the draft at each step, so that time stays linear. It is
/// exact up to 64 pieces, and beyond that may drop one in 64 that had room.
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

/// Between calls of `admit`, `kept` and `size` describe what the draft keeps of the region.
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
    pub(super) fn admit(&mut self, pieces: &[Piece], limit: usize, reason: DropReason) {
        if pieces.is_empty() || self.try_keeping(pieces, limit, reason) {
            return;
        }
        let mut near_misses = NEAR_MISSES;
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
                let margin = self.meter.seam * (unmeasured.len() + 1);
                if near_misses == 0 || with_piece - limit > margin {
                    continue;
                }
                near_misses -= 1;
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

    /// A binary search, for when the whole counts more than the estimate did.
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

    /// The text that keeping `piece` adds. A block's first passage pays for the wrapper.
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
