//! Listing, searching, editing, exporting and erasing.

use reqwest::Method;
use serde_json::json;

use crate::{
    mock::{self, Mock},
    service::{ADMIN, ALICE, Deployment, USERS, each, status},
};

#[tokio::test]
async fn conversations_are_listed_in_pages_read_and_deleted() {
    let deployment = Deployment::new(&USERS);
    let service = deployment.start().await;
    for (conversation, message) in [("a", "yes"), ("b", "zebra"), ("c", "no"), ("a", "yes")] {
        service.chat(ALICE, conversation, message).await;
    }

    let first = service.get(ALICE, "/conversations?limit=2").await;
    assert_eq!(each(&first["items"], "name"), ["a", "c"]);
    assert_eq!(each(&first["items"], "count"), [2, 1]);
    let next = format!("/conversations?after={}", first["next"].as_str().unwrap());
    let second = service.get(ALICE, &next).await;
    assert_eq!(each(&second["items"], "name"), ["b"]);
    assert!(second["next"].is_null());

    let yes = json!({ "role": "user", "content": "yes" });
    assert_eq!(service.get(ALICE, "/conversations/a").await, json!({ "messages": [yes, yes] }));
    assert_eq!(service.get("acme/bob", "/conversations/a").await, json!({ "messages": [] }));

    assert_eq!(service.get(ALICE, "/search?q=zebra").await["items"][0]["source"], "b");
    assert_eq!(service.delete(ALICE, "/conversations/b").await, json!({ "erased": 1 }));
    assert_eq!(service.get(ALICE, "/search?q=zebra").await, json!({ "items": [] }));
}

#[tokio::test]
async fn only_its_owner_edits_or_deletes_a_fact() {
    let model = Mock::start(mock::assistant).await;
    let deployment = Deployment::new(&USERS).with_model(&model);
    let service = deployment.start().await;
    service.chat(ALICE, "c1", "Remember: I live in Ghent").await;

    let facts = service.get(ALICE, "/facts").await;
    assert_eq!(each(&facts["items"], "text"), ["I live in Ghent"]);
    assert!(facts["items"][0]["recorded_at"].as_str().unwrap().ends_with('Z'));
    let fact = format!("/memories/{}", facts["items"][0]["id"].as_str().unwrap());
    let edit = |user| {
        status(service.by(user, Method::PUT, &fact).json(&json!({ "text": "I live in Porto" })))
    };
    let delete = |user| status(service.by(user, Method::DELETE, &fact));

    for other in ["acme/bob", "globex/alice", ADMIN] {
        assert_eq!([edit(other).await, delete(other).await], [404, 404], "{other}");
    }
    assert_eq!(edit(ALICE).await, 204);
    service.chat(ALICE, "c2", "Hello").await;
    assert!(model.last_request().to_string().contains("I live in Porto"));

    assert_eq!([delete(ALICE).await, delete(ALICE).await], [204, 404]);
    assert_eq!(service.get(ALICE, "/facts").await["items"], json!([]));
}

#[tokio::test]
async fn a_message_that_a_search_found_can_be_edited() {
    let deployment = Deployment::new(&USERS);
    let service = deployment.start().await;
    service.chat(ALICE, "c1", "My code is 4821").await;

    let found = service.get(ALICE, "/search?q=code").await;
    let message = format!("/memories/{}", found["items"][0]["id"].as_str().unwrap());
    let edit = service.by(ALICE, Method::PUT, &message).json(&json!({ "text": "Never mind" }));
    assert_eq!(status(edit).await, 204);
    assert_eq!(service.export(ALICE).await, ["Never mind"]);
}

#[tokio::test]
async fn an_export_streams_the_users_own_memories() {
    let deployment = Deployment::new(&USERS);
    let service = deployment.start().await;
    for user in USERS {
        service.chat(user, "c1", user).await;
    }

    assert_eq!(service.export(ALICE).await, [ALICE]);
    assert_eq!(service.export(ADMIN).await, [""; 0]);
    let response = service.by(ALICE, Method::GET, "/memories").send().await.unwrap();
    assert_eq!(response.headers()["transfer-encoding"], "chunked");
}

#[tokio::test]
async fn an_erase_holds_in_a_second_process() {
    erase_across_processes(Deployment::new(&USERS)).await;
}

#[tokio::test]
#[ignore = "needs a server: run it through .ci/postgres"]
async fn an_erase_holds_in_a_second_process_on_postgres() {
    erase_across_processes(Deployment::new(&USERS).on_postgres()).await;
}

async fn erase_across_processes(deployment: Deployment) {
    let model = Mock::start(mock::assistant).await;
    let deployment = deployment.with_model(&model);
    let (first, second) = tokio::join!(deployment.start(), deployment.start());
    let second_recalls = async |user| {
        second.chat(user, "c2", "What is my code?").await;
        model.last_request().to_string().contains("zebra")
    };
    for user in [ALICE, "acme/bob"] {
        first.chat(user, "c1", "Remember: my code is zebra").await;
        assert!(second_recalls(user).await, "{user}");
    }

    // One fact, a turn of four messages and a turn of two.
    assert_eq!(first.delete(ALICE, "/memories").await, json!({ "erased": 7 }));

    assert_eq!(second.export(ALICE).await, [""; 0]);
    assert_eq!([second_recalls(ALICE).await, second_recalls("acme/bob").await], [false, true]);
}
