//! One scope's live memories, arranged for ranking.
//!
//! Each memory has a slot, which is its place in a few parallel lists. Search engines call that a
//! document id. A new memory takes the next slot. A removed one leaves its slot empty, and its
//! postings stay behind. Once the removed memories amount to a quarter of the live ones, the index
//! is rebuilt without them.
//!
//! Every part is a persistent data structure: a clone shares it, and a change copies only what it
//! touches. So a writer changes a clone while readers keep the version that they have.

mod builder;
mod episodes;
mod impacts;
mod indexed;
mod inverted;
mod segment;
mod shared_vec;
mod vectors;

use std::collections::BTreeSet;
use std::sync::Arc;

use builder::{Outline, SegmentBuilder};
use episodes::Episodes;
pub(super) use episodes::FOLLOWERS;
use foldhash::HashMap;
pub(super) use impacts::Impacts;
pub(crate) use indexed::Indexed;
use inverted::InvertedIndex;
pub(super) use segment::Posting;
use segment::Segment;
use shared_vec::SharedVec;
use vectors::Vectors;

use super::Language;
use super::text::Term;
use crate::kind::MemoryKind;
use crate::store::RecordId;
use crate::store::backend::{Row, Timestamp};

const MAP_CHUNK: usize = 32;

/// A persistent ordered map.
type Map<K, V> = immutable_chunkmap::map::Map<K, V, MAP_CHUNK>;

/// What has to happen to an index.
pub(crate) struct Changes {
    /// Memories to drop, if the index has them.
    pub(crate) dropped: Vec<RecordId>,
    /// Memories to add after that. Each replaces any of the same id.
    pub(crate) rows: Vec<Row>,
    /// Whatever has expired by this time is dropped too.
    pub(crate) now: Timestamp,
}

/// What ranking reads of a memory that may be among the best.
#[derive(Clone, Copy)]
pub(super) struct Features {
    pub(super) first_word: Term,
    pub(super) recorded_at: Timestamp,
    pub(super) kind: MemoryKind,
}

/// One version of a scope's index. It is cheap to clone.
#[derive(Clone)]
pub(crate) struct Index {
    pub(super) language: Language,
    /// By slot. `None` where a memory was removed.
    entries: SharedVec<Option<Arc<Indexed>>>,
    /// By slot. These are kept apart from the entries so that scoring follows no pointer.
    pub(super) features: SharedVec<Option<Features>>,
    pub(super) words: InvertedIndex,
    /// Finds memories by their id or their fingerprint.
    keys: InvertedIndex,
    /// The fingerprints that `keys` has more than once. Every hit is checked for copies of its text,
    /// and few have any. A look-up in this small set is quicker than one in `keys`.
    repeated: Map<Term, ()>,
    pub(super) episodes: Episodes,
    pub(super) vectors: Vectors,
    /// The slots of the facts, by [`Indexed::chronology`].
    facts: Map<(Timestamp, u64), u32>,
    /// Each expiry with its slot.
    expiries: Map<(Timestamp, u32), ()>,
    /// The latest expiry for which a memory was dropped.
    expired_at: Option<Timestamp>,
    /// How many memories are live, by kind.
    counts: [usize; 3],
    /// The slots that were given to each kind, ascending.
    slots_by_kind: [SharedVec<u32>; 3],
    /// The lengths of the live memories together, in words.
    pub(super) total_length: u64,
    /// What their entries take on the heap.
    entry_bytes: usize,
    /// The total [`effort`] of the live memories.
    live_effort: usize,
    /// The total [`effort`] of the memories that were removed since the last rebuild.
    wasted_effort: usize,
}

impl Index {
    pub(crate) fn new(language: Language) -> Self {
        Self {
            language,
            entries: SharedVec::new(),
            features: SharedVec::new(),
            words: InvertedIndex::default(),
            keys: InvertedIndex::default(),
            repeated: Map::new(),
            episodes: Episodes::new(),
            vectors: Vectors::new(),
            facts: Map::new(),
            expiries: Map::new(),
            expired_at: None,
            counts: [0; 3],
            slots_by_kind: std::array::from_fn(|_| SharedVec::new()),
            total_length: 0,
            entry_bytes: 0,
            live_effort: 0,
            wasted_effort: 0,
        }
    }

    /// How many memories are live.
    pub(crate) fn len(&self) -> usize {
        self.counts.iter().sum()
    }

    /// Whether a memory has expired by `now` and is still here.
    pub(crate) fn is_behind(&self, now: Timestamp) -> bool {
        self.expiring(now).next().is_some()
    }

    /// The earliest time for which the index can answer a recall. Before it, a memory that has since
    /// been dropped as expired was still live. `None` if none has been dropped that way.
    pub(crate) fn valid_from(&self) -> Option<Timestamp> {
        self.expired_at
    }

    /// Whether it still holds words of a memory that was removed.
    pub(crate) fn has_removed(&self) -> bool {
        self.wasted_effort > 0
    }

    /// About how much work [`apply`](Self::apply) would be, in bytes of text to index.
    pub(crate) fn effort(&self, changes: &Changes) -> usize {
        /// About how many bytes of text make one posting.
        const BYTES_PER_POSTING: usize = 8;
        /// About how many postings can be merged in the time that it takes to index one byte.
        const POSTINGS_PER_BYTE: usize = 2;

        let arriving: usize = changes.rows.iter().map(|row| effort(&row.text)).sum();
        let leaving = self.effort_of(self.leaving(changes));
        if self.needs_rebuild(leaving) {
            return self.live_effort + arriving;
        }
        let merged = self.words.merge_cost(arriving / BYTES_PER_POSTING)
            + self.keys.merge_cost(2 * changes.rows.len());
        leaving + arriving + merged / POSTINGS_PER_BYTE
    }

    pub(crate) fn apply(&mut self, changes: Changes) {
        let leaving: BTreeSet<_> = self.leaving(&changes).collect();
        let Changes { rows, now, .. } = changes;

        let expired = rows.iter().filter(|row| !row.is_live(now)).filter_map(|row| row.expires_at);
        let expired_at = self.expiring(now).map(|(time, _)| time).chain(expired).max();
        self.expired_at = self.expired_at.max(expired_at);

        let mut arriving = Vec::with_capacity(rows.len());
        if self.needs_rebuild(self.effort_of(leaving.iter().copied())) {
            let staying = (0..self.slots()).filter(|slot| !leaving.contains(slot));
            arriving.extend(staying.filter_map(|slot| self.entries[slot].clone()));
            *self = Self { expired_at: self.expired_at, ..Self::new(self.language) };
        } else if !leaving.is_empty() {
            let left: Vec<_> = leaving.into_iter().filter_map(|slot| self.vacate(slot)).collect();
            // The index keeps no list of each memory's terms, so their texts are analysed again.
            let (segment, _) = self.invert(&left);
            self.words.remove(&segment);
        }
        let rows = rows.into_iter().filter(|row| row.is_live(now) && row.is_searchable());
        arriving.extend(rows.map(|row| Arc::new(Indexed::new(row))));
        if !arriving.is_empty() {
            self.extend(arriving);
        }
    }

    /// What the index holds on the heap.
    pub(crate) fn bytes(&self) -> usize {
        self.entries.bytes()
            + self.entry_bytes
            + self.features.bytes()
            + self.slots_by_kind.iter().map(SharedVec::bytes).sum::<usize>()
            + self.words.bytes()
            + self.keys.bytes()
            + map_bytes(&self.repeated)
            + self.episodes.bytes()
            + self.vectors.bytes()
            + map_bytes(&self.facts)
            + map_bytes(&self.expiries)
    }

    /// How many slots there are, the empty ones included.
    pub(super) fn slots(&self) -> usize {
        self.entries.len()
    }

    /// How many memories of this kind are live.
    pub(super) fn count(&self, kind: MemoryKind) -> usize {
        self.counts[kind as usize]
    }

    /// The slots of the memories of this kind. Some may be empty by now.
    pub(super) fn slots_of(&self, kind: MemoryKind) -> impl Iterator<Item = usize> {
        self.slots_by_kind[kind as usize].iter().map(|&slot| slot as usize)
    }

    pub(super) fn entry(&self, slot: usize) -> Option<&Indexed> {
        self.entries[slot].as_deref()
    }

    /// The facts, newest first.
    pub(super) fn facts(&self) -> impl Iterator<Item = &Indexed> {
        self.facts.into_iter().rev().filter_map(|(_, &slot)| self.entry(slot as usize))
    }

    /// The live memories with this fingerprint.
    pub(super) fn copies(&self, fingerprint: Term) -> impl Iterator<Item = &Indexed> {
        self.keys.postings(fingerprint).flatten().filter_map(|posting| self.entry(posting.slot()))
    }

    /// Whether more than one memory may have this fingerprint. Removed ones can count.
    pub(super) fn may_repeat(&self, fingerprint: Term) -> bool {
        self.repeated.get(&fingerprint).is_some()
    }

    fn needs_rebuild(&self, more_waste: usize) -> bool {
        self.wasted_effort + more_waste > self.live_effort / 4
    }

    fn effort_of(&self, slots: impl Iterator<Item = usize>) -> usize {
        slots.filter_map(|slot| self.entry(slot)).map(|entry| effort(&entry.text)).sum()
    }

    /// The slots that `changes` empties. One may come more than once.
    fn leaving(&self, changes: &Changes) -> impl Iterator<Item = usize> {
        // Of the memories that ever had an id, only the last can be live.
        let last = |id| self.keys.postings(Term::of_id(id)).last()?.last().copied();
        let ids = changes.dropped.iter().chain(changes.rows.iter().map(|row| &row.id));
        let named = ids.filter_map(move |id| last(id.as_str())).map(Posting::slot);
        named.chain(self.expiring(changes.now).map(|(_, slot)| slot as usize))
    }

    fn expiring(&self, now: Timestamp) -> impl Iterator<Item = (Timestamp, u32)> {
        self.expiries.into_iter().map(|(&key, ())| key).take_while(move |&(time, _)| time <= now)
    }

    /// Takes a memory out of everything but the inverted indexes.
    fn vacate(&mut self, slot: usize) -> Option<Arc<Indexed>> {
        let entry = self.entries[slot].take()?;
        self.features[slot] = None;
        if entry.kind == MemoryKind::Fact {
            self.facts.remove_cow(&entry.chronology());
        }
        if let Some(expiry) = entry.expires_at {
            self.expiries.remove_cow(&(expiry, slot as u32));
        }
        self.episodes.remove(slot, &entry);
        self.vectors.remove(slot, &entry);
        self.counts[entry.kind as usize] -= 1;
        self.total_length -= u64::from(self.episodes.neighbourhoods[slot].length);
        self.entry_bytes -= entry.bytes();
        self.live_effort -= effort(&entry.text);
        self.wasted_effort += effort(&entry.text);
        Some(entry)
    }

    /// Gives the next slots to `entries`.
    ///
    /// `self.entries` must grow last, because every step before that takes [`slots`](Self::slots)
    /// for the first new slot.
    fn extend(&mut self, mut entries: Vec<Arc<Indexed>>) {
        // Ranking is quickest if each episode is one run of slots. So all the entries of an episode
        // are sorted to the position of the first one.
        let mut starts = HashMap::default();
        let mut start = |entry: &Indexed| match entry.episode_key() {
            Some(key) => *starts.entry(Term::of(key)).or_insert(entry.position),
            None => entry.position,
        };
        entries.sort_by_cached_key(|entry| (start(entry), entry.order));

        let (segment, outlines) = self.invert(&entries);
        let outlined = || entries.iter().map(|entry| &**entry).zip(&outlines);
        let lengths: Vec<_> = outlined().map(|(entry, outline)| (entry, outline.length)).collect();
        self.episodes.extend(&lengths);

        self.words.add(segment, &self.episodes.neighbourhoods);
        let keys = entries.iter().zip(self.slots()..).flat_map(|(entry, slot)| {
            [Term::of_id(&entry.id), entry.fingerprint].map(|key| (key, Posting::new(slot, 1)))
        });
        self.keys.add(Segment::of_postings(keys.collect()), &self.episodes.neighbourhoods);

        self.vectors.extend(self.slots(), &entries);
        self.features.extend(outlined().map(|(entry, outline)| {
            let first_word = outline.first_word.unwrap_or_default();
            Some(Features { first_word, recorded_at: entry.recorded_at, kind: entry.kind })
        }));
        for ((entry, outline), slot) in outlined().zip(self.slots() as u32..) {
            if entry.kind == MemoryKind::Fact {
                self.facts.insert_cow(entry.chronology(), slot);
            }
            if let Some(expiry) = entry.expires_at {
                self.expiries.insert_cow((expiry, slot), ());
            }
            if self.keys.doc_freq(entry.fingerprint) > 1 {
                self.repeated.insert_cow(entry.fingerprint, ());
            }
            self.counts[entry.kind as usize] += 1;
            self.total_length += u64::from(outline.length);
            self.entry_bytes += entry.bytes();
            self.live_effort += effort(&entry.text);
        }
        let slotted = entries.iter().zip(self.slots() as u32..);
        for (kind, slots) in self.slots_by_kind.iter_mut().enumerate() {
            let of_kind = slotted.clone().filter(|(entry, _)| entry.kind as usize == kind);
            slots.extend(of_kind.map(|(_, slot)| slot));
        }
        self.entries.extend(entries.into_iter().map(Some));
    }

    /// A segment of `entries` as if they had the next slots, and the outline of each.
    fn invert(&self, entries: &[Arc<Indexed>]) -> (Segment, Vec<Outline>) {
        let mut builder = SegmentBuilder::new(self.language);
        let texts = entries.iter().zip(self.slots()..);
        let outlines = texts.map(|(entry, slot)| builder.add(slot, &entry.text)).collect();
        (builder.build(), outlines)
    }
}

/// How much work it is to index `text`, in bytes. The constant is the cost of any memory's slot.
fn effort(text: &str) -> usize {
    64 + text.len()
}

/// An estimate of a map's heap size. It is a tree of chunks, which are assumed to be half full.
fn map_bytes<K: Ord + Clone, V: Clone>(map: &Map<K, V>) -> usize {
    const NODE: usize = 96;
    (2 * map.len()).div_ceil(MAP_CHUNK) * (NODE + MAP_CHUNK * (size_of::<K>() + size_of::<V>()))
}

#[cfg(test)]
mod tests;
