/** A session's facts as the words that the panel and the window share. */

import type { AuditNote, Row } from "../ipc";
import { shortTokens } from "./words";

export type Tone = "ok" | "warning" | "critical" | "blue" | "dim";

export function standing(row: Row): string | false {
  if (row.stale) return "unreachable";
  if (row.parked && row.state !== "ended") return "parked";
  return row.state !== "unknown" && row.state_word;
}

/** When the prompt cache goes cold, for a session that is at rest and large enough for that to matter. */
export function cacheCountdown(row: Row, now: number): string | undefined {
  if (!row.cache_expires_at || row.percent < 40 || !["idle", "waiting"].includes(row.state)) return undefined;
  const minutes = Math.ceil((Date.parse(row.cache_expires_at) - now) / 60_000);
  const when = minutes > 0 ? `Cache cold in ${minutes} min, then` : "Cache cold, so";
  return `${when} the next prompt re-reads ${shortTokens(row.tokens + row.pending)}`;
}

export function verdict(audit: AuditNote): { text: string; tone: Tone } {
  if (audit.unrestored) return { text: `${audit.unrestored} lost`, tone: "warning" };
  if (audit.restored) return { text: `${audit.restored} restored`, tone: "blue" };
  // A loss that has since been taken back needs nothing, but the summary still failed.
  if (audit.verdict === "failed") return { text: "failed, since settled", tone: "dim" };
  return { text: audit.verdict === "unverifiable" ? "not checked" : "passed", tone: "dim" };
}
