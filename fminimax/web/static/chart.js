// Wins, draws and losses by depth, as a table with a bar in each row.

import { counted, html, number } from "./page.js";

const HEADINGS = { win: "Win", draw: "Draw", loss: "Loss", unknown: "Unknown" };

export function chart({ rows, complete, symmetry }, player) {
  const kinds = Object.keys(HEADINGS).filter((kind) => kind !== "unknown" || rows.some((row) => row.unknown));
  const headings = kinds.map((kind) => html("th", { scope: "col" }, html("i", { class: kind }), HEADINGS[kind]));
  const body = rows.map((row, depth) => {
    const bars = kinds.filter((kind) => row[kind]).map((kind) => {
      const bar = html("span", { class: kind });
      bar.style.flexGrow = row[kind];
      return bar;
    });
    const counts = kinds.map((kind) => html("td", row[kind] ? {} : { class: "none" }, number(row[kind])));
    return html("tr", {}, html("th", { scope: "row" }, depth), html("td", { class: "bars" }, html("div", {}, ...bars)), ...counts);
  });
  const head = html("tr", {}, html("th", { scope: "col" }, "Plies"), html("td", { class: "bars" }), ...headings);
  const total = counted(rows.flatMap(Object.values).reduce((sum, count) => sum + count), "position");
  const covers = complete
    ? `Everything that can follow: ${total}`
    : `Only the ${total} within ${counted(rows.length - 1, "ply", "plies")} of here`;
  const note = `${covers}${symmetry ? ", up to symmetry" : ""}. Each is counted once, by its result for ${player} with best play.`;
  return [html("table", {}, html("thead", {}, head), html("tbody", {}, ...body)), html("p", { class: "note" }, note)];
}
