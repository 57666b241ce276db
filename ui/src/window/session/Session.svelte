<script lang="ts">
  import type { Preparation, Row } from "../../ipc";
  import { act, call, live } from "../../lib/app.svelte";
  import Copy from "../../lib/Copy.svelte";
  import { step } from "../../lib/keys";
  import Prepared from "../../lib/Prepared.svelte";
  import RiskMark from "../../lib/RiskMark.svelte";
  import { standing } from "../../lib/session";
  import SessionName from "../../lib/SessionName.svelte";
  import { ago, counted, dotted, shortTokens } from "../../lib/words";
  import Answer from "../Answer.svelte";
  import Dialog from "../Dialog.svelte";
  import { Query } from "../query.svelte";
  import Text from "../Text.svelte";
  import Chart from "./Chart.svelte";
  import Compactions from "./Compactions.svelte";
  import Context from "./Context.svelte";
  import Search from "./Search.svelte";
  import State from "./State.svelte";

  const { row }: { row: Row } = $props();

  const TABS = {
    compactions: "Compactions",
    state: "Working state",
    search: "Search removed messages",
    context: "Context and trigger",
  };
  const AT_TRIGGER = {
    compacts: "Compacts at",
    compacts_when_refused: "Compacts once the API refuses a request, some way past",
    stops: "Auto-compaction is off: it stops at",
  };

  const session = $derived(row.transcript);
  const progress = $derived([row.messages, row.tokens, row.pending, row.compactions].join());
  const timeline = new Query(
    () => call("timeline", { session }),
    () => progress,
  );
  const review = new Query(
    () => call("review", { session }),
    () => [progress, row.audit],
  );

  // svelte-ignore state_referenced_locally (a compaction must not turn the page under the reader)
  let tab = $state<keyof typeof TABS>(row.compactions ? "compactions" : "context");
  let picked = $state<number>();
  let ready = $state.raw<Preparation>();

  const prepare = () => live.attempt(async () => (ready = await call("copy_compact", { session })));
</script>

<div class="view">
  <div class="spread middle">
    <h1><SessionName {row} /></h1>
    <div class="buttons">
      {#if row.state !== "ended"}
        <button class="button" onclick={() => act("mute", { id: row.id, muted: !row.muted })}>
          {row.muted ? "Unmute" : "Mute"}
        </button>
      {/if}
      {#if timeline.value}<Copy label="Copy resume command" text={timeline.value.resume_command} />{/if}
      {#if row.state !== "ended"}
        <button class={["button", { primary: row.prompt }]} onclick={prepare}> Copy /compact </button>
      {/if}
    </div>
  </div>
  <p class="dim wrap">
    {dotted(row.model ?? row.agent_name, row.worktree, row.branch, standing(row), ago(row.last_active, live.now))}
  </p>
  <p class="spread summary">
    <span>
      <b>{dotted(row.fill, `${row.percent}%`, row.state !== "ended" && row.forecast?.text)}</b>
      {#if row.prompt}· {row.prompt}{/if}
    </span>
    {#if row.risk !== "ok" && row.state !== "ended"}<RiskMark {row} />{/if}
  </p>
  <p class="dim">
    {AT_TRIGGER[row.at_trigger]}
    {shortTokens(row.trigger)}{row.trigger_source === "assumed" ? " (assumed)" : ""}. Each prompt now resends
    {shortTokens(row.tokens + row.pending)} tokens.
  </p>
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
      <State {row} {progress} />
    {:else if tab === "search"}
      <Search {row} />
    {:else}
      <Context {row} {timeline} />
    {/if}
  </div>
</div>
{#if ready}
  <Dialog title="Ready to compact" onclose={() => (ready = undefined)}>
    <Text label="The command" text={ready.command} />
    <div><Prepared {ready} /></div>
  </Dialog>
{/if}

<style>
  h1 {
    min-width: 0;
  }
  .summary {
    margin-top: 10px;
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
