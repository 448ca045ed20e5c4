//! Starting the service.

use std::fs;

use crate::service::{Deployment, USERS, token};

#[tokio::test]
async fn a_bad_tokens_file_is_named_and_not_quoted() {
    let deployment = Deployment::new(&USERS);
    let token = token("acme/alice");
    for (file, expected) in [
        (String::new(), "it has no tokens"),
        (token.clone(), "line 1 is not"),
        (format!("{token} acme/alice"), "line 1 does not begin"),
        (format!("acme {token}"), "line 1 does not begin"),
        (format!("acme/alice {token} root"), "line 1 is not"),
        ("\nacme/alice token-for".into(), "line 2 needs a token of at least 32"),
        (format!("acme/alice {token}\nacme/bob {token}"), "line 2 repeats a token"),
    ] {
        fs::write(deployment.folder.path().join("tokens"), file).unwrap();
        let output = deployment.command().output().await.unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(!output.status.success());
        assert!(error.contains(expected) && !error.contains("token-for"), "{error}");
    }
}

#[tokio::test]
async fn a_tokens_file_may_have_a_byte_order_mark_and_crlf() {
    let deployment = Deployment::new(&USERS);
    let file = format!("\u{feff}acme/alice\t{} \r\n\r\n", token("acme/alice"));
    fs::write(deployment.folder.path().join("tokens"), file).unwrap();
    assert_eq!(deployment.start().await.export("acme/alice").await, [""; 0]);
}

#[tokio::test]
async fn the_default_address_is_loopback_and_help_shows_no_key() {
    let deployment = Deployment::new(&USERS);
    let output = deployment.command().env("CHAT_MODEL_KEY", "hush").arg("--help").output().await;
    let help = String::from_utf8(output.unwrap().stdout).unwrap();
    assert!(help.contains("[default: 127.0.0.1:3000]") && !help.contains("hush"), "{help}");
}
