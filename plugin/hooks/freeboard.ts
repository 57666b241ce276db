// Passes Claude Code's events to `freeboard`, and carries out its answers. Every decision is made there.
// An older client lacks some calls, so each may fail without costing the rest. The command hooks work without this.

import type { Answer, Engine, On, Session } from "./client.ts";
import { program } from "./program.ts";

let session: Session | undefined;
let answer: Answer = {};
let [interactive, working, reporting, seen] = [false, false, false, 0];

const attempt = async <T>(call: () => Promise<T>): Promise<T | undefined> =>
  (async () => call())().catch(() => undefined);

async function ask($: Engine, payload: object): Promise<Answer> {
  const stdin = JSON.stringify({ ...session, ...payload });
  const run = async () => (await $.process.run([...program, "hook", "--from", "module"], { stdin })).stdout;
  const reply = (await attempt(async () => JSON.parse(await run()) as Answer)) ?? {};
  if (reply.systemMessage) $.ui.log(reply.systemMessage);
  return reply;
}

async function report($: Engine, occasion: string): Promise<void> {
  const usage = await attempt(() => $.session.usage({ breakdown: "summary" }));
  const status = working ? "busy" : (await attempt(() => $.session.info()))?.state?.status;
  const typing = Boolean((await attempt(() => $.prompt.read()))?.text);
  const facts = { occasion, status, typing, interactive, limits: usage?.context.breakdown, cache: usage?.promptCache };
  answer = await ask($, { hook_event_name: "ModuleReport", ...facts });
  const instructions = answer.compact;
  if (instructions === undefined) return;
  const done = await attempt(() =>
    interactive ? $.session.compact({ instructions }) : $.command.run({ command: "compact", args: instructions }),
  );
  await report($, done && !("skip" in done) ? "compacted" : "not_compacted");
}

async function tick($: Engine): Promise<void> {
  const { watch, wake_at } = answer;
  const changed = (watch && (await attempt(() => $.fs.stat(watch)))?.mtimeMs) || seen;
  if (reporting || (changed === seen && !(wake_at && Date.now() >= wake_at))) return;
  [reporting, seen] = [true, changed];
  await attempt(() => report($, "woken"));
  reporting = false;
}

export function register(on: On): void {
  on("session.start", ($, e, next) => {
    interactive = e.isInteractive;
    $.clock.every(500, () => void tick($));
    return next(e);
  });
  on("classic.SessionStart", async ($, e, next) => {
    if (e.agent_id) return next(e);
    session = { session_id: e.session_id, transcript_path: e.transcript_path, cwd: e.cwd };
    if (e.source !== "compact") return report($, "started").then(() => next(e));
    const record = (await ask($, e)).hookSpecificOutput?.additionalContext;
    const result = await next(e);
    return record ? { ...result, additionalContext: [...(result.additionalContext ?? []), record] } : result;
  });
  on("classic.Stop", ($, e, next) => {
    session = { session_id: e.session_id, transcript_path: e.transcript_path, cwd: e.cwd };
    return next(e);
  });
  on("turn.start", ($, e, next) => {
    working ||= !e.agentId;
    return next(e);
  });
  on("turn.complete", async ($, e, next) => {
    const result = await next(e);
    if (e.agentId) return result;
    working = false;
    await report($, e.reason === "answer" ? "turn_ended" : "turn_stopped");
    return result;
  });
  on("command.run", async ($, e, next) => {
    if (!e.command.startsWith("freeboard:") || e.origin.kind === "plugin") return next(e);
    const reply = await ask($, { hook_event_name: "UserPromptSubmit", prompt: `/${e.command} ${e.args}` });
    const given = reply.hookSpecificOutput?.additionalContext;
    return reply.reason === undefined ? next(e) : { text: reply.reason, ...(given && { context: [given] }) };
  });
}
