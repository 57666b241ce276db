const server = SERVER;

export const Freeboard = async ({ client, directory }) => {
  /** What is known of each session that has had a prompt in this process. */
  const sessions = new Map();
  let compaction;

  async function ask(event, session, facts) {
    const answer = await run({ event, session, cwd: directory, database: process.env.OPENCODE_DB, ...facts });
    const message = answer.systemMessage;
    if (message) client.tui.showToast({ body: { message, variant: "info", duration: 15000 } }).catch(() => {});
    return answer;
  }

  async function report(id, occasion, error) {
    const session = sessions.get(id);
    const { status, limit, output } = session;
    const answer = await ask("report", id, { occasion, error, status, limit, output, compaction });
    session.watch(answer);
    if (answer.compact !== undefined) await compact(id, session);
  }

  async function compact(id, session) {
    session.compacting = true;
    session.error = undefined;
    const asked = client.session.summarize({ path: { id }, body: session.model });
    const { error } = await asked.catch((thrown) => ({ error: { name: String(thrown) } }));
    session.compacting = false;
    await report(id, "compacted", error ?? session.error);
  }

  async function follow({ type, properties }) {
    const id = properties.sessionID;
    const session = sessions.get(id);
    if (!session) return;
    if (type === "session.error") session.error = properties.error;
    if (type === "session.compacted") session.error = undefined;
    if (type === "permission.asked" || type === "permission.replied") await ask(type, id);
    if (type !== "session.status" || session.status === properties.status.type) return;
    session.status = properties.status.type;
    if (session.status !== "idle" || session.compacting) return;
    await ask("stop", id);
    await report(id, "turn_ended", session.error);
  }

  const hooks = {
    config: async (config) => {
      compaction = config.compaction;
      config.mcp = { freeboard: { type: "local", command: server }, ...config.mcp };
    },
    event: async ({ event }) => void follow(event).catch(() => {}),
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = sessionID;
    },
    "chat.params": async ({ sessionID, agent, model, message }, { maxOutputTokens }) => {
      if (agent === message.agent)
        Object.assign(sessions.get(sessionID), { limit: model.limit, output: maxOutputTokens });
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const texts = [];
      if (!sessions.has(sessionID)) {
        sessions.set(sessionID, { status: "idle", watch: watcher(() => report(sessionID, "woken")) });
        texts.push((await ask("start", sessionID)).context);
        await report(sessionID, "started");
      }
      const { providerID, modelID } = message.model;
      Object.assign(sessions.get(sessionID), { model: { providerID, modelID }, error: undefined });
      texts.push((await ask("prompt", sessionID)).context);
      const text = texts.filter(Boolean).join("\n\n");
      // Parts are ordered by their ids.
      const place = { id: `${parts.at(-1).id}f`, sessionID, messageID: message.id };
      if (text) parts.push({ ...place, type: "text", text, synthetic: true, metadata: { freeboard: true } });
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      Object.assign(args, (await ask("before_tool", sessionID, { tool, callID })).arguments);
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (typeof result.output !== "string") return;
      const exit = result.metadata?.exit;
      const failure = exit ? { exit, command: args.command, output: result.output } : {};
      const { context } = await ask("after_tool", sessionID, { tool, ...failure });
      if (!context) return;
      result.output += `\n\n${context}`;
      result.metadata = { ...result.metadata, freeboard: context };
    },
    "experimental.session.compacting": async ({ sessionID }, { context }) => {
      const answer = await ask("compacting", sessionID);
      if (answer.context) context.push(answer.context);
    },
    // This runs before every request, and what it adds is not stored.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      const summary = messages.findLast(({ info }) => info.summary === true && info.finish && !info.error)?.info;
      const marker = summary && messages.find(({ info }) => info.id === summary.parentID);
      if (!marker) return;
      const { context } = await ask("request", summary.sessionID, { summary: summary.time.created });
      if (context) marker.parts.push({ type: "text", text: context, synthetic: true });
    },
  };

  const harmless = ([name, call]) => [name, (...args) => call(...args).catch(() => {})];
  return Object.fromEntries(Object.entries(hooks).map(harmless));
};
