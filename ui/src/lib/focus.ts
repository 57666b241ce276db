/** Keeps the keyboard's place when the control that has the focus is removed or hidden. */

const CONTROLS = "button, input, select, textarea, [tabindex='0']";

/** Where the focus last was. It is noted beforehand, because a control that has been removed has no surroundings. */
type Place = { control: HTMLElement; before?: HTMLElement; ancestors: HTMLElement[] };

function isUsable(control: HTMLElement): boolean {
  return control.getClientRects().length > 0 && !control.matches(":disabled");
}

function placeOf(control: HTMLElement): Place {
  const ancestors = [];
  for (let outer = control.parentElement; outer; outer = outer.parentElement) ancestors.push(outer);
  const all = [...document.querySelectorAll<HTMLElement>(CONTROLS)];
  return { control, before: all[all.indexOf(control) - 1], ancestors };
}

/**
 * The control that takes over, from the smallest part of the page that still has any. That is one that had the focus when
 * its page was covered, or else the one that now stands where the lost one stood.
 */
function successor({ before, ancestors }: Place, covered: WeakSet<HTMLElement>): HTMLElement | undefined {
  for (const outer of ancestors) {
    const controls = [...outer.querySelectorAll<HTMLElement>(CONTROLS)].filter(isUsable);
    if (!controls.length) continue;
    const next = before ? controls.indexOf(before) + 1 : 0;
    return controls.find((control) => covered.has(control)) ?? controls[next] ?? controls.at(-1);
  }
  return undefined;
}

/** Without this the focus would drop to the page, and the next Tab would start again from its top. */
export function keepFocus(): void {
  let place: Place | undefined;
  let byPointer = false;
  const covered = new WeakSet<HTMLElement>();

  addEventListener("pointerdown", () => (byPointer = true), { capture: true });
  addEventListener("keydown", () => (byPointer = false), { capture: true });
  // A window that is put away keeps no place.
  document.addEventListener("visibilitychange", () => (place = undefined));
  addEventListener("focusin", ({ target }) => {
    if (!(target instanceof HTMLElement)) return;
    place = placeOf(target);
    covered.delete(target);
  });

  const observer = new MutationObserver(() => {
    if (!place || byPointer || isUsable(place.control)) return;
    const lost = place;
    place = undefined;
    if (lost.control.isConnected) covered.add(lost.control);
    successor(lost, covered)?.focus({ preventScroll: true });
  });
  observer.observe(document.body, { subtree: true, childList: true, attributeFilter: ["hidden", "disabled"] });
}
