<script lang="ts">
  import type { ViewModel, Route, Row } from "../ipc";
  import Bar from "../lib/Bar.svelte";
  import Icon from "../lib/Icon.svelte";
  import { step } from "../lib/keys";
  import RiskMark from "../lib/RiskMark.svelte";
  import { RECORD, isGoing } from "../lib/session";
  import SessionName from "../lib/SessionName.svelte";

  const { viewModel, route, go }: { viewModel: ViewModel; route: Route; go: (route: Route) => void } = $props();

  /** With more sessions than this, there is a filter. */
  const FEW = 10;

  const PAGES = [
    ["search", "Search"],
    ["usage", "Usage"],
    ["lessons", "Lessons"],
    ["pins", "Pins"],
    ["history", "History"],
    ["settings", "Settings"],
  ] as const;

  let filter = $state("");
  const words = (row: Row): string => `${row.name} ${row.branch ?? ""}`.toLowerCase();
  const rows = $derived(viewModel.rows.filter((row) => words(row).includes(filter.toLowerCase())));
  const going = $derived(rows.filter(isGoing));
  const ended = $derived(rows.filter((row) => !isGoing(row)));
  const chosen = $derived(route.view === "session" ? route.id : undefined);
  /** The list is one tab stop; arrow keys move inside it. */
  const stop = $derived(rows.find((row) => row.id === chosen) ?? rows[0]);
</script>

{#snippet list(label: string, sessions: Row[])}
  <ul aria-label={label}>
    {#each sessions as row (row.transcript)}
      <li>
        <button
          class="entry session"
          data-step
          tabindex={row === stop ? 0 : -1}
          aria-current={row.id === chosen ? "page" : undefined}
          onclick={() => go({ view: "session", id: row.id })}
          onkeydown={(event) => step(event, event.currentTarget.closest("nav") ?? document)?.click()}
        >
          <SessionName {row} />
          <small class="spread dim">
            <bdi class="cut">{row.branch ?? row.worktree ?? row.agent_name}</bdi>
            {#if row.need && row.need.kind !== "filling"}
              <span class={["whole need", row.need.kind === "not_given_back" ? "critical" : "warning"]}>
                {row.need_label}
              </span>
            {:else if row.record === "not_given_back"}
              <span class="whole need critical">{RECORD[row.record].text}</span>
            {/if}
            <RiskMark {row} text="{row.percent}%" />
          </small>
          <Bar {row} />
        </button>
      </li>
    {/each}
  </ul>
{/snippet}

<nav aria-label="Freeboard">
  <header class="spread">
    <b>{viewModel.headline}</b>
    {#if viewModel.demo}<small class="dim">Demo</small>{/if}
  </header>
  {#if viewModel.rows.length > FEW || filter}
    <input type="search" aria-label="Filter sessions" placeholder="Filter" bind:value={filter} />
  {/if}
  <div class="sessions">
    {#if going.length}{@render list("Sessions", going)}{/if}
    {#if ended.length}
      <small class="label dim">Ended</small>
      {@render list("Ended sessions", ended)}
    {/if}
    {#if filter && !rows.length}<small class="label dim">No session matches.</small>{/if}
  </div>
  <footer>
    {#each PAGES as [view, label] (view)}
      <button class="entry" aria-current={route.view === view ? "page" : undefined} onclick={() => go({ view })}>
        <Icon name={view} />&ensp;{label}
      </button>
    {/each}
  </footer>
</nav>

<style>
  nav {
    --bar: 3px;
    display: flex;
    flex-direction: column;
    min-height: 0;
    border-right: 1px solid var(--line);
    background: var(--side);
    -webkit-user-select: none;
    user-select: none;
  }
  header {
    padding: 22px 18px 10px;
  }
  input {
    margin: 0 10px 6px;
  }
  .sessions {
    flex: 1;
    padding: 2px 8px;
    overflow: hidden auto;
  }
  .entry {
    display: block;
    width: 100%;
    margin-bottom: 2px;
    padding: 7px 10px;
    border-radius: 7px;
    outline-offset: -2px;
  }
  .session {
    padding: 8px 10px 10px;
  }
  .session small {
    margin-bottom: 5px;
  }
  .entry:hover,
  .entry[aria-current] {
    background: var(--soft);
  }
  .entry[aria-current] {
    box-shadow: inset 0 0 0 1px var(--line);
  }
  .need {
    margin-left: auto;
  }
  .label {
    display: block;
    padding: 12px 10px 4px;
  }
  footer {
    display: grid;
    grid-template-columns: 1fr 1fr;
    padding: 8px 8px 6px;
    border-top: 1px solid var(--line);
  }
</style>
