//! What may be declared to a prompt compiler, and how untrusted text gets into a prompt.

mod authored;
mod awareness;
mod block;
mod builder;
mod cache_key;
mod date;
mod declaration;
mod escape;
mod id;
pub mod layer;
mod metadata;
mod passage;
mod reading;
mod seal;
pub mod sharing;
mod source;
mod sources;
pub mod tier;
mod untrusted;
mod value;
mod view;
mod vocabulary;

pub use authored::{Authored, AuthoredText, OperatorText};
pub use awareness::{Awareness, Blind, FitsIn, Reads, ScopeAware};
pub use block::{Block, write_untrusted};
pub use builder::{
    AuthoredTier, Builder, FromOperator, FromRecall, NotYet, Pinnable, RecallLayer, RecallTier,
    Set, SharingFor, Unset, ValueOf,
};
pub use cache_key::CacheKey;
pub(crate) use date::Date;
pub use declaration::Declaration;
pub use id::{CheckedId, ContributionId, id_literal, id_literal_refusal};
pub(crate) use metadata::Metadata;
pub use passage::Passage;
pub use reading::Reading;
pub use source::{Source, SourceRequest};
pub use sources::{HydratedSource, StaticSource};
pub use untrusted::{NeverText, Untrusted};
pub use value::{Built, Contribution};
pub use view::{Content, View};
pub use vocabulary::{Layer, Sharing, Tier};
