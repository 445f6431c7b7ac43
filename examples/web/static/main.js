// What each control does. It changes `state`, and the page is then drawn from that.
import * as api from "./api.js";
import { $ } from "./dom.js";
import { Game } from "./game.js";
import { forgetPicture, keptPicture, openPicture } from "./picture.js";
import { showReview } from "./review.js";
import { keep, kept } from "./storage.js";
import { draw } from "./view.js";

const [LEAST_SIDE, USUAL_SIDE, MAX_SIDE] = [2, 4, 8];
const PLAY_MS = 12_000; // about how long a long solution takes to play
const STEP_MS = 220;

const state = {
  side: USUAL_SIDE, // as chosen, which the game follows once it has been dealt
  metric: "single",
  game: null,
  finished: null, // the game under review
  review: null,
  activity: null, // "hint", "solve" or "play"
  bars: [], // each shorter solution of this position
  isHinting: false,
  mistake: null, // the one that the game was taken back to
  notice: null,
  isDealing: false,
  isReviewing: false,
  picture: null,
  error: null,
};
const controllers = {};

function update(changes) {
  Object.assign(state, changes);
  if (state.game) keep("game", { game: state.game, finished: state.finished });
  draw(state);
}

/** Runs `work` with `state[field]` set to `value`. Earlier work on that field is aborted, and so is its search. */
async function run(field, value, work) {
  stop(field);
  const { signal } = (controllers[field] = new AbortController());
  update({ [field]: value });
  try {
    await work(signal);
  } catch (error) {
    if (!signal.aborted) state.error = { message: error.message, retry: () => run(field, value, work) };
  }
  if (!signal.aborted) update({ [field]: null });
}

function stop(field) {
  controllers[field]?.abort();
  state[field] = null;
}

/** What was said of the last position does not hold for this one. */
function showPosition(changes) {
  update({ bars: [], isHinting: false, mistake: null, notice: null, ...changes });
}

function showGame(game, changes) {
  stop("activity");
  history.replaceState(null, "", `?side=${game.side}&seed=${game.seed}&metric=${game.metric}`);
  showPosition({ game, ...changes });
}

function deal(seed, notice = null) {
  run("isDealing", true, async (signal) => {
    const { side } = state;
    const dealt = await api.ask("scramble", { side, seed }, signal);
    stop("isReviewing");
    const game = new Game({ side, seed: dealt.seed, metric: state.metric, start: dealt.board.flat() });
    showGame(game, { finished: null, review: null, error: null, notice });
  });
}

function click(tile, isMine) {
  const { game } = state;
  if (isMine && (game.isSolved || !game.pushedBy(tile).length)) return;
  if (isMine) stop("activity");
  game.click(tile, isMine);
  showPosition();
  if (game.isSolved && game.myMoves) review(game.with({}));
}

function review(finished) {
  update({ finished, review: null });
  run("isReviewing", true, async (signal) => {
    const { metric, start, moves } = finished;
    const played = { board: finished.rows(start), moves: moves.map(({ tile }) => tile), metric };
    const found = await api.ask("review", played, signal);
    const goBack = (mistake) => showGame(finished.before(mistake.at), { mistake });
    showReview(finished, found, goBack);
    update({ review: found, error: null });
  });
}

const position = ({ game } = state) => ({ board: game.rows(), metric: game.metric, known: game.line });

async function hint(signal) {
  const found = await api.ask("hint", position(), signal);
  state.game.learn(found);
  update({ isHinting: !state.game.isSolved, error: null });
}

async function solve(signal) {
  update({ isHinting: false });
  for await (const solution of api.solve(position(), signal)) {
    if (solution.length < (state.bars.at(-1)?.length ?? Infinity)) state.bars.push(solution);
    state.game.learn(solution);
    update({ error: null });
  }
}

async function play(signal) {
  const pause = Math.min(STEP_MS, PLAY_MS / state.game.line.length);
  while (!signal.aborted && state.game.line) {
    click(state.game.line[0], false);
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

function chooseMetric(metric) {
  if (metric === state.metric) return;
  update({ metric });
  if (state.game) showGame(state.game.with({ metric }));
  if (state.finished) review(state.finished.with({ metric }));
}

/** The game that the address names: as this tab left it, or else newly dealt. */
function open(query) {
  const [side, seed] = [Number(query.get("side") ?? USUAL_SIDE), query.get("seed")];
  state.metric = query.get("metric") === "multi" ? "multi" : "single";
  if (!(Number.isInteger(side) && side >= LEAST_SIDE && side <= MAX_SIDE)) {
    return deal(null, `A side can be ${LEAST_SIDE} to ${MAX_SIDE}, so here is a ${USUAL_SIDE}×${USUAL_SIDE}.`);
  }
  state.side = side;
  if (seed === null) return deal(null);
  if (!/^\d+$/.test(seed) || seed >= 2 ** 31) return deal(null, "That is not a seed, so here is a new board.");
  const { game, finished } = kept("game") ?? {};
  if (game?.side !== side || game.seed !== Number(seed)) return deal(Number(seed));
  showGame(new Game({ ...game, metric: state.metric }));
  if (finished) review(new Game({ ...finished, metric: state.metric }));
}

for (const [name, work] of Object.entries({ hint, solve, play })) {
  $(name).onclick = () => {
    if (state.activity !== name || name === "hint") return run("activity", name, work);
    stop("activity");
    update();
  };
}
$("shuffle").onclick = () => deal(null);
for (const button of $("sides").children) {
  button.onclick = () => {
    state.side = Number(button.value);
    deal(null);
  };
}
for (const button of $("metrics").children) button.onclick = () => chooseMetric(button.value);
$("board").onclick = ({ target }) => target.closest(".tile") && click(Number(target.closest(".tile").value), true);
$("dismiss").onclick = () => update({ error: null });
$("retry").onclick = () => {
  const { retry } = state.error;
  update({ error: null });
  retry();
};
$("picture").onclick = () => {
  if (!state.picture) return $("file").click();
  forgetPicture(state.picture);
  update({ picture: null });
};
$("file").onchange = async ({ target }) => {
  try {
    if (target.files.length) update({ picture: await openPicture(target.files[0]), error: null });
  } catch (error) {
    update({ error });
  }
  target.value = ""; // or the same file could not be chosen again
};
addEventListener("keydown", (event) => {
  const { game } = state;
  const direction = { ArrowUp: [1, 0], ArrowDown: [-1, 0], ArrowLeft: [0, 1], ArrowRight: [0, -1] }[event.key];
  if (!game || !direction || event.altKey || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  const blank = game.tiles.indexOf(0);
  click(game.rows()[Math.floor(blank / game.side) + direction[0]]?.[(blank % game.side) + direction[1]], true);
});

open(new URLSearchParams(location.search));
update({ picture: await keptPicture() });
