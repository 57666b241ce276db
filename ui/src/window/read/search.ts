/** What the search of one session and the search of all have in common. */

export const MORE_HITS = "There are more. Add a word, or put a phrase in quotes, to narrow the search.";
export const PARTIAL_HITS = "No message was found with all the words. These have some.";

/** Empty while there is nothing to look for, as after an opening quote. */
export function queryIn(typed: string): string {
  return /[^\s"“”]/.test(typed) ? typed.trim() : "";
}

/** The terms of the search whose hit was opened last. The reader marks them at the hit's line. */
export const opened: { terms: string[] } = { terms: [] };
