import * as api from "./api.js";

const MAX_BARS = 8;
const PLAY_MS = 8000; // about how long a whole solution takes to play
const $ = (id) => document.getElementById(id);

let side = 0;
let tiles = []; // row by row, with 0 for the blank
let moves = 0;
let line = []; // the tiles to click, in the best solution known from here
let activity = new AbortController();

const rows = () => Array.from({ length: side }, (_, row) => tiles.slice(row * side, (row + 1) * side));
const metric = () => ($("multi").checked ? "multi" : "single");
const say = (text) => ($("message").textContent = text);

function seedInAddress() {
  const seed = new URLSearchParams(location.search).get("seed");
  return seed === null ? null : Number(seed);
}

/** Does one thing at a time: starting another aborts this one's requests, and so its search. */
async function start(work) {
  activity.abort();
  const { signal } = (activity = new AbortController());
  $("solve").textContent = "Solve";
  $("state").textContent = "";
  try {
    await work(signal);
  } catch (error) {
    if (!signal.aborted) say(error.message);
  }
}

function draw(hinted) {
  for (const button of $("board").children) {
    const tile = Number(button.textContent);
    const cell = tiles.indexOf(tile);
    button.style.setProperty("--row", Math.floor(cell / side));
    button.style.setProperty("--col", cell % side);
    button.classList.toggle("home", cell === tile - 1);
    button.classList.toggle("hinted", tile === hinted);
  }
  $("moves").textContent = moves;
  $("length").textContent = line.length || "–";
  $("line").textContent = line.join(" ");
  $("play").disabled = !line.length;
}

/** The step from the blank toward a tile that can be clicked, or 0. */
function stepTo(tile) {
  const [cell, blank] = [tiles.indexOf(tile), tiles.indexOf(0)];
  const [down, right] = [Math.floor(cell / side) - Math.floor(blank / side), (cell % side) - (blank % side)];
  const isInReach = metric() === "multi" || Math.abs(down + right) === 1;
  return cell >= 0 && down * right === 0 && isInReach ? Math.sign(down) * side + Math.sign(right) : 0;
}

function slide(tile) {
  const [cell, blank, step] = [tiles.indexOf(tile), tiles.indexOf(0), stepTo(tile)];
  for (let at = blank; at !== cell; at += step) tiles[at] = tiles[at + step];
  tiles[cell] = 0;
  moves += 1;
  const isSolved = tiles.every((each, at) => each === (at + 1) % tiles.length);
  // A click where the blank was takes a stray move back.
  if (isSolved) line = [];
  else if (line.length) line = line[0] === tile ? line.slice(1) : [tiles[blank], ...line];
  $("bound").textContent = "–";
  say(isSolved ? `Solved in ${moves} moves.` : "");
  draw();
}

function slideByHand(tile) {
  if (stepTo(tile)) start(() => slide(tile));
}

async function shuffle(signal, newSide, seed) {
  const scramble = await api.scramble({ side: newSide, seed }, signal);
  [side, tiles, moves, line] = [newSide, scramble.board.flat(), 0, []];
  history.replaceState(null, "", `?side=${side}&seed=${scramble.seed}&metric=${metric()}`);
  $("board").style.setProperty("--side", side);
  $("board").replaceChildren(...tiles.filter(Boolean).map(makeTile));
  $("solutions").replaceChildren();
  $("bound").textContent = "–";
  for (const button of $("sides").children) button.ariaPressed = Number(button.dataset.side) === side;
  say(`Click a tile ${metric() === "multi" ? "in line with" : "next to"} the gap, or use the arrow keys.`);
  draw();
}

function makeTile(tile) {
  const properties = { className: "tile", textContent: tile, onclick: () => slideByHand(tile) };
  return Object.assign(document.createElement("button"), properties);
}

async function hint(signal) {
  const found = await api.hint({ board: rows(), metric: metric(), known: line.length ? line : null }, signal);
  line = found.moves;
  $("bound").textContent = found.lower_bound;
  say(found.tile ? `Slide tile ${found.tile} (${found.remaining} to go).` : "It is solved.");
  draw(found.tile);
}

async function solve(signal) {
  $("solutions").replaceChildren();
  $("solve").textContent = "Stop";
  $("state").textContent = "searching…";
  let shortest = Infinity;
  try {
    for await (const solution of api.solve({ board: rows(), metric: metric() }, signal)) {
      if (solution.length < shortest) addBar(solution, shortest);
      [line, shortest] = [solution.moves, solution.length];
      $("bound").textContent = solution.lower_bound;
      if (solution.stop) $("state").textContent = solution.optimal ? "proven shortest" : "the best found in time";
      draw();
    }
  } finally {
    if (!signal.aborted) $("solve").textContent = "Solve";
  }
}

function addBar({ length, elapsed }, before) {
  const list = $("solutions");
  if (!list.children.length) list.style.setProperty("--longest", length || 1);
  if (list.children.length === MAX_BARS) list.children[1].remove();
  const time = elapsed < 1 ? `${Math.ceil(elapsed * 1000)} ms` : `${elapsed.toFixed(1)} s`;
  const item = list.appendChild(document.createElement("li"));
  item.innerHTML = `<span>${length}</span><span class="bar"></span><span>${time}</span>`;
  item.style.setProperty("--length", length);
  item.style.setProperty("--before", before === Infinity ? length : before);
}

async function play(signal) {
  const pause = Math.min(150, PLAY_MS / line.length);
  while (line.length && !signal.aborted) {
    slide(line[0]);
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

$("shuffle").onclick = () => start((signal) => shuffle(signal, side || 4));
$("multi").onchange = () => start((signal) => shuffle(signal, side || 4, seedInAddress()));
$("hint").onclick = () => start(hint);
$("solve").onclick = () => start($("solve").textContent === "Stop" ? () => {} : solve);
$("play").onclick = () => start(play);
for (const button of $("sides").children) {
  button.onclick = () => start((signal) => shuffle(signal, Number(button.dataset.side)));
}
addEventListener("keydown", (event) => {
  const offset = { ArrowUp: side, ArrowDown: -side, ArrowLeft: 1, ArrowRight: -1 }[event.key];
  if (!offset || event.altKey || event.metaKey) return;
  event.preventDefault();
  slideByHand(tiles[tiles.indexOf(0) + offset]);
});

const query = new URLSearchParams(location.search);
$("multi").checked = query.get("metric") === "multi";
start((signal) => shuffle(signal, Number(query.get("side") ?? 4), seedInAddress()));
