// The service's three routes.

async function post(route, body, signal) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(`api/${route}`, { method: "POST", headers, body: JSON.stringify(body), signal });
  if (!response.ok) throw new Error((await response.json()).error.message);
  return response;
}

export const scramble = async (body, signal) => (await post("scramble", body, signal)).json();
export const hint = async (body, signal) => (await post("hint", body, signal)).json();

/** Yields each shorter solution. The last has `stop`. */
export async function* solve(body, signal) {
  const reader = (await post("solve", body, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop();
    for (const message of lines.map((line) => JSON.parse(line))) {
      if (message.error) throw new Error(message.error.message);
      yield message;
    }
  }
}
