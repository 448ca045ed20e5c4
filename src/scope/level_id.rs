//! What may name a level of a scope.

/// The rule that a level's id is text, and never an `Option` or a number.
#[diagnostic::on_unimplemented(
    message = "a level's id is text, and `{Self}` is not",
    label = "this needs a `&str` or a `String`",
    note = "why: a level that could be missing would widen the scope, so that all users without an id shared one memory",
    note = "fix: refuse a request that has no id, as in `user_id.ok_or(\"no user\")?`; write a number or a UUID with `to_string`",
    note = "see: scoped_recall::guide::ch1_visibility"
)]
pub trait LevelId: seal::Text {}

#[diagnostic::do_not_recommend]
impl<T: AsRef<str>> LevelId for T {}

mod seal {
    pub trait Text {
        fn as_text(&self) -> &str;
    }

    impl<T: AsRef<str>> Text for T {
        fn as_text(&self) -> &str {
            self.as_ref()
        }
    }
}
