//! What a scope may be made of. These `const fn`s serve the literal macro and the parsers alike.

use crate::error::{ContractError, field};

/// The longest canonical path, in bytes.
pub(super) const MAX_PATH_BYTES: usize = 65_536;

/// The kinds of a positional scope's levels, root first.
pub(super) const POSITIONAL_KINDS: [&str; 3] = ["tenant", "principal", "session"];

/// What stands before the first level of a native path.
pub(super) const NATIVE_OPEN: &str = r#"["memory-scope",1,["#;
/// What stands after its last level.
pub(super) const NATIVE_CLOSE: &str = "]]";

/// The rule that a would-be scope breaks.
#[derive(Clone, Copy, Debug)]
pub(super) enum Flaw {
    NoLevels,
    EmptySegment,
    SegmentCharset,
    TooDeep,
    BlankName,
    ControlCharacter,
    TooLong,
}

impl Flaw {
    /// The error for finding this flaw in `value`.
    pub(super) fn in_value(self, value: &str) -> ContractError {
        let value = field(value);
        match self {
            Self::NoLevels => ContractError::EmptyScope,
            Self::EmptySegment => ContractError::EmptySegment { path: value },
            Self::SegmentCharset => ContractError::SegmentCharset { value },
            Self::TooDeep => ContractError::TooDeep { path: value },
            Self::BlankName => ContractError::BlankName { name: value },
            Self::ControlCharacter => ContractError::ControlCharacter { name: value },
            Self::TooLong => ContractError::TooLong { value },
        }
    }
}

/// Checks one id of a positional scope.
pub(super) const fn segment(mut id: &[u8]) -> Result<(), Flaw> {
    if id.is_empty() {
        return Err(Flaw::EmptySegment);
    }
    while let [byte, rest @ ..] = id {
        if !byte.is_ascii_alphanumeric() && !matches!(byte, b'_' | b'.' | b':' | b'@' | b'-') {
            return Err(Flaw::SegmentCharset);
        }
        id = rest;
    }
    Ok(())
}

/// Checks a whole positional path, and gives its depth.
pub(super) const fn positional_path(path: &str) -> Result<usize, Flaw> {
    if path.is_empty() {
        return Err(Flaw::NoLevels);
    }
    if let Err(flaw) = size(path.len()) {
        return Err(flaw);
    }
    let mut rest = path.as_bytes();
    let mut depth = 1;
    while depth <= POSITIONAL_KINDS.len() {
        let mut end = 0;
        while end < rest.len() && rest[end] != b'/' {
            end += 1;
        }
        let (id, after) = rest.split_at(end);
        if let Err(flaw) = segment(id) {
            return Err(flaw);
        }
        let [_slash, below @ ..] = after else {
            return Ok(depth);
        };
        rest = below;
        depth += 1;
    }
    Err(if rest.is_empty() { Flaw::EmptySegment } else { Flaw::TooDeep })
}

/// Checks one kind or id of a native scope, and gives its length as a JSON string.
pub(super) const fn name(name: &str) -> Result<usize, Flaw> {
    if let Err(flaw) = size(name.len()) {
        return Err(flaw);
    }
    let mut json_len = name.len() + 2;
    let mut blank = true;
    let mut rest = name.as_bytes();
    while let Some((character, after)) = first_char(rest) {
        match character {
            // Category Cc, spelled out because `char::is_control` is not `const`.
            '\0'..='\u{1f}' | '\u{7f}'..='\u{9f}' => return Err(Flaw::ControlCharacter),
            '"' | '\\' => json_len += 1,
            _ => {}
        }
        blank &= character.is_whitespace();
        rest = after;
    }
    if blank { Err(Flaw::BlankName) } else { Ok(json_len) }
}

/// The length from which [`native_level`] starts counting. It is one less than the opening and the
/// closing, because that function counts a comma before every level and the first has none.
pub(super) const NATIVE_ENVELOPE_BYTES: usize = NATIVE_OPEN.len() + NATIVE_CLOSE.len() - 1;

/// Checks one more level for a native path of `path_len` bytes, and gives the new length.
/// A refusal comes with the name at fault.
pub(super) const fn native_level<'a>(
    path_len: usize,
    kind: &'a str,
    id: &'a str,
) -> Result<usize, (Flaw, &'a str)> {
    let longer = match (name(kind), name(id)) {
        (Ok(kind), Ok(id)) => path_len + ",[,]".len() + kind + id,
        (Err(flaw), _) => return Err((flaw, kind)),
        (_, Err(flaw)) => return Err((flaw, id)),
    };
    match size(longer) {
        Ok(()) => Ok(longer),
        Err(flaw) => Err((flaw, id)),
    }
}

const fn size(bytes: usize) -> Result<(), Flaw> {
    if bytes <= MAX_PATH_BYTES { Ok(()) } else { Err(Flaw::TooLong) }
}

/// Splits valid UTF-8 after its first character, since `str::chars` is not `const`.
const fn first_char(utf8: &[u8]) -> Option<(char, &[u8])> {
    let [lead, ..] = *utf8 else { return None };
    let (width, mut code) = match lead.leading_ones() {
        0 => (1, lead as u32),
        width => (width as usize, (lead & (0x7f >> width)) as u32),
    };
    let mut at = 1;
    while at < width {
        code = code << 6 | (utf8[at] & 0x3f) as u32;
        at += 1;
    }
    match char::from_u32(code) {
        Some(character) => Some((character, utf8.split_at(width).1)),
        None => None,
    }
}
