// Any board that the server describes: its shapes, and the spots to click, in order, for each move.

import { html, pressable, svg } from "./page.js";

export class Board {
  // `choose` is given the moves that the clicks lead to: one, unless they differ only in something like a promotion.
  constructor(holder, view, choose) {
    Object.assign(this, { board: view.board, choose, chosen: [], verdicts: null, playable: false });
    if (!view.board) {
      holder.replaceChildren(html("pre", { tabindex: 0, class: view.wraps ? "wrapped" : "" }, view.text));
      return;
    }
    const { width, height, shapes } = view.board;
    const drawn = shapes.map(({ tag, attributes, text }) => svg(tag, attributes, text));
    const picture = svg("g", { role: "img", "aria-label": `The position ${view.position}` }, ...drawn);
    this.layer = svg("g", {});
    holder.replaceChildren(svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "group" }, picture, this.layer));
    holder.firstChild.addEventListener("keydown", (event) => event.key === "Escape" && this.select([]));
  }

  // `verdicts` is a Map by move, or null to show none.
  update(verdicts, playable) {
    Object.assign(this, { verdicts, playable });
    this.select(this.chosen);
  }

  select(chosen) {
    if (!this.board) return;
    this.chosen = chosen;
    const focused = document.activeElement.dataset?.spot;
    const targets = new Map(); // for each spot, the clicks that it completes and the moves that they can lead to
    for (const start of this.playable ? [[], chosen] : []) {
      const next = Object.entries(this.board.clicks).filter(([, clicks]) => start.every((spot, at) => clicks[at] === spot));
      for (const spot of new Set(next.flatMap(([, clicks]) => clicks.slice(start.length, start.length + 1)))) {
        targets.set(spot, { clicks: [...start, spot], moves: next.filter(([, clicks]) => clicks[start.length] === spot) });
      }
    }
    this.layer.replaceChildren(...Array.from(targets, ([spot, target]) => this.target(spot, target)));
    if (focused) [...this.layer.children].find((group) => group.dataset.spot === focused)?.focus();
  }

  target(spot, { clicks, moves }) {
    const { x, y, width, height, lift } = this.board.spots[spot];
    const names = moves.map(([name]) => name);
    const final = moves.every(([, path]) => path.length === clicks.length);
    const piece = clicks.length === 1 && !final;
    const isChosen = piece && this.chosen[0] === spot;
    const verdict = this.verdicts && bestOf(names.map((name) => this.verdicts.get(name)));
    const label = (final ? names.join(" or ") : `${piece ? "Move from" : "Jump to"} ${spot}`) + (verdict ? `: ${verdict.words}` : "");
    const attributes = { class: isChosen ? "spot chosen" : "spot", role: "button", "aria-label": label, "data-spot": spot };
    const group = svg("g", attributes, svg("title", {}, label), svg("rect", { x, y, width, height, rx: 6 }));
    const [cx, cy] = [x + width / 2, y + height / 2 - lift];
    if (!verdict && !piece) group.append(svg("circle", { cx, cy, r: 5 }));
    else if (verdict && !piece) group.append(badge(verdict, `translate(${cx} ${cy})`));
    else if (verdict && !this.chosen.length) group.append(badge(verdict, `translate(${cx + 12} ${cy + 19}) scale(0.75)`));
    pressable(group, () => (final ? this.choose(names) : this.select(isChosen ? [] : clicks)));
    return group;
  }
}

export const UNKNOWN = { kind: "unknown", words: "unknown", short: "?" };

// While one of several moves is unproved, so is the best of them, unless another is a win.
function bestOf(verdicts) {
  const [best] = verdicts.filter(Boolean).sort((a, b) => a.rank - b.rank);
  return verdicts.every(Boolean) || best?.kind === "win" ? best : UNKNOWN;
}

function badge({ kind, short, best }, transform) {
  const width = Math.max(28, 9 * short.length + 16);
  const box = (margin) => ({ x: -width / 2 - margin, y: -12 - margin, width: width + 2 * margin, height: 24 + 2 * margin, rx: 7 + margin });
  const ring = best ? svg("rect", { class: "ring", ...box(2) }) : null;
  return svg("g", { class: `badge ${kind}`, transform }, ring, svg("rect", box(0)), svg("text", {}, short));
}
