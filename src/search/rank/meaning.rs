//! How close each memory's vector is to the query's.
//!
//! Among many vectors this is a search in two steps, by binary quantisation with rescoring: the
//! Hamming distance of sign bits picks a shortlist, and only those vectors are compared in full.

use super::Visible;
use crate::search::cpu::with_simd;
use crate::search::index::Index;
use crate::search::vector::{SignBits, UnitVector, VectorSum};
use crate::store::backend::Embedding;

/// A shortlist has at least this many vectors, and all that are as near as the last of them.
pub(super) const SHORTLIST: usize = 1_500;
/// Up to this many vectors, comparing them all takes about as long as making a shortlist.
const MOST_COMPARED_IN_FULL: usize = 4 * SHORTLIST;
/// The signs of a shorter vector say too little about it.
const FEWEST_SIGNS: usize = 256;

/// The share of closeness that comes from the cosine itself. The rest is 0 for every memory below
/// the mean, so without this they would all tie.
const RAW: f32 = 0.01;
/// Cosines that are nearer together than this differ by rounding alone.
const LEAST_SPREAD: f32 = 1e-4;

/// What a query means, and how close a memory must be to count.
pub(crate) struct Meaning {
    vector: UnitVector,
    min_cosine: Option<f32>,
}

impl Meaning {
    /// `None` for a vector of zeros.
    pub(crate) fn new(vector: &Embedding, min_cosine: Option<f32>) -> Option<Self> {
        Some(Self { vector: UnitVector::of(vector)?, min_cosine })
    }
}

/// How close the visible memories are, from 0 at their mean to 1 at the closest. The scale is
/// relative because models differ widely in the cosine that they give to unrelated texts.
pub(super) struct Closeness {
    /// For each visible index: the slots that the query's vector finds, each with its closeness.
    pub(super) found: Vec<Vec<(usize, f32)>>,
    /// Whether vectors were left out by their sign bits.
    is_shortlist: bool,
}

impl Closeness {
    /// `None` if no memory has a vector of the query's space. With `exact`, all are compared.
    /// `centring` is the share of their mean to subtract from the query's.
    pub(super) fn new(
        meaning: &Meaning,
        visible: &[Visible<'_>],
        centring: f32,
        exact: bool,
    ) -> Option<Self> {
        let query = &meaning.vector;
        let mut sum = VectorSum::zero(query);
        let sums = visible.iter().filter_map(|(index, _)| index.vectors.sum(query.space));
        sums.for_each(|of_one_index| sum.merge(of_one_index));
        if sum.count() == 0 {
            return None;
        }
        let centred = sum.centre(query, centring)?;
        let is_shortlist =
            !exact && sum.count() > MOST_COMPARED_IN_FULL && query.dimensions() >= FEWEST_SIGNS;
        let slots = if is_shortlist {
            shortlist(&SignBits::of(&centred), visible)
        } else {
            visible.iter().map(|(index, _)| (0..index.slots()).collect()).collect()
        };

        let min = meaning.min_cosine.map(|min| min - query.rounding_error());
        let compare = |(&(index, _), slots): (&Visible<'_>, Vec<usize>)| {
            cosines(index, &slots, &centred, min.map(|min| (query, min)))
        };
        let (mut found, maxima): (Vec<_>, Vec<_>) = visible.iter().zip(slots).map(compare).unzip();

        let max = maxima.into_iter().fold(-1.0, f32::max);
        let spread = (max - sum.mean_cosine(&centred)).max(LEAST_SPREAD);
        for (_, cosine) in found.iter_mut().flatten() {
            let relative = (1.0 - (max - *cosine) / spread).max(0.0);
            *cosine = (1.0 - RAW) * relative + RAW * (1.0 + *cosine) / 2.0;
        }
        Some(Self { found, is_shortlist })
    }

    /// Whether a shortlist was used, and `min_cosine` left a full one. Vectors outside the shortlist
    /// may then be close enough too.
    pub(super) fn is_full_shortlist(&self) -> bool {
        self.is_shortlist && self.found.iter().map(Vec::len).sum::<usize>() >= SHORTLIST
    }
}

/// The cosine of each vector in `slots` with `centred`, and the highest of those cosines.
///
/// `minimum` is the query's vector before centring, with the least cosine that a memory must have
/// with it. A memory below that is left out of the list, but still counts for the highest.
fn cosines(
    index: &Index,
    slots: &[usize],
    centred: &UnitVector,
    minimum: Option<(&UnitVector, f32)>,
) -> (Vec<(usize, f32)>, f32) {
    // The vectors are gathered in a loop of their own, so that the entries' cache misses overlap.
    let vector = |&slot: &usize| Some((slot, index.entry(slot)?.vector.as_ref()?));
    let vectors =
        slots.iter().filter_map(vector).filter(|(_, vector)| vector.space == centred.space);
    let vectors: Vec<_> = vectors.collect();
    let (mut found, mut max) = (Vec::with_capacity(vectors.len()), -1.0_f32);
    with_simd(
        #[inline(always)]
        || {
            for &(slot, vector) in &vectors {
                let cosine = centred.cosine(vector);
                max = max.max(cosine);
                if minimum.is_none_or(|(query, min)| query.cosine(vector) >= min) {
                    found.push((slot, cosine));
                }
            }
        },
    );
    (found, max)
}

/// For each visible index, the slots whose sign bits are among the nearest to `query`. At least
/// [`SHORTLIST`] vectors of its space must be visible.
///
/// All vectors that tie at the last distance are kept. Cutting at an exact count would choose among
/// them by slot, and the result would depend on the history of the index.
fn shortlist(query: &SignBits, visible: &[Visible<'_>]) -> Vec<Vec<usize>> {
    let distances: Vec<_> = visible.iter().map(|(index, _)| distances(query, index)).collect();
    let mut histogram = [0; SignBits::BITS + 2];
    distances.iter().flatten().for_each(|&distance| histogram[usize::from(distance)] += 1);
    let (mut cut, mut nearer) = (0, 0);
    while nearer < SHORTLIST {
        nearer += histogram[usize::from(cut)];
        cut += 1;
    }
    let near =
        |distances: &Vec<u16>| (0..distances.len()).filter(|&at| distances[at] < cut).collect();
    distances.iter().map(near).collect()
}

/// The Hamming distance from `query`, by slot. A slot with no comparable vector gets a distance
/// above any real one.
fn distances(query: &SignBits, index: &Index) -> Vec<u16> {
    let mut distances = vec![SignBits::BITS as u16 + 1; index.vectors.sign_bits.len()];
    with_simd(
        #[inline(always)]
        || {
            let mut slots = distances.iter_mut();
            for chunk in index.vectors.sign_bits.chunks() {
                for (bits, distance) in chunk.iter().zip(&mut slots) {
                    if bits.space == query.space {
                        *distance = query.hamming_distance(bits) as u16;
                    }
                }
            }
        },
    );
    distances
}
