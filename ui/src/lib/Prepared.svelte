<script lang="ts">
  import type { Copied } from "../ipc";
  import Coded from "./Coded.svelte";
  import Copy from "./Copy.svelte";

  const { copied }: { copied: Copied } = $props();
  const { ready, why } = $derived(copied);
  const command = $derived(ready.session.compact_command);

  /** The answer whose prompt has taken the place of its line on the clipboard. */
  let promptedFor = $state.raw<Copied>();
  const promptIsCopied = $derived(promptedFor === copied);
</script>

<p class="wrap" role="status">
  The {promptIsCopied ? "prompt" : `${command} line`} is copied. Paste it into <b><bdi>{ready.terminal}</bdi></b>.
  {#if promptIsCopied}Compact once the agent has answered.{/if}
</p>
<p class="dim wrap"><Coded text="Freeboard cannot compact it: {why}." /></p>
{#if ready.chores.length}
  <ul aria-label="Worth doing first">
    {#each ready.chores as { title, examples } (title)}
      <li class="cut" title={examples.join("\n")}>First: {title} · <bdi class="dim">{examples.join(" · ")}</bdi></li>
    {/each}
  </ul>
{/if}
<p>
  <Copy
    look="link blue"
    label={promptIsCopied ? `Copy the ${command} line again` : "Copy a prompt to write down its notes first"}
    text={promptIsCopied ? ready.command : ready.write_down}
    oncopied={() => (promptedFor = promptIsCopied ? undefined : copied)}
  />
</p>

<style>
  p,
  ul {
    margin-top: 6px;
  }
</style>
