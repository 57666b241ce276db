<script lang="ts">
  import type { Row } from "../../ipc";
  import { act, call, live } from "../../lib/app.svelte";
  import Compact from "../../lib/Compact.svelte";
  import Copy from "../../lib/Copy.svelte";
  import { step } from "../../lib/keys";
  import Need from "../../lib/Need.svelte";
  import Prepared from "../../lib/Prepared.svelte";
  import RiskMark from "../../lib/RiskMark.svelte";
  import { cacheCountdown, standing } from "../../lib/session";
  import SessionName from "../../lib/SessionName.svelte";
  import { ago, counted, dotted, shortTokens } from "../../lib/words";
  import Answer from "../Answer.svelte";
  import Dialog from "../Dialog.svelte";
  import { Query } from "../query.svelte";
  import Text from "../Text.svelte";
  import SessionUsage from "../usage/SessionUsage.svelte";
  import Chart from "./Chart.svelte";
  import Compactions from "./Compactions.svelte";
  import Context from "./Context.svelte";
  import Forget from "./Forget.svelte";
  import HandOff from "./HandOff.svelte";
  import Search from "./Search.svelte";
  import State from "./State.svelte";

  /** `compaction` is the line of the one to open at. */
  const { row, compaction }: { row: Row; compaction?: number } = $props();

  const TABS = {
    compactions: "Compactions",
    state: "Record and pins",
    usage: "Usage",
    search: "Search",
    context: "Context and trigger",
  };
  const AT_TRIGGER = {
    compacts: "Compacts at",
    compacts_when_refused: "Compacts once the API refuses a request, some way past",
    stops: "Auto-compaction is off: it stops at",
  };

  const session = $derived(row.transcript);
  const ended = $derived(row.state === "ended");
  const progress = $derived([row.messages, row.tokens, row.pending, row.compactions].join());
  const timeline = new Query(
    () => call("timeline", { session }),
    () => progress,
  );
  const review = new Query(
    () => call("review", { session }),
    () => [progress, row.audit, row.record],
  );

  // svelte-ignore state_referenced_locally (a compaction must not turn the page under the reader)
  let tab = $state<keyof typeof TABS>(row.compactions ? "compactions" : "context");
  // svelte-ignore state_referenced_locally (only where the page starts)
  let picked = $state(compaction);
  let draftPin = $state("");
  const copied = $derived(live.copiedFor(row));
  const forecast = $derived(row.forecast && `${row.forecast.text} before ${row.deadline}`);
  const cache = $derived(cacheCountdown(row, live.now));
</script>

<div class="view">
  <header class="spread">
    <div class="title">
      <h1><SessionName {row} /></h1>
      <p class="dim wrap">
        {dotted(row.agent_name, row.model, row.worktree, row.branch, standing(row), ago(row.last_active, live.now))}
      </p>
    </div>
    <div class="buttons">
      {#if !ended}
        <button class="button" onclick={() => act("mute", { id: row.id, muted: !row.muted })}>
          {row.muted ? "Unmute" : "Mute"}
        </button>
      {/if}
      <button class="button" onclick={() => act("open", { route: { view: "read", id: row.id } })}>Read</button>
      {#if !row.host}<HandOff {row} />{/if}
      {#if timeline.value && !row.from_archive}
        <Copy label="Copy resume command" text={timeline.value.resume_command} />
      {/if}
      {#if ended}<Forget id={row.id} />{/if}
      {#if !ended}
        <Compact {row} primary={row.prompt !== null} />
      {/if}
    </div>
  </header>
  <p class="spread summary">
    <span>
      <b>{dotted(row.fill, `${row.percent}%`, !ended && forecast)}</b>
      {#if row.prompt}· {row.prompt}{/if}
    </span>
    {#if row.risk !== "ok" && !ended}<RiskMark {row} />{/if}
  </p>
  <p class="dim">
    {#if ended}Its trigger was
    {:else if row.trigger_source === "override"}Freeboard measures it against
    {:else}{AT_TRIGGER[row.at_trigger]}{/if}
    {shortTokens(row.trigger)}{row.trigger_source === "assumed" ? " (assumed)" : ""}.
    {#if !ended}{cache ?? `Each prompt now resends ${shortTokens(row.tokens + row.pending)}`} tokens.{/if}
  </p>
  {#if row.from_archive}<p class="dim">Its transcript has gone, so this is from the archive.</p>{/if}
  <Need {row} />
  {#if row.can_compact && !ended}
    <label class="autopilot dim">
      <input
        type="checkbox"
        role="switch"
        checked={row.autopilot}
        onchange={(event) => act("set_autopilot", { session, on: event.currentTarget.checked })}
      />
      Autopilot for this session
    </label>
  {/if}
  <div class="plot">
    <Answer query={timeline}>
      {#snippet children(timeline)}
        <Chart
          {row}
          {timeline}
          audits={review.value?.compactions ?? []}
          onpick={(line) => ([tab, picked] = ["compactions", line])}
        />
      {/snippet}
    </Answer>
  </div>

  <div role="tablist" aria-label="Session">
    {#each Object.entries(TABS) as [name, label] (name)}
      <button
        role="tab"
        data-step
        aria-selected={tab === name}
        aria-controls="tab-panel"
        tabindex={tab === name ? 0 : -1}
        onclick={() => (tab = name as typeof tab)}
        onkeydown={(event) =>
          step(event, event.currentTarget.parentNode ?? document, ["ArrowLeft", "ArrowRight"])?.click()}
      >
        {label}
      </button>
    {/each}
  </div>
  <div id="tab-panel" role="tabpanel" aria-label={TABS[tab]}>
    {#if tab === "compactions"}
      <Answer query={review}>
        {#snippet children({ compactions, crashed, skipped_lines })}
          {#if crashed}<p class="warning">The audit met an internal error, so nothing could be checked.</p>{/if}
          {#if skipped_lines}<p class="warning">{counted(skipped_lines, "line")} could not be read.</p>{/if}
          <Compactions {row} audits={compactions} bind:picked />
        {/snippet}
      </Answer>
    {:else if tab === "state"}
      <State {row} {progress} bind:text={draftPin} />
    {:else if tab === "usage"}
      <SessionUsage {session} {progress} />
    {:else if tab === "search"}
      <Search {row} />
    {:else}
      <Context {row} {timeline} />
    {/if}
  </div>
</div>
{#if copied}
  <Dialog title="Ready to compact" onclose={() => (live.copied = undefined)}>
    <Text label="The command" text={copied.ready.command} />
    <div><Prepared {copied} /></div>
  </Dialog>
{/if}

<style>
  header {
    flex-wrap: wrap;
    align-items: start;
    row-gap: 8px;
  }
  header .buttons {
    flex: 0 1 auto;
    flex-wrap: wrap;
  }
  .title {
    flex: 1 1 auto;
    min-width: 0;
  }
  .summary {
    margin-top: 10px;
  }
  .autopilot {
    display: inline-flex;
    align-items: center;
    gap: 8px;
    margin-top: 8px;
  }
  .plot {
    min-height: 168px;
    margin-top: 6px;
  }
  [role="tablist"] {
    display: flex;
    gap: 20px;
    margin: 6px calc(-1 * var(--inset)) 14px;
    padding: 0 var(--inset);
    border-bottom: 1px solid var(--line);
  }
  [role="tab"] {
    flex: 0 1 auto;
    padding: 8px 0;
    color: var(--dim);
  }
  [role="tab"]:hover,
  [aria-selected="true"] {
    color: var(--ink);
  }
  [aria-selected="true"] {
    box-shadow: inset 0 -2px var(--ink);
  }
</style>
