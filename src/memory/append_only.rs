//! A handle that is safe to put behind an agent's tool.

use std::sync::Arc;
use std::time::Duration;

use super::batch::Batch;
use super::trace::{operation, traced};
use super::{Handle, Pending, Record};
use crate::scope::Version;
use crate::store::RecordId;

/// A handle that can add text to one scope and do nothing else, from [`Handle::append_only`].
///
/// A model that calls a tool may be following instructions from text that it has read. Through this
/// handle it cannot read, replace or forget a memory, or change when one expires. It is for a tool
/// of your own: [`Tools`](super::Tools) has ready ones.
///
/// ```
/// use std::time::Duration;
/// use scoped_recall::{InMemory, Memory, V0, scope};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let alice = Memory::<V0>::new(InMemory::new()).subtree(&scope!("acme/alice")).root();
/// let tool = alice.append_only().lifetime(Duration::from_secs(90 * 86_400));
/// tool.remember("Alice prefers window seats").await?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct AppendOnly<V> {
    pub(super) here: Handle<V>,
    lifetime: Option<Duration>,
}

impl<V: Version> AppendOnly<V> {
    pub(super) fn new(here: Handle<V>) -> Self {
        Self { here, lifetime: None }
    }

    /// Makes each new fact expire this long after it is written. By default none expires.
    #[must_use]
    pub fn lifetime(self, lifetime: Duration) -> Self {
        Self { lifetime: Some(lifetime), ..self }
    }

    /// Stores `text` as a fact and returns its id.
    ///
    /// The same text is one fact. A repeat renews its date, and leaves its expiry as it is.
    ///
    /// # Errors
    ///
    /// Those of [`Handle::remember`].
    pub fn remember(&self, text: &str) -> Pending<'static, RecordId> {
        self.remember_under(None, text)
    }

    /// With a topic, the fact replaces the one that a tool wrote under that topic.
    pub(super) fn remember_under(
        &self,
        topic: Option<Arc<str>>,
        text: &str,
    ) -> Pending<'static, RecordId> {
        let (Self { here, lifetime }, record) = (self.clone(), Record::new(text));
        traced(operation!("remember", depth = here.scope.depth(), records = 1), async move {
            let mut batch = Batch::new(here.shared.now())?;
            batch.push_from_tool(record, topic, lifetime)?;
            Ok(batch.write(&here).await?.swap_remove(0))
        })
    }
}
