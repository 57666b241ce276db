/** The words of the ledger and the audit, for people. */

import type { Cause, Dismissal, Finding, Kind, Stage } from "../../ipc";
import { counted } from "../../lib/words";

/** In the order in which they are listed. */
export const KINDS: Record<Kind, string> = {
  objective: "Objective",
  request: "Request",
  rule: "Rule",
  decision: "Decision",
  todo: "Task",
  dead_end: "Dead end",
  blocker: "Blocker",
  identifier: "Identifier",
  note: "Note",
  file: "File",
  test_result: "Test result",
};

export const STAGES: Record<Stage, string> = {
  awaiting: "awaits your approval",
  owed: "promised, not yet written",
  active: "in progress",
  answered: "answered",
  changed: "changed",
  failing: "failing",
};

export const DISMISSALS: Record<Dismissal, string> = {
  unstated: "No reason",
  done: "It is done",
  changed: "It has changed",
  not_needed: "It is not needed",
};

export function byKind(items: Finding[]): [Kind, Finding[]][] {
  const groups = (Object.keys(KINDS) as Kind[]).map((kind): [Kind, Finding[]] => [
    kind,
    items.filter((item) => item.kind === kind),
  ]);
  return groups.filter(([, members]) => members.length);
}

/** `1 objective · 3 decisions`. */
export function census(items: Finding[]): string {
  return byKind(items)
    .map(([kind, members]) => counted(members.length, KINDS[kind].toLowerCase()))
    .join(" · ");
}

export const CAUSES: Record<Cause, string> = { auto: "automatic", manual: "manual", unknown: "cause unknown" };

export const VERDICTS = {
  passed: { words: "Passed", icon: "tick", tone: "ok" },
  failed: { words: "Failed", icon: "alert", tone: "warning" },
  unverifiable: { words: "Not checked", icon: "alert", tone: "dim" },
} as const;
