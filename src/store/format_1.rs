//! How a memory of format 1 becomes one of today, in a database or in an export.

use super::backend::{Detail, Key};

/// How many ids [`digest`] tries. Format 1 went one id further for each time that a fact with this
/// very text had been edited, so real chains are short.
const LONGEST_CHAIN: usize = 64;

impl Detail {
    /// Format 1 had no kinds. A memory with an episode becomes a part of that document.
    pub(crate) fn of_format_1(id: &str, text: &str, episode: Option<&str>, position: u64) -> Self {
        match episode {
            Some(name) => Self::Part { document: name.into(), order: position },
            None => Self::Fact { digest: digest(id, text), topic: None },
        }
    }
}

/// The digest of `text`, if format 1 derived `id` from it, so that a repeat was the same memory.
///
/// Such an id is the first half of the text's digest, in hexadecimal. If an edited memory had that
/// id, the next one tried was made in the same way from that id followed by the text, and so on.
fn digest(id: &str, text: &str) -> Option<Key> {
    if id.len() != 32 || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    let digest = Key::of_text(text);
    let mut link = digest;
    for _ in 0..LONGEST_CHAIN {
        let derived = u128::from_be_bytes(std::array::from_fn(|index| link.as_bytes()[index]));
        let derived = format!("{derived:032x}");
        if derived == id {
            return Some(digest);
        }
        link = Key::of_text(&(derived + text));
    }
    None
}
