<script lang="ts">
  import { act, call, live } from "../lib/app.svelte";
  import Coded from "../lib/Coded.svelte";
  import Icon from "../lib/Icon.svelte";

  const { popout }: { popout: boolean } = $props();
  let absence = $state<string | null>(null);

  function look(): void {
    void live.attempt(async () => (absence = await call("tray_absence")));
  }
  look();
</script>

<!-- The user comes back to the window after adding a tray. -->
<svelte:window onfocus={() => absence && look()} />

{#if absence}
  <section aria-label="No tray">
    <div class="spread">
      <b class="warning"><Icon name="alert" /> This desktop has no tray</b>
      <button class="link blue" onclick={() => act("flip", { switch: "popout", on: !popout })}>
        {popout ? "Put away" : "Pop out"}
      </button>
    </div>
    <div class="wrap"><Coded text={absence} /></div>
    <div class="wrap dim">
      {popout
        ? "The popout keeps Freeboard watching after you close this window."
        : "Until then, closing this window quits Freeboard. Pop out keeps it watching, as a small gauge on top."}
    </div>
  </section>
{/if}

<style>
  section {
    padding: 10px var(--inset, 16px);
    border-bottom: 1px solid var(--line);
    background: var(--side);
    font-size: 12px;
  }
</style>
