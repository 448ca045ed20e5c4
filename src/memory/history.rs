//! The end of a conversation, cut to a budget.

use std::fmt;
use std::ops::{Deref, RangeInclusive};
use std::sync::Arc;

use super::{Handle, limits};
use crate::chat::{Budget, Message, Role, messages::HasMessages};
use crate::error::MemoryError;
use crate::scope::Path;
use crate::store::StoreError;
use crate::store::backend::{Detail, Episode, Range, Row, Scan};

/// The latest turns of a conversation, oldest first, from
/// [`Conversation::history`](super::Conversation::history). It dereferences to `[Message]`.
///
/// Give it to a request, and to [`Query::excluding`](super::Query::excluding) so that a recall does
/// not repeat what the model already sees. It is a copy that no erase reaches, so read it anew for
/// each turn.
#[derive(Clone)]
pub struct History {
    messages: Vec<Message>,
    owner: Path,
    conversation: Arc<str>,
    /// Of the first message and the last.
    orders: Option<RangeInclusive<u64>>,
}

impl HasMessages for History {
    fn messages_and_owner(&self) -> (&[Message], Option<&Path>) {
        (&self.messages, Some(&self.owner))
    }
}

impl History {
    /// The scope that it was read at.
    pub(crate) fn owner(&self) -> &Path {
        &self.owner
    }

    /// Where its messages are stored: the conversation, and their orders there.
    pub(crate) fn span(&self) -> Option<(&Arc<str>, RangeInclusive<u64>)> {
        Some((&self.conversation, self.orders.clone()?))
    }

    pub(super) async fn read<V>(
        here: Handle<V>,
        episode: Episode,
        budget: Budget<impl Fn(&str) -> usize>,
    ) -> Result<Self, MemoryError> {
        limits::check_name("conversation's name", &episode.name)?;
        let Handle { shared, scope, address } = here;
        let (limit, live_at) = (budget.limit(), Some(shared.now()));
        let rows = limit.saturating_add(1).min(limits::PAGE_ENTRIES) as u32;
        let mut bytes = (limit as u64).saturating_add(1);
        let mut fitting: Vec<Fitting> = Vec::new();
        let start = 'read: loop {
            let before = fitting.last().map(|earliest| earliest.order);
            let range = Range::Latest { episode: episode.clone(), before };
            bytes = bytes.min(limits::PAGE_BYTES);
            let scan = Scan { range, live_at, vectors: false, rows, bytes };
            let page = shared.store.scan(&address, scan).await?;
            for row in &page.rows {
                let (order, message) = message(row, scope.erased())?;
                let later = fitting.last().map_or(0, |later| later.size_from_here);
                let size_from_here = later.saturating_add(budget.cost(&message));
                if size_from_here > limit {
                    break 'read choose_start(&fitting, limit);
                }
                fitting.push(Fitting { message, order, size_from_here });
            }
            if !page.more {
                // The whole conversation fits.
                break 0;
            }
            // A token stands for several bytes, so the first page can fall short of the budget.
            bytes *= 4;
        };
        fitting.retain(|kept| kept.order >= start);
        let orders = fitting.last().zip(fitting.first()).map(|(a, b)| a.order..=b.order);
        let messages = fitting.into_iter().rev().map(|kept| kept.message).collect();
        let owner = scope.erased().clone();
        Ok(Self { messages, owner, conversation: episode.name, orders })
    }
}

/// A message that fits in the budget together with all later ones.
struct Fitting {
    message: Message,
    order: u64,
    size_from_here: usize,
}

fn message(row: &Row, owner: &Path) -> Result<(u64, Message), StoreError> {
    let Detail::Message { order, role, tools, .. } = &row.detail else {
        return Err(StoreError::Damaged(
            "a conversation holds something other than messages".into(),
        ));
    };
    let message = Message::from_stored(*role, &row.text, tools.as_deref(), owner);
    // The parser's own message could quote the calls.
    let damaged = |_| StoreError::Damaged("a message's tool calls cannot be read".into());
    Ok((*order, message.map_err(damaged)?))
}

/// The order at which a history begins, when `fitting`, latest first, is not the whole conversation.
///
/// The start should rarely move, because each move invalidates the provider's prompt cache. Any turn
/// is acceptable from which the history fills at least half of the budget. Those turns form a window
/// that slides along as the conversation grows.
///
/// Of the orders in that window, this takes the roundest: the one that the highest power of two
/// divides. The history begins with the first turn at or after it. That order stays the same until
/// it leaves the window or a rounder one enters. It needs no state, so every process agrees on it.
///
/// If no whole turn fits, the result is `u64::MAX`, which leaves the history empty.
fn choose_start(fitting: &[Fitting], limit: usize) -> u64 {
    let turns = turn_starts(fitting);
    let Some(earliest) = turns.last() else {
        return u64::MAX;
    };
    let latest = turns.iter().find(|turn| turn.size_from_here >= limit / 2).unwrap_or(earliest);
    let mark = roundest(earliest.order, latest.order);
    turns.iter().rfind(|turn| turn.order >= mark).unwrap_or(latest).order
}

/// The user's messages, latest first, but for any that stands between a tool's call and its result.
fn turn_starts(fitting: &[Fitting]) -> Vec<&Fitting> {
    let (mut starts, mut result_awaits_call) = (Vec::new(), false);
    for next in fitting {
        match next.message.speaker() {
            Role::Tool => result_awaits_call = true,
            Role::Assistant => result_awaits_call = false,
            Role::User if result_awaits_call => {}
            Role::User => starts.push(next),
        }
    }
    starts
}

/// The number from `low` to `high` with the most trailing zero bits. `low` is above 0.
///
/// At the highest bit where `low - 1` and `high` differ, `high` has the 1. So `high` with all lower
/// bits cleared is still above `low - 1`, and clearing that bit too would leave the range.
fn roundest(low: u64, high: u64) -> u64 {
    let highest_differing_bit = ((low - 1) ^ high).ilog2();
    high >> highest_differing_bit << highest_differing_bit
}

impl Deref for History {
    type Target = [Message];

    fn deref(&self) -> &[Message] {
        &self.messages
    }
}

impl<'a> IntoIterator for &'a History {
    type Item = &'a Message;
    type IntoIter = std::slice::Iter<'a, Message>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl IntoIterator for History {
    type Item = Message;
    type IntoIter = std::vec::IntoIter<Message>;

    fn into_iter(self) -> Self::IntoIter {
        self.messages.into_iter()
    }
}

impl fmt::Debug for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("History").field(&self.messages).finish()
    }
}
