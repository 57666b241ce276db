/** A session's facts as the words that the panel and the window share. */

import type { Audit, RecordState, Row } from "../ipc";
import { shortTokens } from "./words";

export type Tone = "ok" | "warning" | "critical" | "blue" | "dim";

/** Whether a row stays in sight. One that has ended is folded away, unless it still needs the user. */
export function isGoing(row: Row): boolean {
  return row.state !== "ended" || Boolean(row.need);
}

export function standing(row: Row): string | false {
  if (row.stale) return "unreachable";
  if (row.parked && row.state !== "ended" && !row.need) return "parked";
  return row.state !== "unknown" && row.state_word;
}

/** When the prompt cache goes cold, for a session that is at rest and large enough for that to matter. */
export function cacheCountdown(row: Row, now: number): string | undefined {
  if (!row.cache_expires_at || row.percent < 40 || !["idle", "waiting"].includes(row.state)) return undefined;
  const minutes = Math.ceil((Date.parse(row.cache_expires_at) - now) / 60_000);
  const when = minutes > 0 ? `Cache cold in ${minutes} min, then` : "Cache cold, so";
  return `${when} the next prompt re-reads ${shortTokens(row.tokens + row.pending)}`;
}

/** What became of the record after a compaction. It is a fact, and only its absence is red. */
export const RECORD: Record<RecordState, { text: string; tone: Tone }> = {
  given_back: { text: "given back", tone: "ok" },
  due: { text: "record goes with the next prompt", tone: "dim" },
  not_given_back: { text: "not given back", tone: "critical" },
};

/** The same for any one of a session's compactions. Only after the latest can the record still come. */
export function recordState(audit: Audit, audits: Audit[], row: Row): RecordState {
  if (audit.afterwards.briefed) return "given_back";
  return audit === audits.at(-1) && row.record === "due" ? "due" : "not_given_back";
}

/** Why a session needs the user, where neither its prompt to compact nor its record says so already. */
export function reason({ need, prompt }: Row): string | undefined {
  if (!need || need.kind === "filling" || need.kind === "not_given_back") return undefined;
  return need.kind === "compaction_failed" && prompt ? undefined : need.text;
}
