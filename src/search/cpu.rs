//! Two ways to keep the processor busy. Neither changes any result.

use std::hint::black_box;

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
