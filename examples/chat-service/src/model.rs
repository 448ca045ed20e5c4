//! A client of an OpenAI-compatible endpoint.

use reqwest::{Client, Url};
use scoped_recall::{Message, ToolCall, Tools, V1};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::Error;

const MAX_ROUNDS: usize = 4;
const MAX_CALLS_IN_A_ROUND: usize = 10;
/// Below the limit on a memory, so that any reply can be stored.
const MAX_RESPONSE_BYTES: usize = 512 * 1024;

// No `Debug`: it holds a key.
pub(crate) struct Model {
    client: Client,
    url: Url,
    name: String,
    key: Option<String>,
}

/// None of these quotes the response, which may repeat a user's words.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ModelError {
    #[error("the call to the model failed")]
    Http(#[from] reqwest::Error),
    #[error("the model's response is longer than {MAX_RESPONSE_BYTES} bytes")]
    TooLong,
    #[error("the model's response is not a chat completion with text or tool calls")]
    Malformed,
    #[error("the model was still calling tools after {MAX_ROUNDS} rounds")]
    TooManyRounds,
    #[error("the model made more than {MAX_CALLS_IN_A_ROUND} tool calls at once")]
    TooManyCalls,
}

/// How the model finished a turn.
pub(crate) struct Answer {
    pub(crate) tool_rounds: Vec<Message>,
    pub(crate) text: String,
}

/// Not a `Message`, which would refuse a provider's own fields and a call's bad arguments.
#[derive(Deserialize)]
struct Reply {
    content: Option<String>,
    tool_calls: Option<Vec<Call>>,
}

#[derive(Deserialize)]
struct Call {
    id: String,
    function: Function,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    arguments: String,
}

impl Model {
    pub(crate) fn new(url: Url, name: String, key: Option<String>) -> reqwest::Result<Self> {
        Ok(Self { client: Client::builder().build()?, url, name, key })
    }

    /// Sends `request`, and answers the model's tool calls until it replies with text.
    pub(crate) async fn answer(
        &self,
        mut request: Value,
        tools: &Tools<V1>,
    ) -> Result<Answer, Error> {
        request["model"] = json!(self.name);
        let mut tool_rounds = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let message = self.complete(&request).await?;
            let reply = Reply::deserialize(&message).map_err(|_| ModelError::Malformed)?;
            let (text, calls) =
                (reply.content.unwrap_or_default(), reply.tool_calls.unwrap_or_default());
            match calls.len() {
                0 if text.trim().is_empty() => return Err(ModelError::Malformed.into()),
                0 => return Ok(Answer { tool_rounds, text }),
                1..=MAX_CALLS_IN_A_ROUND => {}
                _ => return Err(ModelError::TooManyCalls.into()),
            }

            let messages = request["messages"].as_array_mut().expect("a request has messages");
            messages.push(message);
            let (mut made, mut results) = (Vec::new(), Vec::new());
            for Call { id, function: Function { name, arguments } } in calls {
                results.push(Message::tool_result(&id, tools.call(&name, &arguments).await?));
                made.push(ToolCall::from_model(id, name, arguments));
            }
            messages.extend(results.iter().map(|result| json!(result)));
            tool_rounds.push(Message::assistant_with_calls(text, made));
            tool_rounds.extend(results);
        }
        Err(ModelError::TooManyRounds.into())
    }

    /// The model's next message, whole, since some providers want their own fields back.
    async fn complete(&self, request: &Value) -> Result<Value, ModelError> {
        let mut post = self.client.post(self.url.clone()).json(request);
        if let Some(key) = &self.key {
            post = post.bearer_auth(key);
        }
        let mut response = post.send().await?.error_for_status()?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_RESPONSE_BYTES {
                return Err(ModelError::TooLong);
            }
        }
        let mut body: Value = serde_json::from_slice(&body).map_err(|_| ModelError::Malformed)?;
        body.pointer_mut("/choices/0/message").map(Value::take).ok_or(ModelError::Malformed)
    }
}
