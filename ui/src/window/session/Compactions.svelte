<script lang="ts">
  import type { Audit, Finding, Row } from "../../ipc";
  import { act } from "../../lib/app.svelte";
  import Copy from "../../lib/Copy.svelte";
  import Icon from "../../lib/Icon.svelte";
  import { RECORD, recordState } from "../../lib/session";
  import { clock, counted, dotted, grouped, shortTokens } from "../../lib/words";
  import Fold from "../Fold.svelte";
  import Text from "../Text.svelte";
  import Conversation from "./Conversation.svelte";
  import HandOff from "./HandOff.svelte";
  import Items from "./Items.svelte";
  import { alarms, CAUSES } from "./kinds";

  type Props = { row: Row; audits: Audit[]; /** The line of the one that is shown. */ picked?: number };
  let { row, audits, picked = $bindable() }: Props = $props();

  /** From this many compactions, each summary is a summary of summaries. */
  const REPEATED = 3;
  const CHARACTERS_PER_TOKEN = 4;

  const audit = $derived(audits.find((audit) => audit.line === picked) ?? audits.at(-1));
  const when = (audit: Audit): string => (audit.at ? clock(audit.at) : `line ${audit.line}`);
  const size = (tokens: number | null): string => (tokens ? shortTokens(tokens) : "?");

  function meaning({ verdict, instant }: Audit, dismissed: Finding[]): string {
    if (instant) return "No summary was written. The record and the latest turns took the context’s place.";
    if (verdict === "unverifiable") return "The summary cannot be read, so nothing could be checked.";
    const losses = dismissed.filter((item) => item.status === "lost").length;
    if (!losses) return "The audit found nothing lost, changed or invented in the summary.";
    return `You dismissed ${counted(losses, "finding")}. Nothing else was found lost, changed or invented.`;
  }

  /** The record's size, and when it arrived. */
  function arrival(record: string, { afterwards: { briefed, first_action } }: Audit): string {
    const size = `${counted(record.length, "character")}, about ${shortTokens(Math.round(record.length / CHARACTERS_PER_TOKEN))} tokens`;
    const late = briefed && first_action && first_action < briefed;
    return dotted(size, !!briefed && `came ${late ? "after" : "before"} its next action`);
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
  {const fate = $derived(recordState(audit, audits, row))}
  {const record = $derived((fate === "given_back" && audit.delivered) || audit.restoration)}
  {const isLatest = $derived(audit === audits.at(-1))}
  {const all = $derived([...audit.items, ...audit.invented])}
  {const flagged = $derived(all.filter(alarms))}
  {const dismissed = $derived(all.filter((item) => item.dismissed))}
  {const retried = $derived(audit.afterwards.retried.length)}
  <div class="spread middle top">
    <div class="wrap title">
      <h2>
        {when(audit)}, {audit.instant ? "instant" : CAUSES[audit.trigger]} · {size(audit.pre_tokens)} → {size(
          audit.post_tokens,
        )}
      </h2>
      <small class="dim">At turn {grouped(audit.turn)} · {counted(audit.messages_removed, "message")} removed</small>
    </div>
    <b class="whole fate {RECORD[fate].tone}">
      {#if fate !== "due"}<Icon name={fate === "given_back" ? "tick" : "alert"} />{/if}
      <span>{RECORD[fate].text}</span>
    </b>
    {#if audits.length > 1}
      <select aria-label="Compaction" bind:value={() => audit.line, (line) => (picked = line)}>
        {#each audits as each (each.line)}
          <option value={each.line}>{each.number} of {audits.length} · {when(each)}</option>
        {/each}
      </select>
    {/if}
  </div>

  {#key audit.line}
    {#if isLatest && fate === "not_given_back" && row.state !== "ended"}
      <div class="spread middle step">
        <p class="wrap">
          The agent has only the summary. Paste the record into its session. The hooks do that for you.
        </p>
        <div class="buttons">
          {#if !row.host}
            <button class="button" onclick={() => act("open", { route: { view: "settings", section: "hooks" } })}>
              See the hooks
            </button>
          {/if}
          <Copy label="Copy the record" look="button primary" text={audit.restoration} />
        </div>
      </div>
    {/if}
    {#if isLatest && audit.number >= REPEATED && !audit.instant && !row.host}
      <div class="spread middle step">
        <p class="wrap">It has been compacted {audit.number} times. Commit the work, and go on in a fresh session.</p>
        <HandOff {row} />
      </div>
    {/if}
    <p class="dim finding">{flagged.length ? "" : meaning(audit, dismissed)}</p>
    <!-- One list for both, so that a row keeps its place and the focus when it is dismissed. -->
    {#if flagged.length || dismissed.length}
      <h3 class="heading">{flagged.length ? "What the summary may lack" : "Dismissed"}</h3>
      <Items {row} items={all.filter((item) => alarms(item) || item.dismissed)} audited />
    {/if}

    <Fold
      title={fate === "given_back" ? "The record, as the agent got it" : "The record that the hooks would give"}
      note={arrival(record, audit)}
    >
      <Text label="The text for the agent" text={record} />
      <div><Copy label="Copy it" text={record} /></div>
    </Fold>
    {#if audit.summary}
      <Fold title="The summary" note={counted(audit.summary.length, "character")}>
        <Text label="The summary" text={audit.summary} />
      </Fold>
    {/if}
    <Fold title="What the agent did next" note={dotted(retried > 0 && `Retried ${counted(retried, "failed command")}`)}>
      {#each sequel(audit) as line, index (index)}<p class="wrap">{line}</p>{/each}
    </Fold>

    <h3 class="heading">What you said before this compaction</h3>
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
  .fate span {
    display: inline-block;
  }
  .fate span::first-letter {
    text-transform: uppercase;
  }
  .step {
    margin-top: 10px;
  }
</style>
