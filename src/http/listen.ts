import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { type AddressInfo, isIP } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { createBackend } from "../backend/assembly.ts";
import type { CreateMcpEndpoint, McpEndpoint } from "../backend/operations/mcp-endpoint.ts";
import { locateStore } from "../backend/store/location.ts";
import { ensureKey } from "../backend/store/user-keys.ts";
import { KitError, reasonOf, systemCodeOf } from "../system/errors.ts";
import { createApp, remoteCaller } from "./app.ts";
import { errorResponse } from "./errors.ts";
import { serveBackend } from "./served-backend.ts";
import type { ServerSettings } from "./settings.ts";

/** Longer than clients and proxies keep an idle connection, so that it is never closed under their next request. */
const KEEP_ALIVE_MS = 75_000;
/** For the last answers to leave. */
const FLUSH_MS = 1000;

export interface RunningServer {
  url: string;
  token: string;
  /** Where its records are, without credentials. */
  store: string;
  /** Answers the calls that have begun, then stops. Jobs go on under their supervisors. */
  close(): Promise<void>;
}

export async function startServer(
  settings: ServerSettings,
  createMcpEndpoint: CreateMcpEndpoint,
  report: (line: string) => void,
): Promise<RunningServer> {
  const store = locateStore(settings).label;
  // Loopback keeps out other machines, but not the other users of this one.
  const token = settings.token ?? (await ensureKey("server.token", settings.env));
  const backend = serveBackend(createBackend(settings));
  const closing = new AbortController();
  let endpoint: McpEndpoint | undefined;
  const mcp = (): McpEndpoint =>
    (endpoint ??= createMcpEndpoint(backend, { ...remoteCaller(settings), surface: "mcp" }));
  const app = createApp(settings, { token, backend, mcp, closing: closing.signal, report });
  const listener = getRequestListener(app.fetch, {
    overrideGlobalObjects: false,
    errorHandler: () => errorResponse(new KitError("invalid_input", "The request's URL or Host is malformed.")),
  });
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, listener);
  const port = await listen(server, settings);

  async function close(): Promise<void> {
    closing.abort();
    const closed = new Promise((settle) => server.close(settle));
    await backend.drain();
    const deadline = setTimeout(() => server.closeAllConnections(), FLUSH_MS);
    server.closeIdleConnections();
    await closed;
    clearTimeout(deadline);
    await endpoint?.close();
    await backend.close();
  }
  return { url: `http://${displayName(settings.host)}:${port}`, token, store, close };
}

async function listen(server: Server, { host, port }: ServerSettings): Promise<number> {
  try {
    await once(server.listen(port, host), "listening");
    return (server.address() as AddressInfo).port;
  } catch (error) {
    const reason = systemCodeOf(error) === "EADDRINUSE" ? "another program has that port" : reasonOf(error);
    throw new KitError(
      "unavailable",
      `Cannot listen on ${host} port ${port}: ${reason}. Choose another with --port or --host.`,
    );
  }
}

function displayName(host: string): string {
  if (host === "127.0.0.1") return "localhost";
  return isIP(host) === 6 ? `[${host}]` : host;
}
