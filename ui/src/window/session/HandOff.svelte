<script lang="ts">
  import type { Row } from "../../ipc";
  import HandOffDialog from "./HandOffDialog.svelte";

  const { row }: { row: Row } = $props();

  let open = $state(false);
</script>

<button class="button" onclick={() => (open = true)}>Hand off</button>
{#if open}<HandOffDialog {row} onclose={() => (open = false)} />{/if}
