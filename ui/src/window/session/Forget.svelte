<script lang="ts">
  import type { Forgot } from "../../ipc";
  import { call, live } from "../../lib/app.svelte";
  import Dialog from "../Dialog.svelte";
  import { dropHits } from "../read/SearchAll.svelte";

  /** `onforgotten` runs once the user has read what is left. */
  type Props = { id: string; look?: string; onforgotten?: () => void };
  const { id, look = "button", onforgotten }: Props = $props();

  let asking = $state(false);
  let forgot = $state.raw<Forgot>();

  const forget = (): Promise<boolean> => live.attempt(async () => (forgot = await call("forget", { id })));

  function done(): void {
    if (forgot) dropHits(forgot.session);
    forgot = undefined;
    onforgotten?.();
  }
</script>

<button class={look} onclick={() => (asking = true)}>Forget…</button>
{#if asking}
  <Dialog title="Forget this session?" action={{ label: "Forget it", run: forget }} onclose={() => (asking = false)}>
    <p>
      Freeboard removes its archived conversation, its history, pins, handoffs and saved files, and never saves it
      again. This cannot be undone.
    </p>
    <p class="dim">The agent’s own transcript is not touched.</p>
  </Dialog>
{:else if forgot}
  <Dialog title="The session is forgotten" onclose={done}>
    {#if forgot.transcript}
      <p class="wrap">The agent’s own transcript is still at <code>{forgot.transcript}</code></p>
    {:else}
      <p>It has no transcript either.</p>
    {/if}
    {#each forgot.unpinned as words (words)}
      <p class="wrap">A pin for the project quoted it, and has gone too: “{words}”</p>
    {/each}
    {#each forgot.damaged_stores as path (path)}
      <p class="warning wrap">A damaged store cannot be edited, and may hold some of it. Delete <code>{path}</code></p>
    {/each}
  </Dialog>
{/if}
