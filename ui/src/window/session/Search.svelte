<script lang="ts">
  import type { Row } from "../../ipc";
  import { call } from "../../lib/app.svelte";
  import { counted } from "../../lib/words";
  import Answer from "../Answer.svelte";
  import { Query } from "../query.svelte";
  import Hits from "../read/Hits.svelte";
  import { MORE_HITS, PARTIAL_HITS, queryIn } from "../read/search";

  const { row }: { row: Row } = $props();

  let typed = $state("");
  const query = $derived(queryIn(typed));
  const answer = new Query(
    async () => ({ query, found: query ? await call("recall", { session: row.transcript, query }) : undefined }),
    () => [query, row.compactions],
  );
</script>

<input
  type="search"
  dir="auto"
  aria-label="Words to find"
  placeholder="A name, an error, a phrase"
  bind:value={typed}
/>
<Answer query={answer}>
  {#snippet children({ query, found })}
    {const count = $derived(found ? found.excerpts.length + found.present.length : 0)}
    <p class={count ? "unseen" : "empty wrap"} role="status">
      {#if count}{counted(count, "result")}
      {:else if query}Nothing in this session has “{query}”.
      {:else}Find what was said or done in this session, even if the agent no longer has it.{/if}
    </p>
    {#if found?.partial}<p class="dim" role="status">{PARTIAL_HITS}</p>{/if}
    {#if found?.excerpts.length}
      <h2 class="heading">Removed by a compaction</h2>
      <Hits hits={found.excerpts} terms={found.terms} />
    {/if}
    {#if found?.present.length}
      <h2 class="heading">Still in the context</h2>
      <Hits hits={found.present} terms={found.terms} />
    {/if}
    {#if found?.more}<p class="empty">{MORE_HITS}</p>{/if}
  {/snippet}
</Answer>

<style>
  input {
    width: 100%;
    margin-bottom: 4px;
  }
</style>
