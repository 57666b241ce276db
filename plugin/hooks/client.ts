// The parts of Claude Code's module interface, and of Freeboard's answers, that the module uses.

export type Session = { session_id: string; transcript_path: string; cwd: string };

export type Stop = { permission_mode?: string; background_tasks?: unknown[] };

/** One message of the context, or one block of one. */
export type Row = { role: "user" | "assistant"; text: string; toolUses: unknown[]; toolResults?: unknown[] };

/** A replacement stands in place of a summary, with or without one to fall back on, or is what gets summarised. */
export type Replacing = "only" | "or_summary" | "for_summary";

export type Answer = {
  systemMessage?: string;
  hookSpecificOutput?: { additionalContext?: string };
  /** The output of a slash command. */
  reason?: string;
  /** Compact now, with these instructions. */
  compact?: string;
  /** Ask for a replacement of the context during that compaction, and start it with these arguments. */
  replace?: [Replacing, string];
  /** The replacement: this record, and the rows from this index on. */
  record?: string;
  keep_from?: number;
  /** Why there is none. */
  refusal?: string;
  /** Report again when this file changes, or at this time. */
  watch?: string;
  wake_at?: number;
};

/** `skip` is why a plugin held the compaction back, and `text` is what the command printed. */
export type CompactResult = { skip?: string; text?: string };

export type Engine = {
  clock: { every(ms: number, call: () => void): unknown };
  command: { run(command: { command: string; args: string }): Promise<CompactResult> };
  fs: { stat(path: string): Promise<{ mtimeMs: number }> };
  process: { run(argv: string[], init: { stdin: string }): Promise<{ stdout: string }> };
  prompt: { read(): Promise<{ text: string }> };
  session: {
    compact(options: { instructions: string }): Promise<CompactResult>;
    info(): Promise<{ state?: { status: string } }>;
    usage(options: { breakdown: "summary" }): Promise<{ context: { breakdown?: object }; promptCache?: object }>;
  };
  ui: { log(text: string): void };
};

/** Each event's input and result. */
type Events = {
  "session.start": [{ isInteractive: boolean }, unknown];
  "classic.SessionStart": [Session & { source: string; agent_id?: string }, { additionalContext?: string[] }];
  "classic.Stop": [Session & Stop, unknown];
  "session.compact": [
    { trigger: string; instructions?: string; agentId?: string; messages: Row[] },
    { messages?: Row[]; skip?: string },
  ];
  "ui.render": [{ props: { text: string } }, unknown];
  "turn.start": [{ agentId?: string }, unknown];
  "turn.complete": [{ agentId?: string; reason: string }, unknown];
  "command.run": [{ command: string; args: string; origin: { kind: string } }, { text?: string; context?: string[] }];
};

type Hook<Name extends keyof Events> = (
  $: Engine,
  e: Events[Name][0],
  next: (e: Events[Name][0]) => Promise<Events[Name][1]>,
) => Promise<Events[Name][1]>;

export type On = {
  <Name extends keyof Events>(event: Name, hook: Hook<Name>): void;
  (event: "ui.render", only: { component: string }, hook: Hook<"ui.render">): void;
};
