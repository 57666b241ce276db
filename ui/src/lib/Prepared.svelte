<script lang="ts">
  import type { Preparation } from "../ipc";
  import Copy from "./Copy.svelte";

  const { ready }: { ready: Preparation } = $props();
</script>

<p class="wrap" role="status">
  Checkpoint saved and /compact copied. Paste it into <b><bdi>{ready.terminal}</bdi></b>.
</p>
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
