//! Prefetching and vector instructions, without `unsafe`. Neither changes any result.

use std::hint::black_box;

/// Prefetches: does reads whose only purpose is to bring memory into the processor's cache.
///
/// Among many tenants, an index has left that cache by its next recall. The processor waits for many
/// cache misses at once in a loop that does nothing else, and for one after another in a loop that
/// uses each value.
pub(super) fn prefetch<T>(reads: impl Iterator<Item = T>) {
    reads.for_each(|value| drop(black_box(value)));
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
