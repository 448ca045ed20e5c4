//! One spelling for text that differs only in case, width, normalisation form or accents.

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

/// Overwrites `folded` with `chunk` after Unicode case folding and NFKC normalisation. Accents stay,
/// because stemmers need them.
pub(super) fn fold(chunk: &str, folded: &mut String) {
    folded.clear();
    if chunk.is_ascii() {
        folded.push_str(chunk);
        folded.make_ascii_lowercase();
    } else {
        // `™` decomposes into `TM`, which would turn `Acme™` into `acmetm`. `℠` is alike.
        let visible = chunk.chars().map(|c| if matches!(c, '™' | '℠') { ' ' } else { c });
        let visible = visible.filter(|&c| !is_invisible(c)).map(ascii_equivalent);
        folded.extend(visible.nfkd().default_case_fold().nfkc());
    }
}

/// Accent folding: removes the marks that people often leave out, and unifies letters that they
/// type for one another. Marks that make another letter, as in Indic scripts, Thai and kana, stay.
pub(super) fn without_accents(word: &str) -> String {
    let mut bare = String::with_capacity(word.len());
    for c in word.nfd().filter(|&c| !is_accent(c)).nfc() {
        match c {
            'æ' => bare.push_str("ae"),
            'œ' => bare.push_str("oe"),
            'đ' | 'ð' => bare.push('d'),
            'ħ' => bare.push('h'),
            'ı' => bare.push('i'),
            'ł' => bare.push('l'),
            'ø' => bare.push('o'),
            // Persian keyboards have their own kaf and yeh.
            'ک' => bare.push('ك'),
            'ی' | 'ى' => bare.push('ي'),
            // Hindi has three spellings of a nasal: two signs, and a letter with a virama.
            'ँ' => bare.push('ं'),
            '्' if bare.ends_with('न') => {
                bare.pop();
                bare.push('ं');
            }
            _ => bare.push(c),
        }
    }
    bare
}

/// The ASCII twin of typographic punctuation and of digits in the most used scripts.
fn ascii_equivalent(c: char) -> char {
    let digit = |zero: char| char::from_digit(c as u32 - zero as u32, 10).unwrap_or(c);
    match c {
        '’' | 'ʼ' | '´' => '\'',
        '‐' | '‑' | '‒' | '–' | '−' => '-',
        '٠'..='٩' => digit('٠'),
        '۰'..='۹' => digit('۰'),
        '०'..='९' => digit('०'),
        '০'..='৯' => digit('০'),
        '๐'..='๙' => digit('๐'),
        _ => c,
    }
}

/// Soft hyphens, the Arabic stretch, joiners, direction marks, variation selectors and skin tones.
fn is_invisible(c: char) -> bool {
    matches!(
        c,
        '\u{ad}' | '\u{640}' | '\u{200c}'..='\u{200f}' | '\u{2060}' | '\u{fe00}'..='\u{fe0f}'
            | '\u{feff}' | '\u{1f3fb}'..='\u{1f3ff}' | '\u{e0100}'..='\u{e01ef}'
    )
}

/// The accents of Latin, Greek and Cyrillic, the vowel points of Hebrew and Arabic, and the nukta,
/// which Hindi often leaves out.
fn is_accent(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5c7}' | '\u{64b}'..='\u{65f}' | '\u{670}' | '\u{93c}')
}
