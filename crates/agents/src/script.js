// Passes the client's events to `freeboard`, and carries out its answers. Every decision is made there.
// `freeboard install` wrote this file, and `freeboard uninstall` removes it. A fault costs one answer and nothing else.

import { spawn } from "node:child_process";
import { statSync } from "node:fs";

const hook = HOOK;

/** In milliseconds. Freeboard stops itself sooner. */
const TIME_LIMIT = 5000;
const POLL = 500;

/** Gives Freeboard's answer, or an empty one. */
function run(payload) {
  return new Promise((resolve) => {
    const [program, ...args] = hook.args ? [hook.command, ...hook.args] : ["/bin/sh", "-c", hook.command];
    const child = spawn(program, args, { stdio: ["pipe", "pipe", "ignore"], timeout: TIME_LIMIT, windowsHide: true });
    const chunks = [];
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.on("error", () => resolve(""));
    child.on("close", () => resolve(Buffer.concat(chunks).toString()));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  })
    .then(JSON.parse)
    .catch(() => ({}));
}

/** Gives a function that takes each answer. `wake` runs when the file that the last one names changes, or its time comes. */
function watcher(wake) {
  let answer = {};
  let seen;
  let waking = false;
  async function look() {
    const changed = (answer.watch && statSync(answer.watch, { throwIfNoEntry: false })?.mtimeMs) || seen;
    const due = answer.wake_at && Date.now() >= answer.wake_at;
    if (waking || (changed === seen && !due)) return;
    seen = changed;
    waking = true;
    await wake().finally(() => (waking = false));
  }
  setInterval(() => look().catch(() => {}), POLL).unref();
  return (latest) => (answer = latest);
}
