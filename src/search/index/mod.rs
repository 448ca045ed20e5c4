//! One scope's live memories, arranged for ranking.
//!
//! Each memory has a slot, which is its place in a few parallel lists. A change takes time in
//! proportion to itself: a new memory takes a new slot, and a removed one leaves its slot empty.
//! Once changes amount to a quarter of the index it is rebuilt, which bounds the waste.

mod directions;
mod episodes;
mod indexed;
mod inverted;
mod postings;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use directions::Directions;
pub(super) use episodes::{Episodes, FOLLOWERS};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
pub(super) use indexed::Indexed;
pub(super) use inverted::Posting;
use inverted::{Inverted, Outline};
pub(super) use postings::Holders;
use postings::Postings;

use super::calendar::{Day, Period};
use super::preload::preload_list;
use super::text::{self, Term};
use super::{Direction, Language};
use crate::store::RecordId;
use crate::store::backend::{Row, Timestamp};

/// What has to happen to an index.
pub(crate) struct Changes {
    /// Whether to drop everything first.
    pub(crate) from_scratch: bool,
    /// Memories to drop, if the index has them.
    pub(crate) dropped: Vec<RecordId>,
    /// Memories to add after that.
    pub(crate) rows: Vec<Row>,
    /// Whatever has expired by this time is dropped too.
    pub(crate) now: Timestamp,
}

type Arriving = (Indexed, Option<Direction>);

/// What ranking reads of a memory that may be among the best.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    pub(super) first_word: Term,
    pub(super) day: Day,
    /// Whether it is a part of an episode that asks something.
    pub(super) asks: bool,
}

#[derive(Default)]
pub(crate) struct Index {
    pub(super) entries: Vec<Option<Indexed>>,
    /// By slot, in words.
    pub(super) lengths: Vec<u16>,
    /// By slot.
    pub(super) traits: Vec<Traits>,
    pub(super) episodes: Episodes,
    pub(super) directions: Directions,
    postings: Postings,
    /// How many live memories each day has.
    dated: BTreeMap<Day, u32>,
    /// The live slots, by id.
    slots: HashTable<u32>,
    hasher: RandomState,
    expiries: BTreeSet<(Timestamp, u32)>,
    /// The latest expiry for which a memory was dropped.
    expired_at: Option<Timestamp>,
    /// Of the live memories.
    pub(super) words: u64,
    entry_bytes: usize,
    /// The effort that went into building the index, and into changing it since.
    built: usize,
    churn: usize,
}

impl Index {
    /// How many memories are live.
    pub(crate) fn len(&self) -> usize {
        self.slots.len()
    }

    /// Readies the index for a query of these terms.
    pub(super) fn preload(&self, terms: &[Term]) {
        self.postings.preload(terms);
        preload_list(&self.lengths);
        preload_list(&self.episodes.links);
    }

    pub(super) fn holders(&self, term: Term) -> Holders<'_> {
        self.postings.get(term)
    }

    pub(super) fn dated_within(&self, period: Period) -> usize {
        let days = self.dated.iter().filter(|&(&day, _)| period.contains(day));
        days.map(|(_, &count)| count as usize).sum()
    }

    /// Whether a memory has expired by `now` and is still here.
    pub(crate) fn is_behind(&self, now: Timestamp) -> bool {
        self.expiring(now).next().is_some()
    }

    /// The index lacks a memory that was live before this time.
    pub(crate) fn valid_from(&self) -> Option<Timestamp> {
        self.expired_at
    }

    /// About how many bytes of text [`apply`](Self::apply) would have to read.
    pub(crate) fn effort(&self, changes: &Changes) -> usize {
        let churn = self.churn_of(changes);
        if changes.from_scratch || self.is_worn_by(churn) {
            self.built + self.churn + churn
        } else {
            churn
        }
    }

    /// `language` must be the same in every call.
    pub(crate) fn apply(&mut self, changes: Changes, language: Language) {
        if changes.from_scratch {
            *self = Self::default();
        }
        let churn = self.churn_of(&changes);
        let leaving: BTreeSet<_> = self.leaving(&changes).collect();
        let Changes { mut rows, now, .. } = changes;

        let expired_rows =
            rows.iter().filter(|row| !row.is_live(now)).filter_map(|row| row.expires_at);
        let expired_at = self.expiring(now).map(|&(time, _)| time).chain(expired_rows).max();
        self.expired_at = self.expired_at.max(expired_at);
        rows.retain(|row| row.is_live(now));

        let left: Vec<_> = leaving.into_iter().filter_map(|slot| self.vacate(slot)).collect();
        let arriving = rows.into_iter().map(|row| {
            let direction = row.vector.as_deref().and_then(Direction::of);
            (Indexed::new(row), direction)
        });
        if self.is_worn_by(churn) {
            self.rebuild(arriving, language);
        } else {
            self.postings.remove(&self.invert(&left, language).0);
            self.extend(arriving.collect(), language);
            self.churn += churn;
        }
    }

    /// What the index holds on the heap.
    pub(crate) fn bytes(&self) -> usize {
        let slot = size_of::<Option<Indexed>>() + size_of::<u16>() + size_of::<Traits>();
        self.entries.capacity() * slot
            + self.entry_bytes
            + self.episodes.bytes()
            + self.directions.bytes()
            + self.postings.bytes()
            + tree_bytes::<(Day, u32)>(self.dated.len())
            + table_bytes::<u32>(self.slots.capacity())
            + tree_bytes::<(Timestamp, u32)>(self.expiries.len())
    }

    fn rebuild(&mut self, arriving: impl Iterator<Item = Arriving>, language: Language) {
        let fresh = Self { expired_at: self.expired_at, ..Self::default() };
        let Self { entries, directions, .. } = std::mem::replace(self, fresh);
        let staying = entries.into_iter().enumerate().filter_map(move |(slot, entry)| {
            let copy = |(model, values): (_, &[_])| Direction { model, values: values.into() };
            Some((entry?, directions.get(slot).map(copy)))
        });
        let mut memories: Vec<_> = staying.chain(arriving).collect();
        // Puts each episode in one run of slots. Rows mostly come in that order already.
        let mut starts = HashMap::default();
        memories.sort_by_cached_key(|&(Indexed { episode, position, .. }, _)| {
            (episode.map_or(position, |name| *starts.entry(name).or_insert(position)), position)
        });
        self.built = memories.iter().map(|(entry, _)| entry.effort()).sum();
        self.extend(memories, language);
    }

    fn is_worn_by(&self, churn: usize) -> bool {
        self.churn + churn > self.built / 4
    }

    fn churn_of(&self, changes: &Changes) -> usize {
        let leaving = self.leaving(changes).filter_map(|slot| self.entries[slot].as_ref());
        let arriving = changes.rows.iter().map(|row| indexed::effort(&row.text));
        leaving.map(Indexed::effort).chain(arriving).sum()
    }

    /// A slot comes twice if its memory is dropped and has expired.
    fn leaving(&self, changes: &Changes) -> impl Iterator<Item = usize> {
        let dropped = changes.dropped.iter().filter_map(|id| {
            self.slots
                .find(self.hasher.hash_one(id), |&slot| id_at(&self.entries, slot) == Some(id))
        });
        dropped.chain(self.expiring(changes.now).map(|(_, slot)| slot)).map(|&slot| slot as usize)
    }

    fn expiring(&self, now: Timestamp) -> impl Iterator<Item = &(Timestamp, u32)> {
        self.expiries.iter().take_while(move |&&(expiry, _)| expiry <= now)
    }

    /// Takes a memory out of everything but the postings.
    fn vacate(&mut self, slot: usize) -> Option<Indexed> {
        let entry = self.entries[slot].take()?;
        let hash = self.hasher.hash_one(&entry.id);
        self.slots.find_entry(hash, |&other| other as usize == slot).ok()?.remove();
        if let Some(expiry) = entry.expires_at {
            self.expiries.remove(&(expiry, slot as u32));
        }
        self.directions.remove(slot);
        self.episodes.remove(slot, entry.position);
        self.dated.entry(self.traits[slot].day).and_modify(|count| *count -= 1);
        self.words -= u64::from(self.lengths[slot]);
        self.entry_bytes -= entry.bytes();
        Some(entry)
    }

    fn extend(&mut self, memories: Vec<Arriving>, language: Language) {
        let (entries, directions): (Vec<_>, _) = memories.into_iter().unzip();
        let first = self.entries.len();
        self.directions.extend(first, directions);
        let (inverted, outlines) = self.invert(&entries, language);
        self.postings.add(inverted);
        self.words += outlines.iter().map(|outline| u64::from(outline.words)).sum::<u64>();
        self.episodes.extend(entries.iter().map(|entry| (entry.episode, entry.position)));

        grow(&mut self.lengths, entries.len()).extend(outlines.iter().map(|outline| outline.words));
        let traits = entries.iter().zip(outlines).map(|(entry, outline)| Traits {
            first_word: outline.first_word,
            day: Day::of(entry.recorded_at),
            asks: entry.episode.is_some() && text::asks(&entry.text),
        });
        grow(&mut self.traits, entries.len()).extend(traits);
        for run in self.traits[first..].chunk_by(|a, b| a.day == b.day) {
            *self.dated.entry(run[0].day).or_default() += run.len() as u32;
        }

        let new_slots = first as u32..(first + entries.len()) as u32;
        for (slot, entry) in new_slots.clone().zip(&entries) {
            self.expiries.extend(entry.expires_at.map(|expiry| (expiry, slot)));
            self.entry_bytes += entry.bytes();
        }
        grow(&mut self.entries, entries.len()).extend(entries.into_iter().map(Some));

        let hash =
            |&slot: &u32| id_at(&self.entries, slot).map_or(0, |id| self.hasher.hash_one(id));
        self.slots.reserve(new_slots.len(), hash);
        for slot in new_slots {
            self.slots.insert_unique(hash(&slot), slot, hash);
        }
    }

    fn invert(&self, entries: &[Indexed], language: Language) -> (Inverted, Vec<Outline>) {
        Inverted::new(entries.iter().map(|entry| &*entry.text), self.entries.len(), language)
    }
}

fn id_at(entries: &[Option<Indexed>], slot: u32) -> Option<&RecordId> {
    Some(&entries[slot as usize].as_ref()?.id)
}

/// Makes room by eighths: doubling would waste more than an index ever grows before its rebuild.
fn grow<T>(list: &mut Vec<T>, more: usize) -> &mut Vec<T> {
    if list.capacity() - list.len() < more {
        list.reserve_exact(more.max(list.len() / 8));
    }
    list
}

/// A hash table has a control byte for each bucket, and leaves one bucket in eight free.
fn table_bytes<T>(capacity: usize) -> usize {
    capacity * (size_of::<T>() + 1) * 8 / 7
}

/// A B-tree's nodes hold eleven items, and are about three quarters full.
fn tree_bytes<T>(len: usize) -> usize {
    len.div_ceil(8) * 11 * size_of::<T>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steady_churn_does_not_grow_an_index() {
        let now = Timestamp::from_micros(0);
        let row = |step: u64| Row {
            id: (step % 100).to_string().into(),
            position: step,
            text: format!("word{step} and some others").into(),
            recorded_at: now,
            expires_at: Some(Timestamp::from_micros(1)),
            detail: crate::store::backend::Detail::Part {
                document: step.to_string().into(),
                order: 1,
            },
            metadata: None,
            vector: None,
            origin: None,
        };
        let mut index = Index::default();
        let rows = (0..100).map(row).collect();
        index.apply(
            Changes { from_scratch: true, dropped: Vec::new(), rows, now },
            Language::English,
        );
        let at_first = index.bytes();
        for row in (100..3_000).map(row) {
            let changes = Changes {
                from_scratch: false,
                dropped: vec![row.id.clone()],
                rows: vec![row],
                now,
            };
            index.apply(changes, Language::English);
            assert!(
                index.len() == 100 && index.bytes() < at_first * 3 / 2,
                "{} bytes",
                index.bytes()
            );
        }
    }
}
