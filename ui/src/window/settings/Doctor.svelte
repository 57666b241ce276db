<script lang="ts">
  import { call } from "../../lib/app.svelte";
  import Coded from "../../lib/Coded.svelte";
  import Answer from "../Answer.svelte";
  import Dialog from "../Dialog.svelte";
  import { Query } from "../query.svelte";

  const { onclose }: { onclose: () => void } = $props();

  const HEALTH = { ok: ["Fine", "ok"], note: ["Note", "dim"], fault: ["Fault", "critical"] };
  const checkups = new Query(() => call("doctor"));
</script>

<Dialog title="The set-up" {onclose}>
  <Answer query={checkups}>
    {#snippet children(checkups)}
      <ul class="rows">
        {#each checkups as { subject, health, detail }, index (index)}
          <li>
            <div class="spread">{subject} <b class={HEALTH[health][1]}>{HEALTH[health][0]}</b></div>
            <small class="dim wrap"><Coded text={detail} /></small>
          </li>
        {/each}
      </ul>
    {/snippet}
  </Answer>
</Dialog>
