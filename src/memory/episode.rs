//! What conversations and documents have in common. Either is an episode: named rows in an order.

use std::fmt;
use std::time::SystemTime;

use super::page::SortKey;
use super::{Handle, Listing, Page};
use crate::error::MemoryError;
use crate::kind::MemoryKind;
use crate::store::Edit;
use crate::store::backend::{Episode, EpisodeHead, Selection};

/// A conversation or a document, as [`Handle::conversations`] and [`Handle::documents`] list it.
///
/// Its count includes what has expired since the last sweep. Its times are those of all that it was
/// ever given, and stay when a single message or part goes.
#[derive(Clone, PartialEq, Eq)]
pub struct EpisodeSummary(EpisodeHead);

impl EpisodeSummary {
    /// Its name within its scope.
    pub fn name(&self) -> &str {
        &self.0.episode.name
    }

    /// How many messages or parts it has.
    pub fn count(&self) -> u64 {
        self.0.rows
    }

    /// The time of its earliest message or part.
    pub fn started_at(&self) -> SystemTime {
        self.0.started_at.into()
    }

    /// The time of its latest message or part.
    pub fn updated_at(&self) -> SystemTime {
        self.0.updated_at.into()
    }
}

/// Leaves out the name, which a user may have chosen.
impl fmt::Debug for EpisodeSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EpisodeSummary").field("count", &self.count()).finish_non_exhaustive()
    }
}

pub(super) async fn list<V>(
    here: Handle<V>,
    kind: MemoryKind,
    page: Page,
) -> Result<Listing<EpisodeSummary>, MemoryError> {
    let Handle { shared, address, .. } = here;
    let (limit, before) = page.open(SortKey::episode)?;
    let heads = shared.store.episodes(&address, kind, shared.now(), before, limit + 1).await?;
    let summary = |head: EpisodeHead| {
        (SortKey::Episode(head.updated_at, head.position), EpisodeSummary(head))
    };
    Ok(Listing::first(limit, heads.into_iter().map(summary).collect()))
}

/// Removes every row of `episode`, and counts those that had not expired.
pub(super) async fn forget<V>(here: Handle<V>, episode: Episode) -> Result<u64, MemoryError> {
    let now = here.shared.now();
    let remove_all = |edit: &mut Edit<'_>| {
        let ids: Vec<_> = edit.rows().map(|row| row.id.clone()).collect();
        let mut live = 0;
        for id in &ids {
            if edit.remove(id).is_some_and(|row| row.is_live(now)) {
                live += 1;
            }
        }
        live
    };
    Ok(here.shared.edit(&here.address, contents(episode), remove_all).await?)
}

pub(super) fn contents(episode: Episode) -> Selection {
    Selection { contents: Some(episode), ..Selection::default() }
}
