//! Outside values in error messages.

use std::fmt::{self, Write};

/// A value from outside, as an error's field. Any valid scope or id is kept whole, and anything
/// longer is cut, so that an error never holds more than 64 KiB of a bad input.
pub(crate) fn field(value: &str) -> String {
    value[..value.floor_char_boundary(65_536)].to_owned()
}

/// A value that is safe to put in a message or a log: quoted, escaped, and shortened if long.
pub(crate) struct Shown<'a> {
    head: &'a str,
    tail: Option<&'a str>,
}

impl<'a> Shown<'a> {
    const HEAD_BYTES: usize = 64;
    // Two long scopes usually differ at the end.
    const TAIL_BYTES: usize = 32;

    pub(crate) fn new(value: &'a str) -> Self {
        if value.len() <= Self::HEAD_BYTES + Self::TAIL_BYTES {
            return Self { head: value, tail: None };
        }
        Self {
            head: &value[..value.floor_char_boundary(Self::HEAD_BYTES)],
            tail: Some(&value[value.ceil_char_boundary(value.len() - Self::TAIL_BYTES)..]),
        }
    }
}

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('`')?;
        write_escaped(f, self.head)?;
        if let Some(tail) = self.tail {
            f.write_char('…')?;
            write_escaped(f, tail)?;
        }
        f.write_char('`')
    }
}

fn write_escaped(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    text.chars().try_for_each(|character| match character {
        // Native paths are full of quotes, and here they delimit nothing.
        '"' | '\'' => f.write_char(character),
        '`' => f.write_str("\\`"),
        _ => write!(f, "{}", character.escape_debug()),
    })
}
