//! The three parts of a prompt, and their text.

use std::ops::Range;

use crate::{
    chat::Meter,
    contribution::{Layer, View, layer},
};

/// Stands between any two blocks of a prompt.
pub(super) const SEPARATOR: &str = "\n\n";

/// Where in a request a contribution belongs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(clippy::exhaustive_enums, reason = "a compiler must place every one")]
pub enum Placement {
    /// In the system role: authored text on L0 and L1, and never a recall.
    System,
    /// In the user role, before the history: recalls on L1.
    Standing,
    /// In the user role, just before the current message: everything on L2.
    PerTurn,
}

impl Placement {
    const ALL: [Self; 3] = [Self::System, Self::Standing, Self::PerTurn];

    pub(super) fn of(view: View) -> Self {
        match view {
            View::Authored { layer: Layer::L0 | Layer::L1, .. } => Self::System,
            View::Recalled { layer: layer::L1, .. } => Self::Standing,
            View::Authored { layer: Layer::L2, .. } | View::Recalled { layer: layer::L2, .. } => {
                Self::PerTurn
            }
        }
    }
}

/// A prompt's plain text, and where in it each part stands.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Parts {
    text: String,
    ranges: [Option<Range<usize>>; 3],
}

impl Parts {
    /// Appends a block that is not empty. Blocks must come in the order of their placements.
    pub(super) fn push(&mut self, placement: Placement, write: impl FnOnce(&mut String)) {
        if !self.text.is_empty() {
            self.text.push_str(SEPARATOR);
        }
        let start = self.text.len();
        write(&mut self.text);
        let range = self.ranges[placement as usize].get_or_insert(start..start);
        range.end = self.text.len();
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn get(&self, placement: Placement) -> Option<&str> {
        self.ranges[placement as usize].clone().map(|range| &self.text[range])
    }

    /// The count of the whole text or the sum of its parts' counts, whichever is larger. A prompt
    /// may be sent in either form, and both must fit.
    pub(super) fn size(&self, meter: &Meter<'_>) -> usize {
        if self.text.is_empty() {
            return 0;
        }
        let parts = Placement::ALL.into_iter().filter_map(|placement| self.get(placement));
        let apart = parts.map(meter.count).fold(0, usize::saturating_add);
        apart.max((meter.count)(&self.text))
    }
}
