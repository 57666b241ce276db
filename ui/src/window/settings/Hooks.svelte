<script lang="ts">
  import { call, live } from "../../lib/app.svelte";
  import Coded from "../../lib/Coded.svelte";
  import Icon from "../../lib/Icon.svelte";
  import Answer from "../Answer.svelte";
  import { Query } from "../query.svelte";
  import HookChange from "./HookChange.svelte";

  const statuses = new Query(
    () => call("hook_statuses"),
    () => live.board?.checked_at,
  );
  /** True while installing is being confirmed, false while removing is. */
  let install = $state<boolean>();
</script>

<Answer query={statuses}>
  {#snippet children(statuses)}
    {const states = $derived(statuses.map((status) => status.state))}
    <div class="spread middle">
      <div class="wrap">
        <p>Give back what a compaction drops</p>
        <small class="dim">Hooks save a checkpoint before each one, and restore what is missing after it.</small>
        {#each statuses as { agent_name, state, detail, path } (path)}
          <p class={{ installed: "ok", broken: "warning", awaiting: "blue", absent: "dim" }[state]} role="status">
            <small>
              {#if state !== "absent"}<Icon name={state === "installed" ? "tick" : "alert"} />{/if}
              {agent_name}: <Coded text={state === "absent" ? "Not installed." : detail} />
            </small>
          </p>
        {/each}
      </div>
      <div class="buttons">
        {#if states.some((state) => state !== "absent")}
          <button class="button" onclick={() => (install = false)}>Remove hooks…</button>
        {/if}
        {#if states.some((state) => state === "absent" || state === "broken")}
          <button class="button primary" onclick={() => (install = true)}>
            {states.includes("broken") ? "Mend" : "Install"} hooks…
          </button>
        {/if}
      </div>
    </div>
  {/snippet}
</Answer>
{#if install !== undefined}<HookChange {install} onclose={() => (install = undefined)} />{/if}
