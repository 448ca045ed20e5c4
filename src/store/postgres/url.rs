//! From a URL to the options of a connection, with a safe default for TLS.

use std::env;
use std::net::IpAddr;

use sqlx::ConnectOptions;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use url::Url;

use super::error::Result;
use crate::store::StoreError;

/// The keys that `sqlx` acts on, besides `options[name]`. It passes over any other, so a misspelt
/// `sslmode` would go unnoticed.
const KEYS: &str = "sslmode ssl-mode sslrootcert ssl-root-cert ssl-ca sslcert ssl-cert sslkey \
    ssl-key host hostaddr port dbname user password application_name options \
    statement-cache-capacity";

/// The URL may hold a password, so no error repeats it or any of its values.
pub(super) fn parse(url: &str) -> Result<PgConnectOptions> {
    let refuse = |source| StoreError::CannotOpen { place: "the PostgreSQL URL".into(), source };
    if !(url.starts_with("postgres://") || url.starts_with("postgresql://")) {
        return Err(refuse("it must look like postgres://user:password@host/database".into()));
    }
    let url = Url::parse(url).map_err(|error| refuse(error.into()))?;
    if let Some((key, _)) = url.query_pairs().find(|(key, _)| !is_known(key)) {
        // After a `?` in the password, the rest of it passes for keys.
        let may_be_password = url.as_str().rfind('@') > url.as_str().find('?');
        let key = if may_be_password { String::new() } else { format!(" {key:?}") };
        return Err(StoreError::Misconfigured {
            problem: format!("the PostgreSQL URL has an unknown key{key}"),
            fix: "remove it, or correct its spelling; the keys for TLS are sslmode, sslrootcert, \
                  sslcert and sslkey",
            source: None,
        });
    }
    let options = PgConnectOptions::from_url(&url).map_err(|error| refuse(error.into()))?;
    // No column holds a float, and PgBouncer refuses a client that sets this.
    let options = options.extra_float_digits(None);

    let value = |name: &str| url.query_pairs().filter(|(key, _)| key == name).last();
    let chooses_tls = value("sslmode").or(value("ssl-mode")).is_some()
        || env::var("PGSSLMODE").is_ok_and(|mode| mode.parse::<PgSslMode>().is_ok());
    let address = value("hostaddr").map(|(_, to)| to.into_owned()).or(env::var("PGHOSTADDR").ok());
    let is_local =
        uses_socket(&options) || is_loopback(address.as_deref().unwrap_or(options.get_host()));
    Ok(if chooses_tls || is_local { options } else { options.ssl_mode(PgSslMode::VerifyFull) })
}

pub(super) fn uses_socket(options: &PgConnectOptions) -> bool {
    options.get_socket().is_some() || options.get_host().starts_with('/')
}

fn is_known(key: &str) -> bool {
    KEYS.split(' ').any(|known| known == key) || (key.starts_with("options[") && key.ends_with(']'))
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mode(url: &str) -> String {
        format!("{:?}", parse(&format!("postgres://me@{url}")).unwrap().get_ssl_mode())
    }

    #[test]
    fn a_remote_server_is_verified_unless_the_url_says_otherwise() {
        for remote in [
            "db.example/app",
            "192.0.2.1/app",
            "[2001:db8::1]/app",
            "localhost.example/app",
            "127.0.0.1.example/app",
            "localhost/app?host=db.example",
            "localhost/app?hostaddr=192.0.2.1",
            "db.example/app?sslrootcert=authority.crt",
        ] {
            assert_eq!(mode(remote), "VerifyFull", "{remote}");
        }
        assert_eq!(mode("db.example/app?sslmode=disable"), "Disable");
        assert_eq!(mode("db.example/app?ssl-mode=prefer"), "Prefer");
    }

    #[test]
    fn a_server_on_this_machine_needs_no_certificate() {
        for local in
            ["localhost/app", "127.0.0.1/app", "[::1]/app", "%2Frun/app", "db/app?host=/run"]
        {
            assert_eq!(mode(local), "Prefer", "{local}");
        }
    }
}
