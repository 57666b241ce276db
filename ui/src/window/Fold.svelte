<script lang="ts">
  import type { Snippet } from "svelte";
  import Icon from "../lib/Icon.svelte";

  /** A line that unfolds. What it holds is drawn only then. */
  const { title, note, children }: { title: string; note?: string; children: Snippet } = $props();

  let open = $state(false);
</script>

<div class="fold">
  <button class="spread" aria-expanded={open} onclick={() => (open = !open)}>
    <span class="whole title">{title}</span>
    <span class="dim wrap note">{note}</span>
    <span class="whole dim">{open ? "Hide" : "Show"}<Icon name={open ? "open" : "next"} /></span>
  </button>
  {#if open}<div class="stack inside">{@render children()}</div>{/if}
</div>

<style>
  .fold {
    border-bottom: 1px solid var(--line);
  }
  button {
    width: 100%;
    padding: 9px 0;
  }
  .title {
    min-width: 180px;
  }
  .note {
    flex: 1;
  }
  .inside {
    padding-bottom: 12px;
  }
</style>
