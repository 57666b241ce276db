<script lang="ts">
  import Marked from "./read/Marked.svelte";

  /** A file's text with a search's `terms` marked, or with `diff` a unified diff of it. */
  type Props = { label: string; text: string; diff?: boolean; terms?: string[] };
  const { label, text, diff = false, terms = [] }: Props = $props();

  const tone = (line: string): string => ({ "+": "ok", "-": "critical" })[line.charAt(0)] ?? "dim";
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
<pre role="group" aria-label={label} tabindex="0">{#if diff}{#each text
      .trimEnd()
      .split("\n") as line, index (index)}<span class={tone(line)}>{line + "\n"}</span>{/each}{:else}<Marked
      text={text.trimEnd()}
      {terms}
    />{/if}</pre>

<style>
  pre {
    max-height: 280px;
    padding: 10px 12px;
    border: 1px solid var(--line);
    border-radius: 8px;
    background: var(--side);
    overflow: hidden auto;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
    unicode-bidi: plaintext;
  }
</style>
