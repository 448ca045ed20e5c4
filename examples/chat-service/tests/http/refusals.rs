//! Each bad request gets its own 4xx, reaches no model and changes nothing.

use reqwest::Method;
use serde_json::json;

use crate::{
    mock::{self, Mock},
    service::{ADMIN, ALICE, Deployment, USERS, ok, status},
};

const FOR_USERS: [(Method, &str); 10] = [
    (Method::GET, "/conversations"),
    (Method::POST, "/conversations/c1"),
    (Method::GET, "/conversations/c1"),
    (Method::DELETE, "/conversations/c1"),
    (Method::GET, "/facts"),
    (Method::GET, "/search?q=hello"),
    (Method::GET, "/memories"),
    (Method::DELETE, "/memories"),
    (Method::PUT, "/memories/x"),
    (Method::DELETE, "/memories/x"),
];

const FOR_ADMINS: [(Method, &str); 3] =
    [(Method::GET, "/documents"), (Method::PUT, "/documents/d"), (Method::DELETE, "/documents/d")];

#[tokio::test]
async fn every_route_needs_a_token_and_documents_need_an_administrator() {
    let model = Mock::start(mock::assistant).await;
    let deployment = Deployment::new(&USERS).with_model(&model);
    let service = deployment.start().await;
    service.chat(ALICE, "c1", "Hello").await;
    ok(service.upload(ADMIN, "d", "Parcels leave on Mondays.")).await;

    let body = json!({ "message": "Remember: a refused fact" });
    for (method, path) in FOR_USERS.into_iter().chain(FOR_ADMINS) {
        let (none, unknown) =
            (service.request(method.clone(), path), service.by("acme/mallory", method, path));
        assert_eq!(
            [status(none.json(&body)).await, status(unknown.json(&body)).await],
            [401, 401],
            "{path}"
        );
    }
    for (method, path) in FOR_ADMINS {
        assert_eq!(status(service.by(ALICE, method, path).json(&body)).await, 403, "{path}");
    }

    assert_eq!(service.export(ALICE).await, ["Hello", "Noted"]);
    assert_eq!(service.get(ALICE, "/search?q=parcels").await["items"][0]["source"], "d");
    assert_eq!(model.requests().len(), 1);
    assert!(!deployment.log().contains("token-for"));
}

#[tokio::test]
async fn bad_input_is_refused() {
    let model = Mock::start(mock::assistant).await;
    let deployment = Deployment::new(&USERS).with_model(&model);
    let service = deployment.start().await;

    let post = |body| service.by(ALICE, Method::POST, "/conversations/c1").json(&body);
    for (case, request, expected) in [
        ("an oversized body", service.turn(ALICE, "c1", &"a".repeat(64 << 10)), 413),
        ("a long message", service.turn(ALICE, "c1", &"a".repeat(8_001)), 400),
        ("a blank message", service.turn(ALICE, "c1", " "), 400),
        ("a long name", service.turn(ALICE, &"c".repeat(513), "Hi"), 400),
        ("a history", post(json!({ "message": "Hi", "history": [] })), 422),
        ("a scope", post(json!({ "message": "Hi", "scope": "acme/bob" })), 422),
        ("an empty page", service.by(ALICE, Method::GET, "/facts?limit=0"), 400),
        ("a bad cursor", service.by(ALICE, Method::GET, "/conversations?after=!"), 400),
        ("a blank document", service.upload(ADMIN, "d", "\n"), 400),
        ("an oversized document", service.upload(ADMIN, "d", &"a".repeat((1 << 20) + 1)), 413),
    ] {
        let response = request.send().await.unwrap();
        assert_eq!(response.status(), expected, "{case}");
        assert!(!response.text().await.unwrap().contains("fix:"), "{case}");
    }

    assert_eq!(service.export(ALICE).await, [""; 0]);
    assert!(model.requests().is_empty());
    ok(service.upload(ADMIN, "larger-than-other-bodies", &"Words.\n\n".repeat(10_000))).await;
}

#[tokio::test]
async fn a_user_who_asks_too_often_waits_and_others_do_not() {
    let deployment = Deployment::new(&USERS).with("CHAT_REQUESTS_PER_MINUTE", "1");
    let service = deployment.start().await;
    service.chat(ALICE, "c1", "Hello").await;

    let refused = service.turn(ALICE, "c1", "Hello again").send().await.unwrap();
    assert_eq!(refused.status(), 429);
    assert!(refused.headers().contains_key("retry-after"));
    service.chat("acme/bob", "c1", "Hello").await;
}
