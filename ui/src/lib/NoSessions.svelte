<script lang="ts">
  const { roots }: { roots: string[] } = $props();
</script>

<div>
  <p>Start a session and it appears here.</p>
  <small class="dim">{roots.length ? "Freeboard is looking in" : "No folder is set. Add one in Settings."}</small>
  <ul class="dim">
    {#each roots as root, index (index)}<li class="wrap"><code>{root}</code></li>{/each}
  </ul>
</div>

<style>
  div {
    padding: 24px 16px;
    text-align: center;
  }
  p {
    margin-bottom: 8px;
  }
</style>
