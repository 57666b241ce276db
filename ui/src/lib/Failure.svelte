<script lang="ts">
  import { live } from "./app.svelte";
  import Coded from "./Coded.svelte";
  import Icon from "./Icon.svelte";
</script>

{#if live.error}
  <div class="spread critical" role="alert">
    <span class="wrap"><Coded text={live.error} /></span>
    <button aria-label="Dismiss the error" onclick={() => (live.error = undefined)}><Icon name="cross" /></button>
  </div>
{/if}

<style>
  div {
    padding: 10px var(--inset, 16px);
    border-bottom: 1px solid var(--line);
    background: var(--soft);
  }
</style>
