//! Serves the memory tools of one scope over MCP, on standard input and output.
//!
//!     cargo build --release -p mcp-server
//!
//! Give an MCP client the command `target/release/mcp-server memory.db acme/alice`. The scope is
//! fixed by that command, and no tool takes one, so the model cannot leave it.

use std::env;

use anyhow::{Context, bail};
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
        ToolAnnotations, object,
    },
    service::RequestContext,
};
use scoped_recall::{Memory, Scope, Sqlite, Tools, V0};
use serde_json::Value;

struct Server(Tools<V0>);

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("scoped-recall", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.0.definitions().into_iter().map(|tool| {
            Tool::new(tool.name, tool.description, object(tool.parameters))
                .annotate(ToolAnnotations::new().read_only(tool.read_only).open_world(false))
        });
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(call.arguments.unwrap_or_default()).to_string();
        let answer = self.0.call(&call.name, &arguments).await.map_err(|error| {
            // Standard output belongs to the protocol, and clients log standard error.
            eprintln!("{error}");
            ErrorData::internal_error(error.client_message(), None)
        })?;
        let result = if answer.starts_with("Error: ") {
            CallToolResult::error
        } else {
            CallToolResult::success
        };
        Ok(result(vec![ContentBlock::text(answer)]).into())
    }
}

#[tokio::main(flavor = "current_thread")]
#[allow(clippy::disallowed_methods, reason = "whoever starts the server chooses its scope")]
async fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [file, scope] = &arguments[..] else {
        bail!("usage: mcp-server FILE TENANT[/USER[/SESSION]]")
    };
    let scope = Scope::<V0>::parse(scope.to_str().context("the scope is not UTF-8")?)?;

    let memory = Memory::new(Sqlite::open(file).await?);
    let server = Server(memory.at(&scope).tools().search().remember().forget());
    server.serve(rmcp::transport::stdio()).await?.waiting().await?;
    Ok(())
}
