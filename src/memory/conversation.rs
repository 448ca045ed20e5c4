//! The `Conversation` type.

use std::fmt;
use std::time::Duration;

use super::batch::Batch;
use super::shared::expiry;
use super::trace::{operation, traced};
use super::{Handle, History, Pending, Record, episode, limits, tools};
use crate::chat::{Budget, Message};
use crate::error::{MemoryError, RecordError};
use crate::kind::MemoryKind;
use crate::scope::Version;
use crate::store::RecordId;
use crate::store::backend::{Detail, Episode, Role};

/// The messages of one conversation, from [`Handle::conversation`].
///
/// A recall in its scope or below finds what the user and the model said, and never a tool's call
/// or result. [`standing`](Handle::standing) shows none of it.
///
/// ```
/// use scoped_recall::{Budget, InMemory, Memory, Message, V0, scope};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let alice = Memory::<V0>::new(InMemory::new()).subtree(&scope!("acme/alice")).root();
/// let monday = alice.conversation("monday");
/// monday.append([Message::user("My kettle leaks"), Message::assistant("Which model?")]).await?;
///
/// assert_eq!(monday.history(Budget::bytes(16_000)).await?.len(), 2);
/// assert_eq!(alice.recall("the kettle").await?.passages()[0].episode(), Some("monday"));
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Conversation<V> {
    here: Handle<V>,
    episode: Episode,
    lifetime: Option<Duration>,
}

impl<V: Version> Conversation<V> {
    pub(super) fn new(here: Handle<V>, name: &str) -> Self {
        let episode = Episode { kind: MemoryKind::Message, name: name.into() };
        Self { here, episode, lifetime: None }
    }

    /// Makes the messages that are appended through this value expire that long afterwards.
    #[must_use]
    pub fn lifetime(self, lifetime: Duration) -> Self {
        Self { lifetime: Some(lifetime), ..self }
    }

    /// Adds `messages` at the end, all or none, and returns their ids.
    ///
    /// Append a whole turn at once, when it has finished: the messages of one call stay together,
    /// whatever else is appended meanwhile. A result of the [`search`](super::Tools::search) tool is
    /// stored as a fixed placeholder, or a memory that was erased would live on in this history.
    ///
    /// # Errors
    ///
    /// [`MemoryError::Record`] unless the conversation's name has 1 to 512 bytes,
    /// [`MemoryError::Batch`] if a message's text or calls exceed 1 MiB,
    /// [`ContractError::ForeignText`](crate::ContractError::ForeignText) if a message comes from
    /// the history of a scope that does not cover this one, or the failure of the store.
    pub fn append(
        &self,
        messages: impl IntoIterator<Item = Message>,
    ) -> Pending<'static, Vec<RecordId>> {
        let (this, messages) = (self.clone(), Vec::from_iter(messages));
        let span = operation!("append", depth = self.here.scope.depth(), records = messages.len());
        traced(span, async move {
            limits::check_name("conversation's name", &this.episode.name)?;
            let mut batch = Batch::new(this.here.shared.now())?;
            for (index, message) in messages.iter().enumerate() {
                if let Some(owner) = message.owner() {
                    owner.require_text_visible_at(this.here.scope.erased())?;
                }
                let pushed = this.push(&mut batch, message);
                pushed.map_err(|cause| MemoryError::Batch { index, cause })?;
            }
            batch.write(&this.here).await
        })
    }

    /// The latest whole turns that fit in `budget`, oldest first. A turn begins with the user.
    ///
    /// Once the conversation has outgrown the budget, the history's start moves in steps and not
    /// with every turn, so that a provider's prompt cache survives most turns. The history then
    /// takes at least half of the budget, if whole turns can. It is empty if the last turn alone is
    /// too large. What it reads is bounded by the budget, however long the conversation is.
    ///
    /// # Errors
    ///
    /// [`MemoryError::Record`] unless the conversation's name has 1 to 512 bytes, so that a bad name
    /// fails before the model is called. Or the failure of the store.
    pub fn history<'a>(
        &self,
        budget: Budget<impl Fn(&str) -> usize + Send + 'a>,
    ) -> Pending<'a, History> {
        let span = operation!("history", depth = self.here.scope.depth());
        traced(span, History::read(self.here.clone(), self.episode.clone(), budget))
    }

    /// Removes every message, and counts them. Facts that were promoted from them stay.
    ///
    /// # Errors
    ///
    /// The failure of the store.
    pub fn forget(&self) -> Pending<'static, u64> {
        let span = operation!("forget_conversation", depth = self.here.scope.depth());
        traced(span, episode::forget(self.here.clone(), self.episode.clone()))
    }

    fn push(&self, batch: &mut Batch, message: &Message) -> Result<(), RecordError> {
        let (role, text, tools) = message.to_stored();
        let text = if role == Role::Tool { tools::for_history(text) } else { text };
        if let Some(tools) = &tools {
            limits::check_tools(tools)?;
        }
        let expires_at = expiry(batch.now, self.lifetime);
        let row = batch.push_any(Record::new(text).episode(&self.episode.name))?;
        row.expires_at = expires_at;
        row.detail = Detail::Message {
            conversation: self.episode.name.clone(),
            order: 0,
            role,
            tools: tools.map(Into::into),
        };
        Ok(())
    }
}

/// Leaves out the name, which a user may have chosen.
impl<V> fmt::Debug for Conversation<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Conversation").field("scope", &self.here.scope).finish_non_exhaustive()
    }
}
