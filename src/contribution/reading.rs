//! What a source answers.

use std::{
    borrow::Cow,
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use super::Passage;
use crate::scope::Path;

/// What a [`Source`](crate::Source) answers: passages, best first, and a revision.
///
/// ```
/// use scoped_recall::Reading;
///
/// let reading = Reading::new(["We open at nine."]).with_revision("hours-v3");
/// assert_eq!((reading.passages().len(), &*reading.revision()), (1, "hours-v3"));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    passages: Arc<[Passage]>,
    revision: Revision,
}

#[derive(Clone, Debug, PartialEq)]
enum Revision {
    Stated(String),
    /// Computed on demand, since only a caching compiler asks.
    Digest,
}

impl Reading {
    /// A reading with an empty revision, which is never cached.
    pub fn new(passages: impl IntoIterator<Item = impl Into<Passage>>) -> Self {
        let passages = passages.into_iter().map(Into::into).collect();
        Self { passages, revision: Revision::Stated(String::new()) }
    }

    /// Lets a compiler cache this reading. The revision must change whenever the passages do.
    #[must_use]
    pub fn with_revision(self, revision: impl Into<String>) -> Self {
        Self { revision: Revision::Stated(revision.into()), ..self }
    }

    pub(super) fn with_digest(self) -> Self {
        Self { revision: Revision::Digest, ..self }
    }

    /// Changes the passages of a reading whose revision is their digest.
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Vec<Passage>)) {
        let mut passages = self.passages.to_vec();
        change(&mut passages);
        self.passages = passages.into();
    }

    /// The passages, best first.
    #[must_use]
    #[inline]
    pub fn passages(&self) -> &[Passage] {
        &self.passages
    }

    /// Text that changes whenever the passages do. Empty means: do not cache.
    ///
    /// A recall's revision is a digest of its passages. It may differ between builds of a
    /// program, which costs a cache miss.
    #[must_use]
    pub fn revision(&self) -> Cow<'_, str> {
        match &self.revision {
            Revision::Stated(revision) => Cow::Borrowed(revision),
            Revision::Digest => Cow::Owned(digest_passages(&self.passages)),
        }
    }
}

fn digest_passages(passages: &[Passage]) -> String {
    let identity = |passage| {
        let passage: &Passage = passage;
        let place =
            (passage.id(), passage.kind(), passage.episode(), passage.order(), passage.position());
        let rank = (passage.score().map(f32::to_bits), passage.distance());
        let owner = passage.text().owner().map(Path::as_str);
        (
            passage.text(),
            owner,
            passage.role(),
            passage.recorded_at(),
            place,
            rank,
            passage.metadata(),
        )
    };
    digest(passages.iter().map(identity).collect::<Vec<_>>())
}

/// 128 bits of SipHash. It need not be cryptographic: a cache key holds the scope beside it, so it
/// only ever tells apart the contents of one contribution in one scope.
pub(super) fn digest(content: impl Hash) -> String {
    let [high, low] = [0_u8, 1].map(|lane| {
        let mut hasher = DefaultHasher::new();
        (lane, &content).hash(&mut hasher);
        hasher.finish()
    });
    format!("{high:016x}{low:016x}")
}
