<script lang="ts" module>
  import type { Recalled } from "../../ipc";

  /** It outlives the page, so that coming back from a hit shows the same results. */
  class LastSearch {
    typed = $state("");
    folder = $state("");
    found = $state.raw<Recalled & { query: string }>();
    searching = $state(false);
  }
  const last = new LastSearch();
</script>

<script lang="ts">
  import { call, live } from "../../lib/app.svelte";
  import { counted } from "../../lib/words";
  import { Query } from "../query.svelte";
  import Hits from "./Hits.svelte";
  import { MORE_HITS, PARTIAL_HITS, queryIn } from "./search";

  /** In milliseconds. A search reads every transcript, so it waits for a pause in the typing. */
  const PAUSE = 250;

  const projects = new Query(() => call("projects"));
  let timer: ReturnType<typeof setTimeout> | undefined;

  /** One search runs at a time, and goes again if the words changed meanwhile. */
  async function search(): Promise<void> {
    if (last.searching) return;
    const [query, folder] = [queryIn(last.typed), last.folder];
    last.searching = true;
    await live.attempt(async () => {
      last.found = query ? { query, ...(await call("search", { query, folder: folder || null })) } : undefined;
    });
    last.searching = false;
    if (query !== queryIn(last.typed) || folder !== last.folder) await search();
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
  <p class={last.found?.excerpts.length ? "unseen" : "empty wrap"} role="status">
    {#if last.found?.excerpts.length}{counted(last.found.excerpts.length, "result")}
    {:else if last.searching}Searching…
    {:else if last.found}No session has “{last.found.query}”.
    {:else}Find what was said or done in any session on this machine, compacted or not. Your own words come first.{/if}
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
  select {
    max-width: 200px;
  }
</style>
