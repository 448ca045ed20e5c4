//! The database or the model goes away, or the database is damaged.

use reqwest::Method;
use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, TcpStream},
    task::JoinSet,
};

use crate::service::{ALICE, Deployment, USERS, postgres_url, status};

#[tokio::test]
#[ignore = "needs a server: run it through .ci/postgres"]
async fn an_outage_is_a_503_or_a_broken_export_on_postgres() {
    let mut url = postgres_url();
    let server = url.socket_addrs(|| None).unwrap()[0];
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
    let relay = tokio::spawn(async move {
        let mut connections = JoinSet::new();
        loop {
            let (mut near, _) = listener.accept().await.unwrap();
            let mut far = TcpStream::connect(server).await.unwrap();
            connections.spawn(async move { copy_bidirectional(&mut near, &mut far).await });
        }
    });
    let deployment = Deployment::new(&["outage/alice"]).on_postgres_at(url);
    let service = deployment.start().await;
    service.chat("outage/alice", "c1", "Hello").await;

    relay.abort();
    relay.await.unwrap_err();

    let turn = status(service.turn("outage/alice", "c1", "Hello again"));
    let export =
        async { service.by("outage/alice", Method::GET, "/memories").send().await?.text().await };
    let (turn, export) = tokio::join!(turn, export);
    assert_eq!(turn, 503);
    assert!(export.is_err(), "{export:?}");
}

#[tokio::test]
async fn a_model_that_never_answers_is_a_504_and_the_turn_is_not_stored() {
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let deployment = Deployment::new(&USERS)
        .with("CHAT_MODEL_URL", &format!("http://{}", silent.local_addr().unwrap()))
        .with("CHAT_MODEL", "silent")
        .with("CHAT_DEADLINE_SECONDS", "1");
    let service = deployment.start().await;

    assert_eq!(status(service.turn(ALICE, "c1", "Hello")).await, 504);
    assert_eq!(service.export(ALICE).await, [""; 0]);
}

#[tokio::test]
async fn a_damaged_database_is_a_500_whose_cause_only_the_log_has() {
    let deployment = Deployment::new(&USERS);
    let service = deployment.start().await;
    service.chat(ALICE, "c1", "Hello").await;

    let database = rusqlite::Connection::open(deployment.folder.path().join("chat.db")).unwrap();
    let drop_all =
        "SELECT group_concat('DROP TABLE ' || name, ';') FROM sqlite_schema WHERE type = 'table'";
    let drop_all: String = database.query_row(drop_all, [], |row| row.get(0)).unwrap();
    database.execute_batch(&format!("PRAGMA foreign_keys = OFF; {drop_all}")).unwrap();

    let response = service.turn(ALICE, "c1", "Hello again").send().await.unwrap();
    assert_eq!(response.status(), 500);
    assert_eq!(response.text().await.unwrap(), "500 Internal Server Error");
    assert!(deployment.log().contains("no such table"), "{}", deployment.log());
}
