//! Which user each bearer token stands for. Put your own authentication here.

use std::{collections::HashMap, fs, path::Path};

use anyhow::{Context, bail, ensure};
use scoped_recall::{Scope, V1};
use sha2::{Digest, Sha256};

const MIN_TOKEN_BYTES: usize = 32;

/// Holds digests and not tokens, so the time of a lookup tells nothing about a token.
pub(crate) struct Tokens(HashMap<[u8; 32], Account>);

/// What a token proves.
pub(crate) struct Account {
    pub(crate) user: Scope<V1>,
    /// The user's tenant, if the user keeps its documents.
    pub(crate) administers: Option<Scope<V1>>,
}

impl Tokens {
    /// An error names a line and never quotes it, since any word of a wrong line may be a token.
    pub(crate) fn read(path: &Path) -> anyhow::Result<Self> {
        let text = fs::read_to_string(path)?;
        let mut accounts = HashMap::new();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let (user, token, is_admin) = match line.split_whitespace().collect::<Vec<_>>()[..] {
                [] => continue,
                [user, token] => (user, token, false),
                [user, token, "admin"] => (user, token, true),
                _ => bail!("line {number} is not `TENANT/USER TOKEN [admin]`"),
            };
            let account = Account::new(user, is_admin)
                .with_context(|| format!("line {number} does not begin with `TENANT/USER`"))?;
            ensure!(
                token.len() >= MIN_TOKEN_BYTES && token.is_ascii(),
                "line {number} needs a token of at least {MIN_TOKEN_BYTES} ASCII characters"
            );
            ensure!(
                accounts.insert(digest(token), account).is_none(),
                "line {number} repeats a token"
            );
        }
        ensure!(!accounts.is_empty(), "it has no tokens");
        Ok(Self(accounts))
    }

    pub(crate) fn account(&self, token: &str) -> Option<&Account> {
        self.0.get(&digest(token))
    }
}

impl Account {
    #[allow(clippy::disallowed_methods, reason = "the operator wrote the file of tokens")]
    fn new(tenant_and_user: &str, is_admin: bool) -> Option<Self> {
        let (tenant, user) = tenant_and_user.split_once('/')?;
        let tenant = Scope::from_levels([("tenant", tenant)]).ok()?;
        let user = tenant.child("user", user).ok()?;
        Some(Self { user, administers: is_admin.then_some(tenant) })
    }
}

fn digest(token: &str) -> [u8; 32] {
    Sha256::digest(token).into()
}
