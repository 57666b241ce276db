//! `freeboard mcp`: the agent's tools over the Model Context Protocol.
//!
//! Every word of a tool's description and schema costs context in every session, so the arguments carry no description.

use std::sync::Arc;

use anyhow::{Context as _, Result};
use freeboard_core::event::Line;
use freeboard_engine::{AgentTools, Caller, Filter, since};
use rmcp::handler::server::tool::{Extension, ToolCallContext};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    JsonObject, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::schemars::{self, JsonSchema};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt, tool, tool_router};
use serde::Deserialize;
use serde_json::{Value, json};

/// Both clients send this to the model up front, and a tool's description only when the model asks for it.
const INSTRUCTIONS: &str =
    "Finds what compactions removed and what this repository's earlier sessions said.";

/// Answers the client on stdin and stdout until it goes.
pub fn serve(tools: AgentTools) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    runtime.block_on(async {
        let running = Server { tools }
            .serve(rmcp::transport::stdio())
            .await
            .context("this command is for an agent's client to start")?;
        running.waiting().await?;
        Ok(())
    })
}

#[derive(Deserialize, JsonSchema)]
struct SearchArguments {
    #[serde(default)]
    query: String,
    #[serde(default)]
    project: bool,
    file: Option<String>,
    since: Option<String>,
    from: Option<String>,
}

impl SearchArguments {
    fn filter(&self) -> Result<Filter> {
        let since = self.since.as_deref().map(since::parse).transpose();
        Ok(Filter {
            file: self.file.clone(),
            since: since.context("since")?,
            from: self
                .from
                .as_deref()
                .map(str::parse)
                .transpose()
                .context("from")?,
        })
    }
}

#[derive(Deserialize, JsonSchema)]
struct ReadArguments {
    line: Line,
    from: Option<String>,
    #[serde(default)]
    following: bool,
    #[serde(default)]
    offset: usize,
}

#[derive(Deserialize, JsonSchema)]
struct StateArguments {
    from: Option<String>,
    #[serde(default)]
    offset: usize,
}

#[derive(Deserialize, JsonSchema)]
struct NoteArguments {
    text: String,
}

struct Server {
    tools: AgentTools,
}

#[tool_router]
impl Server {
    /// Search all that was said and done in this session, or the project's. file: sessions that changed it. since: 7d or a date. from: user, agent or tool.
    #[tool(annotations(read_only_hint = true))]
    async fn search(
        &self,
        Extension(caller): Extension<Caller>,
        Parameters(asked): Parameters<SearchArguments>,
    ) -> CallToolResult {
        self.run(move |tools| tools.search(&caller, &asked.query, &asked.filter()?, asked.project))
            .await
    }

    /// Read a transcript line whole. from: another session's id. following: the rest of its turn too.
    #[tool(annotations(read_only_hint = true))]
    async fn read(
        &self,
        Extension(caller): Extension<Caller>,
        Parameters(asked): Parameters<ReadArguments>,
    ) -> CallToolResult {
        self.run(move |tools| {
            tools.read(
                &caller,
                asked.line,
                asked.from,
                asked.following,
                asked.offset,
            )
        })
        .await
    }

    /// The user's messages and the facts so far. from: another session's id.
    #[tool(annotations(read_only_hint = true))]
    async fn state(
        &self,
        Extension(caller): Extension<Caller>,
        Parameters(StateArguments { from, offset }): Parameters<StateArguments>,
    ) -> CallToolResult {
        self.run(move |tools| tools.state(&caller, from, offset))
            .await
    }

    /// Keep a note of yours across compactions.
    #[tool(annotations(destructive_hint = false, open_world_hint = false))]
    async fn note(
        &self,
        Extension(caller): Extension<Caller>,
        Parameters(NoteArguments { text }): Parameters<NoteArguments>,
    ) -> CallToolResult {
        self.run(move |tools| tools.note(&caller, &text)).await
    }

    /// How full your context is.
    #[tool(annotations(read_only_hint = true))]
    async fn context(&self, Extension(caller): Extension<Caller>) -> CallToolResult {
        self.run(move |tools| tools.fullness(&caller)).await
    }

    /// Runs a tool on a thread that may block. The model is shown a failure, or a panic, as the tool's result.
    async fn run(
        &self,
        tool: impl FnOnce(&AgentTools) -> Result<String> + Send + 'static,
    ) -> CallToolResult {
        let tools = self.tools.clone();
        let outcome = tokio::task::spawn_blocking(move || tool(&tools)).await;
        match outcome.unwrap_or_else(|panic| Err(panic.into())) {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => failure(format!("{error:#}")),
        }
    }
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
        let tools = Self::tool_router().list_all();
        let tools = tools.into_iter().map(with_short_schema).collect();
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        mut request: CallToolRequestParams,
        mut context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = request.arguments.get_or_insert_default();
        // Models send null for an argument that they do not use.
        arguments.retain(|_, value| !value.is_null());
        let caller = caller_of(arguments, &context);
        context.extensions.insert(caller);

        let call = ToolCallContext::new(self, request, context);
        let response = Self::tool_router().call(call).await;
        Ok(response.unwrap_or_else(|error| failure(error.message.into()).into()))
    }
}

fn failure(cause: String) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(cause)])
}

/// Codex names the session beside the arguments. For Claude Code a hook adds it to them.
fn caller_of(arguments: &JsonObject, context: &RequestContext<RoleServer>) -> Caller {
    if let Some(Value::String(id)) = context.meta.get("threadId") {
        Caller::Stated(id.clone())
    } else if let Some(Value::String(id)) = arguments.get("session") {
        Caller::Claimed(id.clone())
    } else {
        Caller::Unnamed
    }
}

/// Keeps only the type of each argument, and which are required. Defaults, bounds and formats would double the schema.
fn with_short_schema(mut tool: Tool) -> Tool {
    let schema = Arc::make_mut(&mut tool.input_schema);
    schema.shift_remove("$schema");
    if let Some(Value::Object(arguments)) = schema.get_mut("properties") {
        for argument in arguments.values_mut() {
            // An optional argument has a list of two types, of which the second is null.
            let types = &argument["type"];
            *argument = json!({"type": types.get(0).unwrap_or(types)});
        }
    }
    tool
}
