//! Prefetching and vector instructions, without `unsafe`. Neither changes any result.

use std::hint::black_box;

/// Prefetches: does reads whose only purpose is to bring memory into the processor's cache.
///
/// With many tenants, an index is usually evicted from that cache between two of its recalls. A loop
/// that only reads lets the processor overlap its cache misses (memory-level parallelism). A loop
/// that also works on each value would wait for them one at a time.
pub(super) fn prefetch<T>(reads: impl Iterator<Item = T>) {
    reads.for_each(|value| drop(black_box(value)));
}

/// Runs `work` with the widest SIMD instructions that this processor has. Only code that is inlined
/// into this call is compiled with them, so mark the closure `#[inline(always)]`.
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
