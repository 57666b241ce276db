<script lang="ts">
  import type { Row } from "../ipc";

  const { row }: { row: Row } = $props();
</script>

<span class="track" role="img" aria-label="{row.percent}% full">
  <span style:width="{Math.min(row.percent, 100)}%" style:background="var(--{row.counts ? `${row.risk}-fill` : 'edge'})"
  ></span>
</span>

<style>
  span {
    display: block;
    height: var(--bar, 6px);
    min-width: var(--bar, 6px);
    border-radius: 3px;
  }
  .track {
    background: var(--line);
  }
</style>
