//! Memory's life cycle on every backend. Tests that need a server are ignored: `.ci/postgres` runs them.

#[macro_use]
mod support;

mod backups;
mod cancellation;
mod concurrency;
mod conversations;
mod documents;
mod import;
mod isolation;
mod kit;
mod life_cycle;
mod limits;
mod model;
mod observed;
mod postgres;
mod privacy;
mod processes;
mod promotion;
mod sqlite;
mod subtrees;
mod tools;
mod transfer;
