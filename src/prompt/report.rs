//! What a compile kept and dropped.

use std::borrow::Cow;

use serde::Serialize;

use crate::contribution::{ContributionId, Layer, Sharing, Tier};

/// What a compile kept, what it dropped, and why. It holds none of the text, so it can be logged.
///
/// ```
/// use scoped_recall::{Budget, Contribution, HydratedSource, Prompt, contribution_id, scope};
/// use scoped_recall::report::DropReason;
///
/// let alice = scope!("acme/alice");
/// let recall = HydratedSource::new(&alice, ["long ".repeat(500), "short".into()]);
/// let recalled = Contribution::recalled(contribution_id!("recall"), recall).build();
/// let compiled = Prompt::at(&alice).with(recalled).compile(Budget::bytes(500))?;
///
/// let entry = &compiled.report().entries[0];
/// assert_eq!(entry.kept_passages, 1);
/// assert_eq!(entry.dropped_passages[0].rank, 0);
/// assert_eq!(entry.dropped_passages[0].reason, DropReason::OverBudget);
/// # Ok::<(), scoped_recall::CompileError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// How much of the budget was used.
    pub size: usize,
    /// The budget's limit.
    pub budget: usize,
    /// The unit of both: `bytes` or `tokens`.
    pub unit: &'static str,
    /// Whether the system prompt ends with the notice that untrusted blocks are data.
    pub notice: bool,
    /// One entry for each contribution, in the prompt's order.
    pub entries: Vec<ReportEntry>,
}

/// What became of one contribution.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ReportEntry {
    /// Its id.
    pub id: ContributionId,
    /// The part of the application that declared it.
    pub capability: Cow<'static, str>,
    /// Its layer.
    pub layer: Layer,
    /// Its tier.
    pub tier: Tier,
    /// Its sharing.
    pub sharing: Sharing,
    /// Why none of it is in the prompt, or `None` if some of it is.
    pub dropped: Option<DropReason>,
    /// How many of its passages are in the prompt. Authored text has none.
    pub kept_passages: usize,
    /// The passages that are not, best first.
    pub dropped_passages: Vec<DroppedPassage>,
}

/// A passage that was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct DroppedPassage {
    /// Its index among its source's passages: 0 is the best.
    pub rank: usize,
    /// Why it was left out.
    pub reason: DropReason,
}

/// Why something was left out of a prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DropReason {
    /// It did not fit in what was left of the budget.
    OverBudget,
    /// It did not fit in its contribution's [cap](crate::Builder::cap), or in the half of the room
    /// that L1 recalls get.
    OverCap,
    /// Authored text or the notice did not fit, and no recall goes in without them.
    InstructionsDropped,
    /// A passage with the same text and date is on L1.
    Duplicate,
    /// The compile is offline, and its source is not offline-safe.
    Offline,
    /// It has no passages, or its text is blank.
    Empty,
}
