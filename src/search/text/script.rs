//! Which characters make words, and which scripts do not show where a word ends.

use unicode_normalization::char::is_combining_mark;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// A letter or digit of a script that puts spaces between words.
    Spaced,
    /// A character of a script that does not, or that joins particles to its words as Korean does.
    Unspaced,
    /// A part of the character before it.
    Mark,
    /// An emoji, which is a word by itself.
    Emoji,
    /// Anything else.
    Gap,
}

#[inline]
pub(super) fn class(c: char) -> Class {
    match c {
        'a'..='z' | '0'..='9' => Class::Spaced,
        _ if c.is_ascii() => Class::Gap,
        _ if is_combining_mark(c) => Class::Mark,
        _ if is_emoji(c) => Class::Emoji,
        _ if !c.is_alphanumeric() => Class::Gap,
        _ if is_han(c) || is_hangul(c) || is_unspaced_alphabet(c) => Class::Unspaced,
        _ => Class::Spaced,
    }
}

/// The blocks that have emoji, but for arrows and shapes that are more often punctuation.
fn is_emoji(c: char) -> bool {
    matches!(
        c,
        '\u{231a}'..='\u{23ff}' | '\u{2600}'..='\u{27bf}' | '\u{2b00}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}'
    )
}

pub(super) fn is_han(c: char) -> bool {
    matches!(c, '々'..='〇' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

pub(super) fn is_hangul(c: char) -> bool {
    matches!(c, '\u{1100}'..='\u{11ff}' | '\u{ac00}'..='\u{d7ff}')
}

/// Thai and Lao, Myanmar, Khmer, and kana with Bopomofo.
fn is_unspaced_alphabet(c: char) -> bool {
    matches!(
        c,
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{31ff}'
    )
}

/// Cuts `text` after its first characters of class `of`, with their marks.
pub(super) fn split_run(text: &str, of: Class) -> (&str, &str) {
    let ends = |c| ![of, Class::Mark].contains(&class(c));
    text.split_at(text.find(ends).unwrap_or(text.len()))
}

/// Cuts `text` after its first emoji. A flag is two characters, which spell a country's code.
pub(super) fn split_emoji(text: &str) -> (&str, &str) {
    let flag = text.chars().take(2).take_while(|c| ('🇦'..='🇿').contains(c)).count();
    text.split_at(text.chars().take(flag.max(1)).map(char::len_utf8).sum())
}

/// Cuts `text` after its first character and that character's marks.
pub(super) fn split_letter(text: &str) -> (&str, &str) {
    let next = text.char_indices().skip(1).find(|&(_, c)| class(c) != Class::Mark);
    text.split_at(next.map_or(text.len(), |(at, _)| at))
}
