//! A multi-tenant assistant with memory. `README.md` has its routes.

mod auth;
mod chat;
mod config;
mod conversations;
mod documents;
mod error;
mod memories;
mod model;
mod routes;
mod shown;
mod tokens;

use std::{io, time::Duration};

use anyhow::Context;
use clap::Parser;
use scoped_recall::{Memory, Postgres, Sqlite};
use tokio::net::TcpListener;

use crate::{auth::Gate, config::Config, model::Model, tokens::Tokens};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let config = Config::parse();
    tracing_subscriber::fmt().with_writer(io::stderr).init();

    let tokens = Tokens::read(&config.tokens)
        .with_context(|| format!("cannot read tokens from {}", config.tokens.display()))?;
    let model = match config.model_url.zip(config.model) {
        Some((url, name)) => Some(Model::new(url, name, config.model_key)?),
        None => None,
    };
    let memory = match config.postgres {
        Some(url) => Memory::new(Postgres::connect(&url).await?),
        None => Memory::new(Sqlite::open(config.sqlite).await?),
    };
    let gate = Gate::new(memory, tokens, config.requests_per_minute);
    let router = routes::router(gate, model, Duration::from_secs(config.deadline_seconds.get()));

    let listener = TcpListener::bind(config.listen)
        .await
        .with_context(|| format!("cannot listen on {}", config.listen))?;
    println!("listening on http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, router).await?)
}
