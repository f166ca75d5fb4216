// HTTPS and plain HTTP on one port.
import type { Server } from "node:http";
import type { Socket } from "node:net";
import { createServer } from "node:tls";
import type { Certificate } from "./certificate.ts";

/** The first byte of a TLS handshake. No HTTP method begins with it. */
const HANDSHAKE = 0x16;
const PATIENCE_MS = 10_000;

/**
 * Makes the server look at each connection's first byte, and decrypt those that begin a TLS handshake. Both kinds then
 * share its routes, limits and timeouts. Returns a function that ends every connection.
 */
export function acceptTls(server: Server, { cert, key }: Certificate): () => void {
  const [speakHttp] = server.listeners("connection");
  const serve = (socket: Socket): void => speakHttp.call(server, socket);
  const tls = createServer({ cert, key, ALPNProtocols: ["http/1.1"], handshakeTimeout: PATIENCE_MS }, serve);
  tls.on("tlsClientError", (_, socket) => socket.destroy());
  const sockets = new Set<Socket>();
  server.removeAllListeners("connection").on("connection", (socket) => {
    const timer = setTimeout(() => socket.destroy(), PATIENCE_MS);
    sockets.add(socket);
    socket.on("error", () => {});
    socket.on("close", () => {
      clearTimeout(timer);
      sockets.delete(socket);
    });
    socket.once("readable", () => {
      clearTimeout(timer);
      const first: Buffer | null = socket.read(1);
      if (!first) return void socket.destroy();
      socket.unshift(first);
      if (first[0] !== HANDSHAKE) return serve(socket);
      socket.allowHalfOpen = false; // or a handshake that the client gives up would linger
      tls.emit("connection", socket);
    });
  });
  return () => {
    for (const socket of sockets) socket.destroy();
  };
}
