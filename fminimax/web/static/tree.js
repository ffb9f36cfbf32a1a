// The server's drawing of a tree, and a replay of the server's steps on it. No searching happens in the browser.

export class Tree {
  constructor(stage, trace) {
    const picture = new DOMParser().parseFromString(trace.blank, "image/svg+xml").documentElement;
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
      for (const [name, letter] of [["alpha", "α"], ["beta", "β"]]) {
        const label = group.querySelector(`.${name}`);
        if (!label) continue;
        label.textContent = step ? `${letter}=${step[name]}` : "";
        label.classList.toggle("changed", Boolean(step) && step === current && [name, "cut"].includes(step.kind));
      }
    });
    this.follow(current?.node ?? 0);
  }

  // Scroll the stage, and not the page, to a node that is out of sight.
  follow(index) {
    const [node, view] = [this.nodes[index], this.stage].map((element) => element.getBoundingClientRect());
    if (node.left < view.left || node.right > view.right) this.stage.scrollLeft += node.left - view.left - view.width / 2;
    if (node.top < view.top || node.bottom > view.bottom) this.stage.scrollTop += node.top - view.top - view.height / 2;
  }
}
