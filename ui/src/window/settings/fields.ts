/** The settings of config.toml that the window offers. The engine checks every value. */

import type { Signals } from "../../ipc";

export type Field = { key: string; label: string; help?: string; unit?: string; choices?: Record<string, string> };

const SCALED = "For a 1M window; it is scaled to each session’s trigger.";

const SIGNALS: Record<keyof Signals, string> = {
  plan: "A plan is approved",
  tasks_done: "All tasks are done",
  commit: "The work is committed",
  tests_passed: "Tests pass",
  exploration: "The exploring is done",
  new_task: "You move on to another task",
  new_area: "Work moves to other folders",
  abandoned: "An approach is dropped",
  rereading: "The agent re-reads unchanged files",
  repeated_failure: "The agent repeats a failed command",
  repeated_explanation: "The agent repeats an explanation",
  repeated_question: "The agent asks what you have answered",
};

export const FIELDS = {
  warnings: [
    {
      key: "thresholds.warning",
      label: "Getting close from",
      help: "Of the count at which the agent compacts by itself.",
      unit: "%",
    },
    { key: "thresholds.critical", label: "Compact now from", unit: "%" },
    {
      key: "advice.early_warning",
      label: "Warn early",
      help: "At a pause, when the next turn is likely to reach the trigger.",
    },
  ],
  limits: [
    {
      key: "limits.window",
      label: "Context window",
      help: "For every session. Leave it empty unless Freeboard works it out wrongly.",
      unit: "tokens",
    },
    {
      key: "limits.trigger",
      label: "The agent compacts at",
      help: "For every session. It outranks the window.",
      unit: "tokens",
    },
  ],
  notifications: [
    { key: "notifications.enabled", label: "Notify", help: "Once for each threshold that a session crosses." },
    { key: "notifications.headless", label: "Include unattended runs", help: "Such as claude -p and codex exec." },
    {
      key: "notifications.seconds",
      label: "Keep each on screen for",
      help: "Empty leaves it to the desktop; 0 keeps it until dismissed.",
      unit: "seconds",
    },
  ],
  hooks: [
    { key: "hooks.steer", label: "Steer the summary", help: "Give the summariser a short list of what must survive." },
    { key: "hooks.warnings", label: "Warn in the agent’s own window" },
    {
      key: "hooks.lessons",
      label: "Tell the agent what worked before",
      help: "When a command fails with an error that an earlier session of the repository has mended.",
    },
    {
      key: "hooks.tell_agent",
      label: "Tell the agent",
      help: "One line at each threshold, so that it can note its findings.",
    },
  ],
  autopilot: [
    {
      key: "autopilot.enabled",
      label: "Autopilot",
      help: "Compact at a good moment without asking. Each compaction costs tokens, and autopilot spends them for you.",
    },
    {
      key: "autopilot.instant",
      label: "Compact in an instant",
      help: "In Claude Code, autopilot then asks for no summary. This has run only against a scripted API.",
    },
  ],
  archive: [
    {
      key: "archive.enabled",
      label: "Archive conversations",
      help: "Keep what was said and each call, masked and without file contents, after the agent deletes its transcript.",
    },
  ],
  advice: [
    {
      key: "advice.enabled",
      label: "Point out good moments",
      help: "Such as a commit, an approved plan or tests turning green.",
    },
    { key: "advice.reminder.enabled", label: "Remind after many tool calls" },
    { key: "advice.reminder.tools", label: "Tools that count", help: "Names between bars, or * for all." },
    { key: "advice.reminder.first", label: "First reminder after", unit: "calls" },
    { key: "advice.reminder.every", label: "Then every", unit: "calls" },
  ],
  signals: Object.entries(SIGNALS).map(([name, label]) => ({ key: `advice.signals.${name}`, label })),
  validation: [
    {
      key: "validation.enabled",
      label: "Audit each compaction",
      help: "Find what the summary dropped, and give it back.",
    },
    {
      key: "record.percent",
      label: "The record may take",
      help: "Of the count at which the agent compacts, and at most 60,000 characters.",
      unit: "%",
    },
    {
      key: "validation.severity",
      label: "When a loss is not yet restored",
      choices: { warning: "Warn me", blocker: "Hold the agent’s turn, once" },
    },
  ],
  watching: [
    {
      key: "check_minutes",
      label: "Full check every",
      help: "Changes are seen at once; this catches any that a system misses.",
      unit: "minutes",
    },
    {
      key: "parked_minutes",
      label: "Stop colouring the icon after",
      help: "For a session that has not grown.",
      unit: "minutes",
    },
    { key: "max_age_hours", label: "Stop listing after", unit: "hours" },
  ],
  health: [
    { key: "health.failed_warning_percent", label: "Warn when failed audits pass", unit: "%" },
    { key: "health.failed_critical_percent", label: "Critical when they pass", unit: "%" },
    { key: "health.mean_turn", label: "Warn when compactions come, on average, before", help: SCALED, unit: "turns" },
    { key: "health.messages_removed", label: "Warn when one in twenty removes over", help: SCALED, unit: "messages" },
    { key: "health.compacted_percent", label: "Warn when compacted sessions pass", unit: "%" },
    { key: "health.validation_ms", label: "Critical when one audit in twenty takes over", unit: "ms" },
    { key: "health.crashes", label: "Critical when audits crash more than", unit: "times" },
    { key: "health.least_cases", label: "Judge no rate on fewer than", unit: "cases" },
  ],
} satisfies Record<string, Field[]>;

/** Settings that limit each other. */
export const PAIRS = [
  ["thresholds.warning", "thresholds.critical"],
  ["health.failed_warning_percent", "health.failed_critical_percent"],
];
