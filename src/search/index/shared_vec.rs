//! A list whose clones share what neither has changed.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

/// A clone copies one pointer for each chunk of this many items, and a change copies one chunk.
const CHUNK: usize = 512;

/// A list in copy-on-write chunks, of which all but the last are full.
#[derive(Clone)]
pub(in crate::search) struct SharedVec<T>(Vec<Arc<[T]>>);

impl<T> SharedVec<T> {
    pub(super) fn new() -> Self {
        Self(Vec::new())
    }

    pub(in crate::search) fn len(&self) -> usize {
        self.0.last().map_or(0, |last| (self.0.len() - 1) * CHUNK + last.len())
    }

    pub(in crate::search) fn chunks(&self) -> impl Iterator<Item = &[T]> {
        self.0.iter().map(|chunk| &**chunk)
    }

    pub(in crate::search) fn iter(&self) -> impl Iterator<Item = &T> {
        self.chunks().flatten()
    }

    pub(super) fn bytes(&self) -> usize {
        self.len() * size_of::<T>() + self.0.capacity() * size_of::<Arc<[T]>>()
    }
}

impl<T: Clone> Extend<T> for SharedVec<T> {
    /// Copies the last chunk, so add many items at once.
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        let mut items = items.into_iter().peekable();
        while items.peek().is_some() {
            let unfilled = self.0.pop_if(|last| last.len() < CHUNK);
            let old = unfilled.iter().flat_map(|chunk| chunk.iter().cloned());
            self.0.push(old.chain(&mut items).take(CHUNK).collect());
        }
    }
}

impl<T> Index<usize> for SharedVec<T> {
    type Output = T;

    fn index(&self, at: usize) -> &T {
        &self.0[at / CHUNK][at % CHUNK]
    }
}

impl<T: Clone> IndexMut<usize> for SharedVec<T> {
    fn index_mut(&mut self, at: usize) -> &mut T {
        &mut Arc::make_mut(&mut self.0[at / CHUNK])[at % CHUNK]
    }
}
