<script lang="ts">
  import { call, live } from "./app.svelte";
  import Icon from "./Icon.svelte";

  type Props = { label: string; text: string | (() => Promise<string>); look?: string };
  const { label, text, look = "button" }: Props = $props();

  const CONFIRM_MS = 2000;
  let copied = $state(false);

  async function onclick(): Promise<void> {
    copied = await live.attempt(async () => call("copy", { text: typeof text === "string" ? text : await text() }));
    if (copied) live.copied = undefined;
    setTimeout(() => (copied = false), CONFIRM_MS);
  }
</script>

<!-- The label stays under the confirmation, so that the button keeps its width. -->
<button class={look} {onclick}>
  <span class={{ covered: copied }}>{label}</span>
  <span aria-live="polite">
    {#if copied}<Icon name="tick" /> Copied{/if}
  </span>
</button>

<style>
  button {
    position: relative;
    display: inline-grid;
    align-items: center;
  }
  span {
    grid-area: 1 / 1;
  }
  .covered {
    visibility: hidden;
  }
</style>
