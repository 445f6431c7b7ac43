// The review of a finished game: its verdict, a chart of the moves remaining, and the mistakes.
import { $, element, setVariables } from "./dom.js";

/** `goBack(mistake)` is called when one is clicked. */
export function showReview(game, review, goBack) {
  const mistakes = review.mistakes.filter(({ at }) => game.moves[at].isMine);
  const wasted = mistakes.reduce((sum, { cost }) => sum + cost, 0);
  const par = `${review.best.optimal ? "Par is" : "The best found is"} ${game.count(review.remaining[0])}.`;
  const advice = `You lost ${game.count(wasted)}. Pick a mistake to go back.`;
  $("verdict").textContent = `${par} ${wasted ? advice : review.proven ? "Flawless!" : "No mistake was found."}`;

  const highest = Math.max(...review.remaining);
  const place = (at) => ({ x: (100 * at) / review.length, y: 100 - (100 * review.remaining[at]) / highest });
  const points = review.remaining.map((_, at) => `${place(at).x},${place(at).y}`).join(" ");
  $("curve").setAttribute("points", points);
  $("area").setAttribute("points", `0,100 ${points}`);

  const [dots, items] = [[], []];
  for (const mistake of mistakes) {
    const { at, cost, better } = mistake;
    const common = { onclick: () => goBack(mistake), value: at };
    // The list below has the same buttons, for the keyboard and for screen readers.
    dots.push(element("button", { ...common, className: "dot", tabIndex: -1, title: `Move ${at + 1}` }));
    setVariables(dots.at(-1), place(at));
    const text = element("span", {}, `Tile ${game.moves[at].tile}, where ${better} was better`);
    const parts = [element("b", {}, `${at + 1}`), text, element("em", {}, `+${cost}`)];
    items.push(element("li", {}, element("button", common, ...parts)));
  }
  $("dots").replaceChildren(...dots);
  $("mistakes").replaceChildren(...items);
}

export function markMistake(mistake) {
  for (const button of $("review").querySelectorAll("button")) {
    button.ariaCurrent = Number(button.value) === mistake?.at;
  }
}
