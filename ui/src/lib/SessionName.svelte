<script lang="ts">
  import type { Row } from "../ipc";

  const { row }: { row: Row } = $props();
</script>

<span class="name">
  <b class="cut" dir="auto">{row.project}</b>
  {#if row.host}<span class="host cut" title="On the remote {row.host}">{row.host}</span>{/if}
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
  .host {
    flex: none;
    align-self: center;
    max-width: 8em;
    padding: 0 0.4em;
    border: 1px solid var(--line);
    border-radius: 4px;
    font-size: 0.8em;
  }
  .dim,
  .host {
    font-weight: 400;
  }
</style>
