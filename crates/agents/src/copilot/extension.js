import { joinSession } from "@github/copilot-sdk/extension";

/** The most characters of instructions that the client takes for a summary. */
const LONGEST_INSTRUCTIONS = 4000;

const session = await joinSession({});
const watch = watcher(() => report("woken"));

async function report(occasion, error) {
  const interactive = Boolean(session.capabilities?.ui?.elicitation);
  const answer = await run({ sessionId: session.sessionId, cwd: process.cwd(), occasion, error, interactive });
  watch(answer);
  if (answer.systemMessage) await session.log(answer.systemMessage);
  if (answer.compact === undefined) return;
  const customInstructions = answer.compact.slice(0, LONGEST_INSTRUCTIONS);
  const failure = await session.rpc.history.compact({ customInstructions, trigger: "manual" }).then(
    ({ success }) => (success ? undefined : "the client did not compact"),
    (thrown) => thrown.message,
  );
  await report("compacted", failure);
}

session.on("session.idle", ({ agentId, data }) => {
  if (!agentId) report(data.aborted ? "turn_stopped" : "turn_ended").catch(() => {});
});
await report("started");
