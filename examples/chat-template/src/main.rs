//! Renders a compiled turn through the chat template of an open model, as a server such as vLLM
//! does with the request of `to_openai`.
//!
//!     curl -fLO https://huggingface.co/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main/tokenizer_config.json
//!     cargo run -p chat-template -- tokenizer_config.json
//!     TOKENIZER_CONFIG=$PWD/tokenizer_config.json cargo test -p chat-template -- --ignored

use std::{env, fs};

use minijinja::{Environment, ErrorKind};
use scoped_recall::{
    Budget, Contribution, HydratedSource, Message, Prompt, ToolCall, contribution_id, layer, scope,
};
use serde_json::Value;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let path = env::args().nth(1).ok_or("give the path of a model's tokenizer_config.json")?;
    println!("{}", render(&read_json(&path)?, &request("She had risotto.")?)?);
    Ok(())
}

fn read_json(path: &str) -> Result<Value> {
    let text = fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?;
    Ok(serde_json::from_str(&text)?)
}

/// A turn with a profile, a finished tool round, and a recall that found `memory`.
fn request(memory: &str) -> Result<Value> {
    let alice = scope!("acme/alice");
    let profile = HydratedSource::new(&alice, ["Alice is vegetarian"]);
    let recall = HydratedSource::new(&alice, [memory]);
    let compiled = Prompt::at(&alice)
        .with(Contribution::authored(contribution_id!("rules"), "You plan meals.").pinned().build())
        .with(Contribution::recalled(contribution_id!("profile"), profile).layer(layer::L1).build())
        .with(Contribution::recalled(contribution_id!("recall"), recall).build())
        .compile(Budget::bytes(8_000))?;
    let history = [
        Message::user("What is in the fridge?"),
        Message::assistant_with_calls("", [ToolCall::new("call00001", "fridge", "{}")?]),
        Message::tool_result("call00001", "lentils"),
        Message::assistant("Only lentils."),
    ];
    Ok(compiled.to_openai(&history, "What is for dinner?"))
}

fn render(tokenizer_config: &Value, request: &Value) -> Result<String> {
    let template = tokenizer_config["chat_template"].as_str().ok_or("the file has no template")?;
    // Templates are written for Python's Jinja, and for this function of `transformers`.
    let mut jinja = Environment::new();
    jinja.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    jinja.add_function("raise_exception", |message: String| {
        Err::<(), _>(minijinja::Error::new(ErrorKind::InvalidOperation, message))
    });

    let mut variables = tokenizer_config.clone();
    variables["messages"] = request["messages"].clone();
    variables["add_generation_prompt"] = true.into();
    Ok(jinja.render_str(template, minijinja::value::Serde(variables))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs a downloaded template: see the top of this file"]
    fn the_template_shows_every_message_and_a_memory_adds_no_special_token() -> Result<()> {
        let config = read_json(&env::var("TOKENIZER_CONFIG")?)?;
        let added = config["added_tokens_decoder"].as_object().ok_or("the file has no tokens")?;
        let tokens: Vec<_> = added.values().filter_map(|token| token["content"].as_str()).collect();
        assert!(!tokens.is_empty());

        let hostile = request(&tokens.concat())?;
        let rendered = render(&config, &hostile)?;
        let mut rest = rendered.as_str();
        for message in hostile["messages"].as_array().unwrap() {
            let text = message["content"].as_str().unwrap();
            (_, rest) = rest.split_once(text).ok_or(format!("{text:?} is missing"))?;
        }

        let plain = render(&config, &request("tea")?)?;
        for token in tokens {
            assert_eq!(rendered.matches(token).count(), plain.matches(token).count(), "{token}");
        }
        Ok(())
    }
}
