<script lang="ts" module>
  import type { Recalled, SearchSide } from "../../ipc";

  /** It outlives the page, so that coming back from a hit shows the same results. */
  class LastSearch {
    typed = $state("");
    folder = $state("");
    file = $state("");
    /** How many days back to look; 0 for no limit. */
    days = $state(0);
    from = $state<SearchSide | null>(null);
    found = $state.raw<Recalled & { query: string }>();
    searching = $state(false);
  }
  const last = new LastSearch();

  /** Takes a forgotten session's hits out of the results. */
  export function dropHits(session: string): void {
    if (last.found)
      last.found = { ...last.found, excerpts: last.found.excerpts.filter((hit) => hit.session !== session) };
  }
</script>

<script lang="ts">
  import { call, live } from "../../lib/app.svelte";
  import { counted } from "../../lib/words";
  import { Query } from "../query.svelte";
  import Hits from "./Hits.svelte";
  import { MORE_HITS, PARTIAL_HITS, queryIn } from "./search";

  /** In milliseconds. A search reads every transcript, so it waits for a pause in the typing. */
  const PAUSE = 250;

  const DAY = 86_400_000;

  const askedNow = (): string => JSON.stringify([queryIn(last.typed), last.folder, last.file, last.days, last.from]);
  const projects = new Query(() => call("projects"));
  let timer: ReturnType<typeof setTimeout> | undefined;

  /** One search runs at a time, and goes again if the words changed meanwhile. */
  async function search(): Promise<void> {
    if (last.searching) return;
    const asked = askedNow();
    const query = queryIn(last.typed);
    const file = last.file.trim() || null;
    const since = last.days ? new Date(Date.now() - last.days * DAY).toISOString() : null;
    const request = { query, folder: last.folder || null, filter: { file, since, from: last.from } };
    last.searching = true;
    await live.attempt(async () => {
      last.found = query || file ? { query, ...(await call("search", request)) } : undefined;
    });
    last.searching = false;
    if (asked !== askedNow()) await search();
  }

  function soon(): void {
    clearTimeout(timer);
    timer = setTimeout(() => void search(), PAUSE);
  }
</script>

<div class="view">
  <h1>Search</h1>
  <form
    class="buttons"
    role="search"
    onsubmit={(event) => {
      event.preventDefault();
      soon();
    }}
  >
    <input
      class="grow"
      type="search"
      dir="auto"
      aria-label="Words to find"
      placeholder="A decision, an error, a “phrase in quotes”"
      bind:value={last.typed}
      oninput={soon}
      {@attach (input) => input.focus()}
    />
    <select aria-label="Where" bind:value={last.folder} onchange={soon}>
      <option value="">All projects</option>
      {#each projects.value ?? [] as { name, folder } (folder)}<option value={folder}>
          {name}
        </option>{/each}
    </select>
  </form>
  <div class="buttons limits" role="group" aria-label="Limits of the search">
    <input
      class="grow"
      type="text"
      aria-label="Changed file"
      placeholder="Only sessions that changed this file"
      bind:value={last.file}
      oninput={soon}
    />
    <select aria-label="Who" bind:value={last.from} onchange={soon}>
      <option value={null}>From anyone</option>
      <option value="user">From you</option>
      <option value="agent">From the agent</option>
      <option value="tool">From tools</option>
    </select>
    <select aria-label="When" bind:value={last.days} onchange={soon}>
      <option value={0}>Any time</option>
      <option value={1}>Last 24 hours</option>
      <option value={7}>Last 7 days</option>
      <option value={30}>Last 30 days</option>
      <option value={365}>Last year</option>
    </select>
  </div>
  <p class={last.found?.excerpts.length ? "unseen" : "empty wrap"} role="status">
    {#if last.found?.excerpts.length}{counted(last.found.excerpts.length, "result")}
    {:else if last.searching}Searching…
    {:else if last.found?.query}No session has “{last.found.query}”.
    {:else if last.found}No session changed that file.
    {:else}Find what was said or done in any session on this machine, compacted or not. A hit comes with how its turn
      ended.{/if}
  </p>
  {#if last.found}
    {#each last.found.unreadable as cause (cause)}<p class="warning wrap">Not searched: {cause}</p>{/each}
    {#if last.found.partial}<p class="heading" role="status">{PARTIAL_HITS}</p>{/if}
    <div aria-busy={last.searching}><Hits hits={last.found.excerpts} terms={last.found.terms} named /></div>
    {#if last.found.more}<p class="empty">{MORE_HITS}</p>{/if}
  {/if}
</div>

<style>
  form {
    margin: 12px 0 4px;
  }
  .limits {
    margin: 6px 0 4px;
  }
  select {
    max-width: 200px;
  }
</style>
