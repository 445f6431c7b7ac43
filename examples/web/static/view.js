// Draws the whole page from its state, so that no part of it can be left over from an earlier one.
import { $, element, setVariables } from "./dom.js";
import { markMistake } from "./review.js";

const MAX_BARS = 8;

export function draw(state) {
  const { game, activity, picture } = state;
  for (const button of $("sides").children) button.ariaPressed = Number(button.value) === state.side;
  for (const button of $("metrics").children) button.ariaPressed = button.value === state.metric;
  $("picture").textContent = picture ? "Use numbers" : "Use a picture";
  $("solve").textContent = activity === "solve" ? "Stop" : "Solve";
  $("play").textContent = activity === "play" ? "Pause" : "Play it";
  $("hint").disabled = $("solve").disabled = !game || game.isSolved;
  $("play").disabled = !game?.line;
  $("error").hidden = !state.error;
  $("retry").hidden = !state.error?.retry;
  setText("cause", state.error?.message ?? "");
  setText("message", message(state));
  if (!game) return;

  drawBoard(state);
  $("moves").textContent = game.myMoves;
  $("length").textContent = game.line?.length ?? "–";
  $("bound").textContent = game.line && game.bound ? game.bound : "–";
  $("line").textContent = game.line?.join(" ") ?? "";
  $("state").textContent = activity === "solve" ? "searching…" : quality(state);
  drawBars(state.bars);
  $("review").hidden = !state.review;
  $("search").hidden = Boolean(state.review) && !state.bars.length;
  markMistake(state.mistake);
}

/** A screen reader says a live region again whenever it is written. */
function setText(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

function message({ game, activity, isDealing, isHinting, isReviewing, mistake, notice }) {
  if (isDealing) return "Shuffling…";
  if (!game) return "";
  if (game.isSolved) {
    const helped = game.moves.length - game.myMoves;
    const solved = `Solved in ${game.count(game.moves.length)}${helped ? `, ${helped} of them played for you` : ""}.`;
    return isReviewing ? `${solved} Reviewing…` : solved;
  }
  if (activity) return { hint: "Thinking…", solve: "Looking for a shorter way…", play: "Playing it for you." }[activity];
  if (isHinting) return `Slide tile ${game.line[0]} (${game.line.length} to go).`;
  if (mistake) return `Before move ${mistake.at + 1}. Tile ${mistake.better} is the better one.`;
  return notice ?? "Click a tile in line with the gap, or use the arrow keys.";
}

function quality({ game }) {
  if (!game.line) return "";
  return game.line.length === game.bound ? "proven shortest" : "the best found so far";
}

function drawBoard({ game, picture, isHinting, mistake }) {
  const [board, { side, tiles }] = [$("board"), game];
  const hinted = isHinting ? game.line[0] : mistake?.better;
  if (board.children.length !== tiles.length - 1) {
    const makeTile = (value) => element("button", { className: "tile", value }, element("span", {}, `${value}`));
    board.replaceChildren(...tiles.slice(1).map((_, at) => makeTile(at + 1)));
  }
  setVariables(board, { side, picture: picture ? `url("${picture}")` : "none" });
  board.classList.toggle("pictured", Boolean(picture));
  board.classList.toggle("solved", game.isSolved);
  [...board.children].forEach((button, home) => {
    const cell = tiles.indexOf(home + 1);
    const [row, homeRow] = [Math.floor(cell / side), Math.floor(home / side)];
    setVariables(button, { row, col: cell % side, "home-row": homeRow, "home-col": home % side });
    button.classList.toggle("home", cell === home);
    button.classList.toggle("hinted", home + 1 === hinted);
    button.classList.toggle("movable", game.pushedBy(home + 1).length > 0);
  });
}

/** Only new bars are added, since each is animated as it appears. */
function drawBars(bars) {
  const list = $("solutions");
  if (!bars.length) return list.replaceChildren();
  const shown = Number(list.lastChild?.value ?? Infinity);
  bars.forEach(({ length, elapsed }, at) => {
    if (length >= shown) return;
    const time = elapsed < 1 ? `${Math.ceil(elapsed * 1000)} ms` : `${elapsed.toFixed(1)} s`;
    const parts = [element("span", {}, `${length}`), element("span", { className: "bar" }), element("span", {}, time)];
    if (list.children.length === MAX_BARS) list.children[1].remove();
    list.append(element("li", { value: length }, ...parts));
    setVariables(list.lastChild, { length, before: bars[at - 1]?.length ?? length, longest: bars[0].length });
  });
}
