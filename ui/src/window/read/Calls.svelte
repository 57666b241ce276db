<script lang="ts">
  import type { ToolCall } from "../../ipc";
  import Icon from "../../lib/Icon.svelte";
  import { counted, dotted } from "../../lib/words";
  import Call from "./Call.svelte";

  /** `chosen` is the line that a search found. */
  const { session, calls, chosen }: { session: string; calls: ToolCall[]; chosen?: number } = $props();

  const found = $derived(calls.findIndex((call) => call.line === chosen || call.result_line === chosen));
  const failed = $derived(calls.filter((call) => call.failed).length);
  let open = $derived(found >= 0);
</script>

<button class="link dim cut" aria-expanded={open} onclick={() => (open = !open)}>
  <Icon name={open ? "open" : "next"} />
  <small>
    {dotted(
      counted(calls.length, "tool call"),
      failed > 0 && `${failed} failed`,
      [...new Set(calls.map((call) => call.tool))].join(", "),
    )}
  </small>
</button>
{#if open}
  <ul>
    {#each calls as call, index (index)}<Call {session} made={call} chosen={index === found} />{/each}
  </ul>
{/if}

<style>
  button {
    display: block;
    max-width: 100%;
    padding: 0 8px;
  }
  ul {
    margin: 4px 0 0 20px;
  }
</style>
