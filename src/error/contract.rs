//! The contract's run-time refusals.

use std::{error::Error, sync::Arc};

use super::{ErrorKind, Shown};

/// A rule of the contract, broken by data that the compiler could not see.
///
/// Each message is one line that names the value, the rule and the fix. Fields hold the plain
/// values, and a scope is there as its path. A message never names a scope that the caller cannot
/// see, though a field may.
///
/// ```
/// use scoped_recall::{ContractError, Scope, V0};
///
/// let error = Scope::<V0>::parse("acme/").unwrap_err();
/// assert!(matches!(&error, ContractError::EmptySegment { path, .. } if path == "acme/"));
/// assert!(error.to_string().starts_with("scope `acme/` has an empty level"));
/// ```
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ContractError {
    /// A scope has no levels.
    #[error(
        "the scope is empty: a scope names at least one level, since a memory with no tenant \
         cannot be kept apart; fix: name the tenant"
    )]
    EmptyScope,

    /// An id of a positional scope is empty.
    #[error(
        "scope {} has an empty level: no level is empty, since a missing user id must never \
         widen a scope to its tenant; fix: supply the id, or remove the stray `/`",
        Shown::new(.path)
    )]
    #[non_exhaustive]
    EmptySegment {
        /// The path, as far as it was read.
        path: String,
    },

    /// An id of a positional scope has a forbidden character.
    #[error(
        "{} has a forbidden character: the ids of a V0 scope use only A-Z a-z 0-9 _ . : @ -, \
         so that none can forge a level; fix: use an id of those characters, or a V1 scope",
        Shown::new(.value)
    )]
    #[non_exhaustive]
    SegmentCharset {
        /// The id, or the path that holds it.
        value: String,
    },

    /// A positional path has more than three levels.
    #[error(
        "scope {} is too deep: a V0 scope has at most three levels, \
         tenant/principal/session; fix: drop a level, or use a V1 scope",
        Shown::new(.path)
    )]
    #[non_exhaustive]
    TooDeep {
        /// The path.
        path: String,
    },

    /// A kind or id of a `V1` scope is empty or all white space.
    #[error(
        "the name {} is blank: no kind or id of a scope is blank, since everyone with a \
         missing id would share it; fix: give each level a kind and an id",
        Shown::new(.name)
    )]
    #[non_exhaustive]
    BlankName {
        /// The kind or id.
        name: String,
    },

    /// A kind or id of a `V1` scope holds a control character.
    #[error(
        "the name {} holds a control character: no kind or id of a scope may, since two \
         scopes would look alike; fix: remove the character",
        Shown::new(.name)
    )]
    #[non_exhaustive]
    ControlCharacter {
        /// The kind or id.
        name: String,
    },

    /// A scope's path would be longer than 65,536 bytes.
    #[error(
        "{} makes the scope too long: a scope's path is at most 65,536 bytes; \
         fix: use shorter ids or fewer levels",
        Shown::new(.value)
    )]
    #[non_exhaustive]
    TooLong {
        /// The path, or the name that took it past the limit.
        value: String,
    },

    /// A `V1` path is malformed, or spelled in any but its one way.
    #[error(
        "{} is not a canonical V1 path: a scope has one spelling, as in \
         [\"memory-scope\",1,[[\"org\",\"acme\"]]], so that it has one key; \
         fix: pass on exactly what `Scope::path` gives",
        Shown::new(.path)
    )]
    #[non_exhaustive]
    NonCanonicalPath {
        /// The path.
        path: String,
    },

    /// A scope is of the other version.
    #[error(
        "{} is a V{found} scope where V{required} is required: scope versions never share \
         visibility; fix: give a V{required} scope",
        Shown::new(.scope)
    )]
    #[non_exhaustive]
    MixedVersions {
        /// The scope.
        scope: String,
        /// Its version.
        found: u8,
        /// The version in use.
        required: u8,
    },

    /// [`Scope::ancestor`](crate::Scope::ancestor) was given a depth that the scope lacks.
    #[error(
        "scope {} has no ancestor at depth {depth}: a depth selects one of its levels; \
         fix: pass a depth from 1 to {levels}, or use `up_to`",
        Shown::new(.scope)
    )]
    #[non_exhaustive]
    NoSuchDepth {
        /// The scope.
        scope: String,
        /// The depth asked for.
        depth: usize,
        /// The scope's own depth.
        levels: usize,
    },

    /// [`Scope::up_to`](crate::Scope::up_to) was given a kind that no `V0` scope has.
    #[error(
        "no V0 scope has a level of kind {}: its levels are tenant, principal and session; \
         fix: call `up_to_tenant`, `up_to_principal` or `up_to_session`",
        Shown::new(.kind)
    )]
    #[non_exhaustive]
    UnknownKind {
        /// The kind asked for.
        kind: String,
    },

    /// An ancestor was asked for by a kind that the scope lacks.
    #[error(
        "scope {} has no level of kind {}: `up_to` never falls back to a wider scope; \
         fix: name one of its kinds, or start from a deeper scope",
        Shown::new(.scope), Shown::new(.kind)
    )]
    #[non_exhaustive]
    KindAbsent {
        /// The scope.
        scope: String,
        /// The kind asked for.
        kind: String,
    },

    /// [`Scope::up_to`](crate::Scope::up_to) was given a kind that the scope repeats.
    #[error(
        "scope {} has several levels of kind {}: `up_to` never guesses which is meant; \
         fix: choose one with `ancestor(depth)`",
        Shown::new(.scope), Shown::new(.kind)
    )]
    #[non_exhaustive]
    KindRepeated {
        /// The scope.
        scope: String,
        /// The kind asked for.
        kind: String,
    },

    /// A turn stated no scope, and its composition is unbound.
    #[error(
        "the turn states no scope: an unbound composition has none to fall back on; \
         fix: state a scope, or use `turn_within` with the authenticated one"
    )]
    NoScopeStated,

    /// A `V0` composition was stated `[kind, id]` pairs.
    #[error(
        "the stated scope {} names kinds: a typed scope needs a V1 composition, since V0 \
         keeps no kinds; fix: state a path such as \"acme/alice\"",
        Shown::new(.levels)
    )]
    #[non_exhaustive]
    TypedScopeInV0 {
        /// The pairs, as the path of a `V1` scope.
        levels: String,
    },

    /// A client stated a scope that its credentials do not cover.
    #[error(
        "scope {} is outside the authenticated scope {}: a caller may only \
         narrow its scope; fix: name that scope, or one below it",
        Shown::new(.stated), Shown::new(.authenticated)
    )]
    #[non_exhaustive]
    OutsideAuthenticated {
        /// The scope that the client stated.
        stated: String,
        /// The scope that it proved.
        authenticated: String,
    },

    /// A contribution id is empty or has a forbidden character.
    #[error(
        "{} is not a contribution id: an id is one or more of A-Z a-z 0-9 _ . -, since it \
         stands in cache keys and in the tag around untrusted text; fix: use only those characters",
        Shown::new(.id)
    )]
    #[non_exhaustive]
    InvalidId {
        /// The id.
        id: String,
    },

    /// A layer, tier, sharing or key of a declaration is not in the wire vocabulary.
    #[error(
        "{} is not a {what}: the vocabulary is fixed; fix: use one of {}",
        Shown::new(.word), .permitted.join(", ")
    )]
    #[non_exhaustive]
    UnknownWord {
        /// The word.
        word: String,
        /// What it was read as.
        what: &'static str,
        /// The words that exist.
        permitted: &'static [&'static str],
    },

    /// A declaration puts a recall on L0.
    #[error(
        "contribution {} declares layer L0: a recall is never on L0, where a user's words would \
         speak in the operator's own voice on every later turn; fix: declare L1 (standing) or L2 (per turn)",
        Shown::new(.id)
    )]
    #[non_exhaustive]
    RecallOnL0 {
        /// The contribution's id.
        id: String,
    },

    /// A declaration puts a recall on an authored tier.
    #[error(
        "contribution {} declares tier {tier}: a recall is never on an authored tier, where a \
         user's words would have the operator's authority; fix: declare profile or session",
        Shown::new(.id)
    )]
    #[non_exhaustive]
    RecallOnAuthoredTier {
        /// The contribution's id.
        id: String,
        /// The tier declared.
        tier: &'static str,
    },

    /// A declaration pins a recall.
    #[error(
        "contribution {} declares itself pinned: a recall is never pinned, since one long \
         memory would fail every turn; fix: remove `pinned`",
        Shown::new(.id)
    )]
    #[non_exhaustive]
    RecallPinned {
        /// The contribution's id.
        id: String,
    },

    /// A declaration gives tenant or profile sharing to a source that is not scope-aware.
    #[error(
        "contribution {} declares sharing {sharing}: tenant or profile sharing needs \
         scope-aware content, and its source serves everyone alike; fix: declare deployment, or \
         use a scope-aware source",
        Shown::new(.id)
    )]
    #[non_exhaustive]
    SharingNeedsScope {
        /// The contribution's id.
        id: String,
        /// The sharing declared.
        sharing: &'static str,
    },

    /// A recall was read at a scope other than the one it is bound to.
    #[error(
        "contribution {} was read at {} but is bound to another scope: a recall reads \
         only at the scope it was made for; fix: if recalls are cached, put the scope in the \
         key; to use one in a scope below its own, call `for_descendant`",
        Shown::new(.id), Shown::new(.requested)
    )]
    #[non_exhaustive]
    WrongScope {
        /// The contribution's id.
        id: String,
        /// The scope that it is bound to.
        bound: String,
        /// The scope that it was read at.
        requested: String,
    },

    /// One scope's instructions were read at a scope that it does not cover.
    #[error(
        "contribution {} was read at {} but was written for a scope that does not \
         cover it: such text reads only in its scope and below; fix: load the instructions of the turn's own scope",
        Shown::new(.id), Shown::new(.requested)
    )]
    #[non_exhaustive]
    ForeignInstructions {
        /// The contribution's id.
        id: String,
        /// The scope that the text was written for.
        owner: String,
        /// The scope that it was read at.
        requested: String,
    },

    /// A source gave a passage whose owner does not cover the scope that read it.
    #[error(
        "contribution {} was read at {} but holds a passage that is not visible there: \
         text reads only in its owner's scope and below; fix: recall again at the turn's own \
         scope, or `promote` the memory if everyone below the target may read it",
        Shown::new(.id), Shown::new(.requested)
    )]
    #[non_exhaustive]
    ForeignPassage {
        /// The contribution's id.
        id: String,
        /// The scope that the passage belongs to.
        owner: String,
        /// The scope that it was read at.
        requested: String,
    },

    /// Text was to be written or sent where its owner does not cover.
    #[error(
        "the text belongs to a scope that does not cover {}: text is used only in its \
         owner's scope and below; fix: use a handle or prompt of that scope, or `promote` the memory \
         if everyone below the target may read it",
        Shown::new(.requested)
    )]
    #[non_exhaustive]
    ForeignText {
        /// The scope that the text belongs to.
        owner: String,
        /// The scope that was to get it.
        requested: String,
    },

    /// Something was to be handed to a scope above or beside its own.
    #[error(
        "scope {} is not below the scope that would hand it content: content is only ever \
         handed downward; fix: pass a descendant, or recall again at that scope",
        Shown::new(.requested)
    )]
    #[non_exhaustive]
    NotADescendant {
        /// The scope that holds the content.
        parent: String,
        /// The scope that was to get it.
        requested: String,
    },

    /// Your own [`Source`](crate::Source) failed. Its error is this one's `source()`.
    #[error(
        "the source of contribution {} failed",
        Shown::new(.id)
    )]
    #[non_exhaustive]
    SourceFailed {
        /// The contribution's id.
        id: String,
        /// What the source returned.
        source: Arc<dyn Error + Send + Sync>,
    },
}

impl ContractError {
    /// Whether to blame the input, deny access or call an operator.
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::EmptyScope
            | Self::EmptySegment { .. }
            | Self::SegmentCharset { .. }
            | Self::TooDeep { .. }
            | Self::BlankName { .. }
            | Self::ControlCharacter { .. }
            | Self::TooLong { .. }
            | Self::NonCanonicalPath { .. }
            | Self::MixedVersions { .. }
            | Self::NoSuchDepth { .. }
            | Self::KindAbsent { .. }
            | Self::KindRepeated { .. }
            | Self::NoScopeStated
            | Self::TypedScopeInV0 { .. }
            | Self::InvalidId { .. }
            | Self::UnknownWord { .. }
            | Self::RecallOnL0 { .. }
            | Self::RecallOnAuthoredTier { .. }
            | Self::RecallPinned { .. }
            | Self::SharingNeedsScope { .. } => ErrorKind::InvalidInput,
            Self::OutsideAuthenticated { .. }
            | Self::WrongScope { .. }
            | Self::ForeignInstructions { .. }
            | Self::ForeignPassage { .. }
            | Self::ForeignText { .. }
            | Self::NotADescendant { .. } => ErrorKind::Forbidden,
            Self::UnknownKind { .. } | Self::SourceFailed { .. } => ErrorKind::Fault,
        }
    }

    /// What a client may be told: no advice to the programmer, and nothing that is not its own.
    #[must_use]
    pub fn client_message(&self) -> String {
        self.kind().client_message(self)
    }
}
