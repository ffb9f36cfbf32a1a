// A tree that a student fills in. The server marks it.

import { html, pressable, svg } from "./page.js";

export class Practice {
  // `work` holds `values` and `cuts`, each by its node's path, so that answers outlast a change to the tree.
  constructor(tree, work, changed) {
    const { nodes } = tree.trace;
    const paths = [];
    const firsts = [];
    nodes.forEach(({ parent }, index) => (paths[index] = index ? `${paths[parent]}.${index - (firsts[parent] ??= index)}` : ""));
    Object.assign(this, { tree, work, changed, paths, inputs: [] });
    const boxes = tree.nodes.map((group) => group.querySelector(".shape").getBBox());
    const crosses = tree.edges.map((group) => group.querySelector(".cross").getBBox());
    tree.nodes.forEach((group, index) => group.matches(".inner") && this.addInput(group, index, boxes[index]));
    tree.edges.forEach((group, index) => this.addSwitch(group, index, crosses[index]));
    tree.prune(this.cuts);
    tree.follow(0);
  }

  get cuts() {
    return new Set(this.paths.flatMap((path, index) => (this.work.cuts[path] ? [index] : [])));
  }

  addInput(group, index, { x, y, width, height }) {
    const { name, player, chance } = this.tree.trace.nodes[index];
    const input = html("input", { "aria-label": `Value of ${name}, a ${chance ? "chance" : player} node`, maxlength: 40, placeholder: "?" });
    input.value = this.work.values[this.paths[index]] ?? "";
    input.addEventListener("input", () => {
      this.work.values[this.paths[index]] = input.value;
      this.edited(group);
    });
    group.append(svg("foreignObject", { x, y, width, height }, input), svg("text", { class: "mark", x: 14 - x, y: 7 }));
    this.inputs[index] = input;
  }

  addSwitch(group, index, { x, y }) {
    const { nodes } = this.tree.trace;
    const target = group.querySelector("line").cloneNode();
    target.classList.add("target");
    group.append(target, svg("text", { class: "mark", x: x + 7, y: y + 28 }));
    group.setAttribute("role", "checkbox");
    group.setAttribute("aria-checked", Boolean(this.work.cuts[this.paths[index]]));
    group.setAttribute("aria-label", `Cut from ${nodes[nodes[index].parent].name} to ${nodes[index].name}`);
    pressable(group, (event) => this.toggle(event?.detail ? this.nearest(index, event) : index));
    group.addEventListener("pointermove", (event) => this.aim(this.tree.edges[this.nearest(index, event)]));
    group.addEventListener("pointerleave", () => this.aim(null));
  }

  // The branches of a node overlap where they meet, so the one that a pointer is on may not be the one that it means.
  nearest(index, { clientX, clientY }) {
    const { edges, trace } = this.tree;
    const point = new DOMPoint(clientX, clientY).matrixTransform(edges[index].getScreenCTM().inverse());
    const distance = (edge) => {
      const [x1, y1, x2, y2] = ["x1", "y1", "x2", "y2"].map((name) => edges[edge].querySelector("line").getAttribute(name));
      const [across, down, x, y] = [x2 - x1, y2 - y1, point.x - x1, point.y - y1];
      const along = Math.max(0, Math.min(1, (x * across + y * down) / (across ** 2 + down ** 2)));
      return Math.hypot(x - along * across, y - along * down);
    };
    const siblings = trace.nodes.flatMap(({ parent }, edge) => (parent === trace.nodes[index].parent ? [edge] : []));
    return siblings.reduce((best, edge) => (distance(edge) < distance(best) ? edge : best), index);
  }

  aim(group) {
    this.aimed?.classList.remove("aimed");
    this.aimed = group;
    group?.classList.add("aimed");
  }

  toggle(index) {
    const isCut = (this.work.cuts[this.paths[index]] = !this.work.cuts[this.paths[index]]);
    this.tree.edges[index].setAttribute("aria-checked", isCut);
    this.tree.prune(this.cuts);
    this.edited(this.tree.edges[index]);
  }

  edited(group) {
    setMark(group, "", "");
    this.changed();
  }

  answers() {
    return { values: Array.from(this.inputs, (input) => input?.value ?? ""), cuts: [...this.cuts] };
  }

  show(marks) {
    const { cuts } = this;
    for (const mark of this.tree.picture.querySelectorAll(".mark")) setMark(mark.parentNode, "", "");
    for (const { what, node, right } of marks) {
      const wrong = what === "value" ? "✗" : cuts.has(node) ? "keep" : "cut";
      setMark((what === "value" ? this.tree.nodes : this.tree.edges)[node], right ? "right" : "wrong", right ? "✓" : wrong);
    }
  }
}

function setMark(group, look, text) {
  for (const name of ["right", "wrong"]) group.classList.toggle(name, name === look);
  group.querySelector(".mark").textContent = text;
}
