<script lang="ts">
  import type { Row } from "../ipc";
  import { act, live } from "../lib/app.svelte";
  import Bar from "../lib/Bar.svelte";
  import Compact from "../lib/Compact.svelte";
  import Icon from "../lib/Icon.svelte";
  import Need from "../lib/Need.svelte";
  import Prepared from "../lib/Prepared.svelte";
  import RiskMark from "../lib/RiskMark.svelte";
  import { cacheCountdown, RECORD, standing } from "../lib/session";
  import SessionName from "../lib/SessionName.svelte";
  import { ago, dotted, shortTokens } from "../lib/words";

  const { row }: { row: Row } = $props();

  const ended = $derived(row.state === "ended");
  const atRisk = $derived(row.risk !== "ok" && !ended);
  const record = $derived(row.record && RECORD[row.record]);
  const copied = $derived(live.copiedFor(row));
  const cache = $derived(cacheCountdown(row, live.now));
</script>

<li>
  <div class="spread">
    <button class="open" data-step onclick={() => act("open", { route: { view: "session", id: row.id } })}>
      <SessionName {row} />
    </button>
    {#if atRisk}<RiskMark {row} />{:else}<small class="whole dim">{row.percent}%</small>{/if}
  </div>
  <small class="spread dim">
    <span class="facts">
      {#if row.branch ?? row.worktree}<bdi class="cut">{row.branch ?? row.worktree}</bdi>&nbsp;·&nbsp;{/if}
      <span class="whole">
        {dotted(row.agent !== "claude-code" && row.agent_name, standing(row), ago(row.last_active, live.now))}
      </span>
    </span>
    {#if !ended}
      <button
        class="mute"
        aria-label="Mute {row.name}"
        aria-pressed={row.muted}
        title={row.muted ? "Muted: it does not notify or colour the icon" : "Mute"}
        onclick={() => act("mute", { id: row.id, muted: !row.muted })}
      >
        <Icon name={row.muted ? "muted" : "bell"} />
      </button>
    {/if}
  </small>
  <div class="bar"><Bar {row} /></div>
  <small class="spread figures dim">
    <span>
      {dotted(
        row.trigger_source === "assumed" ? `${row.fill} (assumed)` : row.fill,
        row.peak > row.tokens + row.pending && `peak ${shortTokens(row.peak)}`,
      )}
    </span>
    {#if atRisk && row.forecast}<span>{row.forecast.text}</span>{/if}
    {#if record && (!atRisk || row.record === "not_given_back")}
      <span class={record.tone}>Compacted · {record.text}<Icon name="next" /></span>
    {:else if !atRisk && !ended && row.forecast}
      <span>{row.forecast.text}</span>
    {/if}
  </small>
  {#if cache}<small class="cache dim">{cache}</small>{/if}
  {#if atRisk && row.at_trigger === "stops"}
    <small class="note">Auto-compaction is off: it will stop when full.</small>
  {/if}
  <Need {row} />
  {#if row.prompt}
    <div class="spread middle note">
      <small role="status" class={["wrap", { warning: row.compaction_stop?.kind === "failed" }]}>{row.prompt}</small>
      <Compact {row} primary={!(row.autopilot && row.can_compact)} />
    </div>
    {#if copied}<div class="ready above"><Prepared {copied} /></div>{/if}
  {/if}
</li>

<style>
  li {
    position: relative;
    padding: 11px 16px 12px;
    border-bottom: 1px solid var(--line);
  }
  li:hover {
    background: var(--side);
  }
  .open {
    flex: 1;
    min-width: 0;
    outline: none;
  }
  /* The whole row is the button; the other controls lie above it. */
  .open::after {
    content: "";
    position: absolute;
    inset: 0;
  }
  .open:focus-visible::after {
    inset: 3px;
    border: 2px solid var(--blue);
    border-radius: 7px;
  }
  .facts {
    display: flex;
    min-width: 0;
  }
  .mute {
    position: relative;
    margin: -4px -5px;
    padding: 4px 5px;
    opacity: 0;
  }
  li:hover .mute,
  li:focus-within .mute,
  .mute[aria-pressed="true"] {
    opacity: 1;
  }
  .mute:hover {
    color: var(--ink);
  }
  .bar {
    margin: 7px 0 6px;
  }
  .figures {
    flex-wrap: wrap;
    row-gap: 2px;
  }
  .figures :global(svg) {
    margin-right: -4px;
  }
  .cache,
  small.note {
    display: block;
  }
  .note {
    margin-top: 8px;
  }
  .above {
    position: relative;
  }
  .ready {
    font-size: 12px;
  }
</style>
