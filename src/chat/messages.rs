//! What a request takes as its history.

use std::{rc::Rc, sync::Arc};

use super::Message;
use crate::scope::Path;

/// The rule that a request's history is a stored `History`, or a slice, array or `Vec` of messages.
///
/// A plain slice would not do, because an empty `History` must still tell whose it is.
#[diagnostic::on_unimplemented(
    message = "a request's history is a list of `Message`s",
    label = "this is not a `History`, or a slice, array or `Vec` of `Message`",
    note = "why: a request checks that a stored history belongs to the prompt's scope",
    note = "fix: pass a stored history by reference, and any other list as a slice, as in `&history[..]`",
    note = "see: scoped_recall::guide::ch6_untrusted_text"
)]
pub trait Messages: HasMessages {}

#[diagnostic::do_not_recommend]
impl<T: HasMessages + ?Sized> Messages for T {}

/// Seals [`Messages`]: no other crate can name it.
pub trait HasMessages {
    /// The messages, and the scope that they were read at if the list itself knows it.
    fn messages_and_owner(&self) -> (&[Message], Option<&Path>);
}

impl HasMessages for [Message] {
    fn messages_and_owner(&self) -> (&[Message], Option<&Path>) {
        (self, None)
    }
}

impl<const N: usize> HasMessages for [Message; N] {
    fn messages_and_owner(&self) -> (&[Message], Option<&Path>) {
        (self, None)
    }
}

impl HasMessages for Vec<Message> {
    fn messages_and_owner(&self) -> (&[Message], Option<&Path>) {
        (self, None)
    }
}

macro_rules! through_pointers {
    ($($pointer:ty),+) => {$(
        impl<T: HasMessages + ?Sized> HasMessages for $pointer {
            fn messages_and_owner(&self) -> (&[Message], Option<&Path>) {
                (**self).messages_and_owner()
            }
        }
    )+};
}
through_pointers!(&T, &mut T, Box<T>, Rc<T>, Arc<T>);
