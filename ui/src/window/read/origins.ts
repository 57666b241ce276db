import type { RecallOrigin } from "../../ipc";

export const ORIGINS: Record<RecallOrigin, string> = {
  user: "You",
  agent: "Agent",
  command: "Tool call",
  tool: "Tool result",
  summary: "Summary",
};
