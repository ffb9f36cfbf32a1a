// The address holds the whole position. Undo and redo never wait for the server, and a board that is out of date takes no move.

import { Board, UNKNOWN } from "./board.js";
import { chart } from "./chart.js";
import { Outage, address, ask, byId, counted, enable, html, joinMoves, lost, onClick, post, shortcuts, showError, splitMoves, task } from "./page.js";

const SOLVER_PAUSE = 450; // milliseconds, so that a move can be seen before it is answered
const MOST_REMEMBERED = 200, MOST_BESIDE = 12;
const ACTIVITIES = { compiling: "Compiling the rules, which is done once", searching: "Choosing a move", waiting: "Waiting for other work" };

const findings = new Map(); // what each recent position's analysis found, by its address
let place, view, board, found, work; // `place` is what the address says, and `view` the server's description of it
let line = []; // the turns that lead to `place`, and then those that were undone
let waiting = true; // for the view of `place`
let aside = "";

const subject = ({ game, position, moves }) => ({ game, position, moves: joinMoves(moves) });
const byChance = () => view.odds.length > 0;

// Against the solver, its moves and all those of chance are made without a click.
const isAutomatic = ({ side, byChance }) => place.solver !== null && (byChance || place.solver === String(side));
const solverToMove = () => !view.outcome && isAutomatic({ side: view.side, byChance: byChance() });

function go(changes, note = "", how = "pushState") {
  place = { ...place, ...changes };
  aside = note;
  show();
  history[how](null, "", address("/explorer", { ...subject(place), solver: place.solver, values: place.values }));
}

function followAddress() {
  const query = new URLSearchParams(location.search);
  place = Object.fromEntries(["solver", "values"].map((key) => [key, query.get(key) || null]));
  place.position = query.get("position");
  Object.assign(place, { game: query.get("game") ?? byId("game").options[0].value, moves: splitMoves(query.get("moves")) });
  [line, aside] = [[], ""];
  show();
}

function play(name, note, how) {
  if (waiting) return;
  if (line[view.turns.length]?.name !== name) line = [...view.turns, { name, side: view.side, byChance: byChance() }];
  goAlong(view.turns.length + 1, note, how);
}

const goAlong = (length, note, how) => go({ moves: line.slice(0, length).map((turn) => turn.name) }, note, how);

// Against the solver, undo and redo go from one of the player's own choices to the next. Undo is -1 if there is none.
const undoLength = () => line.slice(0, place.moves.length).findLastIndex((turn) => !isAutomatic(turn));

function redoLength() {
  const next = line.findIndex((turn, ply) => ply > place.moves.length && !isAutomatic(turn));
  return next < 0 ? line.length : next;
}

function restartWork() {
  work?.abort();
  work = new AbortController();
  return work.signal;
}

const show = task(async (signal) => {
  restartWork();
  goToTyped.cancel();
  byId("game").value = place.game;
  byId("solver").value = place.solver ?? "";
  byId("values").checked = place.values !== "hidden";
  setWaiting(true);
  const focused = byId("work").contains(document.activeElement) && document.activeElement;
  const onBoard = focused && Boolean(focused.closest("#board, #beside"));
  const answer = await ask("position", place, signal).catch((error) => {
    byId("work").hidden ||= !(signal.aborted || error instanceof Outage);
    throw error;
  });
  signal.throwIfAborted();
  view = answer;
  if (view.turns.some((turn, ply) => turn.name !== line[ply]?.name)) line = view.turns;
  const key = address("", subject(place));
  found = findings.get(key) ?? { moves: new Map() };
  findings.delete(key);
  findings.set(key, found);
  if (findings.size > MOST_REMEMBERED) findings.delete(findings.keys().next().value);
  setWaiting(false);
  drawPosition();
  if (focused && !focused.isConnected) refocus(onBoard);
  if (found.isAnalysed && !solverToMove()) setStatus(false);
  else carryOn();
});

function setWaiting(isWaiting) {
  waiting = isWaiting;
  byId("work").classList.toggle("waiting", waiting);
  if (waiting) byId("spinner").hidden = true;
  enable("restart", place.moves.length > 0);
  enable("undo", undoLength() >= 0);
  enable("redo", line.length > place.moves.length);
  enable("best", !waiting && !view.outcome && !solverToMove());
  for (const id of ["cancel", "longer"]) enable(id, !waiting);
}

const carryOn = () => (solverToMove() ? reply(restartWork()) : analyse(found.isAnalysed ? "long" : "normal", restartWork()));

// The control that had the keyboard is gone, so its place in the page takes over.
function refocus(onBoard) {
  const holder = onBoard ? byId("board") : byId("moves-title");
  holder.tabIndex = -1;
  holder.focus({ preventScroll: true });
}

function drawPosition() {
  byId("work").hidden = false;
  byId("position").value = view.position;
  byId("about").textContent = `${view.about} ${view.board?.hint ?? ""}`;
  byId("explain").href = address("/", subject(place));
  view.players.forEach((name, side) => (byId("solver").options[side + 1].textContent = name));
  byId("solver").options[2].hidden = view.players.length === 1;
  byId("moves-title").textContent = byChance() ? "What chance may give" : "Moves";
  byId("best").textContent = byChance() ? "Roll the dice" : "Play best move";
  board = new Board(byId("board"), view, choose);
  const names = view.board ? view.moves.toSorted((a, b) => a.localeCompare(b, "en", { numeric: true })) : view.moves;
  byId("moves").replaceChildren(...names.map((name) => moveButton(name, { "data-move": name })));
  const unplaced = view.board && !byChance() ? names.filter((name) => !Object.hasOwn(view.board.clicks, name)) : [];
  byId("beside").replaceChildren(...(unplaced.length > MOST_BESIDE ? [] : unplaced).map((name) => moveButton(name, {})));
  byId("history").replaceChildren(...view.turns.map(({ side, name, byChance }, ply) => {
    const title = `Go back to move ${ply + 1}, by ${byChance ? "chance for " : ""}${view.players[side]}`;
    const button = html("button", { class: `side${side}${byChance ? " chance" : ""}`, title }, name);
    button.addEventListener("click", () => waiting || goAlong(ply + 1));
    return html("li", {}, button);
  }));
  drawFindings();
}

function moveButton(name, attributes) {
  const button = html("button", attributes, name);
  button.addEventListener("click", () => solverToMove() || play(name));
  return button;
}

function choose(names) {
  if (names.length === 1) return play(names[0]);
  const offered = [...byId("moves").children].filter((button) => names.includes(button.dataset.move));
  for (const button of offered) button.classList.add("offered");
  byId("aside").textContent = `Choose ${names.join(" or ")} from the list of moves.`;
  offered[0].focus();
}

function drawFindings() {
  const told = place.values !== "hidden";
  const mover = view.players[view.side];
  const phrase = found.verdict?.phrase ?? ([...found.moves.values()].some(({ kind }) => kind === "win") && "a win");
  const outlook = told && phrase ? `: ${phrase}` : "";
  byId("headline").textContent = view.outcome ? `Game over: ${view.outcome}` : `${mover} to ${byChance() ? "roll" : "move"}${outlook}`;
  const score = view.board?.tally || (view.points && view.players.map((name, side) => `${name} has ${view.points[side]}`).join(" and "));
  const forced = view.board && view.moves.join() === "pass";
  byId("aside").textContent = [aside, score && `${score}.`, forced && `${mover} must pass.`].filter(Boolean).join(" ");
  board.update(told ? found.moves : null, !solverToMove());
  for (const button of byId("moves").children) {
    const { kind, words, best } = found.moves.get(button.dataset.move) ?? UNKNOWN;
    for (const look of ["win", "draw", "loss", "unknown"]) button.classList.toggle(look, told && look === kind);
    const verdict = told ? [" ", html("span", {}, words), " ", ...(best ? [html("small", {}, "best")] : [])] : [];
    const odds = view.odds.filter(({ move }) => move === button.dataset.move).map(({ text }) => html("small", { title: "Its probability" }, text));
    button.replaceChildren(html("b", {}, button.dataset.move), ...verdict, ...odds);
  }
  byId("key").textContent = told && !view.outcome ? `Results are for ${mover}, with best play. ${legend()}` : "";
  byId("chart-card").hidden = !told || view.hasChance;
  byId("chart").replaceChildren(...(found.chart ? chart(found.chart, mover) : [html("p", { class: "note" }, "Not counted yet.")]));
}

function legend() {
  if (byChance()) return "Each has its probability beside it. Click one to see what follows.";
  const ringed = view.board ? " The best are ringed." : "";
  if (view.hasChance) return `They are averages over all that chance may give${view.points ? ", with all points counted" : ""}.${ringed}`;
  const margins = view.points || [...found.moves.values()].some(({ short }) => /[-+]/.test(short));
  const example = margins ? `W+2 is a win by 2${view.points ? " with all points counted" : ""}` : "W5 is a win in 5 plies";
  return `A ply is one move by one player.${view.board ? ` On the board, ${example}, D a draw and L a loss.` : ""}${ringed}`;
}

function setStatus(busy, text) {
  const unproved = view.moves.length - found.moves.size;
  const outcome = view.outcome ? "The game is over." : (found.choice?.accuracy ?? "Every move is proved.");
  const missing = view.hasChance ? "Not solved in the time allowed." : `${counted(unproved, "move is", "moves are")} not proved.`;
  const guess = found.choice?.depth && place.values !== "hidden" ? ` A search to depth ${found.choice.depth} suggests ${found.choice.move}.` : "";
  const hadFocus = [byId("cancel"), byId("longer")].includes(document.activeElement);
  byId("status").textContent = text ?? (unproved ? missing + guess : outcome);
  byId("spinner").hidden = byId("cancel").hidden = !busy;
  byId("longer").hidden = busy || (!unproved && !solverToMove() && (view.hasChance || found.chart?.complete === true));
  byId("longer").textContent = text ? "Resume" : "Think longer";
  if (hadFocus && document.activeElement.hidden) refocus(false);
}

// A proof says which move it is at, if any, and how far it has got. What it knows of the result is hidden with the values.
function progressText({ activity, positions, move, bounds, settled, moves }) {
  const work = counted(positions, "position");
  if (moves === undefined) return `${activity[0].toUpperCase()}${activity.slice(1)}: ${work}`;
  const known = bounds && place.values !== "hidden" ? `, which is ${bounds}` : "";
  return `Proving ${move ?? "the position"}${known}: ${settled} of ${counted(moves, move ? "next move" : "move")} settled, ${work}`;
}

async function* events(effort, signal) {
  const response = await post("analysis", { ...place, effort }, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { value, done } = await reader.read().catch(lost);
    if (done) throw new Outage();
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const text of lines) {
      signal.throwIfAborted();
      yield JSON.parse(text);
    }
  }
}

// Nothing proved is forgotten, and a guess does not outlast what was known when it was made.
function learn({ moves, verdict }) {
  const hasMore = Object.keys(moves).length > found.moves.size;
  if (found.verdict ? !(verdict && hasMore) : !(verdict || hasMore)) return;
  Object.assign(found, { moves: new Map(Object.entries(moves)), verdict });
  if (found.choice?.depth !== null) found.choice = null;
}

// Resolves to whether the analysis ran to its end.
async function analyse(effort, signal, retry = carryOn) {
  setStatus(true, "Working");
  showError(null);
  try {
    for await (const message of events(effort, signal)) {
      if (message.event === "error") throw new Error(message.error);
      if (message.event === "progress") {
        setStatus(true, ACTIVITIES[message.activity] ?? progressText(message));
      } else if (message.event === "done") {
        found.choice = message;
        found.isAnalysed ||= effort !== "reply";
        setStatus(false);
        return true;
      } else {
        if (message.event === "chart") found.chart = message;
        else learn(message);
        drawFindings();
      }
    }
  } catch (error) {
    if (signal.aborted) return false;
    showError(error, retry);
    setStatus(false, "Stopped.");
  }
  return false;
}

function rolled() {
  let left = Math.random();
  const { move } = view.odds.find(({ share }) => (left -= share) < 0) ?? view.odds.at(-1);
  return [move, `${view.players[view.side]} rolled ${move}.`];
}

const played = (move, why) => [move, `The solver played ${move}, ${why}.`];

async function chosen(signal) {
  if (view.hasChance && view.moves.length === 1) return played(view.moves[0], "its only move");
  const top = () => [...found.moves].find(([, { rank }]) => rank === 0) ?? [null, {}];
  if (!top()[1].best && !found.choice && !(await analyse("reply", signal, () => reply(restartWork())))) return null;
  const [name, { best, kind }] = top();
  if (found.choice?.depth === null) return played(found.choice.move, "which is proved best");
  if (best || kind === "win") return played(name, best ? "which is proved best" : "which is proved to win");
  return played(found.choice.move, `its best guess from a search to depth ${found.choice.depth}`);
}

// A move by the solver or by chance. An automatic one takes the place of the last address, so that Back does not land on it.
async function reply(signal) {
  const automatic = solverToMove();
  const pause = new Promise((resolve) => setTimeout(resolve, automatic ? SOLVER_PAUSE : 0));
  if (automatic) setStatus(true, "Playing");
  const answer = byChance() ? rolled() : await chosen(signal);
  await pause;
  if (answer && !signal.aborted) play(...answer, automatic ? "replaceState" : "pushState");
}

function startAt(changes) {
  line = [];
  go({ ...changes, moves: [] });
  scrollTo(0, 0); // on a phone, the board is above the settings
}

// A mistyped position leaves the game as it was, and so does the one that is shown. The solver keeps its player's name.
const goToTyped = task(async (signal, position) => {
  const shown = !byId("work").hidden && view;
  if (shown && position.trim() === shown.position) return;
  const typed = await ask("position", { ...place, position, moves: [] }, signal);
  signal.throwIfAborted();
  if (shown && typed.position === shown.position) return void (byId("position").value = shown.position);
  const swapped = shown && (typed.players[0] === shown.players[1] || typed.players[1] === shown.players[0]);
  startAt({ position, solver: swapped && place.solver ? String(1 - place.solver) : place.solver });
});

byId("settings").addEventListener("submit", async (event) => {
  event.preventDefault();
  await goToTyped(byId("position").value);
  byId("error").scrollIntoView({ block: "nearest" });
});
byId("game").addEventListener("change", ({ target }) => startAt({ game: target.value, position: null }));
byId("solver").addEventListener("change", ({ target }) => go({ solver: target.value || null }, "", "replaceState"));
byId("values").addEventListener("change", ({ target }) => go({ values: target.checked ? null : "hidden" }, aside, "replaceState"));
onClick("restart", () => goAlong(0));
onClick("undo", () => goAlong(undoLength()));
onClick("redo", () => goAlong(redoLength()));
onClick("best", () => reply(restartWork()));
onClick("cancel", () => {
  restartWork();
  setStatus(false, "Cancelled. What was proved is kept.");
});
onClick("longer", carryOn);
shortcuts({ ArrowLeft: "undo", ArrowRight: "redo" });
addEventListener("popstate", followAddress);

// In one column, the list of moves may be out of sight, so the progress stands under the board.
const narrow = matchMedia("(max-width: 52rem)");
narrow.onchange = () => byId(narrow.matches ? "controls" : "moves").before(byId("activity"));
narrow.onchange();

task(async (signal) => {
  const { games } = await ask("games", {}, signal);
  byId("game").replaceChildren(...games.map(({ name, title }) => html("option", { value: name }, title)));
  followAddress();
})();
