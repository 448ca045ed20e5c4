//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::transcript::{PairedCall, Step, TextKind, Transcript};

/// A content block, with the role of the message that it goes in.
type ContentBlock = (&'static str, Value);

/// A request with a cache mark at the end of the system prompt, of the standing recall and of the
/// history. The provider searches backwards from a mark for a prefix that it has cached, so one
/// mark serves the whole history as it grows.
pub(in crate::prompt) fn messages(transcript: &Transcript<'_>) -> Value {
    let (mut earlier, mut this_turn) = (Vec::<ContentBlock>::new(), Vec::new());
    for step in &transcript.steps {
        match step {
            Step::User(texts) => {
                for user in texts {
                    match user.kind {
                        TextKind::Standing => earlier.push(("user", marked(text(user.text)))),
                        TextKind::History => earlier.push(("user", text(user.text))),
                        TextKind::ThisTurn => this_turn.push(("user", text(user.text))),
                    }
                }
            }
            Step::Assistant { texts, calls } => {
                earlier.extend(texts.iter().map(|said| ("assistant", text(said))));
                earlier.extend(calls.iter().map(|call| ("assistant", tool_use(call))));
                earlier.extend(calls.iter().map(|call| ("user", tool_result(call))));
            }
        }
    }
    if let Some((_, last)) = earlier.last_mut() {
        *last = marked(last.take());
    }

    let mut blocks = earlier;
    blocks.extend(this_turn);
    let messages = blocks.chunk_by_mut(|(one, _), (next, _)| one == next).map(|run| {
        let role = Value::from(run[0].0);
        let content = run.iter_mut().map(|(_, block)| block.take()).collect();
        Value::from_iter([("role", role), ("content", content)])
    });
    let system = transcript.system.map(|system| ("system", json!([marked(text(system))])));
    system.into_iter().chain([("messages", messages.collect())]).collect()
}

fn text(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn tool_use(call: &PairedCall<'_>) -> Value {
    let input: Value = serde_json::from_str(call.arguments).expect("a `ToolCall` holds an object");
    json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": input })
}

fn tool_result(call: &PairedCall<'_>) -> Value {
    json!({ "type": "tool_result", "tool_use_id": call.id, "content": call.result() })
}

fn marked(mut block: Value) -> Value {
    block["cache_control"] = json!({ "type": "ephemeral" });
    block
}
