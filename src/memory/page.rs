//! Listings, a page at a time, by keyset pagination: a cursor holds the sort key of the last entry.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Entry;
use super::limits::PAGE_ENTRIES;
use crate::error::{MemoryError, field};
use crate::store::backend::{Key, Timestamp};

/// Which entries a listing returns. The default is the first 100.
///
/// It deserializes from the optional keys `limit` and `after`, and ignores any other, so a web
/// framework can take it straight from a query string. A call that is given a limit out of range
/// answers [`MemoryError::PageLimit`], and one that is given the cursor of another kind of listing
/// answers [`MemoryError::Cursor`].
///
/// ```
/// use scoped_recall::{InMemory, Memory, Page, V0, scope};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let alice = Memory::<V0>::new(InMemory::new()).subtree(&scope!("acme/alice")).root();
/// alice.remember_all(["Likes tea", "Plays chess", "Lives in Porto"]).await?;
///
/// let first = alice.list(Page::new(2)).await?;
/// let second = alice.list(Page::new(2).after(first.next)).await?;
/// assert_eq!((first.entries.len(), second.entries.len(), second.next), (2, 1, None));
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[must_use]
pub struct Page {
    limit: usize,
    after: Option<Cursor>,
}

impl Page {
    /// The first `limit` entries, from 1 to 1,000.
    pub fn new(limit: usize) -> Self {
        Self { limit, after: None }
    }

    /// Continues from the [`next`](Listing::next) of an earlier listing. `None` is the beginning.
    pub fn after(self, cursor: impl Into<Option<Cursor>>) -> Self {
        Self { after: cursor.into(), ..self }
    }

    /// The checked limit, and the sort key to continue after. `read` extracts the variant that this
    /// listing uses, so the cursor of another kind of listing is an error.
    pub(super) fn open<T>(
        self,
        read: fn(SortKey) -> Option<T>,
    ) -> Result<(u32, Option<T>), MemoryError> {
        let Self { limit, after } = self;
        if !(1..=PAGE_ENTRIES).contains(&limit) {
            return Err(MemoryError::PageLimit { requested: limit, limit: PAGE_ENTRIES });
        }
        let read = |cursor: Cursor| {
            read(cursor.0).ok_or_else(|| MemoryError::Cursor { cursor: cursor.to_string() })
        };
        Ok((limit as u32, after.map(read).transpose()?))
    }
}

impl Default for Page {
    fn default() -> Self {
        Self::new(100)
    }
}

/// One page of memories, scopes, conversations or documents.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Listing<T = Entry> {
    /// What the page holds.
    pub entries: Vec<T>,
    /// Where the next page begins. `None` on the last one.
    pub next: Option<Cursor>,
}

impl<T> Listing<T> {
    /// The first `limit` of `found`. Ask the store for one more, which tells if there is a next page.
    pub(super) fn first(limit: u32, found: Vec<(SortKey, T)>) -> Self {
        let limit = limit as usize;
        let next = (found.len() > limit).then(|| found[limit - 1].0.into());
        Self { entries: found.into_iter().take(limit).map(|(_, entry)| entry).collect(), next }
    }
}

/// A place in a listing. As a string it is safe in a URL, and gives no access by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cursor(SortKey);

/// What a listing is sorted by. Each kind of listing has its own variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum SortKey {
    Position(u64),
    Episode(Timestamp, u64),
    Scope(Key),
}

impl SortKey {
    pub(super) fn position(self) -> Option<u64> {
        if let Self::Position(position) = self { Some(position) } else { None }
    }

    pub(super) fn episode(self) -> Option<(Timestamp, u64)> {
        if let Self::Episode(time, position) = self { Some((time, position)) } else { None }
    }

    pub(super) fn scope(self) -> Option<Key> {
        if let Self::Scope(key) = self { Some(key) } else { None }
    }

    fn parse(text: &str) -> Option<Self> {
        // A position fits a signed column.
        let position = |text: &str| text.parse::<i64>().ok()?.try_into().ok();
        if let Some(hex) = text.strip_prefix('s') {
            let (high, low) = hex.split_at_checked(32).filter(|(_, low)| low.len() == 32)?;
            let half = |hex| u128::from_str_radix(hex, 16).ok().map(u128::to_be_bytes);
            let bytes = [half(high)?, half(low)?].as_flattened().try_into().ok()?;
            return Some(Self::Scope(Key::from_bytes(bytes)));
        }
        match text.split_once('_') {
            Some((time, rest)) => {
                Some(Self::Episode(Timestamp::from_micros(time.parse().ok()?), position(rest)?))
            }
            None => position(text).map(Self::Position),
        }
    }
}

impl From<SortKey> for Cursor {
    fn from(key: SortKey) -> Self {
        Self(key)
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            SortKey::Position(position) => position.fmt(f),
            SortKey::Episode(time, position) => write!(f, "{}_{position}", time.as_micros()),
            SortKey::Scope(key) => {
                f.write_str("s")?;
                key.as_bytes().iter().try_for_each(|byte| write!(f, "{byte:02x}"))
            }
        }
    }
}

impl FromStr for Cursor {
    type Err = MemoryError;

    fn from_str(cursor: &str) -> Result<Self, MemoryError> {
        SortKey::parse(cursor)
            .map(Self)
            .ok_or_else(|| MemoryError::Cursor { cursor: field(cursor) })
    }
}

impl Serialize for Cursor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Cursor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A web framework sends this error to the client.
        let refuse = |error: MemoryError| de::Error::custom(error.client_message());
        String::deserialize(deserializer)?.parse().map_err(refuse)
    }
}
