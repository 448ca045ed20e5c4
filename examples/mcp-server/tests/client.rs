//! The server as an MCP client sees it: a real process, over standard input and output.

use rmcp::{
    RoleClient, ServiceExt,
    model::{CallToolRequestParams, object},
    service::RunningService,
    transport::TokioChildProcess,
};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;

struct Client(RunningService<RoleClient, ()>);

fn server(folder: &TempDir, scope: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mcp-server"));
    command.current_dir(folder).args(["memory.db", scope]);
    command
}

impl Client {
    async fn start(folder: &TempDir, scope: &str) -> Self {
        Self(().serve(TokioChildProcess::new(server(folder, scope)).unwrap()).await.unwrap())
    }

    /// The answer, as an error if the server flags it as one.
    async fn call(&self, name: &'static str, arguments: Value) -> Result<String, String> {
        let call = CallToolRequestParams::new(name).with_arguments(object(arguments));
        let result = self.0.call_tool(call).await.unwrap();
        let text = result.content[0].as_text().unwrap().text.clone();
        if result.is_error == Some(true) { Err(text) } else { Ok(text) }
    }

    async fn search(&self, query: &str) -> String {
        self.call("search", json!({ "query": query })).await.unwrap()
    }
}

#[tokio::test]
async fn it_lists_three_tools_of_which_only_search_is_read_only() {
    let folder = TempDir::new().unwrap();
    let tools = Client::start(&folder, "acme/alice").await.0.list_all_tools().await.unwrap();
    let listed: Vec<_> = tools
        .iter()
        .map(|tool| (&*tool.name, tool.annotations.as_ref().unwrap().read_only_hint))
        .collect();
    assert_eq!(
        listed,
        [("search", Some(true)), ("remember", Some(false)), ("forget", Some(false))]
    );
    assert_eq!(tools[0].input_schema["required"], json!(["query"]));
}

#[tokio::test]
async fn a_fact_outlives_the_process_stays_in_its_scope_and_can_be_forgotten() {
    let folder = TempDir::new().unwrap();
    let first = Client::start(&folder, "acme/alice").await;
    first.call("remember", json!({ "text": "My dog is <b>Rex</b>" })).await.unwrap();
    first.0.cancel().await.unwrap();

    let alice = Client::start(&folder, "acme/alice").await;
    let found = alice.search("dog").await;
    assert!(found.contains("My dog is &lt;b&gt;Rex"), "{found}");
    let forget = json!({ "reference": reference_in(&found) });

    let bob = Client::start(&folder, "acme/bob").await;
    assert!(!bob.search("dog").await.contains("Rex"));
    bob.call("forget", forget.clone()).await.unwrap_err();

    alice.call("forget", forget).await.unwrap();
    assert!(!alice.search("dog").await.contains("Rex"));
}

fn reference_in(found: &str) -> &str {
    let (_, rest) = found.split_once(", ref ").unwrap();
    rest.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap()
}

#[tokio::test]
async fn a_bad_call_is_flagged_and_the_server_goes_on() {
    let folder = TempDir::new().unwrap();
    let alice = Client::start(&folder, "acme/alice").await;
    alice.call("erase", json!({})).await.unwrap_err();
    alice.call("remember", json!({ "text": "tea", "scope": "acme/bob" })).await.unwrap_err();
    alice.call("remember", json!({ "text": "tea" })).await.unwrap();
}

#[tokio::test]
async fn a_bad_scope_stops_it_before_it_makes_a_file() {
    let folder = TempDir::new().unwrap();
    let output = server(&folder, "acme/").output().await.unwrap();
    assert!(!output.status.success() && output.stdout.is_empty());
    assert!(String::from_utf8(output.stderr).unwrap().contains("has an empty level"));
    assert!(!folder.path().join("memory.db").exists());
}
