//! `freeboard mcp`: the agent's tools over the Model Context Protocol.

use anyhow::{Context as _, Result};
use freeboard_engine::{AgentTools, Caller};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

/// Both clients send this to the model up front, and a tool's description only when the model asks for it.
const INSTRUCTIONS: &str =
    "Finds what compactions removed and what this repository's earlier sessions said.";

struct Server(AgentTools);

pub fn serve(tools: AgentTools) -> Result<()> {
    tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?
        .block_on(async {
            let running = Server(tools).serve(rmcp::transport::stdio()).await;
            running
                .context("this command is for an agent's client to start")?
                .waiting()
                .await?;
            Ok(())
        })
}

/// Every word here costs context in every session.
fn listing() -> serde_json::Result<Vec<Tool>> {
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer"}));
    let tool = |name: &str, description: &str, properties: Value, required: Option<&str>| {
        let mut schema = json!({"type": "object", "properties": properties});
        required
            .into_iter()
            .for_each(|key| schema["required"] = json!([key]));
        let annotations = match name {
            "note" => json!({"destructiveHint": false, "openWorldHint": false}),
            _ => json!({"readOnlyHint": true}),
        };
        json!({"name": name, "description": description, "inputSchema": schema, "annotations": annotations})
    };
    serde_json::from_value(json!([
        tool(
            "search",
            "Search all that was said and done in this session, or the project's sessions.",
            json!({"query": text, "project": {"type": "boolean"}}),
            Some("query")
        ),
        tool(
            "read",
            "Read a transcript line whole. from: another session's id.",
            json!({"line": number, "from": text, "offset": number}),
            Some("line")
        ),
        tool(
            "state",
            "The user's messages and the facts so far. from: another session's id.",
            json!({"from": text, "offset": number}),
            None
        ),
        tool(
            "note",
            "Keep a note of yours across compactions.",
            json!({"text": text}),
            Some("text")
        ),
        tool("context", "How full your context is.", json!({}), None),
    ]))
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("freeboard", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        listing()
            .map(ListToolsResult::with_all_items)
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (tools, mut arguments) = (self.0.clone(), request.arguments.unwrap_or_default());
        // Models send null for an argument that they do not use.
        arguments.retain(|_, value| !value.is_null());
        let id = |value: Option<&Value>| value.and_then(Value::as_str).map(String::from);
        let stated = id(context.meta.get("threadId")).map(Caller::Stated);
        let caller = stated
            .or_else(|| id(arguments.get("session")).map(Caller::Claimed))
            .unwrap_or(Caller::Unnamed);
        let call = serde_json::from_value(json!({"name": request.name, "arguments": arguments}));
        let answer = tokio::task::spawn_blocking(move || tools.call(&caller, call?)).await;
        Ok(match answer.unwrap_or_else(|fault| Err(fault.into())) {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))]),
        }
        .into())
    }
}
