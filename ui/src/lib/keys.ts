/** Moves the focus among a list's `[data-step]` elements with the arrow keys, Home and End. */
export function step(event: KeyboardEvent, list: ParentNode, keys = ["ArrowUp", "ArrowDown"]): HTMLElement | undefined {
  const stops = [...list.querySelectorAll<HTMLElement>("[data-step]")];
  const here = stops.findIndex((stop) => (stop.closest("li") ?? stop).contains(document.activeElement));
  const targets = [Math.max(here, 0) - 1, (here + 1) % stops.length, 0, -1];
  const target = targets[[...keys, "Home", "End"].indexOf(event.key)];
  if (target === undefined) return undefined;
  event.preventDefault();
  stops.at(target)?.focus();
  return stops.at(target);
}
