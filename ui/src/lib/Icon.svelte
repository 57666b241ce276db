<script lang="ts" module>
  const BELL = "M3.5 11.5h9L11.5 10V7a3.5 3.5 0 0 0-7 0v3zM7 13.7h2";
  const PATHS = {
    refresh: "M13 8a5 5 0 1 1-1.6-3.7M12 2v2.8H9.2",
    bell: BELL,
    muted: `${BELL}M2.5 2.5l11 11`,
    tick: "M3.5 8.5l3 3 6-7",
    cross: "M4 4l8 8M12 4l-8 8",
    next: "M6.5 4.5L10 8l-3.5 3.5",
    open: "M4.5 6.5L8 10l3.5-3.5",
    alert: "M8 2.5l6 10.5H2zM8 6.5v3M8 11.2v.1",
    search: "M11 7a4 4 0 1 1-8 0 4 4 0 0 1 8 0zM10 10l3.5 3.5",
    usage: "M8 2.5a5.5 5.5 0 1 0 5.5 5.5H8zM10.5 2v3.5H14A3.5 3.5 0 0 0 10.5 2z",
    lessons: "M6.5 13.5h3M6 11.2h4V10a4 4 0 1 0-4 0z",
    pins: "M5.5 2.5h5M6.5 2.5v4L4 9.5h8L9.5 6.5v-4M8 9.5v4",
    history: "M2.5 13.5h11M4.5 11V8M8 11V3M11.5 11V6",
    settings: "M2.5 5h6M11.5 5h2M2.5 11h2M7.5 11h6M10 3.3v3.4M6 9.3v3.4",
  };
</script>

<script lang="ts">
  const { name }: { name: keyof typeof PATHS } = $props();
</script>

<svg viewBox="0 0 16 16" aria-hidden="true"><path d={PATHS[name]} /></svg>

<style>
  svg {
    flex: none;
    width: 14px;
    height: 14px;
    vertical-align: -2.5px;
    fill: none;
    stroke: currentColor;
    stroke-width: 1.4;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
</style>
