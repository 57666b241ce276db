/** Sets an agent's Markdown as HTML. Tags, links and images stay as they were typed, so nothing in a text can act. */

import MarkdownIt from "markdown-it";
import { split } from "./marks";

type Marking = { terms: string[] };

const parser = new MarkdownIt({ html: false, breaks: true }).disable(["link", "image", "autolink", "reference"]);
const { rules } = parser.renderer;

function marked(text: string | undefined, { terms }: Marking): string {
  const pieces = split(text ?? "", terms).map((piece) => parser.utils.escapeHtml(piece));
  return pieces.map((piece, index) => (index % 2 ? `<mark>${piece}</mark>` : piece)).join("");
}

rules.text = (tokens, index, _, marking: Marking) => marked(tokens[index]?.content, marking);
rules.code_inline = (tokens, index, _, marking: Marking) => `<code>${marked(tokens[index]?.content, marking)}</code>`;
rules.fence = (tokens, index, _, marking: Marking) => `<pre>${marked(tokens[index]?.content, marking)}</pre>`;
rules.code_block = rules.fence;
// A message's headings are no part of the page's outline.
rules.heading_open = () => "<p><b>";
rules.heading_close = () => "</b></p>";
// The page's policy allows no style attribute, which is how a column's alignment would be set.
rules.th_open = () => "<th>";
rules.td_open = () => "<td>";

export function toHtml(text: string, terms: string[]): string {
  return parser.render(text, { terms } satisfies Marking);
}
