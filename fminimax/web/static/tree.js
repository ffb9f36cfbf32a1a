// The server's drawing of a tree, and a replay of the server's steps on it. No searching happens in the browser.

const WINDOW = [["alpha", "α"], ["beta", "β"]];
const MOST_SCALE = 4;

const parsed = (text) => new DOMParser().parseFromString(text, "image/svg+xml").documentElement;

export class Tree {
  constructor(stage, trace) {
    const picture = parsed(trace.blank);
    stage.replaceChildren(picture);
    for (const side of ["width", "height"]) stage.style.setProperty(`--${side}`, picture.getAttribute(side));
    Object.assign(this, { stage, trace, picture, nodes: [], edges: [] });
    for (const group of picture.querySelectorAll("[data-node]")) {
      (group.matches(".node") ? this.nodes : this.edges)[group.dataset.node] = group;
    }
  }

  mark(index, name, on) {
    this.nodes[index].classList.toggle(name, on);
    this.edges[index]?.classList.toggle(name, on);
  }

  // Cross the branches above these nodes, and grey all that is below them.
  prune(cuts) {
    const pruned = [];
    this.trace.nodes.forEach(({ parent }, index) => {
      pruned[index] = cuts.has(index) || Boolean(pruned[parent]);
      this.mark(index, "pruned", pruned[index]);
      this.mark(index, "cut", cuts.has(index));
    });
  }

  // Show the search as it stands after its first `count` steps.
  replay(count) {
    const { steps, nodes, best } = this.trace;
    const done = steps.slice(0, count);
    const latest = new Map(done.map((step) => [step.node, step]));
    const finished = count === steps.length;
    const current = finished ? undefined : done.at(-1);
    const open = new Set();
    for (let index = current?.child ?? current?.node ?? null; index !== null; index = nodes[index].parent) open.add(index);
    this.prune(new Set(done.flatMap((step) => step.skipped)));
    this.nodes.forEach((group, index) => {
      const step = latest.get(index);
      this.mark(index, "reached", latest.has(index));
      this.mark(index, "returned", step?.kind === "return");
      this.mark(index, "open", open.has(index));
      this.mark(index, "current", index === current?.node);
      this.mark(index, "best", finished && best.includes(index));
      if (group.matches(".leaf")) return;
      group.querySelector(".value").textContent = step?.value ?? "";
      for (const [name, letter] of WINDOW) {
        const label = group.querySelector(`.${name}`);
        if (!label) continue;
        label.textContent = step ? `${letter}=${step[name]}` : "";
        label.classList.toggle("changed", Boolean(step) && step === current && [name, "cut"].includes(step.kind));
      }
    });
    this.follow(current?.node ?? 0);
  }

  // Grow or shrink the picture about the middle of the stage. It never gets smaller than it needs to be to fit.
  zoom(factor) {
    const { stage, picture } = this;
    const [before, view] = [picture, stage].map((element) => element.getBoundingClientRect());
    this.fit();
    const width = Math.min(before.width * factor, MOST_SCALE * picture.getAttribute("width"));
    if (width <= picture.getBoundingClientRect().width) return;
    stage.style.setProperty("--scale", width / picture.getAttribute("width"));
    stage.className = "zoomed";
    const grown = width / before.width;
    stage.scrollLeft = (view.left + view.width / 2 - before.left) * grown - stage.clientWidth / 2;
    stage.scrollTop = (view.top + view.height / 2 - before.top) * grown - stage.clientHeight / 2;
  }

  fit() {
    this.stage.className = "fitted";
  }

  // The picture with nothing but its leaves filled in, as SVG text.
  exercise() {
    const picture = parsed(this.trace.blank);
    for (const answer of picture.querySelectorAll(".cross, .sum")) answer.remove();
    for (const [name, letter] of WINDOW) {
      for (const label of picture.querySelectorAll(`.${name}`)) label.textContent = `${letter}=`;
    }
    return new XMLSerializer().serializeToString(picture);
  }

  // Scroll the stage, and not the page, to a node that is out of sight.
  follow(index) {
    const [node, view] = [this.nodes[index], this.stage].map((element) => element.getBoundingClientRect());
    if (node.left < view.left || node.right > view.right) this.stage.scrollLeft += node.left - view.left - view.width / 2;
    if (node.top < view.top || node.bottom > view.bottom) this.stage.scrollTop += node.top - view.top - view.height / 2;
  }
}
