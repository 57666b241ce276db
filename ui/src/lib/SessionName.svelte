<script lang="ts">
  import type { Row } from "../ipc";

  const { row }: { row: Row } = $props();
</script>

<span class="name">
  <b class="cut" dir="auto">{row.project}</b>
  {#if row.title}<span class="cut dim" dir="auto" title={row.title}>{row.title}</span>{/if}
</span>

<style>
  .name {
    display: flex;
    gap: 0.35em;
    min-width: 0;
  }
  b {
    flex: none;
    max-width: min(100%, 11em);
  }
  .dim {
    font-weight: 400;
  }
</style>
