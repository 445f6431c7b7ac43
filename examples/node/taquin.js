// A taquin client for Node, written from docs/protocol.md.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { decode, encode } from "@msgpack/msgpack";
import { Dealer } from "zeromq";

const SILENCE_MS = 5000;
const MAX_RECONNECTS = 3;

export class TaquinError extends Error {
  constructor({ code, message, data }) {
    super(message);
    Object.assign(this, { code, data, kind: data.kind });
  }
}

/** Starts the daemon unless it runs, and gives its endpoint and, on Windows, the keys to it. */
async function startDaemon() {
  const flags = ["daemon", "start", "--format", "json"];
  const { stdout } = await promisify(execFile)("taquin", flags, { windowsHide: true });
  return JSON.parse(stdout);
}

export class Client {
  #endpoint;
  #socket = null;
  #sending = Promise.resolve();
  #open = new Map();
  #nextId = 1;
  #silence = null;
  #reconnects = 0;

  /** Without an endpoint, the client uses the default daemon and starts it when needed. */
  constructor(endpoint) {
    this.#endpoint = endpoint;
  }

  /** Resolves to the result. `onSolution` gets each shorter solution, and aborting `signal` asks for the reply now. */
  request(method, params = {}, { onSolution, signal } = {}) {
    const id = this.#nextId++;
    const cancel = () => this.#send({ method: "$/cancelRequest", params: { id } });
    if (onSolution) params = { ...params, stream: true };
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      signal?.addEventListener("abort", cancel);
      this.#open.set(id, { method, params, onSolution, signal, resolve, reject, best: null, began: Date.now() });
      this.#send({ id, method, params });
    }).finally(() => signal?.removeEventListener("abort", cancel));
  }

  /** Open requests are rejected. The daemon goes on. */
  close(reason = new Error("the client was closed")) {
    for (const request of this.#open.values()) request.reject(reason);
    this.#open.clear();
    this.#reconnects = 0;
    this.#disconnect();
  }

  // A zeromq socket takes one send at a time.
  #send(message) {
    const frame = encode(message, { ignoreUndefined: true });
    this.#sending = this.#sending
      .then(async () => {
        if (!this.#socket && this.#open.size) await this.#connect();
        if (!this.#silence) this.#watchForSilence();
        await this.#socket?.send(frame);
      })
      .catch((error) => this.close(error));
  }

  async #connect() {
    const { endpoint, curve } = this.#endpoint ? { endpoint: this.#endpoint } : await startDaemon();
    const keys = curve && {
      curveServerKey: curve.server_key,
      curvePublicKey: curve.public_key,
      curveSecretKey: curve.secret_key,
    };
    if (!this.#open.size) return;
    // A socket that reconnected would hand the next daemon its queue, and we submit those requests again ourselves.
    this.#socket = new Dealer({ linger: 0, sendHighWaterMark: 0, reconnectInterval: 2 ** 30, ...keys });
    this.#socket.connect(endpoint);
    this.#read(this.#socket).catch((error) => this.close(error));
  }

  #disconnect() {
    clearTimeout(this.#silence);
    this.#socket?.close();
    this.#socket = this.#silence = null;
  }

  async #read(socket) {
    for await (const [frame] of socket) {
      this.#take(decode(frame));
      this.#reconnects = 0;
      this.#watchForSilence();
    }
  }

  #take({ id, method, params, result, error }) {
    if (method === "solve/solution") {
      const request = this.#open.get(params.id);
      if (request && params.length < (request.best?.length ?? Infinity)) {
        request.best = params;
        request.onSolution?.(params);
      }
    } else if (!method && id === null) {
      this.close(new TaquinError(error)); // the daemon could not read a request, and cannot say which
    } else if (!method && this.#open.has(id)) {
      const request = this.#open.get(id);
      this.#open.delete(id);
      if (!error) request.resolve(result);
      else if (error.data.kind === "cancelled" && request.best) request.resolve({ ...request.best, stop: "cancelled" });
      else request.reject(new TaquinError(error));
    }
  }

  #watchForSilence() {
    clearTimeout(this.#silence);
    this.#silence = this.#open.size ? setTimeout(() => this.#submitAgain(), SILENCE_MS) : null;
  }

  #submitAgain() {
    this.#disconnect();
    if (++this.#reconnects > MAX_RECONNECTS) return this.close(new Error("the taquin daemon does not answer"));
    for (const [id, { method, params, best, signal, began }] of this.#open) {
      const again = { ...params };
      if (best) again.known = best.moves;
      if (best && params.time_limit) again.time_limit = Math.max(0, params.time_limit - (Date.now() - began) / 1000);
      this.#send({ id, method, params: again });
      if (signal?.aborted) this.#send({ method: "$/cancelRequest", params: { id } });
    }
  }
}
