/** Marks a search's terms in a text, and brings the best of the marks into view. */

/** Marks this many pixels apart, or fewer, are in one passage. */
const PASSAGE_HEIGHT = 60;
/** Only so many marks are compared, since a common word can fill a long output. */
const MOST_COMPARED = 500;

/** A term comes without its ending, so its mark runs on to the end of the word. */
function patternOf(term: string): string {
  const literal = term.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
  return /\p{sc=Latin}$/u.test(term) ? `${literal}\\p{sc=Latin}*` : literal;
}

/** The text in pieces, of which every second is a match. */
export function split(text: string, terms: string[]): string[] {
  if (!terms.length) return [text];
  return text.split(new RegExp(`(${terms.map(patternOf).join("|")})`, "iu"));
}

/** Scrolls to the mark in `element` that has the most different words near it. False if it has no mark. */
export function showBestMark(element: Element): boolean {
  const marks = [...element.querySelectorAll("mark")].slice(0, MOST_COMPARED).map((mark) => ({
    mark,
    top: mark.getBoundingClientRect().top,
    word: mark.textContent.toLowerCase(),
  }));
  const wordsNear = (top: number): number =>
    new Set(marks.filter((other) => other.top >= top && other.top - top <= PASSAGE_HEIGHT).map(({ word }) => word))
      .size;
  const counts = marks.map(({ top }) => wordsNear(top));
  const best = marks[counts.indexOf(Math.max(...counts))];
  best?.mark.scrollIntoView({ block: "center" });
  return best !== undefined;
}
