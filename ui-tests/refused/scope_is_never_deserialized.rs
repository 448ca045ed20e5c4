use std::error::Error;

use scoped_recall::*;

#[derive(serde::Deserialize)]
struct Chat {
    scope: Scope<V0>,
    //~^ RULE a `Scope` is never deserialized
}

fn main() -> Result<(), Box<dyn Error>> {
    let authenticated = scope!("acme/bob");
    let body = r#"{"scope": "acme/alice"}"#;

    let chat: Chat = serde_json::from_str(body)?;
    assert!(authenticated.covers(&chat.scope));
    Ok(())
}
