import { markMistake, select, setText, unmark } from "./editor.js";
import { Outage, address, ask, byId, counted, enable, html, number, onClick, shortcuts, showError, splitMoves, task } from "./page.js";
import { Practice } from "./practice.js";
import { randomTree } from "./random.js";
import { Tree } from "./tree.js";

const EXAMPLE = "[[3, 12, 8], [2, 4, 6], [14, 5, 2]]";
const DEFAULTS = { algorithm: "alpha-beta", order: "left" };
const TYPING_PAUSE = 250; // milliseconds
const LONGEST_QUERY = 8000; // characters. A longer one goes after a #, since the server would refuse it.
const MOST_MISTAKES_LISTED = 12;
const ZOOM = 1.5;

const query = () => new URLSearchParams(location.search || location.hash.slice(1));
const source = query().has("game") && Object.fromEntries(["game", "position", "moves"].map((key) => [key, query().get(key)]));
const isGraph = () => /^\s*\{[^]*"nodes"\s*:/.test(byId("tree").value);

let root; // null until one is chosen, since a game or a tree may itself say that MIN is to move
let practising, work, undoable;
let shown, tree, practice, typing, running; // `shown` is the request behind the tree on the stage
let count = 0;

// The address holds the exercise, so that a link sets it. The answers are kept beside it, in the browser's history.
function remember(method = "replaceState") {
  byId("depth-field").hidden = !source && !isGraph();
  enable("undo", undoable);
  const options = Object.entries(DEFAULTS).map(([id, usual]) => [id, byId(id).value === usual ? null : byId(id).value]);
  const subject = { ...(source || { tree: byId("tree").value }), depth: depth() };
  const link = address("/", { ...subject, ...Object.fromEntries(options), root, mode: practising ? "practice" : null });
  try {
    history[method]({ work, undoable }, "", link.length > LONGEST_QUERY && !source ? link.replace("?", "#") : link);
  } catch {
    setTimeout(remember, 1000, method); // Safari refuses changes that come too fast
  }
}

function restore() {
  const fields = query();
  for (const [id, usual] of Object.entries(DEFAULTS)) {
    byId(id).value = fields.get(id) ?? usual;
    byId(id).value ||= usual;
  }
  byId("root").value = fields.get("root");
  root = byId("root").value || null;
  byId("root").value ||= "max";
  byId("depth").value = fields.get("depth") ?? (source ? 2 : "");
  setText(fields.get("tree") ?? EXAMPLE);
  practising = fields.get("mode") === "practice";
  ({ work = noAnswers(), undoable = false } = history.state ?? {});
  startOver();
}

// Leave the present tree and answers one step back in the history, and go on from what `change` makes of them.
function branchOff(change) {
  [work, undoable] = [noAnswers(), true];
  change?.();
  remember("pushState");
}

const noAnswers = () => ({ values: {}, cuts: {} });

function startOver() {
  count = 0;
  byId("stage").className = "";
  setStale(true);
  load();
}

function depth() {
  return byId("depth-field").hidden || !byId("depth").value ? null : Number(byId("depth").value);
}

function request() {
  const algorithm = byId("algorithm").value;
  const options = { pruning: algorithm !== "minimax", strict: algorithm === "strict", root, order: byId("order").value, depth: depth() };
  return { ...options, ...(source ? { ...source, moves: splitMoves(source.moves) } : { tree: byId("tree").value }) };
}

const load = task(async (signal) => {
  clearTimeout(typing);
  pause();
  check.cancel();
  remember();
  const fields = request();
  const trace = await ask("explain", fields, signal).catch((error) => {
    if (signal.aborted) throw error;
    if (!source && !(error instanceof Outage)) markMistake(error);
    setStale(true);
    throw error;
  });
  count = tree && count === tree.trace.steps.length ? trace.steps.length : 0;
  shown = fields;
  byId("root").value = trace.nodes[0].player.toLowerCase();
  unmark();
  setStale(false, trace.doubts);
  draw(trace);
});

function setStale(isStale, doubts = []) {
  byId("work").classList.toggle("stale", isStale);
  byId("work").inert = isStale;
  byId("doubt").textContent = doubts.join(" ");
  byId("doubt").hidden = !doubts.length;
}

function offer(id, picture) {
  URL.revokeObjectURL(byId(id).href);
  byId(id).href = URL.createObjectURL(new Blob([picture], { type: "image/svg+xml" }));
}

function draw(trace) {
  pause();
  check.cancel();
  showError(null);
  tree = new Tree(byId("stage"), trace);
  tree.picture.classList.add(practising ? "practising" : "watching");
  byId("watch").setAttribute("aria-pressed", !practising);
  byId("practise").setAttribute("aria-pressed", practising);
  byId("transport").hidden = byId("download").hidden = practising;
  byId("marking").hidden = !practising;
  byId("step").max = trace.steps.length;
  offer("download", trace.finished);
  offer("exercise", tree.exercise());
  if (!practising) {
    if (trace.spans) makeLeavesEditable();
    goTo(count);
    return;
  }
  practice = new Practice(tree, work, answered);
  byId("counts").textContent = "";
  instruct();
}

function answered() {
  check.cancel();
  remember();
  if (byId("story").dataset.kind === "finished") instruct();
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

// A click on a leaf selects its number in the text.
function makeLeavesEditable() {
  tree.picture.classList.add("editable");
  tree.nodes.forEach((group, index) => {
    if (group.matches(".leaf")) group.addEventListener("click", () => select(tree.trace.spans[index]));
  });
}

const check = task(async (signal) => {
  const { marks } = await ask("practice", { ...shown, ...practice.answers() }, signal);
  practice.show(marks);
  const wrong = marks.filter((mark) => !mark.right).map((mark) => mark.text);
  if (!wrong.length) return tell("finished", `All correct. ${tree.trace.summary.join(" ")}`);
  const more = wrong.length - MOST_MISTAKES_LISTED;
  if (more > 0) wrong.splice(MOST_MISTAKES_LISTED, more, `${number(more)} more, marked on the tree.`);
  tell("wrong", `${number(marks.filter((mark) => mark.right).length)} of ${number(marks.length)} are right.`, wrong);
});

function randomise() {
  if (!byId("levels").reportValidity()) return;
  let text;
  try {
    text = randomTree(Number(byId("levels").value), byId("branching").value);
  } catch (error) {
    return showError(error);
  }
  branchOff(() => setText(text));
  startOver();
}

function setMode(practise) {
  practising = practise;
  remember();
  draw(tree.trace);
}

for (const field of document.querySelectorAll("#tree-field, .random")) field.hidden = Boolean(source);
byId("source").hidden = !source;
if (source) {
  byId("depth").placeholder = 2;
  byId("back").href = address("/explorer", source);
  byId("back").textContent = `Back to this position of ${source.game}`;
}
for (const id of ["algorithm", "order", "root"]) {
  byId(id).addEventListener("change", () => {
    if (id === "root") root = byId("root").value;
    load();
  });
}
for (const id of ["tree", "depth"]) {
  byId(id).addEventListener("input", () => {
    load.cancel();
    unmark();
    remember();
    clearTimeout(typing);
    typing = setTimeout(load, TYPING_PAUSE);
  });
}
window.addEventListener("popstate", restore);
byId("settings").addEventListener("submit", (event) => event.preventDefault());
byId("step").addEventListener("input", (event) => jump(Number(event.target.value)));
onClick("random", randomise);
onClick("undo", () => history.back());
onClick("smaller", () => tree.zoom(1 / ZOOM));
onClick("larger", () => tree.zoom(ZOOM));
onClick("fit", () => tree.fit());
onClick("first", () => jump(0));
onClick("previous", () => jump(count - 1));
onClick("next", () => jump(count + 1));
onClick("last", () => jump(Infinity));
onClick("run", () => (running ? pause() : run()));
onClick("watch", () => setMode(false));
onClick("practise", () => practising || setMode(true));
onClick("clear", () => {
  branchOff();
  draw(tree.trace);
});
onClick("check", check);
shortcuts({ ArrowLeft: "previous", ArrowRight: "next", Home: "first", End: "last" });
restore();
