//! Scope literals, checked by `cargo check`.

use super::{
    Scope, V0, V1,
    grammar::{self, Flaw},
};

/// A [`Scope`] from string literals. A malformed one does not compile.
///
/// ```
/// use scoped_recall::{Scope, V0, V1, scope};
///
/// let positional: Scope<V0> = scope!("acme/alice/s1");
/// let native: Scope<V1> = scope!("org" => "acme", "team" => "ml");
/// assert_eq!((positional.depth(), native.depth()), (3, 2));
/// ```
///
/// For ids that arrive at run time, use [`Scope::positional`] or
/// [`Scope::from_levels`]. A scope allocates, so a `static` one needs a
/// [`LazyLock`](std::sync::LazyLock).
#[macro_export]
macro_rules! scope {
    () => {
        $crate::scope!("")
    };
    ($($kind:literal => $id:literal),+ $(,)?) => {{
        $crate::__refuse_literal!($crate::__private::native_literal_refusal(&[$(($kind, $id)),+]));
        $crate::__private::native_literal(&[$(($kind, $id)),+])
    }};
    ($path:literal $(,)?) => {{
        $crate::__refuse_literal!($crate::__private::positional_literal_refusal($path));
        $crate::__private::positional_literal($path)
    }};
    ($($other:tt)+) => {
        ::core::compile_error!(
            "`scope!` takes one literal path, or literal `\"kind\" => \"id\"` pairs\n\
             why: it checks its text while you compile, and an id formatted into a path could forge a level\n\
             fix: for ids known at run time, write `Scope::positional(tenant).principal(user).build()?` or `Scope::from_levels([(\"org\", org)])?`\n\
             see: scoped_recall::guide::ch7_outside_data"
        )
    };
}

// A `const` item, because `cargo check` does not evaluate an inline `const { }`. It panics here
// and not in the rule, so that the error shows the user's line and no frames of ours.
#[doc(hidden)]
#[macro_export]
macro_rules! __refuse_literal {
    ($refusal:expr) => {
        const _: () = if let ::core::option::Option::Some(lesson) = $refusal {
            ::core::panic!("{}", lesson)
        };
    };
}

// The macro calls these two and not the constructors. Those are on clippy's list of escape hatches,
// so every literal would get a warning.

/// Anyone can call this, so it checks the literal again.
pub fn positional_literal(path: &'static str) -> Scope<V0> {
    Scope::parse(path).expect("use `scope!` or `Scope::parse`")
}

/// Anyone can call this, so it checks the literal again.
pub fn native_literal(levels: &[(&'static str, &'static str)]) -> Scope<V1> {
    Scope::from_levels(levels).expect("use `scope!` or `Scope::from_levels`")
}

/// What to tell the author of a malformed `V0` literal.
pub const fn positional_literal_refusal(path: &str) -> Option<&'static str> {
    if has_placeholder(path) {
        return Some(NO_INTERPOLATION);
    }
    match grammar::positional_path(path) {
        Ok(_) => None,
        Err(flaw) => Some(lesson(flaw)),
    }
}

/// What to tell the author of a malformed `V1` literal.
pub const fn native_literal_refusal(mut levels: &[(&str, &str)]) -> Option<&'static str> {
    let mut path_len = grammar::NATIVE_ENVELOPE_BYTES;
    while let [(kind, id), rest @ ..] = levels {
        if has_placeholder(kind) || has_placeholder(id) {
            return Some(NO_INTERPOLATION);
        }
        match grammar::native_level(path_len, kind, id) {
            Ok(longer) => path_len = longer,
            Err((flaw, _)) => return Some(lesson(flaw)),
        }
        levels = rest;
    }
    None
}

const NO_INTERPOLATION: &str = "`scope!` does not fill in a `{name}`\n\
    why: the braces would be part of the id, so every user would share that one scope\n\
    fix: for ids known at run time, write `Scope::positional(tenant).principal(user).build()?` or `Scope::from_levels([(\"org\", org)])?`\n\
    see: scoped_recall::guide::ch7_outside_data";

/// Whether `literal` holds what `format!` would fill in: `{}` or `{name}`.
const fn has_placeholder(literal: &str) -> bool {
    let mut rest = literal.as_bytes();
    let mut open = false;
    while let [byte, after @ ..] = rest {
        if open && *byte == b'}' {
            return true;
        }
        open = *byte == b'{' || open && (byte.is_ascii_alphanumeric() || *byte == b'_');
        rest = after;
    }
    false
}

const fn lesson(flaw: Flaw) -> &'static str {
    macro_rules! lesson {
        ($rule:literal, why: $why:literal, fix: $fix:literal) => {
            concat!(
                $rule,
                "\nwhy: ",
                $why,
                "\nfix: ",
                $fix,
                "\nsee: scoped_recall::guide::ch1_visibility"
            )
        };
    }
    match flaw {
        Flaw::NoLevels => lesson!(
            "a scope names at least one level",
            why: "a memory with no tenant is one that no store can keep apart",
            fix: "name the tenant, as in `scope!(\"acme\")`"
        ),
        Flaw::EmptySegment => lesson!(
            "no level of a scope is empty",
            why: "a missing user id must never widen a scope to the whole tenant",
            fix: "fill in the level, or remove the stray `/`"
        ),
        Flaw::SegmentCharset => lesson!(
            "the ids of a `V0` scope use only A-Z a-z 0-9 _ . : @ -",
            why: "any other character could forge a level, or make two ids look alike",
            fix: "remove the character, or use a `V1` scope: `scope!(\"org\" => \"Acme & Co\")`"
        ),
        Flaw::TooDeep => lesson!(
            "a `V0` scope has at most three levels",
            why: "its levels are told apart by position: tenant/principal/session",
            fix: "drop a level, or use a `V1` scope: `scope!(\"org\" => \"acme\", \"team\" => \"ml\")`"
        ),
        Flaw::BlankName => lesson!(
            "no kind or id of a scope is blank",
            why: "everyone whose id is missing would share that one scope",
            fix: "give each level a kind and an id, as in `scope!(\"org\" => \"acme\")`"
        ),
        Flaw::ControlCharacter => lesson!(
            "no kind or id of a scope holds a control character",
            why: "it is invisible, so two scopes would look alike, and it can forge a line in a log",
            fix: "remove the newline, tab or other control character"
        ),
        Flaw::TooLong => lesson!(
            "a scope's path is at most 65,536 bytes",
            why: "a scope is compared, stored and hashed on every turn",
            fix: "use shorter ids or fewer levels"
        ),
    }
}
