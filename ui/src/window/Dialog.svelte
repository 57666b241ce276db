<script lang="ts">
  import type { Snippet } from "svelte";
  import Failure from "../lib/Failure.svelte";

  type Props = {
    title: string;
    /** The button that goes ahead. The dialog closes when `run` gives true. */
    action?: { label: string; run: () => Promise<boolean> };
    onclose: () => void;
    children: Snippet;
  };
  const { title, action, onclose, children }: Props = $props();

  let dialog: HTMLDialogElement;
  let running = false;

  async function goAhead(run: () => Promise<boolean>): Promise<void> {
    if (running) return;
    running = true;
    if (await run()) dialog.close();
    running = false;
  }
</script>

<dialog bind:this={dialog} aria-label={title} {onclose} {@attach (node) => node.showModal()}>
  <h2>{title}</h2>
  <Failure />
  <div class="stack">{@render children()}</div>
  <div class="buttons">
    <button class="button" onclick={() => dialog.close()}>{action ? "Cancel" : "Close"}</button>
    {#if action}
      <button class="button primary" onclick={() => goAhead(action.run)}>
        {action.label}
      </button>
    {/if}
  </div>
</dialog>

<style>
  dialog {
    --inset: 10px;
    width: 580px;
    margin: auto;
    padding: 20px 22px;
    border: 1px solid var(--line);
    border-radius: 12px;
    background: var(--bg);
    color: inherit;
  }
  dialog::backdrop {
    background: rgb(0 0 0 / 45%);
  }
  h2 {
    margin-bottom: 10px;
    font-size: 15px;
  }
  .buttons {
    justify-content: flex-end;
    margin-top: 16px;
  }
</style>
