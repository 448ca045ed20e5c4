//! Ways to keep the processor busy. None changes any result.

use std::hint::black_box;

/// The most items that [`places_where`] takes.
pub(super) const BLOCK: usize = u32::BITS as usize;
const CACHE_LINE_BYTES: usize = 64;
/// The processor itself fetches ahead in a longer list.
const MOST_LINES: usize = 96;

/// Does reads that only bring memory into the processor's cache.
///
/// Among many tenants, an index has left that cache by its next recall, and waiting for it is most
/// of the time. Misses overlap in a loop that does nothing else, and queue up in one that does.
pub(super) fn preload<T>(reads: impl Iterator<Item = T>) {
    reads.for_each(|value| drop(black_box(value)));
}

/// [`preload`]s the start of `list`.
pub(super) fn preload_list<T: Copy>(list: &[T]) {
    preload(list.iter().copied().step_by(CACHE_LINE_BYTES / size_of::<T>()).take(MOST_LINES));
}

/// Runs `work` with the widest vector instructions that this processor has. That applies to what
/// is inlined here, so mark the closure `#[inline(always)]`.
pub(super) fn with_simd(work: impl FnMut()) {
    struct Work<F>(F);

    // pulp takes a closure too, but calls it through a shim that is not inlined.
    impl<F: FnMut()> pulp::WithSimd for Work<F> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: pulp::Simd>(mut self, _: S) {
            (self.0)();
        }
    }

    pulp::Arch::new().dispatch(Work(work));
}

/// The places of the items of `block` that pass `test`. It sets a bit for each, which compiles to
/// vector instructions, where a filter would take a branch that cannot be predicted.
#[inline(always)]
pub(super) fn places_where<T>(
    block: &[T],
    test: impl Fn(&T) -> bool,
) -> impl Iterator<Item = usize> {
    let mut bits = 0;
    for (at, item) in block.iter().enumerate() {
        bits |= u32::from(test(item)) << at;
    }
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}
