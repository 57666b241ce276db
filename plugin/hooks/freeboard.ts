// Passes Claude Code's events to `freeboard`, and carries out its answers. Every decision is made there.
// An older client lacks some calls, so each may fail without costing the rest. The command hooks work without this.

import type { Answer, CompactResult, Engine, On, Replacing, Row, Session, Stop } from "./client.ts";
import { program } from "./program.ts";

let session: Session | undefined;
let answer: Answer = {};
/** What the client said as the last turn ended. */
let stop: Stop | undefined;
/** The compaction that Freeboard has asked for is to have its context replaced, in this way. */
let replacing: { how: Replacing; instructions: string } | undefined;
/** Why that could not be done. */
let refusal: string | undefined;
let interactive = false;
let working = false;
let reporting = false;
let seen = 0;

const INSTANT_OPENING = "[Freeboard record]\nThe conversation was compacted with no summary.";

const built = (role: Row["role"], text: string): Row => ({ role, text, toolUses: [] });
/** The client summarises nothing shorter than two exchanges, and keeps the last. */
const AFTER_RECORD = [
  built("assistant", "I have the record."),
  built("user", "[Freeboard] The conversation is compacted here."),
  built("assistant", "I wait for the next message."),
];

const attempt = async <T>(call: () => Promise<T>): Promise<T | undefined> =>
  (async () => call())().catch(() => undefined);

async function ask($: Engine, payload: object): Promise<Answer> {
  const stdin = JSON.stringify({ ...session, stop, ...payload });
  const run = async () => (await $.process.run([...program, "hook", "--from", "module"], { stdin })).stdout;
  const reply = (await attempt(async () => JSON.parse(await run()) as Answer)) ?? {};
  if (reply.systemMessage) $.ui.log(reply.systemMessage);
  return reply;
}

/** `said` is what the client said of a compaction that it was asked for. */
async function report($: Engine, occasion: string, said?: string): Promise<void> {
  const usage = await attempt(() => $.session.usage({ breakdown: "summary" }));
  const status = working ? "busy" : (await attempt(() => $.session.info()))?.state?.status;
  const typing = Boolean((await attempt(() => $.prompt.read()))?.text);
  const facts = { occasion, status, typing, interactive, limits: usage?.context.breakdown, cache: usage?.promptCache };
  answer = await ask($, { hook_event_name: "ModuleReport", said, ...facts });
  if (answer.compact !== undefined) await compact($, answer.compact, answer.replace, occasion === "woken");
}

async function compact($: Engine, instructions: string, replace: Answer["replace"], byTimer: boolean): Promise<void> {
  replacing = replace && { how: replace[0], instructions };
  refusal = undefined;
  // A timer's own call would pass over this module's `session.compact` hook, and under `-p` it is refused.
  const asCommand = !interactive || (byTimer && replacing !== undefined);
  const args = replace?.[1] ?? instructions;
  let result: CompactResult;
  try {
    result = await (asCommand
      ? $.command.run({ command: "compact", args })
      : $.session.compact({ instructions: args }));
  } catch (error) {
    result = { skip: (error as Error).message };
  }
  replacing = undefined;
  if (refusal !== undefined) result = { skip: refusal };
  await report($, "skip" in result ? "not_compacted" : "compacted", result.skip ?? result.text);
}

/** A row as Freeboard needs it to choose a cut: its size, and its text if it may be a prompt. */
function outline(row: Row): { size: number; text?: string } {
  const mayBePrompt = row.role === "user" && !row.toolResults?.length;
  return { size: JSON.stringify(row).length, ...(mayBePrompt && { text: row.text }) };
}

async function tick($: Engine): Promise<void> {
  const { watch, wake_at } = answer;
  const changed = (watch && (await attempt(() => $.fs.stat(watch)))?.mtimeMs) || seen;
  if (reporting || (changed === seen && !(wake_at && Date.now() >= wake_at))) return;
  reporting = true;
  seen = changed;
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
    if (!e.agent_id) session = { session_id: e.session_id, transcript_path: e.transcript_path, cwd: e.cwd };
    if (e.source !== "compact") {
      if (e.agent_id) return next(e);
      stop = undefined;
      return report($, "started").then(() => next(e));
    }
    const record = (await ask($, e)).hookSpecificOutput?.additionalContext;
    const result = await next(e);
    return record ? { ...result, additionalContext: [...(result.additionalContext ?? []), record] } : result;
  });
  on("classic.Stop", ($, e, next) => {
    session = { session_id: e.session_id, transcript_path: e.transcript_path, cwd: e.cwd };
    stop = { permission_mode: e.permission_mode, background_tasks: e.background_tasks };
    return next(e);
  });
  on("session.compact", async ($, e, next) => {
    if (!replacing || e.agentId || e.trigger === "auto") return next(e);
    const { how, instructions } = replacing;
    replacing = undefined;
    const reply = await ask($, { hook_event_name: "ModuleReplace", rows: e.messages.map(outline) });
    if (reply.record === undefined) {
      if (how !== "only") return next({ ...e, instructions });
      refusal = reply.refusal ?? "Freeboard gave no record";
      return { skip: refusal };
    }
    const record = built("user", reply.record);
    if (how === "for_summary") return next({ ...e, instructions, messages: [record, ...AFTER_RECORD] });
    return { messages: [record, ...e.messages.slice(reply.keep_from)] };
  });
  on("ui.render", { component: "UserMessage" }, ($, e, next) => {
    if (!e.props.text.startsWith(INSTANT_OPENING)) return next(e);
    return next({ ...e, props: { ...e.props, text: "(Freeboard's record of the conversation so far)" } });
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
