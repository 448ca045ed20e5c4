//! One contribution in a draft, and what is kept of it.

use super::{
    parts::Placement,
    report::{DropReason, DroppedPassage, ReportEntry},
    resolved::Resolved,
};
use crate::{
    contribution::{Content, Declaration, Passage},
    scope::Version,
};

/// One contribution. Its pieces are what a budget keeps or drops: each passage, or the whole of
/// authored text.
pub(super) struct Item<'a> {
    pub(super) spec: &'a Declaration,
    pub(super) placement: Placement,
    pub(super) content: &'a Content<'a>,
    skipped_offline: bool,
    /// For each piece, best first: why it is dropped, or `None` if it is kept.
    pub(super) dropped: Vec<Option<DropReason>>,
}

impl<'a> Item<'a> {
    /// An item with every piece dropped, until the budget admits it.
    pub(super) fn new<V: Version>(resolved: &'a Resolved<'a, V>) -> Self {
        let pieces = match resolved.content() {
            // Providers refuse a blank block.
            Content::Authored(text) => usize::from(!text.trim_start().is_empty()),
            Content::Recalled(reading) => reading.passages().len(),
        };
        Self {
            spec: resolved.spec(),
            placement: resolved.placement(),
            content: resolved.content(),
            skipped_offline: resolved.skipped_offline(),
            dropped: vec![Some(DropReason::OverBudget); pieces],
        }
    }

    pub(super) fn is_authored(&self) -> bool {
        matches!(self.content, Content::Authored(_))
    }

    pub(super) fn is_recall_in(&self, placement: Placement) -> bool {
        !self.is_authored() && self.placement == placement
    }

    pub(super) fn passages(&self) -> &'a [Passage] {
        match self.content {
            Content::Recalled(reading) => reading.passages(),
            Content::Authored(_) => &[],
        }
    }

    pub(super) fn kept_passages(&self) -> impl Iterator<Item = &'a Passage> {
        let pieces = self.passages().iter().zip(&self.dropped);
        pieces.filter(|(_, dropped)| dropped.is_none()).map(|(passage, _)| passage)
    }

    pub(super) fn keeps_anything(&self) -> bool {
        self.dropped.contains(&None)
    }

    pub(super) fn report(&self) -> ReportEntry {
        let dropped_passages: Vec<_> = (0..self.passages().len())
            .filter_map(|rank| Some(DroppedPassage { rank, reason: self.dropped[rank]? }))
            .collect();
        let dropped = if self.skipped_offline {
            Some(DropReason::Offline)
        } else if self.dropped.is_empty() {
            Some(DropReason::Empty)
        } else if self.keeps_anything() {
            None
        } else {
            // The pieces may have different reasons. That of the best one stands for the item.
            self.dropped[0]
        };
        let Declaration { id, capability, layer, tier, sharing, .. } = self.spec;
        ReportEntry {
            id: id.clone(),
            capability: capability.clone(),
            layer: *layer,
            tier: *tier,
            sharing: *sharing,
            dropped,
            kept_passages: self.passages().len() - dropped_passages.len(),
            dropped_passages,
        }
    }
}
