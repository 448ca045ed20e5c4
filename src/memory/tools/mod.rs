//! Tools through which a model searches and changes one scope's memory.

mod definition;
mod results;

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

pub use self::definition::ToolDefinition;
use self::definition::{ARGUMENT_BYTES, TEXT_BYTES, TOPIC_BYTES, Tool};
use self::results::Reference;
pub(super) use self::results::for_history;
use super::shared::by_ids;
use super::trace::{operation, traced};
use super::walk::next_page;
use super::{AppendOnly, Handle, Pending, Query};
use crate::error::MemoryError;
use crate::kind::MemoryKind;
use crate::scope::Version;
use crate::store::Edit;
use crate::store::backend::{Range, Row, Scan};

/// The tools that a model may call on one scope, from [`Handle::tools`].
///
/// Only those that you name exist for the model. None takes a scope, so a model that obeys text
/// that it has read still cannot leave this one.
///
/// | tool | arguments | does |
/// |---|---|---|
/// | [`search`](Self::search) | `query` | recalls, and answers with an escaped block |
/// | [`remember`](Self::remember) | `text`, optionally `topic` | stores a fact |
/// | [`forget`](Self::forget) | `reference` | removes a fact that `search` showed |
///
/// ```
/// use scoped_recall::{InMemory, Memory, V0, scope};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let alice = Memory::<V0>::new(InMemory::new()).subtree(&scope!("acme/alice")).root();
/// let tools = alice.tools().search().remember();
/// assert_eq!(tools.to_anthropic()[0]["name"], "search");
///
/// tools.call("remember", r#"{"text":"Alice lives in Ghent","topic":"home"}"#).await?;
/// let answer = tools.call("search", r#"{"query":"where does Alice live?"}"#).await?;
/// assert!(answer.contains("Alice lives in Ghent"));
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[must_use = "tools do nothing until a model's call is given to `call`"]
pub struct Tools<V> {
    writer: AppendOnly<V>,
    /// Sorted, so that requests have the same prefix in whichever order the tools were named.
    offered: BTreeSet<Tool>,
}

impl<V: Version> Tools<V> {
    pub(super) fn new(here: Handle<V>) -> Self {
        Self { writer: AppendOnly::new(here), offered: BTreeSet::new() }
    }

    /// Lets the model [recall](Handle::recall) from this scope and its ancestors.
    ///
    /// A query has up to 2,000 bytes. An answer has up to ten passages and 16,000 bytes, and shows
    /// the first 2,000 bytes of each.
    pub fn search(self) -> Self {
        self.offer(Tool::Search)
    }

    /// Lets the model store facts of up to 2,000 bytes in this scope, as [`AppendOnly`] does.
    ///
    /// A fact with a topic replaces the one that a tool wrote under that topic, in any letter case.
    /// It never replaces a fact that the application wrote, repeated or edited.
    pub fn remember(self) -> Self {
        self.offer(Tool::Remember)
    }

    /// Lets the model remove facts of this scope itself, whoever wrote them.
    ///
    /// It needs [`search`](Self::search), which then shows a reference beside each such fact. A
    /// reference holds for any `Tools` of this scope, until the fact changes.
    pub fn forget(self) -> Self {
        self.offer(Tool::Forget)
    }

    /// Makes each fact that the model stores expire this long afterwards. By default none expires.
    pub fn lifetime(self, lifetime: Duration) -> Self {
        Self { writer: self.writer.lifetime(lifetime), ..self }
    }

    /// The tools in no provider's shape, for an MCP server or an agent framework.
    #[must_use]
    pub fn definitions(&self) -> Vec<ToolDefinition> {
        self.offered.iter().map(|tool| tool.definition()).collect()
    }

    /// The `tools` of a request to OpenAI's Chat Completions API.
    #[must_use]
    pub fn to_openai(&self) -> Value {
        self.shaped(|ToolDefinition { name, description, parameters, .. }| {
            let function =
                json!({ "name": name, "description": description, "parameters": parameters });
            json!({ "type": "function", "function": function })
        })
    }

    /// The `tools` of a request to OpenAI's Responses API.
    #[must_use]
    pub fn to_openai_responses(&self) -> Value {
        self.shaped(|ToolDefinition { name, description, parameters, .. }| {
            // Strict mode, which is the default there, allows no optional argument.
            json!({
                "type": "function",
                "name": name,
                "description": description,
                "parameters": parameters,
                "strict": false,
            })
        })
    }

    /// The `tools` of a request to Anthropic's Messages API.
    #[must_use]
    pub fn to_anthropic(&self) -> Value {
        self.shaped(|ToolDefinition { name, description, parameters, .. }| {
            json!({ "name": name, "description": description, "input_schema": parameters })
        })
    }

    /// Runs the tool `name` with `arguments` as JSON text, and returns what to tell the model.
    ///
    /// A model's mistake, such as an unknown name or bad arguments, is not an error. It gets an
    /// answer that says how to call the tool, and repeats nothing of the call. Such an answer
    /// begins with `Error: `, and no other does.
    ///
    /// # Errors
    ///
    /// The failure of the store.
    pub fn call(&self, name: &str, arguments: &str) -> Pending<'static, String> {
        let tool = self.offered.iter().copied().find(|tool| tool.name() == name);
        let (this, call) = (self.clone(), tool.and_then(|tool| Call::parse(tool, arguments)));
        let depth = self.here().scope.depth();
        let span = operation!("tool", depth, tool = tool.map(Tool::name), valid = call.is_some());
        traced(span, async move {
            match (call, tool) {
                (Some(call), _) => this.run(call).await,
                (None, Some(tool)) => Ok(tool.usage()),
                (None, None) => Ok("Error: there is no such tool.".to_owned()),
            }
        })
    }

    fn offer(mut self, tool: Tool) -> Self {
        self.offered.insert(tool);
        self
    }

    fn shaped(&self, shape: fn(ToolDefinition) -> Value) -> Value {
        self.definitions().into_iter().map(shape).collect()
    }

    fn here(&self) -> &Handle<V> {
        &self.writer.here
    }

    async fn run(&self, call: Call) -> Result<String, MemoryError> {
        let answer = match call {
            Call::Search(SearchArguments { query }) => {
                let recall = self.here().recall(Query::new(query).limit(results::PASSAGES)).await?;
                let forgettable =
                    self.offered.contains(&Tool::Forget).then_some(&self.here().address);
                return Ok(results::write(recall.passages(), forgettable));
            }
            Call::Remember(RememberArguments { text, topic }) => {
                // Models send an empty string for an argument that they mean to leave out.
                let topic = topic.map(|topic| topic.trim().to_lowercase());
                let topic = topic.filter(|topic| !topic.is_empty()).map(Into::into);
                self.writer.remember_under(topic, text.trim()).await?;
                "Remembered."
            }
            Call::Forget(reference) => {
                if self.remove(reference).await? {
                    "Forgotten. Any earlier message that says it stays until its conversation is deleted."
                } else {
                    "Error: no fact has that reference. Search again for a current one."
                }
            }
        };
        Ok(answer.to_owned())
    }

    async fn remove(&self, reference: Reference) -> Result<bool, MemoryError> {
        let Handle { shared, address, .. } = self.here();
        let is_meant = |row: &Row| {
            row.detail.kind() == MemoryKind::Fact && Reference::of_row(address, row) == reference
        };
        let range = Range::Written { after: reference.position - 1, kind: Some(MemoryKind::Fact) };
        let one_row = Scan { rows: 1, ..next_page(range, shared.now(), false) };
        let found = shared.store.scan(address, one_row).await?.rows.pop();
        let Some(Row { id, .. }) = found.filter(is_meant) else {
            return Ok(false);
        };
        // It may have changed since it was found.
        let remove = |edit: &mut Edit<'_>| {
            let is_unchanged = edit.get(&id).is_some_and(is_meant);
            if is_unchanged {
                edit.remove(&id);
            }
            is_unchanged
        };
        Ok(shared.edit(address, by_ids([id.clone()]), remove).await?)
    }
}

/// A call whose arguments are within their limits.
enum Call {
    Search(SearchArguments),
    Remember(RememberArguments),
    Forget(Reference),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SearchArguments {
    query: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RememberArguments {
    text: String,
    topic: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ForgetArguments {
    reference: String,
}

impl Call {
    fn parse(tool: Tool, json: &str) -> Option<Self> {
        // serde would read a struct from an array too.
        if json.len() > ARGUMENT_BYTES || !json.trim_start().starts_with('{') {
            return None;
        }
        let is_text = |text: &str| text.len() <= TEXT_BYTES && !text.trim().is_empty();
        match tool {
            Tool::Search => {
                let search: SearchArguments = serde_json::from_str(json).ok()?;
                is_text(&search.query).then_some(Self::Search(search))
            }
            Tool::Remember => {
                let fact: RememberArguments = serde_json::from_str(json).ok()?;
                let has_room = fact.topic.as_ref().is_none_or(|topic| topic.len() <= TOPIC_BYTES);
                (is_text(&fact.text) && has_room).then_some(Self::Remember(fact))
            }
            Tool::Forget => {
                let ForgetArguments { reference } = serde_json::from_str(json).ok()?;
                Reference::parse(&reference).map(Self::Forget)
            }
        }
    }
}
