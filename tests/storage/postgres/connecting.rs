//! URLs, logins, certificates and standbys.

use std::net::TcpListener;
use std::process::Command;

use super::relay::Relay;
use super::*;

#[tokio::test]
async fn a_bad_url_is_refused_without_its_password() {
    for url in [
        "",
        "memory.db",
        "mysql://me:hunter2@127.0.0.1/db",
        "postgres://me:hunter2@127.0.0.1:port/db",
    ] {
        let error = Postgres::connect(url).await.unwrap_err();
        assert!(matches!(error, StoreError::CannotOpen { .. }), "{error}");
        assert!(!format!("{error} {error:?}").contains("hunter2"));
    }
}

#[tokio::test]
async fn an_unknown_key_is_refused_by_name_before_any_connection() -> Outcome {
    let server = TcpListener::bind("127.0.0.1:0")?;
    server.set_nonblocking(true)?;
    let address = server.local_addr()?;
    for (url, words) in [
        (format!("postgres://me@{address}/db?ssl_mode=verify-full"), "unknown key \"ssl_mode\""),
        (format!("postgres://me@{address}/db?pasword=hunter2"), "unknown key \"pasword\""),
        (format!("postgres://{address}?hunter2@{address}/db"), "unknown key"),
    ] {
        let error = Postgres::connect(&url).await.unwrap_err();
        assert!(!format!("{error:?}").contains("hunter2"), "{error:?}");
        assert_names(error, words);
    }
    assert!(server.accept().is_err());
    Ok(())
}

#[tokio::test]
async fn settings_that_could_never_work_are_refused() -> Outcome {
    let server = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("postgres://me@{}/db", server.local_addr()?);
    for options in [Postgres::options().connections(0), Postgres::options().timeout(Duration::ZERO)]
    {
        assert_names(options.connect(&url).await.unwrap_err(), "at least one");
    }
    Ok(())
}

#[tokio::test]
async fn a_server_that_hangs_up_or_is_down_is_a_passing_outage() -> Outcome {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("postgres://me@{}/db?sslmode=disable", listener.local_addr()?);
    std::thread::spawn(move || listener.incoming().for_each(drop));
    assert_eq!(Postgres::connect(&url).await.unwrap_err().kind(), ErrorKind::Unavailable);

    let no_socket = tempfile::tempdir()?;
    let url = format!("postgres:///db?host={}", no_socket.path().display());
    assert_eq!(Postgres::connect(&url).await.unwrap_err().kind(), ErrorKind::Unavailable);
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_wrong_password_database_or_grant_is_each_named() -> Outcome {
    let db = Database::postgres().await;
    let refusal = async |url: &str| Postgres::connect(url).await.unwrap_err();
    assert_names(refusal(&format!("{}&password=wrong", db.url())).await, "password");
    assert_names(refusal(&format!("{}&dbname=absent", db.url())).await, "does not exist");

    let (url, role) = new_role(&db).await?;
    assert_names(refusal(&url).await, "may not create");
    db.memory().await?;
    assert_names(refusal(&url).await, "lacks a privilege");

    let grant = async |privileges| {
        let tables = format!("GRANT {privileges} ON ALL TABLES IN SCHEMA scoped_recall TO {role}");
        psql(db.url(), &format!("GRANT USAGE ON SCHEMA scoped_recall TO {role}; {tables}")).await
    };
    grant("SELECT").await?;
    let memory = Memory::<V0>::new(Postgres::connect(&url).await?);
    let here = memory.at(&scope!("acme"));
    assert_names(here.remember("a note").await.unwrap_err(), "lacks a privilege");

    // What the error advises is enough for everything but a purge.
    grant("INSERT, UPDATE, DELETE").await?;
    here.remember("a note").await?;
    assert_eq!(recalled(&here, "note").await?, ["a note"]);
    assert_eq!(memory.erase(here.scope()).await?, 1);
    assert_names(memory.purge().await.unwrap_err(), "owner");
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_host_that_is_not_known_to_be_local_gets_no_plain_connection() -> Outcome {
    let db = Database::postgres().await;
    // The pooler has no TLS. The resolver reads 127.1 as 127.0.0.1, but the store takes it for a name.
    let url = at_port(db.url(), server("POOLER")).replace("127.0.0.1", "127.1");
    let error = Postgres::connect(&url.replace("?sslmode=disable", "")).await.unwrap_err();
    assert_names(error, "no TLS connection");
    Ok(Postgres::connect(&url).await.map(drop)?)
}

#[cfg(feature = "postgres-ring")]
#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn tls_works_and_verifies_the_server() -> Outcome {
    let db = Database::postgres().await;
    let untrusted = db.url().replace("127.0.0.1", "localhost").replace("=disable", "=verify-full");
    let authority = format!("&sslrootcert={}", server("CERT"));
    let misnamed = untrusted.replace("localhost", "127.0.0.1") + &authority;
    for (refused, cause) in [
        (&untrusted, "was not accepted"),
        (&misnamed, "was not accepted"),
        (&format!("{untrusted}{authority}.missing"), "cannot be read"),
    ] {
        assert_names(Postgres::connect(refused).await.unwrap_err(), cause);
    }

    let store = Postgres::connect(&(untrusted + &authority)).await?;
    let here = Memory::<V0>::new(store).at(&scope!("acme"));
    here.remember("a note").await?;
    let encrypted = "SELECT count(*) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)
                     WHERE ssl AND datname = current_database()";
    assert_eq!(count(&db, encrypted).await?, 1);
    Postgres::connect(&misnamed.replace("verify-full", "verify-ca")).await?;
    Ok(())
}

#[tokio::test]
#[ignore = "needs a server: run .ci/postgres"]
async fn a_lagging_standby_at_the_primarys_address_serves_nothing() -> Outcome {
    let db = Database::postgres().await;
    let relay = Relay::to(db.url())?;
    let pool = sqlx::PgPool::connect(&relay.url).await?;
    let stores = [Postgres::connect(&relay.url).await?, Postgres::from_pool(pool).await?];
    let handles = stores.map(|store| Memory::<V0>::new(store).at(&scope!("acme")));
    handles[0].remember("an erased note").await?;

    let standby = String::from_utf8(Command::new(server("STANDBY")).output()?.stdout)?;
    db.memory().await?.erase(&scope!("acme")).await?;
    relay.fail_over(standby.trim().parse()?);
    for here in &handles {
        let errors = [
            here.recall("note").await.unwrap_err(),
            here.list(Page::default()).await.unwrap_err(),
            here.remember("another").await.unwrap_err(),
        ];
        for error in errors {
            assert_eq!(error.kind(), ErrorKind::Unavailable);
            assert!(format!("{error:?}").contains("read replica"), "{error:?}");
        }
    }
    let error = Postgres::connect(&relay.url).await.unwrap_err();
    assert!(matches!(error, StoreError::CannotOpen { .. }), "{error:?}");

    relay.fail_over(port(db.url()));
    for here in &handles {
        assert_eq!(recalled(here, "note").await?, NOTHING);
    }
    Ok(())
}
