//! The settings, from flags or the environment.

use std::{
    net::SocketAddr,
    num::{NonZeroU32, NonZeroU64},
    path::PathBuf,
};

use reqwest::Url;

/// A multi-tenant assistant with memory.
// No `Debug`: it holds a password and a key.
#[derive(clap::Parser)]
pub(crate) struct Config {
    /// A file with a line `TENANT/USER TOKEN` for each bearer token, and `admin` after it for an
    /// administrator.
    #[arg(long, env = "CHAT_TOKENS")]
    pub(crate) tokens: PathBuf,

    /// The address to listen on.
    #[arg(long, env = "CHAT_LISTEN", default_value = "127.0.0.1:3000")]
    pub(crate) listen: SocketAddr,

    /// How many requests each user may make in a minute.
    #[arg(long, env = "CHAT_REQUESTS_PER_MINUTE", default_value = "120")]
    pub(crate) requests_per_minute: NonZeroU32,

    /// How long a request may take.
    #[arg(long, env = "CHAT_DEADLINE_SECONDS", default_value = "120")]
    pub(crate) deadline_seconds: NonZeroU64,

    /// The SQLite file.
    #[arg(long, env = "CHAT_SQLITE", default_value = "chat.db")]
    pub(crate) sqlite: PathBuf,

    /// A PostgreSQL URL, to use instead of SQLite.
    #[arg(long, env = "CHAT_POSTGRES", hide_env_values = true, conflicts_with = "sqlite")]
    pub(crate) postgres: Option<String>,

    /// The whole URL of an OpenAI-compatible endpoint, which ends in `/chat/completions`.
    #[arg(long, env = "CHAT_MODEL_URL", hide_env_values = true, requires = "model")]
    pub(crate) model_url: Option<Url>,

    /// The model's name.
    #[arg(long, env = "CHAT_MODEL", requires = "model_url")]
    pub(crate) model: Option<String>,

    /// The endpoint's API key. Prefer the variable, since other users can see a flag.
    #[arg(long, env = "CHAT_MODEL_KEY", hide_env_values = true)]
    pub(crate) model_key: Option<String>,
}
