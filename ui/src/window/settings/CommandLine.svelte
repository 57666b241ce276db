<script lang="ts">
  import { act, call } from "../../lib/app.svelte";
  import { Query } from "../query.svelte";

  const offer = new Query(() => call("path_offer"));
  let added = $state(false);
</script>

{#if offer.value || added}
  <div class="spread middle">
    <div class="wrap">
      <p>The <code>freeboard</code> command</p>
      <small class="dim" role="status">
        {added ? "Added. Open a new terminal to use it." : `Terminals do not find it yet. It will be ${offer.value}`}
      </small>
    </div>
    {#if !added}<button class="button" onclick={async () => (added = await act("add_to_path"))}>
        Put on PATH
      </button>{/if}
  </div>
{/if}
