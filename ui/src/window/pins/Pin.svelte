<script lang="ts">
  import type { Item, PinDelivery, PinOwner } from "../../ipc";
  import { change } from "../query.svelte";

  const { owner, pin, delivery }: { owner: PinOwner; pin: Item; delivery?: PinDelivery } = $props();

  const DELIVERIES: Record<PinDelivery, string> = {
    waiting: "waits for the next prompt",
    delivered: "delivered",
    failed: "did not arrive; the next record holds it",
    expired: "not delivered; the session ended",
  };

  const wording = $derived(pin.question ? `(asked: ${pin.question}) ${pin.text}` : pin.text);
  /** The text while it is being edited. */
  let draft = $state<string>();

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (await change("replace_pin", { owner, id: pin.id, text: draft ?? wording })) draft = undefined;
  }
</script>

<li>
  {#if draft === undefined}
    <div class="buttons">
      <p class="grow wrap" dir="auto">
        {wording}
        {#if pin.speaker === "agent"}<small class="dim">· the agent’s note</small>{/if}
        {#if delivery}<small class="dim">· {DELIVERIES[delivery]}</small>{/if}
      </p>
      <button class="button" onclick={() => (draft = wording)}>Edit</button>
      <button class="button" onclick={() => change("replace_pin", { owner, id: pin.id, text: null })}>Unpin</button>
    </div>
  {:else}
    <form class="buttons" {onsubmit}>
      <input
        class="grow"
        dir="auto"
        required
        aria-label="The pin"
        bind:value={draft}
        {@attach (input) => input.focus()}
      />
      <button class="button primary">Save</button>
      <button class="button" type="button" onclick={() => (draft = undefined)}>Cancel</button>
    </form>
  {/if}
</li>
