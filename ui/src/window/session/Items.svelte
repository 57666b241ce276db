<script lang="ts">
  import type { Dismissal, Finding, HookStatus, Row } from "../../ipc";
  import { call } from "../../lib/app.svelte";
  import Coded from "../../lib/Coded.svelte";
  import { clock, dotted } from "../../lib/words";
  import { change, Query } from "../query.svelte";
  import { CHANGES, DISMISSALS, KINDS, STAGES } from "./kinds";
  import Promote from "./Promote.svelte";

  const PAGE = 25;

  /** Items that are `audited` were held against a summary. */
  type Props = { row: Row; items: Finding[]; audited?: boolean };
  const { row, items, audited = false }: Props = $props();

  let shown = $state(PAGE);
  let promoting = $state.raw<Finding>();

  // This machine's hooks say nothing about a remote session.
  const hooks = new Query(async () => (audited && !row.host ? call("hook_statuses") : undefined));
  const serves = ({ agent_name, root, state }: HookStatus): boolean =>
    agent_name === row.agent_name &&
    ["/", "\\"].some((separator) => row.transcript.startsWith(root + separator)) &&
    ["installed", "limited", "outdated"].includes(state);
  const unhooked = $derived(hooks.value && !hooks.value.some(serves));

  const isOwnRule = (item: Finding) => item.kind === "rule" && item.speaker === "user" && item.superseded_by === null;
  const rules = $derived(
    items
      .slice(0, shown)
      .filter(isOwnRule)
      .map((rule) => rule.text),
  );
  const shared = new Query(
    () => call("shared_items", { session: row.transcript, rules }),
    () => rules,
  );
  const isProjects = (item: Finding) => item.pinned && shared.value?.project_pins.includes(item.id);
  const isPromoted = (item: Finding) => shared.value?.promoted.includes(item.text);

  const about = (item: Finding) => ({ session: row.transcript, item: item.id });
  const sendable = (item: Finding) =>
    audited && item.status !== "kept" && !item.restored && !item.retired && row.state !== "ended";

  function pinLabel(item: Finding): string {
    if (item.pinned) return isProjects(item) ? "Unpin from the project" : "Unpin";
    return sendable(item) ? "Pin and send" : "Pin";
  }

  function origin(item: Finding): string {
    const who = item.change === "invented" ? "Summary" : { user: "You", agent: "Agent" }[item.speaker];
    return dotted(
      item.at ? `${who}, ${clock(item.at)}` : who,
      item.line > 0 && `line ${item.line}`,
      item.stage && STAGES[item.stage],
      audited && item.status === "lost" && (item.change ? CHANGES[item.change] : "not in this summary"),
      audited && item.status === "lost" && item.kept_by !== null && `summary ${item.kept_by} had it`,
      item.superseded_by !== null && `you changed this on line ${item.superseded_by}`,
      isPromoted(item) && `in ${row.instruction_file}`,
      item.pinned && (isProjects(item) ? "pinned for the whole project" : "pinned"),
    );
  }
</script>

<ul class="rows">
  {#each items.slice(0, shown) as item, index (item.id + index)}
    <li>
      <span class="dim">
        {item.change === "invented" ? "Invented" : item.kind === "rule" ? "Your rule" : KINDS[item.kind]}
      </span>
      <div class="wrap">
        {#if item.question}<small class="dim" dir="auto">Asked: {item.question}</small>{/if}
        <p class={{ dismissed: item.dismissed }}>
          {#if item.speaker === "user"}“<bdi>{item.text}</bdi>”{:else}<bdi><Coded text={item.text} /></bdi>{/if}
        </p>
        <small class="dim" aria-live="polite">
          {origin(item)}
          {#if item.dismissed}· dismissed
          {:else if item.restored}· <span class="ok">restored</span>
          {:else if item.retired}· no longer stands
          {:else if item.pinned && sendable(item) && unhooked}· <span class="warning">
              nothing can send it: install the hooks in Settings, or paste the record
            </span>
          {:else if item.pinned && sendable(item)}· <span class="blue">
              the hooks send it at their next chance
            </span>{/if}
        </small>
      </div>
      <div class="buttons">
        {#if item.dismissed}
          <select
            aria-label="Reason"
            value={item.dismissed}
            onchange={(event) => change("dismiss", { ...about(item), reason: event.currentTarget.value as Dismissal })}
          >
            {#each Object.entries(DISMISSALS) as [value, words] (value)}<option {value}>{words}</option>{/each}
          </select>
        {:else}
          {#if isOwnRule(item) && !isPromoted(item)}
            <button class="button" onclick={() => (promoting = item)}>Add to {row.instruction_file}</button>
          {/if}
          <button
            class="button"
            hidden={item.change === "invented"}
            title="The agent gets a pin back after every compaction"
            onclick={() => change("pin", { ...about(item), pinned: !item.pinned })}
          >
            {pinLabel(item)}
          </button>
        {/if}
        <!-- One button for both, so that the focus stays on it. -->
        <button
          class="button"
          onclick={() => change("dismiss", { ...about(item), reason: item.dismissed ? null : "unstated" })}
        >
          {item.dismissed ? "Undo" : "Dismiss"}
        </button>
      </div>
    </li>
  {/each}
  {#if items.length > shown}
    <li class="more">
      <button class="link blue" onclick={() => (shown += PAGE)}>{items.length - shown} more…</button>
    </li>
  {/if}
</ul>
{#if promoting}<Promote {row} item={promoting} onclose={() => (promoting = undefined)} />{/if}

<style>
  li:not(.more) {
    display: grid;
    grid-template-columns: 72px minmax(0, 1fr) auto;
    align-items: center;
    gap: 6px 12px;
  }
  .dismissed {
    color: var(--dim);
    text-decoration: line-through;
  }
  @media (max-width: 820px) {
    .buttons {
      grid-column: 2 / 4;
    }
  }
</style>
