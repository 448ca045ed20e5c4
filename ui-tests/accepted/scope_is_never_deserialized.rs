use std::error::Error;

use scoped_recall::*;

#[derive(serde::Deserialize)]
struct Chat {
    scope: Option<StatedScope>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let authenticated = scope!("acme/bob");
    let body = r#"{"scope": "acme/alice"}"#;

    let chat: Chat = serde_json::from_str(body)?;
    let turn = Composition::<V0>::unbound().turn_within(&authenticated, chat.scope.as_ref());
    assert_eq!(turn.unwrap_err().kind(), ErrorKind::Forbidden);
    Ok(())
}
