<script lang="ts">
  import type { Usage } from "../../ipc";
  import { act } from "../../lib/app.svelte";
  import { counted, dotted, shortTokens } from "../../lib/words";
  import { opened } from "../read/search";

  const { usage }: { usage: Usage } = $props();

  /** So many sources have a colour of their own, and so many results and files are listed. */
  const COLOURED = 6;
  const LISTED = 5;
  const NAMES: Record<string, string> = { "start-up": "Start-up", user: "You", agent: "The agent" };

  const parts = $derived.by(() => {
    const own = usage.sources.slice(0, COLOURED).map(({ name, tokens }) => ({ name: NAMES[name] ?? name, tokens }));
    const rest = usage.sources.slice(COLOURED);
    const tokens = rest.reduce((sum, source) => sum + source.tokens, 0);
    return rest.length ? [...own, { name: counted(rest.length, "other"), tokens }] : own;
  });
  const percent = (tokens: number): number => (100 * tokens) / usage.tokens;

  function read(id: string, line: number): void {
    opened.terms = [];
    void act("open", { route: { view: "read", id, line } });
  }
</script>

{#each usage.unreadable as cause (cause)}<p class="warning wrap">Not counted: {cause}</p>{/each}
{#if usage.tokens}
  <p>
    <b>{shortTokens(usage.tokens)} tokens</b> entered the context
    <span class="dim">
      · {dotted(counted(usage.requests, "request"), usage.sessions > 1 && counted(usage.sessions, "session"))}
    </span>
  </p>
  <div class="bar" aria-hidden="true">
    {#each parts as { tokens }, index (index)}<span class="c{index}" style:flex-grow={percent(tokens)}></span>{/each}
  </div>
  <ul class="legend" aria-label="What filled it">
    {#each parts as { name, tokens }, index (index)}
      <li class="spread middle">
        <span class="dot c{index}"></span>
        <bdi class="cut grow" title={name}>{name}</bdi>
        <span class="whole">{shortTokens(tokens)}</span>
        <span class="count dim">{Math.round(percent(tokens))}%</span>
      </li>
    {/each}
  </ul>
  {#if usage.findings.length}
    <h2 class="heading">Worth a look</h2>
    <ul class="rows card">
      {#each usage.findings as { text, advice } (text)}
        <li class="wrap">{text}<br /><span class="dim">{advice}</span></li>
      {/each}
    </ul>
  {/if}
  {#if usage.largest.length}
    <h2 class="heading">Largest results</h2>
    <ul class="rows">
      {#each usage.largest.slice(0, LISTED) as { session, line, what, tokens }, index (index)}
        <li class="spread middle">
          <button class="link cut grow" title={what} onclick={() => read(session, line)}><code>{what}</code></button>
          <span class="count">{shortTokens(tokens)}</span>
        </li>
      {/each}
    </ul>
  {/if}
  {#if usage.rereads.length || usage.cold_cache_tokens}
    <h2 class="heading">Paid for twice</h2>
    <ul class="rows">
      {#if usage.cold_cache_tokens}
        <li class="spread middle">
          <span class="grow">Written again to an expired cache</span>
          <span class="count">{shortTokens(usage.cold_cache_tokens)}</span>
        </li>
      {/if}
      {#each usage.rereads.slice(0, LISTED) as { path, times, tokens } (path)}
        <li class="spread middle">
          <code class="cut grow" title={path}>{path}</code>
          <small class="whole dim">read again {counted(times, "time")}</small>
          <span class="count">{shortTokens(tokens)}</span>
        </li>
      {/each}
    </ul>
  {/if}
{:else}
  <p class="empty">No request with a count of its tokens was found.</p>
{/if}

<style>
  .bar {
    display: flex;
    gap: 2px;
    height: 14px;
    margin: 10px 0;
    border-radius: 5px;
    overflow: hidden;
  }
  .legend {
    columns: 240px 2;
    column-gap: 32px;
  }
  .legend li {
    padding: 2px 0;
    break-inside: avoid;
  }
  .dot {
    flex: none;
    width: 9px;
    height: 9px;
    border-radius: 3px;
  }
  .count {
    flex: none;
    width: 46px;
    text-align: right;
  }
  .heading {
    margin-bottom: 6px;
  }
  .c0 {
    background: #3b73d1;
  }
  .c1 {
    background: #2fa39a;
  }
  .c2 {
    background: #9668cf;
  }
  .c3 {
    background: #d49a3a;
  }
  .c4 {
    background: #d1709b;
  }
  .c5 {
    background: #7fb1e8;
  }
  .c6 {
    background: var(--edge);
  }
</style>
