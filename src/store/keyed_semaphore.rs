//! One fair semaphore for each key that is in use.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::backend::Key;

pub(super) struct KeyedSemaphore {
    pub(super) permits: u32,
    semaphores: Mutex<HashMap<Key, Weak<Semaphore>>>,
}

impl KeyedSemaphore {
    pub(super) fn new(permits: u32) -> Self {
        Self { permits, semaphores: Mutex::default() }
    }

    pub(super) async fn acquire(&self, key: Key, permits: u32) -> OwnedSemaphorePermit {
        acquire(self.semaphore(key), permits).await
    }

    /// Gives `key` a new semaphore, whoever holds the present one.
    #[cfg(feature = "sqlite")]
    pub(super) fn reset(&self, key: Key) {
        self.semaphores.lock().unwrap_or_else(PoisonError::into_inner).remove(&key);
    }

    fn semaphore(&self, key: Key) -> Arc<Semaphore> {
        let mut semaphores = self.semaphores.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(semaphore) = semaphores.get(&key).and_then(Weak::upgrade) {
            return semaphore;
        }
        // Unused keys are dropped when the map would otherwise have to grow.
        if semaphores.len() == semaphores.capacity() {
            semaphores.retain(|_, semaphore| semaphore.strong_count() > 0);
            let in_use = semaphores.len();
            semaphores.reserve(in_use);
        }
        let semaphore = Arc::new(Semaphore::new(self.permits as usize));
        semaphores.insert(key, Arc::downgrade(&semaphore));
        semaphore
    }
}

pub(super) async fn acquire(semaphore: Arc<Semaphore>, permits: u32) -> OwnedSemaphorePermit {
    semaphore.acquire_many_owned(permits).await.expect("the semaphore is never closed")
}
