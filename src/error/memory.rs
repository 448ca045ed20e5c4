//! Why an operation on memory failed. No error holds a memory's text or id, or a query.

use super::StoreError;
use super::{ContractError, ErrorKind, Shown};

/// Why an operation on a [`Memory`](crate::Memory), or on anything made from one, failed.
///
/// ```
/// use scoped_recall::{ErrorKind, InMemory, Memory, Page, V0, scope};
///
/// # #[tokio::main] async fn main() {
/// let acme = Memory::<V0>::new(InMemory::new()).at(&scope!("acme"));
/// assert_eq!(acme.list(Page::new(0)).await.unwrap_err().kind(), ErrorKind::InvalidInput);
/// # }
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MemoryError {
    /// A scope is malformed or out of reach, or a text belongs to another scope.
    #[error(transparent)]
    Contract(#[from] ContractError),
    /// The store could not answer.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// A record breaks a rule.
    #[error(transparent)]
    Record(#[from] RecordError),
    /// One record of a batch breaks a rule, so none was written.
    #[error("no record of the batch was written, because of the one at index {index}: {cause}")]
    #[non_exhaustive]
    Batch {
        /// Its place in the batch, from 0.
        index: usize,
        /// The rule.
        cause: RecordError,
    },
    /// A line of an import is wrong, so nothing was imported.
    #[error("nothing was imported, because of line {line}: {cause}")]
    #[non_exhaustive]
    Import {
        /// Its number, from 1.
        line: u64,
        /// What is wrong with it.
        cause: ImportError,
    },
    /// The reader of an import or the writer of an export failed.
    #[error("the JSON Lines could not be read or written")]
    Io(#[source] std::io::Error),
    /// A page's limit is 0, or above 1,000.
    #[error(
        "a page has 1 to {limit} entries, and {requested} were asked for; fix: ask for a number in \
         that range, and follow `next`"
    )]
    #[non_exhaustive]
    PageLimit {
        /// How many were asked for.
        requested: usize,
        /// The most that is accepted.
        limit: usize,
    },
    /// A string is not a [`Cursor`](crate::Cursor), or a cursor comes from another kind of listing.
    #[error("{} is not a cursor of this listing; fix: pass on the `next` of a listing unchanged", Shown::new(.cursor))]
    #[non_exhaustive]
    Cursor {
        /// The string.
        cursor: String,
    },
    /// The memory to promote is not in the scope, has expired, or is one that no recall shows.
    #[error("the scope has no such memory to promote; fix: name the scope that it was written in")]
    NothingToPromote,
    /// A subtree cannot be moved there.
    #[error(transparent)]
    Rename(#[from] RenameError),
    /// A promotion does not go upward.
    #[error(
        "a memory is promoted only to an ancestor, and {} is not above {}; fix: take the target from \
         `up_to` on the memory's scope",
        Shown::new(.to), Shown::new(.from)
    )]
    #[non_exhaustive]
    NotAnAncestor {
        /// The path of the memory's scope.
        from: String,
        /// The path of the target.
        to: String,
    },
    /// A query is longer than 1 MiB.
    #[error("the query is {bytes} bytes long, but the limit is {limit}; fix: shorten it")]
    #[non_exhaustive]
    QueryTooLong {
        /// Its length.
        bytes: usize,
        /// The most that it may be.
        limit: usize,
    },
    /// The vector given with a query cannot be used.
    #[error("the query's vector {0}")]
    QueryVector(VectorError),
    /// Vectors were asked for, but the memory has no embedder.
    #[error("there is no embedder to make vectors with; fix: set one with `Memory::with_embedder`")]
    NoEmbedder,
    /// The application's embedder failed.
    #[error("the embedder failed")]
    #[non_exhaustive]
    Embedder {
        /// Whether the same call may work later.
        transient: bool,
        /// The embedder's own error.
        source: Box<dyn std::error::Error + Send + Sync>,
    },
    /// The embedder gave no answer within its deadline.
    #[error(
        "the embedder gave no answer within {deadline:?}; fix: try again later, or allow it longer \
         with `Memory::with_embedder_deadline`"
    )]
    #[non_exhaustive]
    EmbedderTimeout {
        /// How long it was waited for.
        deadline: std::time::Duration,
    },
    /// The embedder did not answer with one vector for each text.
    #[error(
        "the embedder gave {vectors} vectors for {texts} texts; fix: make it give one for each, in order"
    )]
    #[non_exhaustive]
    EmbedderCount {
        /// How many texts it was given.
        texts: usize,
        /// How many vectors it returned.
        vectors: usize,
    },
    /// The embedder answered with a vector that cannot be used.
    #[error("a vector from the embedder {0}")]
    EmbedderVector(VectorError),
}

impl MemoryError {
    /// Whether to blame the input, try again or call an operator.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Store(error) => error.kind(),
            Self::Contract(error) => error.kind(),
            Self::Record(_)
            | Self::Batch { .. }
            | Self::Import { .. }
            | Self::PageLimit { .. }
            | Self::Cursor { .. }
            | Self::NothingToPromote
            | Self::Rename(_)
            | Self::QueryTooLong { .. }
            | Self::QueryVector(_) => ErrorKind::InvalidInput,
            Self::NotAnAncestor { .. } => ErrorKind::Forbidden,
            Self::Embedder { transient: true, .. } | Self::EmbedderTimeout { .. } => {
                ErrorKind::Unavailable
            }
            Self::Embedder { transient: false, .. }
            | Self::Io(_)
            | Self::NoEmbedder
            | Self::EmbedderCount { .. }
            | Self::EmbedderVector(_) => ErrorKind::Fault,
        }
    }

    /// What a client may be told: no advice to the programmer, and nothing that is not its own.
    #[must_use]
    pub fn client_message(&self) -> String {
        self.kind().client_message(self)
    }
}

/// Why [`Memory::rename`](crate::Memory::rename) moved nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RenameError {
    /// The two scopes are the same, or one lies below the other.
    #[error(
        "a subtree cannot move to itself, or above or below itself; fix: name a scope beside it"
    )]
    Nested,
    /// The target or a descendant of it holds memories, which may have expired.
    #[error("the target of the move already has memories; fix: erase it first, or name another")]
    TargetHasMemories,
    /// The move would leave a promoted copy and its origin under different roots, and an erase of
    /// the origin would then miss the copy.
    #[error(
        "the move would put a promoted copy and its origin under different roots; fix: forget such \
         copies first, which an export of the subtree shows by their `origin`"
    )]
    PartsCopyFromOrigin,
}

/// The rule that a [`Record`](crate::Record) breaks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RecordError {
    /// The text is empty, or nothing but white space.
    #[error("the text is blank; fix: leave the record out")]
    BlankText,
    /// The text is longer than 1 MiB.
    #[error(
        "the text is {bytes} bytes long, but the limit is {limit}; fix: split it into the \
         parts of a document"
    )]
    #[non_exhaustive]
    TextTooLong {
        /// Its length.
        bytes: usize,
        /// The most that is accepted.
        limit: usize,
    },
    /// The tool calls of a message are longer than 1 MiB as JSON.
    #[error("the tool calls are {bytes} bytes long, but the limit is {limit}; fix: shorten them")]
    #[non_exhaustive]
    ToolCallsTooLong {
        /// Their length.
        bytes: usize,
        /// The most that is accepted.
        limit: usize,
    },
    /// Two parts of a document have the same id.
    #[error("an earlier part has the same id; fix: give each part its own id, or none")]
    RepeatedId,
    /// A part of a document names another episode than that document.
    #[error("the part names another document as its episode; fix: leave its episode out")]
    OtherEpisode,
    /// An id, an episode or a model's name is the empty string.
    #[error("the {field} is empty; fix: give it at least one character")]
    #[non_exhaustive]
    EmptyName {
        /// Which of them.
        field: &'static str,
    },
    /// An id, an episode or a model's name is longer than 512 bytes.
    #[error("the {field} is {bytes} bytes long, but the limit is {limit}; fix: shorten it")]
    #[non_exhaustive]
    NameTooLong {
        /// Which of them.
        field: &'static str,
        /// Its length.
        bytes: usize,
        /// The most that is accepted.
        limit: usize,
    },
    /// The metadata is longer than 64 KiB as compact JSON.
    #[error(
        "the metadata is longer than {limit} bytes as JSON; fix: keep large values elsewhere \
         and refer to them"
    )]
    #[non_exhaustive]
    MetadataTooLarge {
        /// The most that is accepted.
        limit: usize,
    },
    /// The metadata nests more than 64 arrays and objects.
    #[error("the metadata nests deeper than {limit} levels; fix: flatten it")]
    #[non_exhaustive]
    MetadataTooDeep {
        /// The most that is accepted.
        limit: usize,
    },
    /// The metadata has a key that `serde_json` keeps for itself, and would not read back.
    #[error("the metadata has a key that begins with `{prefix}`; fix: rename it")]
    #[non_exhaustive]
    MetadataReservedKey {
        /// What no key may begin with.
        prefix: &'static str,
    },
    /// A time is too far from the present to be stored.
    #[error("{field} is not {range}; fix: check its unit, or leave it out")]
    #[non_exhaustive]
    TimeOutOfRange {
        /// `recorded_at` or `expires_at`.
        field: &'static str,
        /// The dates that can be stored, in words.
        range: &'static str,
    },
    /// The vector cannot be used.
    #[error("the vector {0}")]
    Vector(VectorError),
}

/// Why a vector cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VectorError {
    /// It has no values.
    #[error("is empty; fix: give it at least one value")]
    Empty,
    /// It has more than 65,536 values.
    #[error("has {values} values, but the limit is {limit}; fix: use a smaller model")]
    #[non_exhaustive]
    TooLong {
        /// How many it has.
        values: usize,
        /// The most that is accepted.
        limit: usize,
    },
    /// A value is NaN or infinite.
    #[error("is NaN or infinite at index {index}; fix: make every value finite")]
    #[non_exhaustive]
    NotFinite {
        /// The first such value's place, from 0.
        index: usize,
    },
}

/// What is wrong with a line of an import.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ImportError {
    /// It is longer than 16 MiB.
    #[error("it is longer than {limit} bytes; fix: put each memory on a line of its own")]
    #[non_exhaustive]
    TooLong {
        /// The most that is accepted.
        limit: u64,
    },
    /// It is not UTF-8.
    #[error("it is not UTF-8; fix: save the file in that encoding")]
    NotUtf8,
    /// It is something other than one JSON object.
    #[error(
        "it is not one JSON object; fix: write one object on each line, ended by LF or CRLF, with \
         no array, comma or comment around it"
    )]
    NotAnObject,
    /// It has a whole number that neither a 64-bit integer nor a float can hold.
    #[error("the number {} would be rounded; fix: write it as a string", Shown::new(.number))]
    #[non_exhaustive]
    InexactNumber {
        /// The number, as it is spelled.
        number: String,
    },
    /// It is not valid JSON, or a key is missing, unknown or of the wrong type.
    #[error("{message}, at byte {column} of the line")]
    #[non_exhaustive]
    Json {
        /// What the parser found.
        message: String,
        /// Where, from 1.
        column: usize,
    },
    /// A scope's path is malformed, or of the other version.
    #[error(transparent)]
    Scope(#[from] ContractError),
    /// The record breaks a rule.
    #[error(transparent)]
    Record(#[from] RecordError),
    /// It has a key that its kind of memory does not have.
    #[error(
        "the key `{key}` does not suit the line's kind of memory; fix: `order` and `role` need an \
         `episode`, `tools` needs a `role`, and `topic` and `merge_repeats` are for facts"
    )]
    #[non_exhaustive]
    MisplacedKey {
        /// The key.
        key: &'static str,
    },
    /// Its `order` is 0, or above 2⁵³.
    #[error(
        "its order is not between 1 and {limit}; fix: leave it out, and put the lines in order"
    )]
    #[non_exhaustive]
    OrderOutOfRange {
        /// The most that is accepted.
        limit: u64,
    },
    /// Its `tools` are missing or malformed, for its role.
    #[error(
        "its `tools` do not suit its role; fix: give the role `tool` the id of its call, the role \
         `assistant` an array of calls in OpenAI's shape or nothing, and the role `user` nothing"
    )]
    Tools,
    /// It has an origin, but cannot be a promoted copy.
    #[error(
        "a promoted copy has an id, and an origin under its own root; fix: correct these, or \
         remove `origin`"
    )]
    Origin,
}
