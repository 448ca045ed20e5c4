//! What to recall.

use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;
use std::time::SystemTime;

use crate::contribution::Passage;
use crate::kind::MemoryKind;
use crate::memory::{History, MemoryError, limits};
use crate::scope::Path;
use crate::search::{self, Clock, Hit, Index, Language, Meaning, Search};
use crate::store::backend::{Embedding, Timestamp};

/// Ranking leaves the executor if the query has more bytes than the first of these, or if it must
/// read more memories one by one than the second. Either takes about a tenth of a millisecond.
const INLINE_QUERY_BYTES: usize = 2048;
const INLINE_MEMORIES: usize = 2048;

type Filter = dyn Fn(&Passage) -> bool + Send + Sync;

/// What to recall: text, and optionally a limit, a range of time, a filter or a vector.
///
/// A plain string is a query too.
///
/// ```
/// use scoped_recall::{InMemory, Memory, Query, Record, V0, scope};
/// use serde_json::json;
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let support = Memory::<V0>::new(InMemory::new()).at(&scope!("acme/support"));
/// support.remember(Record::new("The printer jams").metadata(json!({ "open": false }))).await?;
/// support.remember(Record::new("The printer is offline").metadata(json!({ "open": true }))).await?;
///
/// let open = Query::new("printer")
///     .limit(1)
///     .filter(|passage| passage.metadata().is_some_and(|json| json["open"] == true));
/// let recall = support.recall(open).await?;
/// assert_eq!(recall.passages()[0].text().expose(), "The printer is offline");
/// # Ok(()) }
/// ```
#[derive(Clone)]
#[must_use = "a query does nothing until it is given to `recall`"]
pub struct Query {
    text: String,
    limit: usize,
    between: Option<Range<Timestamp>>,
    excluded: Vec<Excluded>,
    utc_offset_seconds: i32,
    filter: Option<Arc<Filter>>,
    vector: Option<Embedding>,
    min_cosine: Option<f32>,
}

/// The messages of a history.
#[derive(Clone)]
struct Excluded {
    owner: Path,
    /// The conversation, and their orders in it. `None` for an empty history.
    span: Option<(Arc<str>, RangeInclusive<u64>)>,
}

impl Excluded {
    fn contains(&self, hit: Hit<'_>, passage: impl Fn(Hit<'_>) -> Passage) -> bool {
        let Some((conversation, orders)) = &self.span else { return false };
        hit.entry.kind == MemoryKind::Message
            && hit.entry.episode.as_ref() == Some(conversation)
            && hit.entry.order.is_some_and(|order| orders.contains(&order))
            && passage(hit).text().owner() == Some(&self.owner)
    }
}

impl Query {
    /// A query for the ten best matches of `text`, which may be up to 1 MiB long.
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            limit: 10,
            between: None,
            excluded: Vec::new(),
            utc_offset_seconds: 0,
            filter: None,
            vector: None,
            min_cosine: None,
        }
    }

    /// Recalls at most this many memories.
    pub fn limit(mut self, limit: usize) -> Self {
        self.limit = limit;
        self
    }

    /// Leaves out the messages of `history`, which the model is shown anyway.
    ///
    /// The conversation's earlier messages can still be recalled. Each call adds to the last.
    /// The recall is refused if the history was read in a scope that it cannot see, which catches
    /// a history that was cached under the wrong key.
    ///
    /// ```
    /// use scoped_recall::{Budget, InMemory, Memory, Message, Query, V0, scope};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let alice = Memory::<V0>::new(InMemory::new()).at(&scope!("acme/alice"));
    /// alice.conversation("may").append([Message::user("I moved to Porto")]).await?;
    /// let chat = alice.conversation("june");
    /// chat.append([Message::user("Is Porto rainy?")]).await?;
    ///
    /// let history = chat.history(Budget::bytes(4_000)).await?;
    /// let recall = alice.recall(Query::new("Porto").excluding(&history)).await?;
    /// let [passage] = recall.passages() else { panic!("June's question is in the history") };
    /// assert_eq!(passage.text().expose(), "I moved to Porto");
    /// # Ok(()) }
    /// ```
    pub fn excluding(mut self, history: &History) -> Self {
        let span = history.span().map(|(conversation, orders)| (conversation.clone(), orders));
        self.excluded.push(Excluded { owner: history.owner().clone(), span });
        self
    }

    /// Recalls only what was recorded at `from` or later, and before `to`.
    ///
    /// With blank text and no vector, the query recalls the newest memories of that time, newest
    /// first and with no scores.
    ///
    /// ```
    /// use std::time::{Duration, SystemTime};
    /// use scoped_recall::{InMemory, Memory, Query, Record, V0, scope};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let alice = Memory::<V0>::new(InMemory::new()).at(&scope!("acme/alice"));
    /// let days_ago = |days: u64| SystemTime::now() - Duration::from_secs(days * 86_400);
    /// alice.remember(Record::new("Moved to Porto").recorded_at(days_ago(90))).await?;
    /// alice.remember(Record::new("Adopted a kitten").recorded_at(days_ago(2))).await?;
    ///
    /// let news = alice.recall(Query::new("").between(days_ago(7), days_ago(0))).await?;
    /// let [passage] = news.passages() else { panic!("the move is too long ago") };
    /// assert_eq!(passage.text().expose(), "Adopted a kitten");
    /// # Ok(()) }
    /// ```
    pub fn between(mut self, from: impl Into<SystemTime>, to: impl Into<SystemTime>) -> Self {
        self.between = Some(Timestamp::clamped(from.into())..Timestamp::clamped(to.into()));
        self
    }

    /// Reads "yesterday" and "8 May" in the time zone that is so many `seconds` east of UTC.
    ///
    /// The default is UTC. The present is that of the memory's clock.
    pub fn utc_offset_seconds(mut self, seconds: i32) -> Self {
        self.utc_offset_seconds = seconds;
        self
    }

    /// Recalls only what `filter` accepts, and what any earlier filter accepts too.
    ///
    /// It is applied before the limit, and changes no score. It is shown visible memories only, in
    /// no fixed order and perhaps twice, and not those that cannot be among the best.
    pub fn filter(mut self, filter: impl Fn(&Passage) -> bool + Send + Sync + 'static) -> Self {
        self.filter = Some(match self.filter {
            Some(earlier) => Arc::new(move |passage| earlier(passage) && filter(passage)),
            None => Arc::new(filter),
        });
        self
    }

    /// Gives the query's vector, so that the [`Embedder`](super::Embedder) is not asked for one.
    ///
    /// It is compared only with vectors of the same `model` and size.
    pub fn vector(mut self, model: impl AsRef<str>, values: impl Into<Box<[f32]>>) -> Self {
        self.vector = Some(Embedding { model: model.as_ref().into(), values: values.into() });
        self
    }

    /// Lets a vector find a memory only at this cosine or above. Keywords still find the others.
    ///
    /// Without it, a query with a vector recalls the closest memories however far they are.
    pub fn min_cosine(mut self, cosine: f32) -> Self {
        self.min_cosine = Some(cosine);
        self
    }

    /// Checks the query for a recall in the scope `reader`.
    pub(super) fn check(&self, reader: &Path) -> Result<(), MemoryError> {
        for excluded in &self.excluded {
            excluded.owner.require_text_visible_at(reader)?;
        }
        if self.text.len() > limits::TEXT_BYTES {
            return Err(MemoryError::QueryTooLong {
                bytes: self.text.len(),
                limit: limits::TEXT_BYTES,
            });
        }
        if let Some(vector) = &self.vector {
            limits::check_vector(&vector.values).map_err(MemoryError::QueryVector)?;
        }
        Ok(())
    }

    pub(super) fn result_limit(&self) -> usize {
        self.limit
    }

    /// `None` if the query has a vector already, or is blank or small talk.
    pub(super) fn text_to_embed(&self, language: Language) -> Option<&str> {
        let is_worth_it = || {
            // Small talk is short, and a long text must not be analysed on the executor.
            let text = self.text.trim();
            text.len() > INLINE_QUERY_BYTES || !search::is_small_talk(text, language)
        };
        (self.vector.is_none() && is_worth_it()).then_some(&self.text)
    }

    /// Whether [`run`](Self::run) should leave the executor. An application's filter may be slow.
    pub(super) fn is_heavy(&self, embedded: bool, memories: usize) -> bool {
        let has_vector = embedded || self.vector.is_some();
        let reads_each = || {
            has_vector
                || self.between.is_some()
                || self.limit > INLINE_MEMORIES
                || search::needs_a_full_pass(&self.text)
        };
        self.filter.is_some()
            || self.text.len() > INLINE_QUERY_BYTES
            || (memories > INLINE_MEMORIES && reads_each())
    }

    /// The answer among the `visible` indexes, which come nearest first, each with its distance.
    /// `embedded` is the embedder's vector of the text.
    pub(super) fn run(
        &self,
        embedded: Option<Embedding>,
        visible: &[(&Index, usize)],
        now: Timestamp,
        passage: impl Fn(Hit<'_>) -> Passage,
    ) -> Vec<Passage> {
        let accept = |hit: Hit<'_>| {
            self.between.as_ref().is_none_or(|range| range.contains(&hit.entry.recorded_at))
                && !self.excluded.iter().any(|excluded| excluded.contains(hit, &passage))
                && self.filter.as_ref().is_none_or(|filter| filter(&passage(hit)))
        };
        let vector = self.vector.as_ref().or(embedded.as_ref());
        let hits = match &self.between {
            Some(range) if vector.is_none() && self.text.trim().is_empty() => {
                search::newest_between(visible, range, self.limit, accept)
            }
            _ => Search {
                text: &self.text,
                meaning: vector.and_then(|vector| Meaning::new(vector, self.min_cosine)),
                clock: Clock::new(now, self.utc_offset_seconds),
                limit: self.limit,
                is_selective: self.filter.is_some() || self.between.is_some(),
            }
            .run(visible, &accept),
        };
        hits.into_iter().map(&passage).collect()
    }
}

impl From<&str> for Query {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<&String> for Query {
    fn from(text: &String) -> Self {
        Self::new(text)
    }
}

impl From<String> for Query {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl fmt::Debug for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Query")
            .field("text", &format_args!("<{} bytes>", self.text.len()))
            .field("limit", &self.limit)
            .finish_non_exhaustive()
    }
}
