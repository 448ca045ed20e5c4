//! Everything that is kept about one scope.

use std::collections::{HashMap, VecDeque};
use std::convert::Infallible;
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::Arc;

use super::multimap::MultiMap;
use super::rows::Rows;
use crate::kind::MemoryKind;
use crate::store::backend::{
    Address, Changed, Episode, EpisodeHead, Head, LogEntry, Revision, Synced, Timestamp, Update,
};

pub(super) struct StoredScope {
    pub(super) address: Address,
    pub(super) head: Head,
    pub(super) rows: Rows,
    episodes: HashMap<Episode, EpisodeHead>,
    recency: MultiMap<MemoryKind, Recency>,
    log: VecDeque<LogEntry>,
}

/// An episode's time of update, position and name.
type Recency = (Timestamp, u64, Arc<str>);

fn recency(head: &EpisodeHead) -> Recency {
    (head.updated_at, head.position, head.episode.name.clone())
}

impl StoredScope {
    pub(super) fn new(address: Address, head: Head) -> Self {
        Self {
            address,
            head,
            rows: Rows::default(),
            episodes: HashMap::new(),
            recency: MultiMap::default(),
            log: VecDeque::new(),
        }
    }

    pub(super) fn apply(&mut self, update: Update) {
        self.head = update.head;
        update.delete.iter().for_each(|id| self.rows.remove(id));
        update.insert.into_iter().for_each(|row| self.rows.insert(row));
        for head in update.episodes {
            if let Some(old) = self.episodes.remove(&head.episode) {
                self.recency.remove(&old.episode.kind, &recency(&old));
            }
            if head.rows > 0 {
                self.recency.insert(head.episode.kind, recency(&head));
                self.episodes.insert(head.episode.clone(), head);
            }
        }
        self.log.drain(..self.log.partition_point(|old| old.base.sequence < update.log_floor));
        self.log.extend(update.log);
    }

    pub(super) fn clear_log(&mut self) {
        self.log.clear();
    }

    pub(super) fn episode(&self, episode: &Episode) -> Option<&EpisodeHead> {
        self.episodes.get(episode)
    }

    pub(super) fn latest_episodes(
        &self,
        kind: MemoryKind,
        before: Option<(Timestamp, u64)>,
    ) -> impl Iterator<Item = &EpisodeHead> {
        // The empty name sorts first, so this bound also excludes the episode at `before` itself.
        let end =
            before.map_or(Unbounded, |(time, position)| Excluded((time, position, "".into())));
        let latest = self.recency.range(&kind, (Unbounded, end)).rev();
        latest.map(move |(.., name)| &self.episodes[&Episode { kind, name: name.clone() }])
    }

    pub(super) fn sync(&self, held: Option<Revision>) -> Synced {
        let log = |held| Ok::<_, Infallible>(self.changed(held));
        let Ok(synced) = Synced::choose(self.head, held, log, |id| Ok(self.rows.get(id).cloned()));
        synced
    }

    pub(super) fn changed(&self, held: Revision) -> Option<Changed> {
        let first = self.log.partition_point(|entry| entry.base.sequence < held.sequence);
        let entries = self.log.range(first..).cloned().map(Ok::<_, Infallible>);
        let Ok(changed) = Changed::since(held, self.head.revision, entries);
        changed
    }
}
