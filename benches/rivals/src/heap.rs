//! Counts what the allocator holds, while a measurement is running.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize};

/// Counting makes threads contend, so it is off while anything is timed.
static IS_ON: AtomicBool = AtomicBool::new(false);
static CHANGE: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);

/// Bytes on all threads, above what was held at the start.
pub(crate) struct Heap {
    pub(crate) change: isize,
    pub(crate) peak: isize,
}

pub(crate) fn measure<T>(work: impl FnOnce() -> T) -> (T, Heap) {
    CHANGE.store(0, Relaxed);
    PEAK.store(0, Relaxed);
    IS_ON.store(true, Relaxed);
    let answer = work();
    IS_ON.store(false, Relaxed);
    (answer, Heap { change: CHANGE.load(Relaxed), peak: PEAK.load(Relaxed) })
}

fn count(sign: isize, size: usize) {
    if IS_ON.load(Relaxed) {
        // With the header and the rounding of glibc's allocator.
        let bytes = sign * (size + 8).next_multiple_of(16).max(32).cast_signed();
        PEAK.fetch_max(CHANGE.fetch_add(bytes, Relaxed) + bytes, Relaxed);
    }
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes unchanged to the system's allocator, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(1, layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(1, layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(-1, layout.size());
        count(1, size);
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-1, layout.size());
        unsafe { System.dealloc(block, layout) }
    }
}
