//! The request shapes of model providers.

use serde_json::{Value, json};

use super::Compiled;
use crate::chat::Message;

struct Block<'a> {
    role: &'static str,
    text: &'a str,
    ends_cached_prefix: bool,
}

/// Everything after the system prompt, in order.
fn conversation<'a>(
    compiled: &'a Compiled,
    history: &'a [Message],
    current: &'a str,
) -> Vec<Block<'a>> {
    let block = |role, text: &'a str| {
        (!text.trim_start().is_empty()).then_some(Block { role, text, ends_cached_prefix: false })
    };
    let mark_last = |blocks: &mut Vec<Block<'a>>| {
        if let Some(last) = blocks.last_mut() {
            last.ends_cached_prefix = true;
        }
    };
    let mut blocks = Vec::with_capacity(history.len() + 3);
    blocks.extend(compiled.standing().and_then(|text| block("user", text)));
    mark_last(&mut blocks);
    blocks.extend(history.iter().filter_map(|message| block(message.role(), message.text())));
    mark_last(&mut blocks);
    blocks.extend(compiled.per_turn().and_then(|text| block("user", text)));
    blocks.extend(block("user", current));
    blocks
}

fn system(compiled: &Compiled) -> Option<Block<'_>> {
    compiled.system().map(|text| Block { role: "system", text, ends_cached_prefix: true })
}

/// One message for each run of blocks with one role: many chat templates insist on alternation.
/// Blocks stay apart within it, since text written to join them would be outside the budget.
fn messages(blocks: &[Block<'_>], content: impl Fn(&[Block<'_>]) -> Value) -> Value {
    let runs = blocks.chunk_by(|a, b| a.role == b.role);
    runs.map(|run| Value::from_iter([("role", run[0].role.into()), ("content", content(run))]))
        .collect()
}

/// Text blocks, as both providers spell them. `mark` adds the provider's own cache mark.
fn text_blocks(blocks: &[Block<'_>], mark: fn(&mut Value)) -> Value {
    let text_block = |block: &Block<'_>| {
        let mut value = json!({ "type": "text", "text": block.text });
        if block.ends_cached_prefix {
            mark(&mut value);
        }
        value
    };
    blocks.iter().map(text_block).collect()
}

pub(super) fn anthropic(compiled: &Compiled, history: &[Message], current: &str) -> Value {
    let content = |run: &[Block<'_>]| {
        text_blocks(run, |block| block["cache_control"] = json!({ "type": "ephemeral" }))
    };
    let system = system(compiled).map(|block| ("system", content(&[block])));
    let messages = messages(&conversation(compiled, history, current), content);
    system.into_iter().chain([("messages", messages)]).collect()
}

pub(super) fn openai(compiled: &Compiled, history: &[Message], current: &str) -> Value {
    chat_completion(compiled, history, current, |run| match run {
        [only] => only.text.into(),
        _ => text_blocks(run, |_| ()),
    })
}

pub(super) fn openai_with_cache_marks(
    compiled: &Compiled,
    history: &[Message],
    current: &str,
) -> Value {
    let mut request = chat_completion(compiled, history, current, |run| {
        text_blocks(run, |block| block["prompt_cache_breakpoint"] = json!({ "mode": "explicit" }))
    });
    // Or else the provider charges for caching this turn's recall, which never comes again.
    request["prompt_cache_options"] = json!({ "mode": "explicit" });
    request
}

fn chat_completion(
    compiled: &Compiled,
    history: &[Message],
    current: &str,
    content: impl Fn(&[Block<'_>]) -> Value,
) -> Value {
    let blocks: Vec<_> =
        system(compiled).into_iter().chain(conversation(compiled, history, current)).collect();
    Value::from_iter([("messages", messages(&blocks, content))])
}
