// The text area of the tree, which can mark a place in its text. The server counts characters, and not UTF-16 units.

import { byId, html } from "./page.js";

const MISTAKE = /^Line (\d+), column (\d+): .*/;
const LINE_END = /(?<=[\n\v\f\x1c-\x1e\x85\u2028\u2029])/; // as Python has them
const WORD = /^(?:[^\s[\](){},:]+|[^\n]?)/u;

const units = (text, characters) => [...text].slice(0, characters).join("").length;

export function setText(text) {
  byId("tree").value = text;
  unmark();
}

export function unmark() {
  byId("marked").replaceChildren(`${byId("tree").value} `);
  byId("tree").setAttribute("aria-invalid", false);
}

export function select(span) {
  byId("tree").focus();
  byId("tree").setSelectionRange(...span.map((characters) => units(byId("tree").value, characters)));
}

// Marks the place that an error names, and takes from its message the copy of the line and the caret below that.
export function markMistake(error) {
  const [sentence, line, column] = error.message.match(MISTAKE) ?? [];
  byId("tree").setAttribute("aria-invalid", true);
  if (!sentence) return;
  const text = `${byId("tree").value} `;
  const lines = text.split(LINE_END);
  const start = lines.slice(0, line - 1).join("").length + units(lines[line - 1], column - 1 + (line === "1" && text[0] === "\ufeff"));
  const [word] = text.slice(start).match(WORD);
  const mark = html("mark", {}, word || " ");
  byId("marked").replaceChildren(text.slice(0, start), mark, text.slice(start + word.length));
  byId("editor").scrollTop += mark.getBoundingClientRect().top - byId("editor").getBoundingClientRect().top - 40;
  error.message = sentence;
}
