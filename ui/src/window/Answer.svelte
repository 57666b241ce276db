<script lang="ts" generics="T">
  import type { Snippet } from "svelte";
  import Coded from "../lib/Coded.svelte";
  import type { Query } from "./query.svelte";

  const { query, children }: { query: Query<T>; children: Snippet<[T]> } = $props();
</script>

{#if query.error}
  <div class="empty" role="alert">
    <p class="critical wrap"><Coded text={query.error} /></p>
    <button class="button" onclick={() => query.refresh()}>Try again</button>
  </div>
{:else if query.value === undefined}
  <p class="empty loading" role="status">Reading…</p>
{:else}
  {@render children(query.value)}
{/if}

<style>
  /* Most answers come before this is seen. */
  .loading {
    animation: wait 0.25s step-end;
  }
  @keyframes wait {
    from {
      visibility: hidden;
    }
  }
</style>
