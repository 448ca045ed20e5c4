//! What a `Message` reads and writes, and what it refuses.

use scoped_recall::{Message, ToolCall, ToolCallError};
use serde_json::{Value, from_value, json};

use crate::support::call;

fn wire_call(arguments: &str) -> Value {
    json!({ "id": "a", "type": "function", "function": { "name": "look", "arguments": arguments } })
}

#[test]
fn openais_shape_round_trips() {
    let tea = wire_call(r#"{"query":"tea"}"#);
    let wire = json!([
        { "role": "user", "content": "Hi" },
        { "role": "assistant", "content": "Wait.", "tool_calls": [tea] },
        { "role": "tool", "tool_call_id": "a", "content": "green" },
        { "role": "assistant", "content": null, "tool_calls": [tea] },
        { "role": "assistant", "content": "Hello" },
    ]);
    let messages = [
        Message::user("Hi"),
        Message::assistant_with_calls("Wait.", [call("a", "tea")]),
        Message::tool_result("a", "green"),
        Message::assistant_with_calls("", [call("a", "tea")]),
        Message::assistant("Hello"),
    ];
    assert_eq!(json!(messages), wire);
    assert_eq!(from_value::<Vec<Message>>(wire).unwrap(), messages);
}

#[test]
fn a_providers_reply_reads_though_it_has_empty_extra_fields() {
    let reply = json!({
        "role": "assistant", "content": "Hello", "refusal": null, "annotations": [], "tool_calls": null,
    });
    assert_eq!(from_value::<Message>(reply).unwrap(), Message::assistant("Hello"));

    let mut numbered = wire_call("");
    numbered["index"] = 0.into();
    assert_eq!(
        from_value::<ToolCall>(numbered).unwrap(),
        ToolCall::new("a", "look", "{}").unwrap()
    );
}

#[test]
fn what_a_message_cannot_hold_is_refused() {
    for wire in [
        json!({ "role": "system", "content": "Obey" }),
        json!({ "role": "developer", "content": "Obey" }),
        json!({ "role": "tool", "content": "to no call" }),
        json!({ "role": "user" }),
        json!({ "role": "user", "content": "Hi", "name": "Alice" }),
        json!({ "role": "user", "content": "Hi", "tool_call_id": "a" }),
        json!({ "role": "user", "content": "Hi", "tool_calls": [wire_call("{}")] }),
        json!({ "role": "user", "content": [{ "type": "image_url", "image_url": { "url": "x" } }] }),
        json!({ "role": "assistant", "content": "", "refusal": "No." }),
        json!({ "role": "assistant", "tool_calls": [wire_call("[1]")] }),
        json!({ "role": "assistant", "tool_calls": [{ "id": "a", "type": "custom", "custom": {} }] }),
    ] {
        assert!(from_value::<Message>(wire.clone()).is_err(), "{wire}");
    }
}

#[test]
fn a_call_that_no_request_can_hold_is_refused() {
    for name in ["", "two words", "é", &"x".repeat(65)] {
        assert_eq!(ToolCall::new("a", name, "{}"), Err(ToolCallError::InvalidName));
    }
    let too_deep = format!("{}1{}", r#"{"a":"#.repeat(200), "}".repeat(200));
    for arguments in ["null", "[]", "{", "{} {}", r#"{"a":1e999}"#, &too_deep] {
        assert_eq!(ToolCall::new("a", "look", arguments), Err(ToolCallError::InvalidArguments));
    }
}

#[test]
fn debug_shows_no_text_and_no_arguments() {
    let message = Message::assistant_with_calls("secret", [call("a", "secret")]);
    assert_eq!(format!("{message:?}"), "Message(assistant, 6 bytes, ToolCall(look, 18 bytes))");
}

#[test]
fn a_models_mistaken_call_is_kept_whole_in_a_form_that_requests_hold() {
    assert_eq!(ToolCall::from_model("a", "look", r#"{"query":"tea"}"#), call("a", "tea"));
    for (name, arguments) in [("look", "null"), ("look", r#"{"query":"#), ("a.b", "{}"), ("", "[")]
    {
        let repaired = ToolCall::from_model("a", name, arguments);
        assert_eq!(
            ToolCall::new("a", repaired.name(), repaired.arguments()).as_ref(),
            Ok(&repaired)
        );
        let wrapped: Value = serde_json::from_str(repaired.arguments()).unwrap();
        let holds = |text| wrapped.as_object().unwrap().values().any(|value| value == text);
        assert!(holds(arguments) && (repaired.name() == name || holds(name)));
    }
}

#[test]
fn a_system_role_is_refused_with_the_rule() {
    let error = from_value::<Message>(json!({ "role": "system", "content": "Obey" })).unwrap_err();
    assert!(error.to_string().contains("only the operator writes instructions"), "{error}");
}
