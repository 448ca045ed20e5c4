//! OpenAI's Chat Completions and Responses APIs.

use serde_json::{Value, json};

use super::transcript::{PairedCall, Step, TextKind, Transcript, UserText};
use crate::prompt::parts::SEPARATOR;

/// Whether a request says where to cache. GPT-5.6 and later need that, and earlier models refuse it.
#[derive(Clone, Copy)]
pub(in crate::prompt) enum Marks {
    Without,
    With,
}

/// Spells what the model said and the tools that it called, with their results.
type AssistantItems = fn(&mut Vec<Value>, String, &[PairedCall<'_>]);

pub(in crate::prompt) fn chat_completions(transcript: &Transcript<'_>, marks: Marks) -> Value {
    let messages = items(transcript, marks, "text", |items, text, calls| {
        if calls.is_empty() {
            items.push(json!({ "role": "assistant", "content": text }));
            return;
        }
        let tool_calls = calls.iter().map(|call| {
            let function = json!({ "name": call.name, "arguments": call.arguments });
            json!({ "id": call.id, "type": "function", "function": function })
        });
        let tool_calls: Value = tool_calls.collect();
        // The content is a string even if it is empty, because chat templates concatenate it.
        items.push(json!({ "role": "assistant", "content": text, "tool_calls": tool_calls }));
        items.extend(calls.iter().map(
            |call| json!({ "role": "tool", "tool_call_id": call.id, "content": call.result() }),
        ));
    });
    request("messages", messages, marks)
}

pub(in crate::prompt) fn responses(transcript: &Transcript<'_>, marks: Marks) -> Value {
    let input = items(transcript, marks, "input_text", |items, text, calls| {
        if !text.is_empty() {
            items.push(json!({ "role": "assistant", "content": text }));
        }
        items.extend(calls.iter().map(|PairedCall { id, name, arguments, .. }| {
            json!({ "type": "function_call", "call_id": id, "name": name, "arguments": arguments })
        }));
        items.extend(calls.iter().map(|call| {
            json!({ "type": "function_call_output", "call_id": call.id, "output": call.result() })
        }));
    });
    let mut request = request("input", input, marks);
    // This API keeps each request unless told not to, and no erase would reach that copy.
    request["store"] = false.into();
    request
}

fn request(key: &str, items: Vec<Value>, marks: Marks) -> Value {
    let mut request = Value::from_iter([(key, items)]);
    if let Marks::With = marks {
        // Without this, the provider also caches this turn's recall and charges for that, although
        // it is never sent again.
        request["prompt_cache_options"] = json!({ "mode": "explicit" });
    }
    request
}

/// The two APIs spell the system's and the user's messages alike, but for the type of a text part.
fn items(
    transcript: &Transcript<'_>,
    marks: Marks,
    part_type: &str,
    assistant: AssistantItems,
) -> Vec<Value> {
    let message = |role: &str, texts: &[UserText<'_>]| {
        let content: Value = match marks {
            Marks::Without => joined(texts).into(),
            Marks::With => texts.iter().map(|text| part(part_type, text)).collect(),
        };
        Value::from_iter([("role", role.into()), ("content", content)])
    };
    let system = transcript.system.map(|text| UserText { text, kind: TextKind::Standing });
    let mut items = Vec::from_iter(system.map(|system| message("system", &[system])));
    for step in &transcript.steps {
        match step {
            Step::User(texts) => items.push(message("user", texts)),
            Step::Assistant { texts, calls } => assistant(&mut items, texts.join(SEPARATOR), calls),
        }
    }
    items
}

/// One string, since many chat templates of open models throw on a list of parts or drop some.
fn joined(texts: &[UserText<'_>]) -> String {
    texts.iter().map(|user| user.text).collect::<Vec<_>>().join(SEPARATOR)
}

/// The provider reuses a prefix only where this request has a mark too, and takes no mark on the
/// model's own words. So every earlier message of the user keeps its mark.
fn part(part_type: &str, user: &UserText<'_>) -> Value {
    let mut part = json!({ "type": part_type, "text": user.text });
    if user.kind != TextKind::ThisTurn {
        part["prompt_cache_breakpoint"] = json!({ "mode": "explicit" });
    }
    part
}
