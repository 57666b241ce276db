<script lang="ts">
  /** A sentence with its `commands` set as code. */
  const { text }: { text: string } = $props();
</script>

{#each text.split(/`([^`]+)`/) as piece, index (index)}{#if index % 2}<code>{piece}</code>{:else}{piece}{/if}{/each}
