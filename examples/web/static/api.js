// The service's routes. Every failure becomes an Error whose message is fit to show.

const PATIENCE_MS = 10_000; // twice the longest search, in which the server may have nothing to say
const UNREACHABLE = "The server cannot be reached. You can play on.";
const SILENT = "The server does not answer. You can play on.";

class Refusal extends Error {}

/** Yields each line of JSON in the response. */
async function* post(route, body, signal) {
  const silence = new AbortController();
  const watch = () => setTimeout(() => silence.abort(), PATIENCE_MS);
  let timer = watch();
  try {
    const response = await fetch(`api/${route}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.any([signal, silence.signal]),
    });
    if (!response.headers.get("Content-Type")?.includes("json")) {
      throw new Refusal(`The server failed, with status ${response.status}.`);
    }
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk, unfinished = ""; !chunk?.done; ) {
      chunk = await reader.read();
      clearTimeout(timer);
      timer = watch();
      const lines = (unfinished + (chunk.value ?? "\n")).split("\n");
      unfinished = lines.pop();
      for (const message of lines.filter(Boolean).map((line) => JSON.parse(line))) {
        signal.throwIfAborted();
        if (message.error) throw new Refusal(`The solver says: ${message.error.message}`);
        yield message;
      }
    }
  } catch (error) {
    throw error instanceof Refusal ? error : new Error(silence.signal.aborted ? SILENT : UNREACHABLE);
  } finally {
    clearTimeout(timer);
  }
}

export async function ask(route, body, signal) {
  let reply;
  for await (reply of post(route, body, signal));
  if (!reply) throw new Error(UNREACHABLE);
  signal.throwIfAborted();
  return reply;
}

/** Yields each shorter solution. The last has `stop`. */
export async function* solve(body, signal) {
  let solution;
  for await (solution of post("solve", body, signal)) yield solution;
  if (!solution?.stop) throw new Error(UNREACHABLE);
}
