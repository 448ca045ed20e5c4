//! A valid scope of either version, as one shared canonical path.

use std::{borrow::Borrow, iter, sync::Arc};

use super::LevelId;
use super::grammar::{
    self, Flaw, NATIVE_CLOSE, NATIVE_ENVELOPE_BYTES, NATIVE_OPEN, POSITIONAL_KINDS,
};
use crate::error::{ContractError, field};

/// Ends each plain kind and id. It is a control character, so no name holds one.
const NAME_END: char = '\0';

/// What a [`Scope`](super::Scope) is once its version is erased.
///
/// It is `pub` only because sealed traits mention it; no other crate can name or obtain one.
#[derive(Clone)]
pub struct Path {
    /// The canonical path. A native one is followed by its names without JSON's escapes, so that
    /// `levels` can lend them.
    text: Arc<str>,
    path_len: u32,
    depth: u32,
}

impl Path {
    pub(super) fn parse_positional(path: &str) -> Result<Self, ContractError> {
        let depth = grammar::positional_path(path).map_err(|flaw| flaw.in_value(path))?;
        Ok(Self::new(path, path.len(), depth))
    }

    pub(super) fn parse_native(path: &str) -> Result<Self, ContractError> {
        if path.is_empty() {
            return Err(ContractError::EmptyScope);
        }
        if path.len() > grammar::MAX_PATH_BYTES {
            return Err(Flaw::TooLong.in_value(path));
        }
        let not_canonical = || ContractError::NonCanonicalPath { path: field(path) };
        let (_tag, _version, levels): (&str, u8, Vec<(String, String)>) =
            serde_json::from_str(path).map_err(|_| not_canonical())?;
        // Writing it again checks the tag, the version and the spelling at once.
        let parsed = Self::native(None, levels)?;
        if parsed.as_str() == path { Ok(parsed) } else { Err(not_canonical()) }
    }

    /// The native scope that has `levels` below `parent`, or below the root.
    pub(super) fn native<K: AsRef<str>, I: LevelId>(
        parent: Option<&Self>,
        levels: impl IntoIterator<Item: Borrow<(K, I)>>,
    ) -> Result<Self, ContractError> {
        let mut writer = NativeWriter::below(parent);
        let mut path_len = parent.map_or(NATIVE_ENVELOPE_BYTES, |parent| parent.as_str().len());
        for level in levels {
            let (kind, id) = level.borrow();
            let (kind, id) = (kind.as_ref(), id.as_text());
            path_len = grammar::native_level(path_len, kind, id)
                .map_err(|(flaw, name)| flaw.in_value(name))?;
            writer.push(kind, id);
        }
        if writer.depth == 0 {
            return Err(ContractError::EmptyScope);
        }
        Ok(writer.finish())
    }

    fn new(text: &str, path_len: usize, depth: usize) -> Self {
        // The limit on a path's size keeps both far below `u32::MAX`.
        Self { text: text.into(), path_len: path_len as u32, depth: depth as u32 }
    }

    #[inline]
    pub(crate) fn as_str(&self) -> &str {
        &self.text[..self.path_len as usize]
    }

    #[inline]
    pub(crate) fn depth(&self) -> usize {
        self.depth as usize
    }

    #[inline]
    pub(super) fn is_native(&self) -> bool {
        self.text.len() > self.path_len as usize
    }

    /// The length of the stem: the prefix that this path shares with every descendant's. That is
    /// all of a positional path, and a native one without its closing brackets.
    #[inline]
    fn stem_len(&self) -> usize {
        self.path_len as usize - if self.is_native() { NATIVE_CLOSE.len() } else { 0 }
    }

    /// Whether `other` is this scope or lies below it.
    ///
    /// Comparing bytes is enough, because each scope has exactly one spelling. Paths of different
    /// versions never match, because only a native one starts with `[`.
    #[inline]
    pub(crate) fn covers(&self, other: &Self) -> bool {
        let stem = &self.text.as_bytes()[..self.stem_len()];
        let Some(below) = other.text.as_bytes().strip_prefix(stem) else {
            return false;
        };
        // A native stem ends with a whole level. A positional one could end inside an id of
        // `other`, as `acme` does in `acmecorp`.
        self.is_native() || matches!(below.first(), None | Some(b'/'))
    }

    /// The rule that a caller may only narrow its scope. `self` is the scope that it states.
    pub(super) fn require_inside_authenticated(
        &self,
        authenticated: &Self,
    ) -> Result<(), ContractError> {
        if authenticated.covers(self) {
            return Ok(());
        }
        Err(ContractError::OutsideAuthenticated {
            stated: self.to_string(),
            authenticated: authenticated.to_string(),
        })
    }

    /// The rule that content is only ever handed downward.
    pub(crate) fn require_descendant(&self, other: &Self) -> Result<(), ContractError> {
        if self.covers(other) {
            return Ok(());
        }
        Err(ContractError::NotADescendant {
            parent: self.to_string(),
            requested: other.to_string(),
        })
    }

    /// The rule that text is used only in its owner's scope and below. `self` is the owner.
    pub(crate) fn require_text_visible_at(&self, user: &Self) -> Result<(), ContractError> {
        if self.covers(user) {
            return Ok(());
        }
        Err(ContractError::ForeignText { owner: self.to_string(), requested: user.to_string() })
    }

    pub(super) fn levels(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        let native = self.is_native();
        let mut kinds = POSITIONAL_KINDS.into_iter();
        let mut names = match native {
            true => self.plain_names().split_terminator(NAME_END),
            false => self.as_str().split_terminator('/'),
        };
        iter::from_fn(move || {
            let kind = if native { names.next() } else { kinds.next() };
            kind.zip(names.next())
        })
    }

    fn plain_names(&self) -> &str {
        &self.text[self.path_len as usize..]
    }

    /// The first `depth` levels, where `depth` is from 1 to this path's own.
    pub(crate) fn truncated(&self, depth: usize) -> Self {
        if depth == self.depth() {
            return self.clone();
        }
        let levels = self.levels().take(depth);
        if self.is_native() {
            let mut writer = NativeWriter::below(None);
            levels.for_each(|(kind, id)| writer.push(kind, id));
            writer.finish()
        } else {
            let len = levels.map(|(_, id)| id.len() + 1).sum::<usize>() - 1;
            Self::new(&self.text[..len], len, depth)
        }
    }
}

impl PartialEq for Path {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl std::fmt::Display for Path {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.as_str())
    }
}

impl std::fmt::Debug for Path {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.as_str().fmt(f)
    }
}

/// Writes levels that are known to be valid as a native path.
struct NativeWriter {
    stem: String,
    plain_names: String,
    depth: usize,
}

impl NativeWriter {
    fn below(parent: Option<&Path>) -> Self {
        let (stem, plain_names, depth) = parent.map_or((NATIVE_OPEN, "", 0), |parent| {
            (&parent.text[..parent.stem_len()], parent.plain_names(), parent.depth())
        });
        Self { stem: stem.into(), plain_names: plain_names.into(), depth }
    }

    fn push(&mut self, kind: &str, id: &str) {
        self.stem.push_str(if self.depth == 0 { "[" } else { ",[" });
        for (name, after) in [(kind, ','), (id, ']')] {
            self.stem.push('"');
            for character in name.chars() {
                // JSON escapes nothing else but control characters, which no name holds.
                if matches!(character, '"' | '\\') {
                    self.stem.push('\\');
                }
                self.stem.push(character);
            }
            self.stem.extend(['"', after]);
            self.plain_names.push_str(name);
            self.plain_names.push(NAME_END);
        }
        self.depth += 1;
    }

    fn finish(self) -> Path {
        let path = self.stem + NATIVE_CLOSE;
        let path_len = path.len();
        Path::new(&(path + &self.plain_names), path_len, self.depth)
    }
}
