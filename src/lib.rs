//! Memory for multi-tenant LLM backends, in which the security rules are types.
//!
//! A memory is visible in its scope and below, never above or beside it, and what a user said
//! reaches the model only as quoted data. Most ways to break that do not compile, and the error
//! says why. The [`guide`] teaches each rule in that way, and the [`manual`] has a page for each
//! topic, with the [threat model](manual::threat_model).
//!
//! # One turn
//!
//! | step | name | what it is |
//! |---|---|---|
//! | 1 | [`Scope`] | where a memory lives: `acme/alice/s1` |
#![cfg_attr(
    feature = "memory",
    doc = "| 2 | [`Subtree`] | all that one caller may reach, cut from the [`Memory`] when it signs in |
| 3 | [`Handle`] | one scope's facts, [conversations](Conversation), [documents](Document) and [tools](Tools) |"
)]
#![cfg_attr(
    not(feature = "memory"),
    doc = "| 2 | `Subtree` (feature `memory`) | all that one caller may reach |
| 3 | `Handle` (feature `memory`) | one scope's facts, conversations, documents and tools |"
)]
//! | 4 | [`Contribution`] | one part of a prompt: authored instructions, or a recall |
//! | 5 | [`Prompt`] | lays the parts out within a [`Budget`] |
//! | 6 | [`Compiled`] | the result, which makes a provider's request |
//!
#![cfg_attr(feature = "memory", doc = "```")]
#![cfg_attr(not(feature = "memory"), doc = "```ignore")]
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! use scoped_recall::*;
//!
//! let memory = Memory::<V0>::new(InMemory::new());
//! let alice = memory.subtree(&scope!("acme/alice"));
//!
//! alice.root().remember("Alice is vegetarian").await?;
//! let question = "A vegetarian dinner?";
//! let recall = alice.root().recall(question).await?;
//!
//! let request = Prompt::at(alice.scope())
//!     .with(Contribution::authored(contribution_id!("rules"), "You plan meals.").build())
//!     .with(Contribution::recalled(contribution_id!("recall"), recall).build())
//!     .compile(Budget::bytes(8_000))?
//!     .to_openai(&[], question);
//! assert!(request["messages"][1]["content"].to_string().contains("Alice is vegetarian"));
//! # Ok(()) }
//! ```
//!
//! To use retrieval of your own, run it in [`HydratedSource::fetch`], and check a client's scope
//! with a [`Composition`]. Neither needs a feature.
//!
//! # Features
//!
//! None is on by default. The default build has the contract and the prompt compiler, and needs no
//! async runtime. It builds on Rust 1.91, and the features on 1.95.
//!
//! | feature | adds |
//! |---|---|
//! | `memory` | `Memory`, search, and the `InMemory` store |
//! | `sqlite` | the `Sqlite` store; needs a C compiler |
//! | `postgres` | the `Postgres` store, on `sqlx` and Tokio |
//! | `postgres-aws-lc-rs`, `postgres-ring` | the same with TLS, through that provider of rustls |
//! | `local-embedder` | `LocalEmbedder`, which runs a sentence model on the CPU |
//! | `conformance` | the checks for a `Store` of your own |
//!
//! # What the types do not do
//!
//! They prevent mistakes. They do not contain hostile code in your process, or check your
//! authentication. Escaping keeps recalled text in its block, but cannot make a model ignore it.

#![forbid(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod chat;
mod contribution;
mod error;
pub mod guide;
mod kind;
#[cfg(feature = "local-embedder")]
#[clippy::msrv = "1.95"]
mod local_embedder;
pub mod manual;
#[cfg(feature = "memory")]
#[clippy::msrv = "1.95"]
mod memory;
mod prompt;
mod scope;
#[cfg(feature = "memory")]
#[clippy::msrv = "1.95"]
mod search;
#[cfg(feature = "memory")]
#[clippy::msrv = "1.95"]
mod store;

pub use chat::{Budget, Message, ToolCall};
pub use contribution::{
    Authored, Blind, Contribution, ContributionId, Declaration, HydratedSource, Layer, Passage,
    Reading, Sharing, Source, SourceRequest, StaticSource, Tier, Untrusted, layer, sharing, tier,
};
#[cfg(feature = "local-embedder")]
pub use error::ModelError;
pub use error::{CompileError, ContractError, ErrorKind, ToolCallError};
#[cfg(feature = "memory")]
pub use error::{ImportError, MemoryError, RecordError, RenameError, StoreError, VectorError};
pub use kind::{MemoryKind, Role};
#[cfg(feature = "local-embedder")]
pub use local_embedder::LocalEmbedder;
#[cfg(feature = "memory")]
pub use memory::{
    AppendOnly, CacheStats, Conversation, Cursor, Document, Embedder, Entry, EpisodeSummary,
    Export, Handle, History, Listing, Memory, Page, Query, Record, Reembedded, Skipped, Subtree,
    ToolDefinition, Tools, Usage,
};
pub use prompt::{Compiled, Prompt, report};
pub use scope::{
    AnyScope, Composition, Scope, StatedScope, TypedScope, V0, V1, Version, trusted_scope,
};
#[cfg(feature = "memory")]
pub use search::Language;
#[cfg(feature = "conformance")]
pub use store::conformance;
#[cfg(feature = "memory")]
pub use store::{InMemory, RecordId, Store, backend};
#[cfg(feature = "postgres")]
pub use store::{Postgres, PostgresOptions};
#[cfg(feature = "sqlite")]
pub use store::{Sqlite, SqliteOptions};
// The ones that a helper function of an application may have to name.
#[doc(no_inline)]
pub use typestate::{
    AuthoredText, Builder, Built, CheckedScope, FitsIn, Positional, Reads, SameVersion,
};

/// What only the author of a prompt compiler needs.
pub mod compiler {
    pub use crate::contribution::{Block, CacheKey, Content, View, write_untrusted};
    pub use crate::prompt::for_compilers::{Placement, Resolved, conformance};
}

/// The builders, their states, and one sealed trait for each rule that the compiler enforces.
///
/// Ordinary code meets these names in error messages, and seldom has to write them.
pub mod typestate {
    #[cfg(feature = "memory")]
    pub use crate::memory::ReachesEveryTenant;
    pub use crate::prompt::rules::{Messages, NeverOneText};
    pub use crate::{
        contribution::{
            AuthoredText, AuthoredTier, Awareness, Builder, Built, CheckedId, FitsIn, FromOperator,
            FromRecall, NeverText, NotYet, OperatorText, Pinnable, Reads, RecallLayer, RecallTier,
            ScopeAware, Set, SharingFor, Unset, ValueOf,
        },
        scope::{
            AtPrincipal, AtSession, AtTenant, CheckedScope, FromOutside, Lacks, LevelId, Narrows,
            Positional, SameVersion, TakesSession, TakesTypedScope,
        },
    };
}

/// What the macros expand to. Each function checks its input, so none is a way round a rule.
#[doc(hidden)]
pub mod __private {
    pub use crate::{
        contribution::{id_literal, id_literal_refusal},
        scope::{
            native_literal, native_literal_refusal, positional_literal, positional_literal_refusal,
        },
    };
}

#[cfg(all(doctest, feature = "sqlite"))]
#[doc = include_str!("../README.md")]
struct Readme;
