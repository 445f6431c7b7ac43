// One game, and what the solver has found out about its position. A move is the number of the tile clicked.

export class Game {
  /** `start` is row by row, with 0 for the blank. `clicks` are played on it. */
  constructor({ side, seed, metric, start, clicks = [] }) {
    Object.assign(this, { side, seed, metric, start, tiles: [...start] });
    this.clicks = []; // each is {tile, isMine}
    this.moves = []; // the same in this metric, where a click may be several moves
    this.line = null; // the shortest solution known from here
    this.bound = 0; // no solution from here is shorter
    for (const { tile, isMine } of clicks) this.click(tile, isMine);
  }

  toJSON() {
    const { side, seed, metric, start, clicks } = this;
    return { side, seed, metric, start, clicks };
  }

  /** The same game, with another metric or other clicks. */
  with(changes) {
    return new Game({ ...this.toJSON(), ...changes });
  }

  /** The game up to that move. Its clicks stay whole, so that it still counts rightly in the other metric. */
  before(move) {
    const [game, moves] = [this.with({ clicks: [] }), this.moves];
    for (const { tile, isMine } of this.clicks) {
      const isWhole = this.metric === "multi" || game.moves.length + game.pushedBy(tile).length <= move;
      if (game.moves.length < move) game.click(isWhole ? tile : moves[move - 1].tile, isMine);
    }
    return game;
  }

  get isSolved() {
    return this.tiles.every((tile, cell) => tile === (cell + 1) % this.tiles.length);
  }

  get myMoves() {
    return this.moves.filter((move) => move.isMine).length;
  }

  /** A length in words. */
  count(length) {
    return `${length} ${this.metric === "multi" ? "click" : "move"}${length === 1 ? "" : "s"}`;
  }

  rows(tiles = this.tiles) {
    return Array.from({ length: this.side }, (_, row) => tiles.slice(row * this.side, (row + 1) * this.side));
  }

  /** The tiles that a click pushes, from the blank outward. There are none unless it is in line with the blank. */
  pushedBy(tile) {
    const { side, tiles } = this;
    const [cell, blank] = [tiles.indexOf(tile), tiles.indexOf(0)];
    const [down, right] = [Math.floor(cell / side) - Math.floor(blank / side), (cell % side) - (blank % side)];
    if (cell < 0 || down * right !== 0) return [];
    const step = Math.sign(down) * side + Math.sign(right);
    return Array.from({ length: Math.abs(down + right) }, (_, at) => tiles[blank + (at + 1) * step]);
  }

  click(tile, isMine) {
    const pushed = this.pushedBy(tile);
    if (!pushed.length) return;
    this.clicks.push({ tile, isMine });
    for (const move of this.metric === "multi" ? [pushed] : pushed.map((each) => [each])) this.#move(move, isMine);
  }

  /** Take in a solution from here. What was known stays, where it is better. */
  learn({ moves, lower_bound }) {
    if (this.isSolved) return;
    if (!this.line || moves.length < this.line.length) this.line = moves;
    this.bound = Math.max(this.bound, lower_bound);
  }

  #move(pushed, isMine) {
    for (const tile of pushed) {
      const [cell, blank] = [this.tiles.indexOf(tile), this.tiles.indexOf(0)];
      [this.tiles[blank], this.tiles[cell]] = [tile, 0];
    }
    const tile = pushed.at(-1);
    this.moves.push({ tile, isMine });
    this.bound = Math.max(0, this.bound - 1);
    // A click on the tile that now stands where the blank was takes a stray move back.
    if (this.isSolved) this.line = null;
    else if (this.line) this.line = this.line[0] === tile ? this.line.slice(1) : [pushed[0], ...this.line];
  }
}
