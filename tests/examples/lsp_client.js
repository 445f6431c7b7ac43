// Drives `taquin stdio` with the library that VS Code's language clients use.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { CancellationTokenSource, createMessageConnection, ProgressType } from "vscode-jsonrpc/node";

const bridge = spawn("taquin", ["stdio"], { stdio: ["pipe", "pipe", "inherit"] });
const connection = createMessageConnection(bridge.stdout, bridge.stdin);
connection.listen();

const capabilities = Array.from({ length: 12 }).reduce((inner) => ({ nested: inner }), {});
const greeting = await connection.sendRequest("initialize", { processId: process.pid, rootUri: null, capabilities });
assert.deepEqual([greeting.protocol, greeting.capabilities.positionEncoding], [1, "utf-16"]);
await connection.sendNotification("initialized", {});

const { board } = await connection.sendRequest("scramble", { rows: 6, cols: 6, seed: 1 });
const cancellation = new CancellationTokenSource();
connection.onNotification("solve/solution", () => cancellation.cancel());
const best = await connection.sendRequest("solve", { board, optimal: true, stream: true }, cancellation.token);
assert.equal(best.stop, "cancelled");
assert.ok((await connection.sendRequest("verify", { board, moves: best.moves })).solved);
await assert.rejects(connection.sendRequest("solve", { board: [[2, 1, 0]] }), { code: 1 });
assert.equal((await connection.sendRequest("ping", undefined)).instance, greeting.instance);

// The same search again, followed by its tokens.
const [kinds, found, second] = [[], [], new CancellationTokenSource()];
connection.onProgress(new ProgressType(), "work", ({ kind }) => kinds.push(kind));
connection.onProgress(new ProgressType(), 7, (solution) => found.push(solution.length) && second.cancel());
const tokens = { workDoneToken: "work", partialResultToken: 7 };
assert.ok((await connection.sendRequest("solve", { board, optimal: true, ...tokens }, second.token)).length <= found[0]);
assert.deepEqual([...new Set(kinds)], ["begin", "report", "end"]);

// A file of boards. JavaScript's strings count in UTF-16, as LSP's positions do.
const published = () => new Promise((take) => connection.onNotification("textDocument/publishDiagnostics", take));
const [uri, text] = ["untitled:boards", "𝄞 first: 1 2 3/4 5 66/0 7 8"];
let next = published();
connection.sendNotification("textDocument/didOpen", { textDocument: { uri, languageId: "taquin", version: 1, text } });
const [{ range }] = (await next).diagnostics;
assert.equal(text.slice(range.start.character, range.end.character), "66");
next = published();
const edit = { textDocument: { uri, version: 2 }, contentChanges: [{ range, text: "6" }] };
connection.sendNotification("textDocument/didChange", edit);
assert.deepEqual(await next, { uri, version: 2, diagnostics: [] });
const ask = (feature, params) => connection.sendRequest(`textDocument/${feature}`, { textDocument: { uri }, ...params });
assert.match((await ask("hover", { position: range.start })).contents.value, /RR/);
assert.equal((await ask("inlayHint", { range }))[0].position.character, text.length - 1);
assert.match((await ask("codeAction", { range, context: { diagnostics: [] } }))[0].edit.changes[uri][0].newText, /RR/);

assert.equal(await connection.sendRequest("shutdown"), null);
connection.sendNotification("exit");
assert.deepEqual(await once(bridge, "exit"), [0, null]);
connection.dispose();
console.log(greeting.instance);
