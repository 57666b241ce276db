/** Numbers and times as text. Those that the command line also shows read as they do there. */

export function shortTokens(tokens: number): string {
  if (tokens < 1_000) return String(Math.round(tokens));
  return tokens < 999_500 ? `${Math.round(tokens / 1_000)}k` : `${Number((tokens / 1e6).toFixed(1))}M`;
}

export function grouped(count: number): string {
  return count.toLocaleString("en");
}

/** The number that was typed, with or without separators between its thousands. */
export function numberIn(typed: string): number | undefined {
  const text = typed.trim();
  const digits = /^-?[1-9]\d{0,2}([,_'\s]\d{3})+(\.\d+)?$/.test(text) ? text.replace(/[,_'\s]/g, "") : text;
  return /^-?(\d+\.?\d*|\.\d+)$/.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : undefined;
}

export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function ago(then: string, now: number): string {
  const minutes = Math.floor((now - Date.parse(then)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 2_880 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / 1_440)} days ago`;
}

/** `14:20` today, `24 Dec 14:20` before, and `24 Dec 2025 14:20` in another year. */
export function clock(at: string): string {
  const date = new Date(at);
  const time = [date.getHours(), date.getMinutes()].map((part) => String(part).padStart(2, "0")).join(":");
  return date.toDateString() === new Date().toDateString() ? time : `${day(at)} ${time}`;
}

export function day(at: string): string {
  const year = new Date(at).getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return new Date(at).toLocaleDateString("en-GB", { day: "numeric", month: "short", year });
}

/** The parts that are there, each isolated so that a right-to-left one cannot reorder its neighbours. */
export function dotted(...parts: (string | false | null | undefined)[]): string {
  const isolated = (part: string): string => (/[^ -\u058f\u2000-\u2027]/.test(part) ? `\u2068${part}\u2069` : part);
  return parts.flatMap((part) => (part ? isolated(part) : [])).join(" · ");
}

/** An error from the app, which begins in lower case as the command line's do, as a sentence. */
export function sentence(error: unknown): string {
  return String(error)
    .replace(/^./, (first) => first.toUpperCase())
    .replace(/\.?$/, ".");
}
