//! A tenant's documents, and the citations that lead to them.

use axum::response::Response;
use serde_json::{Value, json};

use crate::{
    mock::{self, Mock},
    service::{ADMIN, ALICE, Deployment, USERS, each, ok},
};

fn policy(days: u32) -> String {
    let shipping = "Parcels leave on Mondays. ".repeat(38);
    format!("# Shipping\n\n{shipping}\n\n# Refunds\n\nA refund takes {days} days.")
}

/// Cites the passage that speaks of days, and a number that no passage has.
fn cites(request: &Value) -> Response {
    let passages = mock::last(request).1.split("\n- ");
    let label =
        passages.filter(|text| text.contains(" days.")).find_map(|text| text.split_once(']'));
    mock::says(&label.map_or("I do not know.".into(), |(number, _)| format!("See {number}, 99].")))
}

#[tokio::test]
async fn an_answer_cites_the_latest_version_of_its_own_tenants_document() {
    let model = Mock::start(cites).await;
    let deployment = Deployment::new(&USERS).with_model(&model);
    let service = deployment.start().await;
    ok(service.upload(ADMIN, "policy.md", &policy(30))).await;
    assert_eq!(ok(service.upload(ADMIN, "policy.md", &policy(14))).await, json!({ "parts": 2 }));

    let answer = service.chat(ALICE, "c1", "How long does a refund take?").await;
    assert_eq!(each(&answer["citations"], "source"), ["policy.md"]);
    assert_eq!(answer["citations"][0]["text"], "# Refunds\n\nA refund takes 14 days.");
    assert_eq!(answer["reply"], format!("See [{}, 99].", answer["citations"][0]["number"]));
    let sent = model.last_request().to_string();
    assert!(!sent.contains("30 days") && !sent.contains(r#"id=\"profile"#), "{sent}");

    let other = service.chat("globex/alice", "c1", "How long does a refund take?").await;
    assert_eq!(other, json!({ "reply": "I do not know.", "citations": [] }));
}

#[tokio::test]
async fn a_document_is_listed_and_removed_by_its_administrator_alone() {
    let deployment = Deployment::new(&USERS);
    let service = deployment.start().await;
    ok(service.upload(ADMIN, "policy.md", &policy(30))).await;
    assert_eq!(each(&service.get(ADMIN, "/documents").await["items"], "name"), ["policy.md"]);

    // Neither a user's erase nor the administrator's own reaches the tenant's scope.
    for user in [ALICE, ADMIN] {
        assert_eq!(service.delete(user, "/memories").await, json!({ "erased": 0 }));
    }
    assert_eq!(service.get(ALICE, "/search?q=refund").await["items"][0]["source"], "policy.md");

    assert_eq!(service.delete(ADMIN, "/documents/policy.md").await, json!({ "erased": 2 }));
    assert_eq!(service.get(ALICE, "/search?q=refund").await, json!({ "items": [] }));
}
