//! Finds the words inside camel-case names and JSON-escaped strings.

/// `chunk` with a space between the parts of each name in camel case, if it has any.
pub(super) fn camel_case_parts(chunk: &str) -> Option<String> {
    // A part starts at the `S` of `paymentService`, and of `HTTPServer`.
    let bytes = chunk.as_bytes();
    let starts_part = |&at: &usize| {
        let ends_acronym = || {
            let lower_case = bytes[at + 1..].iter().take(2).filter(|b| b.is_ascii_lowercase());
            bytes[at - 1].is_ascii_uppercase() && lower_case.count() == 2
        };
        bytes[at].is_ascii_uppercase() && (bytes[at - 1].is_ascii_lowercase() || ends_acronym())
    };
    let (mut parts, mut start) = (String::new(), 0);
    for end in (1..bytes.len()).filter(starts_part) {
        parts.extend([&chunk[start..end], " "]);
        start = end;
    }
    (start > 0).then(|| parts + &chunk[start..])
}

/// `chunk` with each `\uXXXX` decoded, and a space for `\n`, `\r`, `\t` and any other backslash.
/// `None` if it has no backslash.
pub(super) fn unescaped(chunk: &str) -> Option<String> {
    let (before, escapes) = chunk.split_once('\\')?;
    let mut text = before.to_owned();
    for escape in escapes.split('\\') {
        let hex = escape.strip_prefix('u').and_then(|rest| rest.split_at_checked(4));
        let decoded = hex.and_then(|(digits, rest)| {
            Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest))
        });
        let white_space = (' ', escape.strip_prefix(['n', 'r', 't']).unwrap_or(escape));
        let (character, rest) = decoded.unwrap_or(white_space);
        text.push(character);
        text.push_str(rest);
    }
    Some(text)
}
