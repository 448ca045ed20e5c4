//! What this process last appended to each scope, so that its next append need not read first.
//!
//! An append reads only the scope's head and the conversation's. If nobody else has written since,
//! those are what the last append left. That is a guess, and the commit checks it like any other
//! optimistic read. So a wrong guess costs time, and never gives a wrong result.

use quick_cache::sync::Cache;

use crate::store::backend::{
    Episode, EpisodeHead, Head, Key, Revision, Selected, Selection, Update,
};

/// How many scopes are remembered. Each takes about 200 bytes.
const SCOPES: usize = 16_384;

/// The state that a write to one episode left behind.
#[derive(Clone)]
pub(super) struct Append {
    head: Head,
    /// Its name is left empty, since a user may have chosen it and an erase may not reach this copy.
    episode: EpisodeHead,
    name_digest: Key,
    /// Whether this process seems to be the scope's only writer. Among several that take turns,
    /// most guesses would be wrong.
    is_trusted: bool,
}

impl Append {
    /// `None` unless `update` leaves exactly one changed episode.
    pub(super) fn of(update: &Update, is_trusted: bool) -> Option<Self> {
        let [changed @ EpisodeHead { rows: 1.., episode, .. }] = &update.episodes[..] else {
            return None;
        };
        let nameless = Episode { kind: episode.kind, name: "".into() };
        Some(Self {
            head: update.head,
            episode: EpisodeHead { episode: nameless, ..changed.clone() },
            name_digest: Key::of_text(&episode.name),
            is_trusted,
        })
    }

    pub(super) fn revision(&self) -> Revision {
        self.head.revision
    }

    /// The likely answer to `selection`, if it asks for no more than this episode's head.
    pub(super) fn guess(&self, selection: &Selection) -> Option<Selected> {
        let Selection { ids, digests, topic: None, contents: None, episodes } = selection else {
            return None;
        };
        let ([], [], [wanted]) = (&ids[..], &digests[..], &episodes[..]) else {
            return None;
        };
        let is_same = wanted.kind == self.episode.episode.kind
            && Key::of_text(&wanted.name) == self.name_digest;
        if !self.is_trusted || !is_same {
            return None;
        }
        let episode = EpisodeHead { episode: wanted.clone(), ..self.episode.clone() };
        Some(Selected { head: self.head, rows: Vec::new(), episodes: vec![episode] })
    }
}

pub(super) struct RecentAppends(Cache<Key, Append>);

impl RecentAppends {
    pub(super) fn new() -> Self {
        Self(Cache::new(SCOPES))
    }

    pub(super) fn record(&self, scope: Key, append: Append) {
        self.0.insert(scope, append);
    }

    /// Takes note that a read has found `scope` at `revision`, or with no rows.
    pub(super) fn observe(&self, scope: Key, revision: Option<Revision>) {
        match self.0.peek(&scope) {
            Some(last) if Some(last.revision()) != revision => drop(self.0.remove(&scope)),
            Some(last) if !last.is_trusted => {
                self.record(scope, Append { is_trusted: true, ..last })
            }
            _ => {}
        }
    }

    pub(super) fn clear(&self) {
        self.0.clear();
    }

    /// Takes out what is known of `scope`, because a write is about to outdate it.
    pub(super) fn take(&self, scope: Key) -> Option<Append> {
        self.0.remove(&scope).map(|(_, last)| last)
    }
}
