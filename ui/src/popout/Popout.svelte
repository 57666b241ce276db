<script lang="ts">
  import { invoke } from "@tauri-apps/api/core";
  import { call, live } from "../lib/app.svelte";

  /** A press that moves further than this is a drag. */
  const SLOP = 4;
  const ALL_CLEAR_MS = 1500;

  const dial = $derived(live.viewModel?.dial);
  let allClear = $state(false);
  let grip: MouseEvent | undefined;
  let dragged = false;

  function onmousemove(move: MouseEvent): void {
    if (!grip || move.buttons !== 1 || Math.hypot(move.x - grip.x, move.y - grip.y) <= SLOP) return;
    [grip, dragged] = [undefined, true];
    void invoke("plugin:window|start_dragging");
  }

  async function onclick(): Promise<void> {
    if (dragged) return;
    allClear = await call("press_popout", { check: true });
    setTimeout(() => (allClear = false), ALL_CLEAR_MS);
  }

  function oncontextmenu(event: MouseEvent): void {
    event.preventDefault();
    void call("press_popout", { check: false });
  }
</script>

<svelte:window {onmousemove} {oncontextmenu} />

<button
  title={dial?.description}
  aria-label={allClear ? "All clear" : `Check now. ${dial?.description ?? ""}`}
  onmousedown={(press) => ([grip, dragged] = [press, false])}
  {onclick}
>
  <svg viewBox="0 0 56 56" aria-hidden="true">
    <circle cx="28" cy="28" r="27.5" fill="#1d2025" />
    <circle cx="28" cy="28" r="22" stroke="#3a3f47" />
    {#if dial?.risk}
      <circle
        cx="28"
        cy="28"
        r="22"
        stroke="var(--{dial.risk})"
        pathLength="100"
        stroke-dasharray="{dial.percent} 100"
        transform="rotate(-90 28 28)"
      />
    {/if}
    {#if allClear}
      <path d="M20 28l6 6 10-12" stroke="var(--ok)" />
    {:else}
      <text x="28" y="32.5" text-anchor="middle" fill="#fff">{dial?.text}</text>
    {/if}
  </svg>
</button>

<style>
  :global(html:root) {
    color-scheme: normal;
  }
  button,
  svg {
    display: block;
    width: 56px;
    height: 56px;
    outline: none;
  }
  /* The face is dark in either theme. */
  svg {
    --ok: #4cc47f;
    --warning: #f0b13c;
    --critical: #ff6b6b;
    fill: none;
    stroke-width: 4;
    stroke-linecap: round;
    stroke-linejoin: round;
    font-weight: 600;
    -webkit-user-select: none;
    user-select: none;
  }
</style>
