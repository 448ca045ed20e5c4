//! What an index keeps about its vectors as a whole. Each vector itself is in its memory's entry.

use std::sync::Arc;

use super::{Indexed, Map, SharedVec, map_bytes};
use crate::search::text::Term;
use crate::search::vector::{SignBits, UnitVector, VectorSum};

#[derive(Clone)]
pub(in crate::search) struct Vectors {
    /// By slot, up to the last that was given a vector.
    pub(in crate::search) sign_bits: SharedVec<SignBits>,
    /// Of the live vectors of each space.
    sums: Map<Term, Arc<VectorSum>>,
    sum_bytes: usize,
}

impl Vectors {
    pub(super) fn new() -> Self {
        Self { sign_bits: SharedVec::new(), sums: Map::new(), sum_bytes: 0 }
    }

    pub(in crate::search) fn sum(&self, space: Term) -> Option<&VectorSum> {
        self.sums.get(&space).map(|sum| &**sum)
    }

    /// Adds the vectors of `memories`, which take the slots from `first_slot` on.
    pub(super) fn extend(&mut self, first_slot: usize, memories: &[Arc<Indexed>]) {
        let vectors = memories.iter().map(|memory| memory.vector.as_ref());
        if vectors.clone().all(|vector| vector.is_none()) {
            return;
        }
        let gap = std::iter::repeat_n(None, first_slot - self.sign_bits.len());
        let bits = |vector: Option<&UnitVector>| vector.map_or(SignBits::NONE, SignBits::of);
        self.sign_bits.extend(gap.chain(vectors.clone()).map(bits));
        vectors.flatten().for_each(|vector| self.sum_for(vector).add(vector, 1));
    }

    pub(super) fn remove(&mut self, slot: usize, memory: &Indexed) {
        if let Some(vector) = &memory.vector {
            self.sign_bits[slot] = SignBits::NONE;
            self.sum_for(vector).add(vector, -1);
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.sign_bits.bytes() + map_bytes(&self.sums) + self.sum_bytes
    }

    fn sum_for(&mut self, vector: &UnitVector) -> &mut VectorSum {
        Arc::make_mut(self.sums.get_or_insert_cow(vector.space, || {
            let sum = VectorSum::zero(vector);
            self.sum_bytes += sum.bytes();
            Arc::new(sum)
        }))
    }
}
