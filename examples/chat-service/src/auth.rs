//! Turns a bearer token into the authority that its request may use.
//!
//! The `Memory`, which reaches every tenant, is a private field here, so no handler can reach it.

use std::{num::NonZeroU32, sync::Arc};

use axum::{
    extract::{FromRequestParts, Request, State},
    http::{HeaderMap, header::AUTHORIZATION, request::Parts},
    middleware::Next,
    response::Response,
};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter, clock::Clock};
use scoped_recall::{Handle, Memory, Scope, Subtree, V1};

use crate::{error::Error, tokens::Tokens};

pub(crate) struct Gate {
    memory: Memory<V1>,
    tokens: Tokens,
    /// Only known users get an entry, so it is no larger than the file of tokens.
    rate: DefaultKeyedRateLimiter<Scope<V1>>,
}

/// The authority over the caller's own memories.
#[derive(Clone)]
pub(crate) struct User(pub(crate) Subtree<V1>);

/// The tenant's own scope, for its administrator. It is a handle and not a subtree, so it does not
/// reach the tenant's users.
#[derive(Clone)]
pub(crate) struct Admin(pub(crate) Handle<V1>);

impl Gate {
    pub(crate) fn new(memory: Memory<V1>, tokens: Tokens, requests_per_minute: NonZeroU32) -> Self {
        Self { memory, tokens, rate: RateLimiter::keyed(Quota::per_minute(requests_per_minute)) }
    }
}

#[allow(clippy::disallowed_methods, reason = "the token has proved these scopes")]
pub(crate) async fn authenticate(
    State(gate): State<Arc<Gate>>,
    mut request: Request,
    next: Next,
) -> Result<Response, Error> {
    let account = bearer(request.headers()).and_then(|token| gate.tokens.account(token));
    let account = account.ok_or(Error::NoToken)?;
    if let Err(refusal) = gate.rate.check_key(&account.user) {
        return Err(Error::TooManyRequests(refusal.wait_time_from(gate.rate.clock().now())));
    }
    request.extensions_mut().insert(User(gate.memory.subtree(&account.user)));
    if let Some(tenant) = &account.administers {
        request.extensions_mut().insert(Admin(gate.memory.at(tenant)));
    }
    Ok(next.run(request).await)
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim_start())
}

impl<S: Sync> FromRequestParts<S> for User {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Error> {
        parts.extensions.remove().ok_or(Error::NoToken)
    }
}

impl<S: Sync> FromRequestParts<S> for Admin {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Error> {
        parts.extensions.remove().ok_or(Error::NotAdmin)
    }
}
