import { address, ask, byId, counted, enable, html, number, onClick, shortcuts, showError, splitMoves } from "./page.js";
import { Practice } from "./practice.js";
import { Tree } from "./tree.js";

const EXAMPLE = "[[3, 12, 8], [2, 4, 6], [14, 5, 2]]";
const DEFAULTS = { algorithm: "alpha-beta", root: "max", order: "left" };
const TYPING_PAUSE = 250; // milliseconds
const MOST_MISTAKES_LISTED = 12;

const query = new URLSearchParams(location.search);
const source = query.has("game") && Object.fromEntries(["game", "position", "moves"].map((key) => [key, query.get(key)]));
let practising = query.get("mode") === "practice";
let shown, tree, practice, loading, typing, running; // `shown` is the request behind the tree on the stage
let count = 0;

function request() {
  const options = { pruning: byId("algorithm").value === "alpha-beta", root: byId("root").value, order: byId("order").value };
  if (!source) return { ...options, tree: byId("tree").value };
  if (!tree && !query.has("root")) options.root = null; // a game may itself say that MIN is to move
  return { ...options, ...source, moves: splitMoves(source.moves), depth: Number(byId("depth").value) };
}

function remember() {
  const options = Object.entries(DEFAULTS).map(([id, usual]) => [id, byId(id).value === usual ? null : byId(id).value]);
  const subject = source ? { ...source, depth: shown.depth } : { tree: shown.tree };
  history.replaceState(null, "", address("/", { ...subject, ...Object.fromEntries(options), mode: practising ? "practice" : null }));
}

async function load() {
  clearTimeout(typing);
  pause();
  loading?.abort();
  loading = new AbortController();
  const fields = request();
  let problem = null;
  try {
    const trace = await ask("explain", fields, loading.signal);
    count = tree && count === tree.trace.steps.length ? trace.steps.length : 0;
    shown = fields;
    byId("root").value = trace.nodes[0].player.toLowerCase();
    draw(trace);
  } catch (error) {
    if (error.name === "AbortError") return;
    problem = error;
  }
  showError(problem);
  byId("doubt").textContent = problem ? "" : (tree.trace.doubts ?? []).join(" ");
  byId("doubt").hidden = !byId("doubt").textContent;
  byId("tree").setAttribute("aria-invalid", Boolean(problem));
  byId("work").classList.toggle("stale", Boolean(problem));
  byId("work").inert = Boolean(problem);
}

function draw(trace) {
  pause();
  remember();
  tree = new Tree(byId("stage"), trace);
  tree.picture.classList.add(practising ? "practising" : "watching");
  byId("watch").setAttribute("aria-pressed", !practising);
  byId("practise").setAttribute("aria-pressed", practising);
  byId("transport").hidden = byId("download").hidden = practising;
  byId("marking").hidden = !practising;
  byId("step").max = trace.steps.length;
  URL.revokeObjectURL(byId("download").href);
  byId("download").href = URL.createObjectURL(new Blob([trace.finished], { type: "image/svg+xml" }));
  if (!practising) {
    if (trace.spans) makeLeavesEditable();
    goTo(count);
    return;
  }
  practice = new Practice(tree, () => byId("story").dataset.kind === "finished" && instruct());
  byId("counts").textContent = "";
  instruct();
}

function instruct() {
  const cuts = shown.pruning ? ", and click each branch that is cut. Leave the nodes under a cut empty" : "";
  tell("", `Type the value that each node returns${cuts}.`);
}

function tell(kind, sentence, list = []) {
  byId("story").dataset.kind = kind;
  byId("sentence").textContent = sentence;
  byId("mistakes").replaceChildren(...list.map((text) => html("li", {}, text)));
}

function goTo(wanted) {
  const { steps, leaves, bestCase, summary } = tree.trace;
  count = Math.max(0, Math.min(wanted, steps.length));
  tree.replay(count);
  if (count === steps.length) tell("finished", summary.join(" "));
  else if (count) tell(steps[count - 1].kind, steps[count - 1].text);
  else tell("", "Press Step, or the right arrow key, to start the search.");
  const read = steps.slice(0, count).filter((step) => step.kind === "read").length;
  byId("counts").textContent =
    `Step ${number(count)} of ${number(steps.length)} · ${counted(read, "leaf", "leaves")} read · ` +
    `plain minimax reads ${number(leaves)} · best case ${number(bestCase)}`;
  byId("step").value = count;
  for (const id of ["first", "previous"]) enable(id, count > 0);
  for (const id of ["next", "last"]) enable(id, count < steps.length);
}

function run() {
  goTo(count < tree.trace.steps.length ? count + 1 : 0);
  if (count === tree.trace.steps.length) return pause();
  byId("run").textContent = "Pause";
  running = setTimeout(run, Number(byId("speed").value));
}

function pause() {
  clearTimeout(running);
  running = null;
  byId("run").textContent = "Run";
}

function jump(wanted) {
  pause();
  goTo(wanted);
}

// A click on a leaf selects its number in the text. The server counts characters, and the browser UTF-16 units.
function makeLeavesEditable() {
  const units = (characters) => [...shown.tree].slice(0, characters).join("").length;
  tree.picture.classList.add("editable");
  tree.nodes.forEach((group, index) => {
    if (!group.matches(".leaf")) return;
    group.addEventListener("click", () => {
      byId("tree").focus();
      byId("tree").setSelectionRange(...tree.trace.spans[index].map(units));
    });
  });
}

async function check() {
  const marking = practice;
  const { marks } = await ask("practice", { ...shown, ...marking.answers() });
  if (marking !== practice || !practising) return;
  practice.show(marks);
  const wrong = marks.filter((mark) => !mark.right).map((mark) => mark.text);
  if (!wrong.length) return tell("finished", `All correct. ${tree.trace.summary.join(" ")}`);
  const more = wrong.length - MOST_MISTAKES_LISTED;
  if (more > 0) wrong.splice(MOST_MISTAKES_LISTED, more, `${number(more)} more, marked on the tree.`);
  tell("wrong", `${number(marks.filter((mark) => mark.right).length)} of ${number(marks.length)} are right.`, wrong);
}

function randomTree(shape) {
  const between = (low, high) => low + Math.floor(Math.random() * (high - low + 1));
  const grown = (depth) => {
    const uneven = () => (depth === 3 || (depth > 0 && Math.random() < 0.15 * depth) ? 0 : between(2, depth < 2 ? 3 : 2));
    const length = shape === "uneven" ? uneven() : Number(shape.split(" ")[depth] ?? 0);
    return length ? `[${Array.from({ length }, () => grown(depth + 1)).join(", ")}]` : between(-9, 19);
  };
  return grown(0);
}

function setMode(practise) {
  practising = practise;
  if (tree) draw(tree.trace);
}

for (const [id, usual] of Object.entries(DEFAULTS)) {
  byId(id).value = query.get(id) ?? usual;
  byId(id).value ||= usual;
  byId(id).addEventListener("change", load);
}
byId("tree").value = query.get("tree") ?? EXAMPLE;
byId("depth").value = query.get("depth") ?? 2;
byId("tree-field").hidden = byId("random-field").hidden = Boolean(source);
byId("source").hidden = byId("depth-field").hidden = !source;
if (source) {
  byId("back").href = address("/explorer", source);
  byId("back").textContent = `Back to this position of ${source.game}`;
}
for (const id of ["tree", "depth"]) {
  byId(id).addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(load, TYPING_PAUSE);
  });
}
byId("settings").addEventListener("submit", (event) => event.preventDefault());
byId("step").addEventListener("input", (event) => jump(Number(event.target.value)));
onClick("random", () => {
  byId("tree").value = randomTree(byId("shape").value);
  count = 0;
  load();
});
onClick("first", () => jump(0));
onClick("previous", () => jump(count - 1));
onClick("next", () => jump(count + 1));
onClick("last", () => jump(Infinity));
onClick("run", () => (running ? pause() : run()));
onClick("watch", () => setMode(false));
onClick("practise", () => practising || setMode(true));
onClick("clear", () => setMode(true));
onClick("check", () => check().catch(showError));
shortcuts({ ArrowLeft: "previous", ArrowRight: "next", Home: "first", End: "last" });
byId("work").inert = true;
load();
