<script lang="ts">
  import { call } from "../../lib/app.svelte";
  import Coded from "../../lib/Coded.svelte";
  import Icon from "../../lib/Icon.svelte";
  import Answer from "../Answer.svelte";
  import { Query } from "../query.svelte";
  import HookChange from "./HookChange.svelte";

  const TONES = {
    installed: "ok",
    broken: "warning",
    awaiting: "blue",
    outdated: "blue",
    limited: "blue",
    absent: "dim",
    elsewhere: "dim",
  };
  const statuses = new Query(() => call("hook_statuses"));
  /** True while installing is being confirmed, false while removing is. */
  let install = $state<boolean>();
</script>

<Answer query={statuses}>
  {#snippet children(statuses)}
    {const helped = $derived(statuses.filter((status) => status.install_helps).map((status) => status.state))}
    <div class="spread middle">
      <div class="wrap">
        <p>Give back what a compaction drops</p>
        <small class="dim">After each one, hooks give the agent the record of the conversation, and your pins.</small>
        {#each statuses as { agent_name, state, cause, path } (path)}
          <p class={TONES[state]} role="status">
            <small>
              {#if TONES[state] !== "dim"}<Icon name={state === "installed" ? "tick" : "alert"} />{/if}
              {agent_name}: <Coded text={cause} />
              {#if statuses.some((other) => other.agent_name === agent_name && other.path !== path)}
                <code class="dim">{path}</code>
              {/if}
            </small>
          </p>
        {/each}
      </div>
      <div class="buttons">
        {#if statuses.some(({ state }) => state !== "absent" && state !== "elsewhere")}
          <button class="button" onclick={() => (install = false)}>Remove hooks…</button>
        {/if}
        {#if helped.length}
          <button class="button primary" onclick={() => (install = true)}>
            {helped.includes("broken") ? "Mend" : helped.includes("absent") ? "Install" : "Update"} hooks…
          </button>
        {/if}
      </div>
    </div>
  {/snippet}
</Answer>
{#if install !== undefined}<HookChange {install} onclose={() => (install = undefined)} />{/if}
