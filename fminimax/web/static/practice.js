// A tree that a student fills in. The server marks it.

import { html, pressable, svg } from "./page.js";

export class Practice {
  constructor(tree, changed) {
    Object.assign(this, { tree, changed, cuts: new Set(), inputs: [] });
    tree.nodes.forEach((group, index) => group.matches(".inner") && this.addInput(group, index));
    tree.edges.forEach((group, index) => this.addSwitch(group, index));
    tree.follow(0);
  }

  addInput(group, index) {
    const { name, player, chance } = this.tree.trace.nodes[index];
    const { x, y, width, height } = group.querySelector(".shape").getBBox();
    const input = html("input", { "aria-label": `Value of ${name}, a ${chance ? "chance" : player} node`, maxlength: 40, placeholder: "?" });
    input.addEventListener("input", () => this.edited(group));
    group.append(svg("foreignObject", { x, y, width, height }, input), svg("text", { class: "mark", x: 14 - x, y: 7 }));
    this.inputs[index] = input;
  }

  addSwitch(group, index) {
    const { nodes } = this.tree.trace;
    const target = group.querySelector("line").cloneNode();
    const { x, y } = group.querySelector(".cross").getBBox();
    target.classList.add("target");
    group.append(target, svg("text", { class: "mark", x: x + 7, y: y + 28 }));
    group.setAttribute("role", "checkbox");
    group.setAttribute("aria-checked", false);
    group.setAttribute("aria-label", `Cut from ${nodes[nodes[index].parent].name} to ${nodes[index].name}`);
    pressable(group, () => {
      if (!this.cuts.delete(index)) this.cuts.add(index);
      group.setAttribute("aria-checked", this.cuts.has(index));
      this.tree.prune(this.cuts);
      this.edited(group);
    });
  }

  edited(group) {
    setMark(group, "", "");
    this.changed();
  }

  answers() {
    return { values: Array.from(this.inputs, (input) => input?.value ?? ""), cuts: [...this.cuts] };
  }

  show(marks) {
    for (const mark of this.tree.picture.querySelectorAll(".mark")) setMark(mark.parentNode, "", "");
    for (const { what, node, right } of marks) {
      const wrong = what === "value" ? "✗" : this.cuts.has(node) ? "keep" : "cut";
      setMark((what === "value" ? this.tree.nodes : this.tree.edges)[node], right ? "right" : "wrong", right ? "✓" : wrong);
    }
  }
}

function setMark(group, look, text) {
  for (const name of ["right", "wrong"]) group.classList.toggle(name, name === look);
  group.querySelector(".mark").textContent = text;
}
