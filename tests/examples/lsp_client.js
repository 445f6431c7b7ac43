// Drives `taquin stdio` with the library that VS Code's language clients use.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { CancellationTokenSource, createMessageConnection } from "vscode-jsonrpc/node";

const bridge = spawn("taquin", ["stdio"], { stdio: ["pipe", "pipe", "inherit"] });
const connection = createMessageConnection(bridge.stdout, bridge.stdin);
connection.listen();

const capabilities = Array.from({ length: 12 }).reduce((inner) => ({ nested: inner }), {});
const greeting = await connection.sendRequest("initialize", { processId: process.pid, rootUri: null, capabilities });
assert.deepEqual([greeting.protocol, greeting.capabilities], [1, {}]);
await connection.sendNotification("initialized", {});

const { board } = await connection.sendRequest("scramble", { rows: 6, cols: 6, seed: 1 });
const cancellation = new CancellationTokenSource();
connection.onNotification("solve/solution", () => cancellation.cancel());
const best = await connection.sendRequest("solve", { board, optimal: true, stream: true }, cancellation.token);
assert.equal(best.stop, "cancelled");
assert.ok((await connection.sendRequest("verify", { board, moves: best.moves })).solved);
await assert.rejects(connection.sendRequest("solve", { board: [[2, 1, 0]] }), { code: 1 });

assert.equal(await connection.sendRequest("shutdown"), null);
connection.sendNotification("exit");
assert.deepEqual(await once(bridge, "exit"), [0, null]);
connection.dispose();
console.log(greeting.instance);
