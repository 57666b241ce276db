<script lang="ts">
  import { split } from "./marks";

  const { text, terms }: { text: string; terms: string[] } = $props();
</script>

{#each split(text, terms) as piece, index (index)}{#if index % 2}<mark>{piece}</mark>{:else}{piece}{/if}{/each}
