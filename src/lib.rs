//! Memory for multi-tenant LLM backends, in which the security rules are types.
//!
//! A memory is visible in its scope and below, never above or beside it, and what a user said
//! reaches the model only as quoted data. Most ways to break that do not compile, and the error
//! says why. The [`guide`] teaches each rule in that way.
//!
//! # One turn
//!
//! | step | name | what it is |
//! |---|---|---|
//! | 1 | [`Scope`] | where a memory lives: `acme/alice/s1` |
//! | 2 | [`Composition`] | holds the scope that a client states against the one it proved |
#![cfg_attr(
    feature = "memory",
    doc = "| 3 | [`Memory`] | remembers and recalls, in one scope at a time |"
)]
#![cfg_attr(
    not(feature = "memory"),
    doc = "| 3 | `Memory` (feature `memory`) | remembers and recalls, in one scope at a time |"
)]
//! | 4 | [`Contribution`] | one part of a prompt: authored instructions, or a recall |
//! | 5 | [`Prompt`] | lays the parts out within a [`Budget`] |
//! | 6 | [`Compiled`] | the result, as text or as a provider's request |
//!
#![cfg_attr(feature = "memory", doc = "```")]
#![cfg_attr(not(feature = "memory"), doc = "```ignore")]
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! use scoped_recall::*;
//!
//! let memory = Memory::<V0>::new(InMemory::new());
//! let session = Scope::positional("acme").principal("alice").session("s1").build()?;
//!
//! memory.at(&session.up_to("principal")?).remember("Alice is vegetarian").await?;
//! let recall = memory.at(&session).recall("a vegetarian dinner?").await?;
//!
//! let compiled = Prompt::at(&session)
//!     .with(Contribution::authored(contribution_id!("rules"), "You plan meals.").build())
//!     .with(Contribution::recalled(contribution_id!("recall"), recall).build())
//!     .compile(Budget::bytes(8_000))?;
//! assert!(compiled.as_str().contains("Alice is vegetarian"));
//! # Ok(()) }
//! ```
//!
//! To use retrieval of your own, put its results in a [`HydratedSource`]. That needs no feature.
//!
//! # Features
//!
//! None is on by default. The default build has the contract and the prompt compiler, and needs no
//! async runtime.
//!
//! | feature | adds |
//! |---|---|
//! | `memory` | `Memory`, search, and the `InMemory` store |
//! | `sqlite` | the `Sqlite` store; needs a C compiler |
//! | `postgres` | the `Postgres` store, on `sqlx` and Tokio |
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

pub use chat::*;
pub use contribution::{
    Authored, Blind, Contribution, ContributionId, Declaration, HydratedSource, Layer, Passage,
    Reading, Sharing, Source, SourceRequest, StaticSource, Tier, Untrusted, layer, sharing, tier,
};
pub use error::*;
pub use kind::{MemoryKind, Role};
#[cfg(feature = "local-embedder")]
pub use local_embedder::*;
#[cfg(feature = "memory")]
pub use memory::*;
pub use prompt::*;
pub use scope::{
    AnyScope, Composition, Scope, StatedScope, TypedScope, V0, V1, Version, trusted_scope,
};
#[cfg(feature = "memory")]
pub use search::Language;
#[cfg(feature = "memory")]
pub use store::*;
// The ones that a helper function of an application may have to name.
#[doc(no_inline)]
pub use typestate::{
    AuthoredText, Builder, Built, CheckedScope, FitsIn, Positional, Reads, SameVersion,
};

/// What only the author of a prompt compiler needs.
pub mod compiler {
    pub use crate::contribution::{CacheKey, Content, View, block::*};
    pub use crate::prompt::for_compilers::*;
}

/// The builders, their states, and one sealed trait for each rule that the compiler enforces.
///
/// Ordinary code meets these names in error messages, and seldom has to write them.
pub mod typestate {
    #[cfg(feature = "memory")]
    pub use crate::memory::ReachesEveryTenant;
    pub use crate::prompt::rules::*;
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
