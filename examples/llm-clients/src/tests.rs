//! What each client puts on the wire is what the compiler laid out.

use async_openai::types::{chat::CreateChatCompletionRequest, responses::CreateResponse};
use claudius::MessageCreateParams;
use serde_json::{Value, json};

use super::*;

#[tokio::test]
async fn async_openai_sends_the_compiled_request_unchanged() -> Result<()> {
    let (turn, server) = (dinner()?, MockServer::start().await?);
    let (http, url) = (MockServer::client()?, server.url()?);
    let (request, reply) = server.answer(via_async_openai::send(&http, &url, &turn)).await?;

    let mut expected = turn.compiled.to_openai_with_cache_marks(&turn.history, turn.current);
    expected["model"] = "gpt-5.6".into();
    assert_eq!((&*request.path, &*reply), ("/v1/chat/completions", mock::REPLY));
    assert_eq!(request.body, expected);
    Ok(())
}

#[test]
fn async_openai_knows_every_field_of_the_request_without_marks() -> Result<()> {
    let turn = dinner()?;
    let mut request = turn.compiled.to_openai(&turn.history, turn.current);
    request["model"] = "any".into();
    let typed: CreateChatCompletionRequest = serde_json::from_value(request.clone())?;
    assert_eq!(serde_json::to_value(typed)?, request);
    Ok(())
}

#[test]
fn async_openai_knows_every_field_of_both_responses_requests() -> Result<()> {
    let Turn { compiled, history, current } = dinner()?;
    for mut request in [
        compiled.to_openai_responses(&history, current),
        compiled.to_openai_responses_with_cache_marks(&history, current),
    ] {
        let typed: CreateResponse = serde_json::from_value(request.clone())?;
        // The client spells out the default type of an item.
        for item in request["input"].as_array_mut().unwrap() {
            item.as_object_mut().unwrap().entry("type").or_insert("message".into());
        }
        assert_eq!(serde_json::to_value(typed)?, request);
    }
    Ok(())
}

#[test]
fn claudius_knows_every_field_of_the_anthropic_request() -> Result<()> {
    let turn = dinner()?;
    let mut request = turn.compiled.to_anthropic(&turn.history, turn.current);
    request["model"] = "claude-opus-4-5".into();
    request["max_tokens"] = 1_024.into();
    request["stream"] = false.into();
    let typed: MessageCreateParams = serde_json::from_value(request.clone())?;
    assert_eq!(serde_json::to_value(typed)?, request);
    Ok(())
}

/// Each block with its role. The API takes a string for one text block, and joins neighbours.
fn blocks(request: &Value) -> Vec<(&Value, Value)> {
    let messages = request["messages"].as_array().unwrap().iter();
    let blocks = messages.flat_map(|message| {
        let content = match &message["content"] {
            Value::Array(blocks) => blocks.clone(),
            text => vec![json!({ "type": "text", "text": text })],
        };
        content.into_iter().map(|block| (&message["role"], block))
    });
    blocks.collect()
}

#[tokio::test]
async fn genai_makes_of_the_parts_what_to_anthropic_does() -> Result<()> {
    let (turn, server) = (dinner()?, MockServer::start().await?);
    let (http, url) = (MockServer::client()?, server.url()?);
    let (request, reply) = server.answer(via_genai::send(&http, &url, &turn)).await?;

    let expected = turn.compiled.to_anthropic(&turn.history, turn.current);
    assert_eq!((&*request.path, &*reply), ("/v1/messages", mock::REPLY));
    assert_eq!(request.body["system"], expected["system"]);
    assert_eq!(blocks(&request.body), blocks(&expected));
    assert_eq!(request.body.to_string().matches("cache_control").count(), 3);
    Ok(())
}

#[tokio::test]
async fn rig_runs_the_tools_in_the_scope_of_their_handle() -> Result<()> {
    let memory = Memory::<V0>::new(InMemory::new());
    let [alice, bob] = [scope!("acme/alice"), scope!("acme/bob")]
        .map(|user| via_rig::tools(&memory.at(&user).tools().search().remember()));
    assert_eq!(alice[1].definition().parameters["required"], json!(["text"]));

    alice[1].execute(json!({ "text": "Alice is vegetarian" })).await?;
    let query = json!({ "query": "vegetarian" });
    assert!(alice[0].execute(query.clone()).await?.render().contains("Alice is vegetarian"));
    assert!(!bob[0].execute(query).await?.render().contains("Alice"));
    Ok(())
}

#[test]
fn each_client_decodes_the_tools_in_its_providers_shape() -> Result<()> {
    use async_openai::types::{chat::ChatCompletionTools, responses::Tool};

    let alice = Memory::<V0>::new(InMemory::new()).at(&scope!("acme/alice"));
    let tools = alice.tools().search().remember().forget();
    let chat: Vec<ChatCompletionTools> = serde_json::from_value(tools.to_openai())?;
    assert_eq!(json!(chat), tools.to_openai());
    let responses: Vec<Tool> = serde_json::from_value(tools.to_openai_responses())?;
    assert_eq!(json!(responses), tools.to_openai_responses());
    let anthropic: Vec<claudius::ToolParam> = serde_json::from_value(tools.to_anthropic())?;
    assert_eq!(json!(anthropic), tools.to_anthropic());
    Ok(())
}
