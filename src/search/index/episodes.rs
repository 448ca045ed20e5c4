//! Which memory follows which in a conversation or document.

use super::{Indexed, Map, SharedVec, map_bytes};
use crate::search::text::Term;

/// How many of the memories that come after one in its episode are its followers.
pub(in crate::search) const FOLLOWERS: usize = 2;

/// A memory's length and surroundings. Ranking reads one for each posting, so it is small.
#[derive(Clone, Copy)]
pub(in crate::search) struct Context {
    /// The slots of its followers, nearest first. Its own slot stands in for a missing one.
    pub(in crate::search) followers: [u32; FOLLOWERS],
    /// Their lengths in words, up to 255.
    pub(in crate::search) follower_lengths: [u8; FOLLOWERS],
    /// In words.
    pub(in crate::search) length: u16,
    /// A number from 1 to [`Episodes::count`], or 0 for a memory with no episode.
    pub(in crate::search) episode: u32,
}

impl Context {
    fn alone(slot: u32, length: u16) -> Self {
        Self { followers: [slot; FOLLOWERS], follower_lengths: [0; FOLLOWERS], length, episode: 0 }
    }
}

/// An episode's number, and a memory's order in that episode.
type Place = (u32, u64);

#[derive(Clone)]
pub(in crate::search) struct Episodes {
    /// By slot.
    pub(in crate::search) contexts: SharedVec<Context>,
    /// By kind and name.
    numbers: Map<Term, u32>,
    /// The slots of the live memories that have an episode.
    slots: Map<Place, u32>,
}

impl Episodes {
    pub(super) fn new() -> Self {
        Self { contexts: SharedVec::new(), numbers: Map::new(), slots: Map::new() }
    }

    pub(in crate::search) fn count(&self) -> usize {
        self.numbers.len()
    }

    /// Gives the next slots to these memories, each with its length.
    pub(super) fn extend<'a>(&mut self, memories: impl Iterator<Item = (&'a Indexed, u16)>) {
        let (mut contexts, mut places) = (Vec::new(), Vec::new());
        for ((memory, length), slot) in memories.zip(self.contexts.len() as u32..) {
            let mut context = Context::alone(slot, length);
            if let Some((name, order)) = memory.episode.as_ref().zip(memory.order) {
                context.episode = self.number(Term::of((memory.kind, name)));
                self.slots.insert_cow((context.episode, order), slot);
                places.push((context.episode, order));
            }
            contexts.push(context);
        }
        self.contexts.extend(contexts);
        places.sort_unstable();
        for run in places.chunk_by(|a, b| (a.0, a.1 + 1) == *b) {
            self.link(run[0], run.len());
        }
    }

    /// Closes the gap, so that nothing shows that the memory was ever there.
    pub(super) fn remove(&mut self, slot: usize, memory: &Indexed) {
        let Some(order) = memory.order else { return };
        let Context { episode, length, .. } = self.contexts[slot];
        self.contexts[slot] = Context::alone(slot as u32, length);
        self.slots.remove_cow(&(episode, order));
        self.link((episode, order), 0);
    }

    pub(super) fn bytes(&self) -> usize {
        self.contexts.bytes() + map_bytes(&self.numbers) + map_bytes(&self.slots)
    }

    fn number(&mut self, episode: Term) -> u32 {
        self.numbers.get(&episode).copied().unwrap_or_else(|| {
            let number = self.count() as u32 + 1;
            self.numbers.insert_cow(episode, number);
            number
        })
    }

    /// Sets the followers of `count` memories from `place` on, and of those that they follow.
    fn link(&mut self, place: Place, count: usize) {
        let (episode, _) = place;
        let before = self.slots.range((episode, 0)..place).rev().take(FOLLOWERS);
        let mut slots: Vec<u32> = before.map(|(_, &slot)| slot).collect();
        slots.reverse();
        let changed = slots.len() + count;
        let after = self.slots.range(place..=(episode, u64::MAX)).take(count + FOLLOWERS);
        slots.extend(after.map(|(_, &slot)| slot));

        for (at, &slot) in slots.iter().enumerate().take(changed) {
            let followers = std::array::from_fn(|nth| *slots.get(at + 1 + nth).unwrap_or(&slot));
            let length = |slot: u32| self.contexts[slot as usize].length.min(255) as u8;
            let follower_lengths = followers.map(length);
            let context = &mut self.contexts[slot as usize];
            (context.followers, context.follower_lengths) = (followers, follower_lengths);
        }
    }
}
