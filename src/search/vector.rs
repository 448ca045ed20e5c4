//! Vectors in 16-bit fixed point (scalar quantisation).
//!
//! They take half the space of `f32`s, and a sum of integers is the same in any order.

use super::text::Term;
use crate::store::backend::Embedding;

/// The fixed-point value of 1. The dot product of two unit vectors is then at most about 2³⁰, so it
/// fits an `i32`.
const UNIT: f64 = i16::MAX as f64;

/// A vector scaled to length 1, in fixed point.
#[derive(Clone)]
pub(super) struct UnitVector {
    /// A hash of its model and its number of dimensions. Only vectors of one space can be compared.
    pub(super) space: Term,
    values: Box<[i16]>,
}

impl UnitVector {
    /// `None` for a vector of zeros, which points nowhere.
    pub(super) fn of(Embedding { model, values }: &Embedding) -> Option<Self> {
        Self::normalise(Term::of((model, values.len())), values.iter().map(|&value| value.into()))
    }

    fn normalise(space: Term, values: impl Iterator<Item = f64> + Clone) -> Option<Self> {
        let length = values.clone().map(|value| value * value).sum::<f64>().sqrt();
        let scale = UNIT / length;
        let scaled = values.map(|value| (value * scale).round() as i16);
        (length > 0.0).then(|| Self { space, values: scaled.collect() })
    }

    pub(super) fn dimensions(&self) -> usize {
        self.values.len()
    }

    /// `other` must be of the same space.
    #[inline]
    pub(super) fn cosine(&self, other: &Self) -> f32 {
        let pairs = self.values.iter().zip(&other.values);
        let product: i32 = pairs.map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
        (f64::from(product) / (UNIT * UNIT)) as f32
    }

    /// An upper bound on the quantisation error of a cosine with this vector. It follows from each
    /// value of both vectors having been rounded by at most a half.
    pub(super) fn rounding_error(&self) -> f32 {
        (((self.values.len() as f64).sqrt() + 1.0) / UNIT) as f32
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.values)
    }
}

/// The sum of some vectors of one space.
#[derive(Clone)]
pub(super) struct VectorSum {
    count: i64,
    values: Box<[i64]>,
}

impl VectorSum {
    /// An empty sum in the space of `like`.
    pub(super) fn zero(like: &UnitVector) -> Self {
        Self { count: 0, values: vec![0; like.dimensions()].into() }
    }

    pub(super) fn count(&self) -> usize {
        self.count as usize
    }

    /// Adds `vector` if `times` is 1, and subtracts it if `times` is -1.
    pub(super) fn add(&mut self, vector: &UnitVector, times: i64) {
        self.count += times;
        let pairs = self.values.iter_mut().zip(&vector.values);
        pairs.for_each(|(sum, &value)| *sum += times * i64::from(value));
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.values.iter_mut().zip(&other.values).for_each(|(sum, value)| *sum += value);
    }

    /// Mean centring: `vector - share * mean`, scaled to length 1 again. `None` if that is zero.
    pub(super) fn centre(&self, vector: &UnitVector, share: f32) -> Option<UnitVector> {
        let centred = |(&value, mean): (&i16, f64)| f64::from(value) - f64::from(share) * mean;
        UnitVector::normalise(vector.space, vector.values.iter().zip(self.mean()).map(centred))
    }

    /// The mean of the cosines between `vector` and each of the summed vectors.
    pub(super) fn mean_cosine(&self, vector: &UnitVector) -> f32 {
        let products = vector.values.iter().zip(self.mean()).map(|(&a, b)| f64::from(a) * b);
        (products.sum::<f64>() / (UNIT * UNIT)) as f32
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.values)
    }

    fn mean(&self) -> impl Iterator<Item = f64> + Clone {
        self.values.iter().map(|&sum| sum as f64 / self.count as f64)
    }
}

/// The signs of a vector's values, which is binary quantisation. The Hamming distance between the
/// signs of two vectors estimates the angle between them.
#[derive(Clone, Copy)]
pub(super) struct SignBits {
    pub(super) space: Term,
    words: [u64; Self::BITS / 64],
}

impl SignBits {
    /// A longer vector is folded to this size first, by adding up every 384th value.
    pub(super) const BITS: usize = 384;
    /// Stands in for a memory with no vector. It is in no vector's space.
    pub(super) const NONE: Self = Self { space: Term::NONE, words: [0; _] };

    pub(super) fn of(vector: &UnitVector) -> Self {
        let mut folded = [0_i32; Self::BITS];
        for values in vector.values.chunks(Self::BITS) {
            folded.iter_mut().zip(values).for_each(|(sum, &value)| *sum += i32::from(value));
        }
        let word =
            |sums: &[i32; 64]| sums.iter().fold(0, |bits, &sum| bits << 1 | u64::from(sum > 0));
        let words = std::array::from_fn(|at| word(&folded.as_chunks().0[at]));
        Self { space: vector.space, words }
    }

    #[inline]
    pub(super) fn hamming_distance(&self, other: &Self) -> u32 {
        self.words.iter().zip(other.words).map(|(ours, theirs)| (ours ^ theirs).count_ones()).sum()
    }
}
