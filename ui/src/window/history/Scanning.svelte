<script lang="ts">
  import { live } from "../../lib/app.svelte";
  import { grouped } from "../../lib/words";

  const scan = $derived(live.viewModel?.scan);
</script>

{#if scan}
  <label class="buttons dim">
    <progress value={scan.done} max={scan.total}></progress>
    Reading past sessions: {grouped(scan.done)} of {grouped(scan.total)}
  </label>
{/if}

<style>
  label {
    margin-top: 10px;
  }
</style>
