//! The contract at run time. What it refuses at compile time is in `ui-tests/`.

mod bindings;
mod cache_keys;
mod declarations;
mod messages;
mod ordinary_code;
mod ownership;
mod properties;
mod scopes;
mod sources;
mod traits;
mod turns;

/// Asserts that a call fails with this variant of `ContractError`.
macro_rules! assert_refused {
    ($call:expr, $variant:ident) => {
        match $call {
            Err(scoped_recall::ContractError::$variant { .. }) => {}
            other => panic!("`{}` gave {other:?}", stringify!($call)),
        }
    };
}
use assert_refused;
