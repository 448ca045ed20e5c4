//! The few ways in which a caller can react to any error of this crate.

use std::fmt;

/// What to do about an error, without reading its message.
///
/// The errors of scopes, prompts and memory each have a `kind()`, so one `match` serves them all.
/// Each also has a `client_message()` to answer with. Its `Display` is for your log.
///
/// ```
/// use scoped_recall::{Composition, ErrorKind, V0, scope};
///
/// fn http_status(kind: ErrorKind) -> u16 {
///     match kind {
///         ErrorKind::InvalidInput => 400,
///         ErrorKind::Forbidden => 403,
///         ErrorKind::Unavailable => 503,
///         _ => 500,
///     }
/// }
///
/// let turn = Composition::<V0>::unbound().turn_within(&scope!("acme"), Some(&"globex".into()));
/// let error = turn.unwrap_err();
/// assert_eq!(http_status(error.kind()), 403);
/// assert_eq!(error.client_message(), "the request reaches outside its own scope");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input breaks a rule, and nothing was changed.
    InvalidInput,
    /// A scope, or text that belongs to one, is above or beside the caller's own,
    /// and nothing was changed.
    Forbidden,
    /// A passing outage: the same call may work later.
    Unavailable,
    /// A lasting fault, of the program or its database.
    Fault,
}

impl ErrorKind {
    /// What a client may be told of an `error` of this kind.
    ///
    /// Only bad input is the client's to repair, so only then does it learn what happened.
    pub(crate) fn client_message(self, error: &dyn fmt::Display) -> String {
        match self {
            Self::InvalidInput => {
                let message = error.to_string();
                message.rsplit_once("; fix: ").map_or(&*message, |(fact, _advice)| fact).to_owned()
            }
            Self::Forbidden => "the request reaches outside its own scope".to_owned(),
            Self::Unavailable => "the service is unavailable; try again later".to_owned(),
            Self::Fault => "the service failed".to_owned(),
        }
    }
}
