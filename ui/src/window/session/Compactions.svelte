<script lang="ts">
  import type { Audit, Row } from "../../ipc";
  import Coded from "../../lib/Coded.svelte";
  import Copy from "../../lib/Copy.svelte";
  import Icon from "../../lib/Icon.svelte";
  import { clock, counted, dotted, grouped, shortTokens } from "../../lib/words";
  import Fold from "../Fold.svelte";
  import Text from "../Text.svelte";
  import Items from "./Items.svelte";
  import { CAUSES, census, VERDICTS } from "./kinds";

  type Props = { row: Row; audits: Audit[]; /** The line of the one that is shown. */ picked?: number };
  let { row, audits, picked = $bindable() }: Props = $props();

  const audit = $derived(audits.find((audit) => audit.line === picked) ?? audits.at(-1));
  const when = (audit: Audit): string => (audit.at ? clock(audit.at) : `line ${audit.line}`);
  const size = (tokens: number | null): string => (tokens ? shortTokens(tokens) : "?");

  function arrival({ delivered, afterwards: { briefed, first_action } }: Audit): string {
    if (!delivered) return "It has not reached the agent";
    const late = briefed && first_action && first_action < briefed;
    return `It reached the agent ${late ? "after" : "before"} its next action`;
  }

  function sequel({ afterwards: next }: Audit): string[] {
    const lines = [
      next.first_action ? `Its first edit or command is at line ${next.first_action}.` : "It has not acted yet.",
      next.read_state ? `It read the working state at line ${next.read_state}.` : "It has not read the working state.",
      ...next.retried.map(({ command, line }) => `It tried a dead end again at line ${line}: ${command}`),
      next.identifiers_used.length > 0 && `It still uses ${next.identifiers_used.join(", ")}.`,
      next.identifiers_unused.length > 0 && `It has not used ${next.identifiers_unused.join(", ")} since.`,
    ];
    return lines.filter((line) => line !== false);
  }
</script>

{#if audit}
  {const { words, icon, tone } = $derived(VERDICTS[audit.verdict])}
  {const [lost, unsure, kept] = $derived(
    ["lost", "unsure", "kept"].map((status) => audit.items.filter((item) => item.status === status)),
  )}
  {const restored = $derived(audit.items.filter((item) => item.restored).length)}
  {const retried = $derived(audit.afterwards.retried.length)}
  <div class="spread middle">
    <div class="wrap">
      <h2>{when(audit)}, {CAUSES[audit.trigger]} · {size(audit.pre_tokens)} → {size(audit.post_tokens)}</h2>
      <small class="dim">At turn {grouped(audit.turn)} · {counted(audit.messages_removed, "message")} removed</small>
    </div>
    <span class="grow"></span>
    <b class="whole {tone}"><Icon name={icon} /> {words}</b>
    {#if restored}<span class="whole ok"><Icon name="tick" /> {restored} restored</span>{/if}
    {#if audits.length > 1}
      <select aria-label="Compaction" bind:value={() => audit.line, (line) => (picked = line)}>
        {#each audits as each (each.line)}
          <option value={each.line}>{each.number} of {audits.length} · {when(each)}</option>
        {/each}
      </select>
    {/if}
  </div>

  {#key audit.line}
    {#if lost?.length}
      <h3 class="heading">Missing from the summary</h3>
      <Items {row} items={lost} audited />
    {/if}
    {#if unsure?.length}
      <h3 class="heading">Possibly missing</h3>
      <Items {row} items={unsure} audited first={3} />
    {/if}
    {#if audit.recovery.length}
      <h3 class="heading">To recover</h3>
      <ol>
        {#each audit.recovery as { text, paste }, index (index)}
          <li>
            <div class="spread">
              <span class="wrap"><Coded {text} /></span>
              {#if paste}<Copy label="Copy the words" text={paste} />{/if}
            </div>
          </li>
        {/each}
      </ol>
    {/if}

    <h3 class="heading">In full</h3>
    {#if kept?.length}
      <Fold title="Present in the summary" note={census(kept)}><Items {row} items={kept} audited /></Fold>
    {/if}
    {#if audit.summary}
      <Fold title="The summary" note={counted(audit.summary.length, "character")}>
        <Text label="The summary" text={audit.summary} />
      </Fold>
    {/if}
    <Fold title="The brief" note={arrival(audit)}>
      <Text label="The brief" text={audit.delivered ?? audit.brief} />
      <div><Copy label="Copy the brief" text={audit.brief} /></div>
    </Fold>
    <Fold title="What the agent did next" note={dotted(retried > 0 && `Retried ${counted(retried, "dead end")}`)}>
      {#each sequel(audit) as line, index (index)}<p class="wrap">{line}</p>{/each}
    </Fold>
  {/key}
{:else}
  <p class="empty">This session has not been compacted. When it is, what the summary kept and lost is shown here.</p>
{/if}

<style>
  ol {
    padding-left: 18px;
  }
  li {
    padding: 3px 0;
  }
</style>
