/** The words of the ledger and the audit, for people. */

import type { Cause, Dismissal, Finding, Kind, Stage, SummaryChange, Verdict } from "../../ipc";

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

/** Whether it fails the summary. */
export const alarms = (item: Finding): boolean => item.status === "lost" && item.priority === "high" && !item.dismissed;

export const CHANGES: Record<SummaryChange, string> = {
  negation: "the summary turns it round",
  number: "the summary has another number",
  name: "the summary has another name",
  invented: "you did not say this",
};

export const CAUSES: Record<Cause, string> = { auto: "automatic", manual: "manual", unknown: "cause unknown" };

/** What the audit made of a summary. It goes by word rules, so it is a guess. */
export const VERDICTS: Record<Verdict, string> = {
  passed: "nothing found",
  failed: "may lack something",
  unverifiable: "could not be read",
};
