<script lang="ts">
  import { call, live } from "./app.svelte";
  import Icon from "./Icon.svelte";

  type Props = {
    label: string;
    text: string | (() => Promise<string>);
    look?: string;
    /** Runs after a copy. Left out, the page stops saying that a compact line is on the clipboard. */
    oncopied?: () => void;
  };
  const { label, text, look = "button", oncopied = () => (live.copied = undefined) }: Props = $props();

  const CONFIRM_MS = 2000;
  let copied = $state(false);

  async function onclick(): Promise<void> {
    copied = await live.attempt(async () => call("copy", { text: typeof text === "string" ? text : await text() }));
    if (copied) oncopied();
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
