<script lang="ts">
  import type { Route } from "../ipc";
  import { call } from "../lib/app.svelte";
  import Icon from "../lib/Icon.svelte";
  import { Query } from "./query.svelte";

  /** What there is to do with past sessions, while none is live. It is empty where there are none. */
  const { go }: { go: (route: Route) => void } = $props();

  const STARTS = [
    ["search", "Search", "Find what was said or decided in any of them."],
    ["usage", "Usage", "See what fills your contexts."],
    ["lessons", "Lessons", "See which errors and instructions keep coming back."],
    ["history", "History", "See what each compaction dropped."],
  ] as const;
  const overview = new Query(() => call("overview"));
</script>

{#if overview.value}
  <p>{overview.value}</p>
  <div class="starts">
    {#each STARTS as [view, name, purpose] (view)}
      <button class="card" onclick={() => go({ view })}>
        <b><Icon name={view} />&ensp;{name}</b>
        <span class="dim wrap">{purpose}</span>
      </button>
    {/each}
  </div>
{/if}

<style>
  p {
    margin: 8px 0 12px;
  }
  .starts {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    gap: 10px;
  }
  .card {
    display: grid;
    align-content: start;
    gap: 4px;
    padding: 12px 14px;
  }
  .card:hover {
    background: var(--soft);
  }
</style>
