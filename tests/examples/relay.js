// Stands between the browser and the example's server, to see what is sent and to fail as a server may.
import { once } from "node:events";
import { createServer, request } from "node:http";

export async function startRelay(target) {
  const relay = {
    sent: [], // each call of the API, as {route, body}
    intercept: null, // (route, response, pass): what to do with one, in place of passing it on
  };
  const server = createServer(async (incoming, response) => {
    const body = Buffer.concat(await incoming.toArray());
    const pass = () => {
      const { method, headers } = incoming;
      const outgoing = request(new URL(incoming.url, target), { method, headers }, (reply) => {
        reply.on("error", () => {}).pipe(response.writeHead(reply.statusCode, reply.headers));
      });
      response.on("close", () => outgoing.destroy());
      outgoing.on("error", () => response.destroy()).end(body);
    };
    const route = incoming.url.split("/api/")[1];
    if (route) relay.sent.push({ route, body: JSON.parse(body) });
    if (route && relay.intercept) relay.intercept(route, response, pass);
    else pass();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  return Object.assign(relay, { url: `http://127.0.0.1:${server.address().port}/`, close });
}
