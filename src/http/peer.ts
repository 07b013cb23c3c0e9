// Whose program is at the other end of a loopback connection. Only Linux says so, in its tables of sockets.
import { readFile } from "node:fs/promises";
import type { Socket } from "node:net";

const TABLES = ["/proc/net/tcp", "/proc/net/tcp6"];
const ESTABLISHED = "01";
/** As those tables spell them. A program's IPv6 socket may hold an IPv4 address. */
const SPELLINGS: Record<string, string[]> = {
  "127.0.0.1": ["0100007F", "0000000000000000FFFF00000100007F"],
  "::1": ["00000000000000000000000001000000"],
};

/** False where that cannot be seen. A socket that was closed shows as root's, so only an open one counts. */
export async function isFromThisUser({ remoteAddress, remotePort, localAddress, localPort }: Socket): Promise<boolean> {
  const [client, server] = [spellingsOf(remoteAddress, remotePort), spellingsOf(localAddress, localPort)];
  const tables = await Promise.all(TABLES.map((path) => readFile(path, "utf8").catch(() => "")));
  return tables
    .flatMap((table) => table.split("\n"))
    .some((row) => {
      const [, from = "", to = "", state, , , , user] = row.trim().split(/\s+/);
      return client.includes(from) && server.includes(to) && state === ESTABLISHED && user === `${process.getuid?.()}`;
    });
}

function spellingsOf(address = "", port = 0): string[] {
  return (SPELLINGS[address] ?? []).map((each) => `${each}:${port.toString(16).toUpperCase().padStart(4, "0")}`);
}
