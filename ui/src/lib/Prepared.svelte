<script lang="ts">
  import type { Copied } from "../ipc";
  import Coded from "./Coded.svelte";
  import Copy from "./Copy.svelte";

  const { copied }: { copied: Copied } = $props();
  const { ready, why } = $derived(copied);
</script>

<p class="wrap" role="status">
  The {ready.session.compact_command} line is copied. Paste it into <b><bdi>{ready.terminal}</bdi></b>.
</p>
<p class="dim wrap"><Coded text="Freeboard cannot compact it: {why}." /></p>
{#if ready.chores.length}
  <ul aria-label="Worth doing first">
    {#each ready.chores as { title, examples } (title)}
      <li class="cut" title={examples.join("\n")}>First: {title} · <bdi class="dim">{examples.join(" · ")}</bdi></li>
    {/each}
  </ul>
{/if}
<p><Copy look="link blue" label="Copy a prompt to write down its notes first" text={ready.write_down} /></p>

<style>
  p,
  ul {
    margin-top: 6px;
  }
</style>
