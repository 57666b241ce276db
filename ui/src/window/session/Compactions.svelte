<script lang="ts">
  import type { Audit, Finding, Row } from "../../ipc";
  import Coded from "../../lib/Coded.svelte";
  import Copy from "../../lib/Copy.svelte";
  import Icon from "../../lib/Icon.svelte";
  import { clock, counted, dotted, grouped, shortTokens } from "../../lib/words";
  import Fold from "../Fold.svelte";
  import Text from "../Text.svelte";
  import Conversation from "./Conversation.svelte";
  import Items from "./Items.svelte";
  import { alarms, CAUSES, VERDICTS } from "./kinds";

  type Props = { row: Row; audits: Audit[]; /** The line of the one that is shown. */ picked?: number };
  let { row, audits, picked = $bindable() }: Props = $props();

  const audit = $derived(audits.find((audit) => audit.line === picked) ?? audits.at(-1));
  const when = (audit: Audit): string => (audit.at ? clock(audit.at) : `line ${audit.line}`);
  const size = (tokens: number | null): string => (tokens ? shortTokens(tokens) : "?");

  function meaning({ verdict }: Audit, dismissed: Finding[]): string {
    const losses = dismissed.filter((item) => item.status === "lost").length;
    if (verdict !== "passed" || !losses) return VERDICTS[verdict].meaning;
    return `You dismissed ${counted(losses, "finding")}. Nothing else was found lost, changed or invented.`;
  }

  function arrival({ delivered, afterwards: { briefed, first_action } }: Audit): string {
    if (!delivered) return "It has not reached the agent";
    const late = briefed && first_action && first_action < briefed;
    return `It reached the agent ${late ? "after" : "before"} its next action`;
  }

  function sequel({ afterwards: next }: Audit): string[] {
    const lines = [
      next.first_action ? `Its first edit or command is at line ${next.first_action}.` : "It has not acted yet.",
      ...next.retried.map(({ command, line }) => `At line ${line} it ran a command again that had failed: ${command}`),
      next.identifiers_used.length > 0 && `It still uses ${next.identifiers_used.join(", ")}.`,
      next.identifiers_unused.length > 0 && `It has not used ${next.identifiers_unused.join(", ")} since.`,
    ];
    return lines.filter((line) => line !== false);
  }
</script>

{#if audit}
  {const { words, icon, tone } = $derived(VERDICTS[audit.verdict])}
  {const all = $derived([...audit.items, ...audit.invented])}
  {const flagged = $derived(all.filter(alarms))}
  {const dismissed = $derived(all.filter((item) => item.dismissed))}
  {const retried = $derived(audit.afterwards.retried.length)}
  <div class="spread middle top">
    <div class="wrap title">
      <h2>{when(audit)}, {CAUSES[audit.trigger]} · {size(audit.pre_tokens)} → {size(audit.post_tokens)}</h2>
      <small class="dim">At turn {grouped(audit.turn)} · {counted(audit.messages_removed, "message")} removed</small>
    </div>
    <b class="whole {tone}"><Icon name={icon} /> {words}</b>
    {#if audit.delivered}<span class="whole ok"><Icon name="tick" /> Record given</span>{/if}
    {#if audits.length > 1}
      <select aria-label="Compaction" bind:value={() => audit.line, (line) => (picked = line)}>
        {#each audits as each (each.line)}
          <option value={each.line}>{each.number} of {audits.length} · {when(each)}</option>
        {/each}
      </select>
    {/if}
  </div>

  {#key audit.line}
    <p class="dim finding">{flagged.length ? "" : meaning(audit, dismissed)}</p>
    <!-- One list for both, so that a row keeps its place and the focus when it is dismissed. -->
    {#if flagged.length || dismissed.length}
      <h3 class="heading">{flagged.length ? "What the summary got wrong" : "Dismissed"}</h3>
      <Items {row} items={all.filter((item) => alarms(item) || item.dismissed)} audited />
    {/if}
    {#if audit.recovery.length}
      <h3 class="heading">To recover</h3>
      <ol>
        {#each audit.recovery as { text, paste }, index (index)}
          <li>
            <div class="spread">
              <span class="wrap"><Coded {text} /></span>
              {#if paste}<Copy label="Copy the record" text={paste} />{/if}
            </div>
          </li>
        {/each}
      </ol>
    {/if}

    <Fold title={audit.delivered ? "What the agent was given" : "What the hooks would give"} note={arrival(audit)}>
      <Text label="The text for the agent" text={audit.delivered ?? audit.restoration} />
      <div><Copy label="Copy it" text={audit.delivered ?? audit.restoration} /></div>
    </Fold>
    {#if audit.summary}
      <Fold title="The summary" note={counted(audit.summary.length, "character")}>
        <Text label="The summary" text={audit.summary} />
      </Fold>
    {/if}
    <Fold title="What the agent did next" note={dotted(retried > 0 && `Retried ${counted(retried, "failed command")}`)}>
      {#each sequel(audit) as line, index (index)}<p class="wrap">{line}</p>{/each}
    </Fold>

    <h3 class="heading">The record: what you said before this compaction</h3>
    <Conversation {row} turns={audit.conversation} items={audit.items} audited />
  {/key}
{:else}
  <p class="empty">This session has not been compacted. When it is, what the summary kept and lost is shown here.</p>
{/if}

<style>
  .top {
    flex-wrap: wrap;
    justify-content: start;
  }
  .title {
    flex: 1 1 auto;
  }
  .finding:not(:empty) {
    margin: 10px 0 6px;
  }
  ol {
    padding-left: 18px;
  }
  li {
    padding: 3px 0;
  }
</style>
