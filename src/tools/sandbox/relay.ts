/**
 * Runs in the sandbox's network, with a listening socket from the user's as descriptor 3, and joins each connection to
 * the sandbox's own port. Nothing here can open a connection the other way.
 */
import { connect, createServer, type Socket } from "node:net";

const MOST_CONNECTIONS = 256;
const LOOPBACKS = ["127.0.0.1", "::1"];

/** Until stdin closes, as it does when Tiller ends. */
export async function relay(port: number): Promise<void> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => join(client, port, LOOPBACKS));
  server.maxConnections = MOST_CONNECTIONS;
  server.listen({ fd: 3 });
  await Bun.stdin.text();
}

function join(client: Socket, port: number, [host, ...others]: string[]): void {
  if (!host) return void client.destroy();
  const server = connect({ host, port, allowHalfOpen: true, noDelay: true });
  const tryNext = (): void => join(client, port, others);
  client.on("error", () => server.destroy());
  server.once("error", tryNext);
  server.once("connect", () => {
    server.off("error", tryNext).on("error", () => client.destroy());
    client.pipe(server).pipe(client);
  });
}
