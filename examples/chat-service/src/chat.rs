//! One turn: history, profile, recall, compile, call the model, append.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Path, State},
};
use scoped_recall::{
    Budget, Compiled, Contribution, Message, Prompt, Query, contribution_id, layer,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{auth::User, error::Error, model::Model, shown};

const RULES: &str = "You are a helpful assistant. Use what you recall when it bears on the \
    question, and cite a numbered passage that you use as [1]. Call `search` to look further. When \
    the user tells you a lasting fact about themselves, call `remember`.";
const PROFILE_FACTS: usize = 20;
const PROMPT_BYTES: usize = 16_000;
const HISTORY_BYTES: usize = 32_000;
/// Well within the history's budget, so that the next turn can still see this one.
pub(crate) const MAX_MESSAGE_BYTES: usize = 8_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Turn {
    message: String,
    /// How far the user's clock is ahead of UTC, for dates and for words such as "yesterday".
    #[serde(default)]
    utc_offset_seconds: i32,
}

pub(crate) async fn turn(
    State(model): State<Option<Arc<Model>>>,
    User(user): User,
    Path(name): Path<String>,
    Json(Turn { message, utc_offset_seconds }): Json<Turn>,
) -> Result<Json<Value>, Error> {
    if message.trim().is_empty() || message.len() > MAX_MESSAGE_BYTES {
        return Err(Error::BadMessage);
    }
    // The conversation is opened at the user, so the user's later conversations recall it. A recall
    // also sees the scope above, which holds the tenant's documents.
    let here = user.root();
    let chat = here.conversation(name);
    let (history, profile) =
        tokio::try_join!(chat.history(Budget::bytes(HISTORY_BYTES)), here.standing(PROFILE_FACTS))?;
    let query = Query::new(&message).excluding(&history).utc_offset_seconds(utc_offset_seconds);
    let recall = here.recall(query).await?;

    let compiled = Prompt::at(here.scope())
        .utc_offset_seconds(utc_offset_seconds)
        .with(Contribution::authored(contribution_id!("rules"), RULES).pinned().build())
        .with(Contribution::recalled(contribution_id!("profile"), profile).layer(layer::L1).build())
        .with(Contribution::recalled(contribution_id!("recall"), recall).cited().build())
        .compile(Budget::bytes(PROMPT_BYTES))?;
    // There is no `forget`, so a document that misleads the model cannot make it delete anything.
    let tools = here.tools().search().remember();
    let mut request = compiled.to_openai(&history, &message);
    request["tools"] = tools.to_openai();

    let mut turn = vec![Message::user(message)];
    let Some(model) = model else {
        chat.append(turn).await?;
        return Ok(Json(json!({ "request": request })));
    };
    let answer = model.answer(request, &tools).await?;

    // The turn is stored whole or not at all, so one that failed can be sent again.
    turn.extend(answer.tool_rounds);
    turn.push(Message::assistant(&answer.text));
    chat.append(turn).await?;
    Ok(Json(json!({ "reply": answer.text, "citations": citations(&compiled, &answer.text) })))
}

fn citations(compiled: &Compiled, reply: &str) -> Vec<Value> {
    let cited = |(number, passage)| {
        let mut shown = shown::passage(passage);
        shown["number"] = json!(number);
        shown
    };
    compiled.citations_in(reply).into_iter().map(cited).collect()
}
