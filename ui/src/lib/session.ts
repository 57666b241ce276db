/** A session's facts as the words that the panel and the window share. */

import type { AuditNote, Row } from "../ipc";

export type Tone = "ok" | "warning" | "critical" | "blue" | "dim";

export function standing(row: Row): string | false {
  if (row.stale) return "unreachable";
  return row.state !== "unknown" && row.state_word;
}

export function verdict(audit: AuditNote): { text: string; tone: Tone } {
  if (audit.unrestored) return { text: `${audit.unrestored} lost`, tone: "warning" };
  if (audit.restored) return { text: `${audit.restored} restored`, tone: "blue" };
  return { text: audit.verdict === "unverifiable" ? "not checked" : "passed", tone: "dim" };
}
