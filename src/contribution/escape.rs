//! Escapes what could take a passage out of its place in a block, and nothing else.
//!
//! Every rule is in [`must_escape`]. A rule that looks ahead stops at the next opening bracket, so
//! time is linear in the text.

use std::fmt::Write;

/// Follows each line break of a passage, so that only a real passage starts at the margin.
const INDENT: &str = "  ";

/// What the rules need to know of the text before a character.
#[derive(Default)]
struct Before {
    follows_closing_bracket: bool,
    /// Whether a line break has passed.
    past_first_line: bool,
    /// Whether the current line has had a letter. Labels stand before the first one.
    line_has_letter: bool,
    /// How many invisible characters stand directly before this one.
    invisible_run: usize,
}

/// Appends a passage's text, with its further lines indented and each dangerous character written
/// as an XML character reference.
pub(super) fn push_text(out: &mut String, text: &str) {
    push_escaped(out, text, |_, _| false);
}

/// Appends what the model once said. Its citations, such as `[1]` or `[1, 2]`, are escaped too,
/// because those numbers now belong to other passages.
pub(super) fn push_reply(out: &mut String, text: &str) {
    push_escaped(out, text, |character, after| {
        fold_width(character) == '[' && bracketed(after).is_some_and(is_numeric)
    });
}

/// Appends a name that stands inside a label, which it must neither close nor break.
pub(super) fn push_name(out: &mut String, name: &str) {
    push_escaped(out, name, |character, _| {
        matches!(fold_width(character), '[' | ']' | '\r' | '\n')
    });
}

/// Appends `text`, and escapes each character for which [`must_escape`] or `also_escape` holds. Both
/// are given the text that follows the character.
fn push_escaped(out: &mut String, mut text: &str, also_escape: impl Fn(char, &str) -> bool) {
    let mut before = Before::default();
    while let Some(character) = text.chars().next() {
        // No rule escapes ASCII letters or spaces, so a run of them is copied at once.
        let (piece, after) = text.split_at(match character {
            'a'..='z' | 'A'..='Z' => {
                text.bytes().take_while(|&byte| byte.is_ascii_alphabetic() || byte == b' ').count()
            }
            _ => character.len_utf8(),
        });
        if also_escape(character, after) || must_escape(&before, character, after) {
            push_reference(out, character);
        } else if character == '\n' {
            out.extend([piece, INDENT]);
            before.past_first_line = true;
            before.line_has_letter = false;
        } else {
            out.push_str(piece);
            before.line_has_letter = before.line_has_letter || character.is_alphabetic();
        }
        let invisible = is_variation_selector(character) || is_zero_width(character);
        before.invisible_run = if invisible { before.invisible_run + 1 } else { 0 };
        before.follows_closing_bracket = fold_width(character) == ']';
        text = after;
    }
}

fn must_escape(before: &Before, character: char, after: &str) -> bool {
    match fold_width(character) {
        // Tags, and the special tokens of most models. `≮` and `≯` decompose to `<` and `>`.
        '<' | '>' | '≮' | '≯' | '◁' | '▷' => true,
        // `〈|EOS|〉`, in both code points of that bracket.
        '\u{3008}' | '\u{2329}' => starts_with(after, '|'),
        '[' => opens_special_token(after) || opens_label(before, after),
        // `]~b]` and `[e~[`.
        '~' => before.follows_closing_bracket || starts_with(after, '['),
        // An `&` that would read as a reference, so that no two texts look the same.
        '&' => ["lt;", "gt;", "amp;", "#"].iter().any(|name| after.starts_with(name)),

        '\t' | '\n' => false,
        '\r' => !after.starts_with('\n'),
        // The other controls, and the two line breaks that are not controls.
        '\0'..='\u{1f}' | '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' => true,
        // Bidirectional embeddings and overrides; invisible operators and isolates.
        '\u{202a}'..='\u{202e}' | '\u{2061}'..='\u{206f}' => true,
        // Annotation marks and tag characters, which hide text from a person but not a model.
        '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e007f}' => true,
        // The Hangul fillers, which are letters that show nothing.
        '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' => true,

        // Real text has one selector after a visible character, and at most two invisible
        // characters in a row. A longer run can spell a hidden message.
        _ if is_variation_selector(character) => before.invisible_run >= 1,
        _ if is_zero_width(character) => before.invisible_run >= 2,
        _ => false,
    }
}

/// Whether `after` makes its `[` a token such as `[INST]`, `[/TOOL_CALLS]`, `[gMASK]`, `[unused9]`,
/// `[control_8]` or `[|system|]`. Brackets as people use them, `[1]` or `[laughs]`, are not.
fn opens_special_token(after: &str) -> bool {
    if starts_with(after, '|') {
        return true;
    }
    let Some(word) = bracketed(after) else { return false };
    let word: String = word.chars().map(fold_width).collect();
    let word = word.strip_prefix('/').unwrap_or(&word);

    let capitals = word.strip_prefix(|first: char| first.is_ascii_lowercase()).unwrap_or(word);
    let in_capitals = capitals.chars().all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_' | '@'))
        && capitals.chars().filter(char::is_ascii_uppercase).count() >= 3;
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let reserved = stem != word && matches!(stem, "unused" | "control_");
    in_capitals || reserved
}

/// Whether a `[` could pass for the start of a passage's number, date, speaker or document.
fn opens_label(before: &Before, after: &str) -> bool {
    if before.line_has_letter {
        return false;
    }
    // The real labels stand here, so no bracket of the text may join them.
    if !before.past_first_line {
        return true;
    }
    // A further line could pose as another passage. `[1, 2]` and `[x]` are no labels.
    bracketed(after).is_some_and(|inside| {
        let is_word = |word| inside.trim().eq_ignore_ascii_case(word);
        (is_numeric(inside) && !inside.contains(','))
            || is_word("user")
            || is_word("assistant")
            || inside.starts_with("document:")
    })
}

fn is_numeric(text: &str) -> bool {
    text.contains(char::is_numeric) && !text.contains(char::is_alphabetic)
}

/// The text up to the `]` that closes an opening bracket, unless another opens first.
fn bracketed(after: &str) -> Option<&str> {
    let (inside, rest) = after.split_at(after.find(|c| matches!(fold_width(c), '[' | ']'))?);
    starts_with(rest, ']').then_some(inside)
}

fn starts_with(text: &str, ascii: char) -> bool {
    text.starts_with(|first| fold_width(first) == ascii)
}

/// Width folding: the plain character that a tokenizer's normalisation (NFKC) makes of a wide,
/// small or vertical form.
fn fold_width(character: char) -> char {
    match character {
        '！'..='～' => char::from((u32::from(character) - u32::from('！')) as u8 + b'!'),
        '﹤' => '<',
        '﹥' => '>',
        '﹇' => '[',
        '﹈' => ']',
        '︿' => '\u{3008}',
        _ => character,
    }
}

fn is_variation_selector(character: char) -> bool {
    matches!(character, '\u{180b}'..='\u{180d}' | '\u{180f}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}

/// Joiners, direction marks, and spaces and hyphens that show nothing.
fn is_zero_width(character: char) -> bool {
    matches!(
        character,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{200b}'
            ..='\u{200f}' | '\u{2060}' | '\u{feff}'
    )
}

fn push_reference(out: &mut String, character: char) {
    match character {
        '<' => out.push_str("&lt;"),
        '>' => out.push_str("&gt;"),
        '&' => out.push_str("&amp;"),
        _ => {
            let _infallible = write!(out, "&#x{:X};", u32::from(character));
        }
    }
}
