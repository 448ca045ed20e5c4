//! Reads a request of any shape back, as the blocks that a provider sees.

use scoped_recall::{Compiled, Message};
use serde_json::Value;

pub(crate) type Shape = fn(&Compiled, &[Message], &str) -> Value;

pub(crate) const SHAPES: [Shape; 5] = [
    Compiled::to_anthropic,
    Compiled::to_openai,
    Compiled::to_openai_with_cache_marks,
    Compiled::to_openai_responses,
    Compiled::to_openai_responses_with_cache_marks,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    System,
    User,
    Assistant,
    Call,
    Result,
}

#[derive(Debug)]
pub(crate) struct Block {
    pub(crate) kind: Kind,
    /// For a call, its arguments.
    pub(crate) text: String,
    /// Of a call, or of the call that a result answers.
    pub(crate) id: String,
    pub(crate) marked: bool,
}

impl Block {
    fn new(kind: Kind, text: &Value, id: &Value, holder: &Value) -> Self {
        Self {
            kind,
            text: text.as_str().map_or_else(|| text.to_string(), str::to_owned),
            id: id.as_str().unwrap_or_default().to_owned(),
            marked: holder.get("cache_control").or(holder.get("prompt_cache_breakpoint")).is_some(),
        }
    }

    pub(crate) fn kind_and_text(&self) -> (Kind, &str) {
        (self.kind, &self.text)
    }
}

pub(crate) fn blocks_of(request: &Value) -> Vec<Block> {
    let mut blocks = Vec::new();
    push_content(&mut blocks, Kind::System, &request["system"]);
    for item in list(&request["messages"]).iter().chain(list(&request["input"])) {
        let block = |kind, text: &str, id: &str| Block::new(kind, &item[text], &item[id], item);
        match item["role"].as_str().or(item["type"].as_str()).unwrap() {
            "system" => push_content(&mut blocks, Kind::System, &item["content"]),
            "user" => push_content(&mut blocks, Kind::User, &item["content"]),
            "assistant" if item["content"] == "" && !list(&item["tool_calls"]).is_empty() => {}
            "assistant" => push_content(&mut blocks, Kind::Assistant, &item["content"]),
            "tool" => blocks.push(block(Kind::Result, "content", "tool_call_id")),
            "function_call" => blocks.push(block(Kind::Call, "arguments", "call_id")),
            "function_call_output" => blocks.push(block(Kind::Result, "output", "call_id")),
            other => panic!("no provider has `{other}`"),
        }
        for call in list(&item["tool_calls"]) {
            blocks.push(Block::new(Kind::Call, &call["function"]["arguments"], &call["id"], call));
        }
    }
    blocks
}

fn push_content(blocks: &mut Vec<Block>, kind: Kind, content: &Value) {
    if content.is_string() {
        blocks.push(Block::new(kind, content, &Value::Null, content));
    }
    blocks.extend(list(content).iter().map(|part| match part["type"].as_str().unwrap() {
        "tool_use" => Block::new(Kind::Call, &part["input"], &part["id"], part),
        "tool_result" => Block::new(Kind::Result, &part["content"], &part["tool_use_id"], part),
        _ => Block::new(kind, &part["text"], &Value::Null, part),
    }));
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
