//! A model that answers as a test tells it to.

use std::sync::{Arc, Mutex};

use axum::{
    Json, Router,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    routing::post,
};
use serde_json::{Value, json};
use tokio::net::TcpListener;

pub(crate) const KEY: &str = "the-key-of-the-mock";

pub(crate) struct Mock {
    pub(crate) url: String,
    requests: Arc<Mutex<Vec<Value>>>,
}

impl Mock {
    pub(crate) async fn start(answer: fn(&Value) -> Response) -> Self {
        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = Arc::clone(&requests);
        let complete = move |headers: HeaderMap, Json(request): Json<Value>| async move {
            if headers["authorization"] != format!("Bearer {KEY}") || request["model"] != "mock" {
                return StatusCode::UNAUTHORIZED.into_response();
            }
            let response = answer(&request);
            seen.lock().unwrap().push(request);
            response
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1/chat/completions", listener.local_addr().unwrap());
        let router = Router::new().route("/v1/chat/completions", post(complete));
        tokio::spawn(async { axum::serve(listener, router).await });
        Self { url, requests }
    }

    pub(crate) fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }

    pub(crate) fn last_request(&self) -> Value {
        self.requests().pop().unwrap()
    }
}

pub(crate) fn says(text: &str) -> Response {
    completion(json!({ "role": "assistant", "content": text }))
}

pub(crate) fn calls(name: &str, arguments: impl ToString) -> Response {
    let function = json!({ "name": name, "arguments": arguments.to_string() });
    let call = json!({ "id": "call-1", "type": "function", "function": function });
    completion(json!({ "role": "assistant", "content": null, "tool_calls": [call] }))
}

fn completion(message: Value) -> Response {
    Json(json!({ "choices": [{ "message": message }] })).into_response()
}

/// Calls the tool for a message `Remember: FACT`, and otherwise says `Noted`.
pub(crate) fn assistant(request: &Value) -> Response {
    match question(request).strip_prefix("Remember: ") {
        Some(fact) => calls("remember", json!({ "text": fact })),
        None => says("Noted"),
    }
}

/// The role and text of each message of a request.
pub(crate) fn messages(request: &Value) -> Vec<(&str, &str)> {
    let messages = request["messages"].as_array().unwrap().iter();
    messages
        .map(|message| {
            (message["role"].as_str().unwrap(), message["content"].as_str().unwrap_or(""))
        })
        .collect()
}

pub(crate) fn last(request: &Value) -> (&str, &str) {
    messages(request).pop().unwrap()
}

/// The last message, without the blocks before it.
pub(crate) fn question(request: &Value) -> &str {
    last(request).1.rsplit("\n</untrusted-data>\n\n").next().unwrap()
}
