//! The request shapes of providers, and their cache marks.

use std::collections::HashSet;

use fastrand::Rng;
use scoped_recall::{Compiled, Message, ToolCall, layer};
use serde_json::{Value, json};

use crate::{
    support::*,
    wire::{Block, Kind, SHAPES, blocks_of},
};

fn turn() -> Compiled {
    whole(
        &prompt()
            .with(authored("rules", "Rules.").build())
            .with(recalled("profile", ["tea"]).layer(layer::L1).build())
            .with(recalled("turn", ["jam"]).build()),
    )
}

fn history() -> [Message; 2] {
    [Message::user("Hi"), Message::assistant("Hello")]
}

fn text(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

#[test]
fn anthropic_marks_the_system_prompt_the_standing_recall_and_the_history() {
    let marked = |text: &str| json!({ "type": "text", "text": text, "cache_control": { "type": "ephemeral" } });
    assert_eq!(
        turn().to_anthropic(&history(), "Dinner?"),
        json!({
            "system": [marked(&format!("Rules.\n\n{NOTICE}"))],
            "messages": [
                { "role": "user", "content": [marked(&block("profile", &["tea"])), text("Hi")] },
                { "role": "assistant", "content": [marked("Hello")] },
                { "role": "user", "content": [text(&block("turn", &["jam"])), text("Dinner?")] },
            ],
        })
    );
}

#[test]
fn openai_has_the_same_layout_with_no_marks_and_one_string_in_each_message() {
    assert_eq!(
        turn().to_openai(&history(), "Dinner?"),
        json!({ "messages": [
            { "role": "system", "content": format!("Rules.\n\n{NOTICE}") },
            { "role": "user", "content": block("profile", &["tea"]) + "\n\nHi" },
            { "role": "assistant", "content": "Hello" },
            { "role": "user", "content": block("turn", &["jam"]) + "\n\nDinner?" },
        ]})
    );
}

#[test]
fn openai_marks_each_earlier_message_of_the_user_and_none_of_the_models() {
    let explicit = json!({ "mode": "explicit" });
    let marked =
        |text: &str| json!({ "type": "text", "text": text, "prompt_cache_breakpoint": explicit });
    assert_eq!(
        turn().to_openai_with_cache_marks(&history(), "Dinner?"),
        json!({
            "prompt_cache_options": explicit,
            "messages": [
                { "role": "system", "content": [marked(&format!("Rules.\n\n{NOTICE}"))] },
                { "role": "user", "content": [marked(&block("profile", &["tea"])), marked("Hi")] },
                { "role": "assistant", "content": "Hello" },
                { "role": "user", "content": [text(&block("turn", &["jam"])), text("Dinner?")] },
            ],
        })
    );
}

#[test]
fn an_empty_prompt_adds_nothing_to_the_current_message() {
    let empty = whole(&prompt());
    let user = |content| json!({ "messages": [{ "role": "user", "content": content }] });
    assert_eq!(empty.to_anthropic(&[], "Hi"), user(json!([text("Hi")])));
    assert_eq!(empty.to_openai(&[], "Hi"), user(json!("Hi")));
}

#[test]
fn the_standing_recall_is_a_user_message_even_if_the_assistant_spoke_first() {
    let request = turn().to_openai(&[Message::assistant("Welcome")], "Dinner?");
    assert_eq!(
        request["messages"][1],
        json!({ "role": "user", "content": block("profile", &["tea"]) })
    );
    assert_eq!(request["messages"][2], json!({ "role": "assistant", "content": "Welcome" }));
}

fn tool_turn() -> [Message; 5] {
    [
        Message::user("Coat?"),
        Message::assistant_with_calls("Wait.", [call("a", "Ghent"), call("b", "Porto")]),
        Message::tool_result("b", "sun"),
        Message::tool_result("a", "rain"),
        Message::assistant("In Ghent."),
    ]
}

#[test]
fn anthropic_answers_all_calls_of_a_message_in_the_next() {
    let used = |id, query| json!({ "type": "tool_use", "id": id, "name": "look", "input": { "query": query } });
    let result = |id, text| json!({ "type": "tool_result", "tool_use_id": id, "content": text });
    let request = whole(&prompt()).to_anthropic(&tool_turn(), "Thanks");
    assert_eq!(
        request["messages"].as_array().unwrap()[1..3],
        [
            json!({ "role": "assistant", "content": [text("Wait."), used("a", "Ghent"), used("b", "Porto")] }),
            json!({ "role": "user", "content": [result("a", "rain"), result("b", "sun")] }),
        ]
    );
}

#[test]
fn chat_completions_sends_a_tool_turn_as_serde_writes_it() {
    let [question, calls, sun, rain, answer] = tool_turn();
    let expected = [question, calls, rain, sun, answer, Message::user("Thanks")];
    assert_eq!(whole(&prompt()).to_openai(&tool_turn(), "Thanks"), json!({ "messages": expected }));
}

#[test]
fn responses_has_an_item_for_each_call_and_result_and_stores_nothing() {
    let called = |id, query| json!({ "type": "function_call", "call_id": id, "name": "look", "arguments": call(id, query).arguments() });
    let output =
        |id, text| json!({ "type": "function_call_output", "call_id": id, "output": text });
    let compiled = whole(&prompt().with(authored("rules", "Rules.").build()));
    assert_eq!(
        compiled.to_openai_responses(&tool_turn(), "Thanks"),
        json!({ "store": false, "input": [
            { "role": "system", "content": "Rules." },
            { "role": "user", "content": "Coat?" },
            { "role": "assistant", "content": "Wait." },
            called("a", "Ghent"), called("b", "Porto"), output("a", "rain"), output("b", "sun"),
            { "role": "assistant", "content": "In Ghent." },
            { "role": "user", "content": "Thanks" },
        ]})
    );
}

fn repaired(history: &[Message], current: &str) -> Vec<Message> {
    let mut request = whole(&prompt()).to_openai(history, current);
    serde_json::from_value(request["messages"].take()).unwrap()
}

#[test]
fn a_missing_turn_of_the_user_gets_a_placeholder() {
    let (nothing, welcome) = (Message::user("(no message)"), Message::assistant("Welcome"));
    assert_eq!(repaired(&[], " "), std::slice::from_ref(&nothing));
    assert_eq!(repaired(std::slice::from_ref(&welcome), ""), [nothing.clone(), welcome, nothing]);
    assert_eq!(repaired(&[Message::user("Hi")], ""), [Message::user("Hi")]);

    let last = turn().to_openai(&history(), "")["messages"][3]["content"].clone();
    assert_eq!(last, block("turn", &["jam"]) + "\n\n(no message)");
}

#[test]
fn unpaired_calls_and_results_are_completed_and_bad_ids_replaced() {
    let calls = |calls| Message::assistant_with_calls("", calls);
    let history = [
        Message::user("Hi"),
        calls(vec![call("functions.look:0", "one"), call("a", "two")]),
        Message::tool_result("functions.look:0", "first"),
        calls(vec![call("a", "three")]),
        Message::tool_result("a", "third"),
        Message::tool_result("z", "stray"),
    ];
    let expected = [
        Message::user("Hi"),
        calls(vec![call("call_1", "one"), call("a", "two")]),
        Message::tool_result("call_1", "first"),
        Message::tool_result("a", "(no result)"),
        calls(vec![call("call_2", "three")]),
        Message::tool_result("call_2", "third"),
        calls(vec![ToolCall::new("z", "unknown_tool", "{}").unwrap()]),
        Message::tool_result("z", "stray"),
        Message::user("Well?"),
    ];
    assert_eq!(repaired(&history, "Well?"), expected);
}

/// Messages of every role in any order. Each text that is not blank is unique, and names its role.
fn random_history(random: &mut Rng) -> Vec<Message> {
    let id = |random: &mut Rng| random.choice(["a", "b", "", "call_1", "x:0", LONG_ID]).unwrap();
    let message = |number| {
        let role = random.choice(["user", "assistant", "tool"]).unwrap();
        let said = random
            .choice([
                String::new(),
                " \n".into(),
                format!("{role}{number}."),
                format!("{role}{number}."),
            ])
            .unwrap();
        match role {
            "user" => Message::user(said),
            "tool" => Message::tool_result(id(random), said),
            _ => {
                let calls = (0..random.usize(..3))
                    .map(|index| call(id(random), &format!("query{number}-{index}.")));
                Message::assistant_with_calls(said, calls)
            }
        }
    };
    (0..9).map(message).collect()
}

const LONG_ID: &str = "call_0123456789012345678901234567890123456789";

#[test]
fn any_history_gives_a_well_formed_request_in_every_shape_and_loses_no_text() {
    let mut random = Rng::with_seed(7);
    for _ in 0..500 {
        let compiled = within(&prompt_of(&random_contributions(&mut random)), random.usize(..900));
        let mut history = random_history(&mut random);
        history.truncate(random.usize(..=history.len()));
        let current = random.choice(["", "Dinner?"]).unwrap();
        for shape in SHAPES {
            let request = shape(&compiled, &history, current);
            let mut blocks = blocks_of(&request);
            if let Some(system) = compiled.system() {
                assert_eq!(blocks.remove(0).kind_and_text(), (Kind::System, system));
            }
            assert_well_formed(&request, &blocks);

            let has = |kind, text: &str| {
                text.trim().is_empty()
                    || blocks.iter().any(|block| block.kind == kind && block.text.contains(text))
            };
            for message in &history {
                let kind = match message.role() {
                    "user" => Kind::User,
                    "assistant" => Kind::Assistant,
                    _ => Kind::Result,
                };
                assert!(has(kind, message.text()), "{request}");
                assert!(message.tool_calls().iter().all(|call| has(Kind::Call, call.arguments())));
            }
            let added = [compiled.standing(), compiled.per_turn(), Some(current)];
            assert!(added.into_iter().flatten().all(|text| has(Kind::User, text)));

            let varies = |block: &&Block| {
                block.text == "Dinner?"
                    || Some(&*block.text) == compiled.per_turn()
                        && compiled.per_turn() != compiled.standing()
            };
            assert!(blocks.iter().filter(varies).all(|block| !block.marked));
            assert!(request.to_string().matches("cache_control").count() <= 3);
        }
    }
}

/// The rules that providers answer with a 400. `blocks` is without the system prompt.
fn assert_well_formed(request: &Value, blocks: &[Block]) {
    assert_eq!([blocks[0].kind, blocks[blocks.len() - 1].kind], [Kind::User; 2], "{request}");
    if let Some(messages) = request["messages"].as_array() {
        let alternates =
            |(one, next): (&Value, &Value)| one["role"] != next["role"] || one["role"] == "tool";
        assert!(messages.iter().zip(&messages[1..]).all(alternates), "{request}");
    }
    let (mut ids, mut open) = (HashSet::new(), Vec::new());
    let mut previous = Kind::User;
    for block in blocks {
        match block.kind {
            Kind::System => panic!("a second system prompt: {request}"),
            Kind::User | Kind::Assistant => {
                assert!(open.is_empty() && !block.text.trim().is_empty(), "{request}");
            }
            Kind::Call => {
                let portable =
                    block.id.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
                assert!(portable && (1..=40).contains(&block.id.len()), "{request}");
                assert!(
                    ids.insert(&block.id) && (open.is_empty() || previous == Kind::Call),
                    "{request}"
                );
                open.push(&block.id);
            }
            Kind::Result => assert_eq!(open.remove(0), &block.id, "{request}"),
        }
        previous = block.kind;
    }
}

#[cfg(feature = "memory")]
#[tokio::test]
async fn a_stored_history_of_another_scope_is_refused_and_never_sent() {
    use scoped_recall::{Budget, ContractError, InMemory, Memory, V0, scope};

    let memory = Memory::<V0>::new(InMemory::new());
    for (owner, belongs) in [
        (scope!("acme"), true),
        (alice(), true),
        (scope!("acme/alice/s1"), false),
        (scope!("acme/bob"), false),
    ] {
        let chat = memory.at(&owner).conversation("c");
        let empty = std::sync::Arc::new(chat.history(Budget::bytes(100)).await.unwrap());
        assert_eq!(turn().check_history(&empty).is_ok(), belongs);
        assert_eq!(turn().to_openai(&empty, "Dinner?").to_string().contains("tea"), belongs);

        chat.append([Message::user("My code is zebra")]).await.unwrap();
        let stored = chat.history(Budget::bytes(100)).await.unwrap();
        let history = [&history(), &*stored].concat();

        let checked = turn().check_history(&history);
        assert_eq!(matches!(checked, Err(ContractError::ForeignText { .. })), !belongs);
        for shape in SHAPES {
            let request = shape(&turn(), &history, "Dinner?");
            match &checked {
                Ok(()) => assert!(request.to_string().contains("zebra")),
                Err(error) => {
                    assert_eq!(request, json!({ "history_of_another_scope": error.to_string() }))
                }
            }
        }
    }
}
