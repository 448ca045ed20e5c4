//! Which memory follows which in a conversation or document.

use super::{Indexed, Map, SharedVec, map_bytes};
use crate::search::text::Term;

/// How many of the memories that come after one in its episode are its followers.
pub(in crate::search) const FOLLOWERS: usize = 2;

/// A memory's length, followers and episode. Ranking reads one for each posting, so it is packed
/// into 8 bytes.
#[derive(Clone, Copy)]
pub(in crate::search) struct Neighbourhood {
    /// In words.
    pub(in crate::search) length: u16,
    /// The lengths of its followers, nearest first, from 1 to 255. A missing one has 0.
    pub(in crate::search) follower_lengths: [u8; FOLLOWERS],
    /// The episode's number, with the flag [`Self::SCATTERED`] in the highest bit.
    episode: u32,
}

impl Neighbourhood {
    const SCATTERED: u32 = 1 << 31;

    fn alone(length: u16) -> Self {
        Self { length, follower_lengths: [0; FOLLOWERS], episode: 0 }
    }

    /// A number from 1 to [`Episodes::count`], or 0 for a memory with no episode.
    pub(in crate::search) fn episode(self) -> usize {
        (self.episode & !Self::SCATTERED) as usize
    }

    /// Whether its followers must be looked up with [`Episodes::followers`]. If not, they are in the
    /// slots right after its own.
    pub(in crate::search) fn is_scattered(self) -> bool {
        self.episode & Self::SCATTERED != 0
    }
}

/// An episode's number, and a memory's order in that episode.
type Place = (u32, u64);

#[derive(Clone)]
pub(in crate::search) struct Episodes {
    /// By slot.
    pub(in crate::search) neighbourhoods: SharedVec<Neighbourhood>,
    /// By slot: the slot of the next memory of its episode. A memory with no next one has its own.
    next: SharedVec<u32>,
    /// Each episode's number, by a hash of its kind and name.
    numbers: Map<Term, u32>,
    /// The slots of the live memories that have an episode.
    slots: Map<Place, u32>,
}

impl Episodes {
    pub(super) fn new() -> Self {
        let (neighbourhoods, next) = (SharedVec::new(), SharedVec::new());
        Self { neighbourhoods, next, numbers: Map::new(), slots: Map::new() }
    }

    pub(in crate::search) fn count(&self) -> usize {
        self.numbers.len()
    }

    /// The slots of a memory's followers, nearest first.
    pub(in crate::search) fn followers(&self, slot: usize) -> impl Iterator<Item = usize> {
        let next = |&slot: &usize| Some(self.next[slot] as usize).filter(|&next| next != slot);
        std::iter::successors(next(&slot), next).take(FOLLOWERS)
    }

    /// Gives the next slots to these memories, each with its length.
    pub(super) fn extend(&mut self, memories: &[(&Indexed, u16)]) {
        let first = self.neighbourhoods.len() as u32;
        let (mut neighbourhoods, mut places) = (Vec::new(), Vec::new());
        for run in memories.chunk_by(|(a, _), (b, _)| a.episode_key() == b.episode_key()) {
            let episode = run[0].0.episode_key().map_or(0, |key| self.number(Term::of(key)));
            for &(memory, length) in run {
                let slot = first + neighbourhoods.len() as u32;
                neighbourhoods.push(Neighbourhood { episode, ..Neighbourhood::alone(length) });
                places.extend(memory.order.map(|order| ((episode, order), slot)));
            }
        }
        self.next.extend(first..first + neighbourhoods.len() as u32);
        self.neighbourhoods.extend(neighbourhoods);
        for &(place, slot) in &places {
            self.slots.insert_cow(place, slot);
        }
        // No older memory can lie between consecutive orders of an episode, so each such run is
        // linked in one call.
        for run in places.chunk_by(|(a, _), (b, _)| (a.0, a.1 + 1) == *b) {
            self.link(run[0].0, run.len());
        }
    }

    /// Unlinks a memory from its episode. The ones before it get the followers that they would have
    /// had without it, as they would in a rebuilt index.
    pub(super) fn remove(&mut self, slot: usize, memory: &Indexed) {
        let Some(order) = memory.order else { return };
        let neighbourhood = self.neighbourhoods[slot];
        let place = (neighbourhood.episode() as u32, order);
        (self.neighbourhoods[slot], self.next[slot]) =
            (Neighbourhood::alone(neighbourhood.length), slot as u32);
        self.slots.remove_cow(&place);
        self.link(place, 0);
    }

    pub(super) fn bytes(&self) -> usize {
        self.neighbourhoods.bytes()
            + self.next.bytes()
            + map_bytes(&self.numbers)
            + map_bytes(&self.slots)
    }

    fn number(&mut self, episode: Term) -> u32 {
        if let Some(&number) = self.numbers.get(&episode) {
            return number;
        }
        let number = self.count() as u32 + 1;
        self.numbers.insert_cow(episode, number);
        number
    }

    /// Recomputes followers after `count` memories were inserted at `place`, or, with a `count` of 0,
    /// after one was removed there. `self.slots` must already show the change.
    ///
    /// Only the new memories and the [`FOLLOWERS`] memories before `place` are affected.
    fn link(&mut self, place: Place, count: usize) {
        let (episode, _) = place;
        let before = self.slots.range((episode, 0)..place).rev().take(FOLLOWERS);
        let mut slots: Vec<u32> = before.map(|(_, &slot)| slot).collect();
        slots.reverse();
        let changed = slots.len() + count;
        let after = self.slots.range(place..=(episode, u64::MAX)).take(count + FOLLOWERS);
        slots.extend(after.map(|(_, &slot)| slot));

        for (at, &slot) in slots.iter().enumerate().take(changed) {
            let followers = &slots[at + 1..slots.len().min(at + 1 + FOLLOWERS)];
            let length =
                |&slot: &u32| self.neighbourhoods[slot as usize].length.clamp(1, 255) as u8;
            let follower_lengths = std::array::from_fn(|nth| followers.get(nth).map_or(0, length));
            let is_scattered =
                followers.iter().zip(slot + 1..).any(|(&actual, next)| actual != next);

            self.next[slot as usize] = followers.first().copied().unwrap_or(slot);
            let neighbourhood = &mut self.neighbourhoods[slot as usize];
            neighbourhood.follower_lengths = follower_lengths;
            neighbourhood.episode =
                if is_scattered { episode | Neighbourhood::SCATTERED } else { episode };
        }
    }
}
