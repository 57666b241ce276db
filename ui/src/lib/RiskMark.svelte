<script lang="ts">
  import type { Row } from "../ipc";

  const { row, text = row.risk_words }: { row: Row; text?: string } = $props();
</script>

<span class={["whole", row.urgent ? row.risk : "dim"]}>
  {#if row.risk !== "ok"}
    <svg viewBox="0 0 10 10" aria-hidden="true">
      {#if row.risk === "critical"}<path d="M5 0l5.3 10H-.3z" />{:else}<circle cx="5" cy="5" r="4.5" />{/if}
    </svg>
  {/if}
  {text}
</span>

<style>
  svg {
    width: 10px;
    height: 10px;
    margin-right: 1px;
    fill: currentColor;
  }
  .critical {
    font-weight: 600;
  }
</style>
