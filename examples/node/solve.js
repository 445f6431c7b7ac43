// Usage: node solve.js [BOARD_AS_JSON [SECONDS]]. Without a board it solves a random 5x5. Ctrl-C prints the best so far.
import { Client } from "./taquin.js";

const [json, seconds = 2] = process.argv.slice(2);
const client = new Client();
const interrupt = new AbortController();
process.once("SIGINT", () => interrupt.abort());

try {
  const board = json ? JSON.parse(json) : (await client.request("scramble", { rows: 5, cols: 5 })).board;
  const onSolution = ({ length, lower_bound }) => console.error(`${length} moves, and at least ${lower_bound}`);
  const best = await client.request(
    "solve",
    { board, time_limit: Number(seconds) },
    { onSolution, signal: interrupt.signal },
  );
  console.log(JSON.stringify({ board, ...best }));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  client.close();
}
