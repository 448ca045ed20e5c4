//! What `search` answers.

use std::fmt;

use sha2::{Digest, Sha256};

use crate::contribution::{ContributionId, Passage, id_literal, write_untrusted};
use crate::kind::{MemoryKind, Role};
use crate::store::backend::{Address, Row, Timestamp};

pub(super) const PASSAGES: usize = 10;
const PASSAGE_BYTES: usize = 2000;
/// Room for one passage in which every character is escaped.
const ANSWER_BYTES: usize = 16_000;

/// Names the block, and is how a stored history recognises one.
const BLOCK: ContributionId = id_literal("scoped-recall.search");

/// One escaped block, with as many of the best `passages` as fit. Each fact that is stored in the
/// scope `forgettable` is shown with a [`Reference`].
pub(super) fn write(passages: &[Passage], forgettable: Option<&Address>) -> String {
    let shown: Vec<_> = passages.iter().map(|passage| show(passage, forgettable)).collect();
    let block = |count| {
        let mut block = String::new();
        write_untrusted(&mut block, &BLOCK, &shown[..count]);
        block
    };
    let longest = (1..=shown.len()).rev().map(block).find(|block| block.len() <= ANSWER_BYTES);
    longest.unwrap_or_else(|| "Nothing was found.".to_owned())
}

/// The passage as the model sees it: labelled, and cut to length. Every passage gets a label, or a
/// stored text could begin with a forged one.
fn show(passage: &Passage, forgettable: Option<&Address>) -> Passage {
    let reference = forgettable.and_then(|scope| Reference::of_passage(scope, passage));
    let label = match (passage.kind(), reference) {
        (MemoryKind::Fact, Some(reference)) => format!("fact, ref {reference}"),
        (MemoryKind::Fact, None) => "fact".to_owned(),
        (MemoryKind::Message, _) if passage.role() == Some(Role::Assistant) => {
            "you said earlier".to_owned()
        }
        (MemoryKind::Message, _) => "the user said earlier".to_owned(),
        (MemoryKind::Part, _) => format!("document {:?}", passage.episode().unwrap_or_default()),
    };
    let text = format!("({label}) {}", passage.text().expose());
    let end = text.floor_char_boundary(PASSAGE_BYTES);
    let shown = Passage::new(if end < text.len() { format!("{}…", &text[..end]) } else { text });
    // A block sorts its passages by episode, position and date, so the copy needs all three.
    let shown = shown
        .in_episode(passage.kind(), passage.episode().zip(passage.order()))
        .with_position(passage.position());
    match passage.recorded_at() {
        Some(time) => shown.with_recorded_at(time),
        None => shown,
    }
}

/// What a conversation stores for a tool's `result`.
///
/// A block is known by its id and not by the call's name: an application may rename the tool, wrap
/// its answer in JSON, or have a `search` of its own.
pub(in crate::memory) fn for_history(result: &str) -> &str {
    if result.contains(BLOCK.as_str()) {
        "The results of this search were not kept. Search again if you need them."
    } else {
        result
    }
}

/// What a model forgets a fact by: its position, which finds it, and a short digest of its scope,
/// id, date and text, which proves that the model was shown it.
///
/// An id would not do, since a model can guess one such as `employer`. A digest needs no state, so
/// it holds across requests and processes, and it stops matching once the fact has changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Reference {
    digest: u64,
    pub(super) position: u64,
}

impl Reference {
    const HEX_DIGITS: usize = 12;

    pub(super) fn of_row(scope: &Address, row: &Row) -> Self {
        Self::new(scope, row.position, &row.id, row.recorded_at, &row.text)
    }

    /// `None` unless the passage is stored in `scope` itself.
    fn of_passage(scope: &Address, passage: &Passage) -> Option<Self> {
        let (id, time) = (passage.id()?, Timestamp::clamped(passage.recorded_at()?));
        (passage.distance() == Some(0))
            .then(|| Self::new(scope, passage.position(), id, time, passage.text().expose()))
    }

    fn new(scope: &Address, position: u64, id: &str, recorded_at: Timestamp, text: &str) -> Self {
        let digest = Sha256::new()
            .chain_update(scope.key().as_bytes())
            .chain_update(recorded_at.as_micros().to_be_bytes())
            .chain_update((id.len() as u64).to_be_bytes())
            .chain_update(id)
            .chain_update(text)
            .finalize();
        let bytes = &digest[..Self::HEX_DIGITS / 2];
        let digest = bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
        Self { digest, position }
    }

    /// Takes the code with or without the word that `search` shows before it.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let code = text.trim().trim_start_matches("ref").trim_start();
        let (digest, position) = code.split_at_checked(Self::HEX_DIGITS)?;
        // A position is above 0, and fits a signed column.
        let position = i64::from_str_radix(position, 16).ok().filter(|&position| position > 0)?;
        Some(Self {
            digest: u64::from_str_radix(digest, 16).ok()?,
            position: position.cast_unsigned(),
        })
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:0width$x}{:x}", self.digest, self.position, width = Self::HEX_DIGITS)
    }
}
