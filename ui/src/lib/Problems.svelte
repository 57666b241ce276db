<script lang="ts">
  import type { Problem, ProblemKind } from "../ipc";
  import { act } from "./app.svelte";
  import Coded from "./Coded.svelte";
  import Icon from "./Icon.svelte";

  const { problems }: { problems: Problem[] } = $props();

  const SHOWN = 3;
  const TITLES: Record<ProblemKind, string> = {
    folder: "A folder cannot be read",
    file: "A file cannot be read",
    config: "The settings have a mistake",
    store: "Freeboard’s own data has a fault",
    hooks: "The hooks are broken",
    remote: "A remote machine has a problem",
  };
  let all = $state(false);
</script>

{#if problems.length}
  <ul aria-label="Problems">
    {#each all ? problems : problems.slice(0, SHOWN) as problem, index (index)}
      <li>
        <div class="spread">
          <b class="warning"><Icon name="alert" /> {TITLES[problem.kind]}</b>
          {#if problem.kind === "hooks"}
            <button class="link blue" onclick={() => act("open", { route: { view: "settings", section: "hooks" } })}>
              Mend
            </button>
          {/if}
        </div>
        <div class="wrap"><Coded text={problem.cause} /></div>
        <div class="wrap dim">{problem.path}</div>
      </li>
    {/each}
    {#if !all && problems.length > SHOWN}
      <li><button class="link dim" onclick={() => (all = true)}>Show {problems.length - SHOWN} more</button></li>
    {/if}
  </ul>
{/if}

<style>
  ul {
    display: grid;
    gap: 8px;
    padding: 10px var(--inset, 16px);
    border-bottom: 1px solid var(--line);
    background: var(--side);
    font-size: 12px;
  }
</style>
