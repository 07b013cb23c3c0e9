// A bundle of its own, since SQLite may need a native package that an installed skill folder lacks.
import { KitError } from "../../../system/errors.ts";
import { openSqlite } from "../../../system/sqlite.ts";
import { type Fields, parseFields } from "../../fields.ts";
import type { QuickRead } from "../types.ts";
import type { OpencodeData } from "./opencode.ts";

interface DataRow {
  id: string;
  data: string;
}

interface ListedMessage {
  id: string;
  isUsers: number;
}

const MESSAGES_QUERY = `select id, instr(data, '"role":"user"') as isUsers from message where session_id = ? order by time_created, id`;
const LATEST_MESSAGES = { ending: 3, sample: 150 };
const [FIRST_REQUESTS, LATER_REQUESTS] = [12, 120];

function sampleOf(all: ListedMessage[], { depth, onGap }: QuickRead): ListedMessage[] {
  if (depth === "requests") return all.filter(({ isUsers }) => isUsers);
  const latest = all.slice(-LATEST_MESSAGES[depth]);
  const requests = depth === "ending" ? [] : all.slice(0, -latest.length).filter(({ isUsers }) => isUsers);
  if (requests.splice(FIRST_REQUESTS, requests.length - FIRST_REQUESTS - LATER_REQUESTS).length > 0) onGap?.();
  return [...requests, ...latest];
}

export async function openDatabase(path: string, sessionsQuery: string): Promise<OpencodeData> {
  const database = await openSqlite(path, { readOnly: true });
  database.exec("pragma busy_timeout = 5000");
  const parse = ({ id, data }: DataRow): Fields => {
    const fields = parseFields(data);
    if (fields) return { ...fields, id };
    throw new KitError("unreadable", `Record ${id} in ${path} is damaged. Check that opencode can open the session.`);
  };
  return {
    sessions: () => database.all<Fields>(sessionsQuery),
    *messages(sessionId, quick) {
      const all = database.all<ListedMessage>(MESSAGES_QUERY, [sessionId]);
      for (const { id } of quick ? sampleOf(all, quick) : all) {
        const parts = database
          .all<DataRow>("select id, data from part where message_id = ? order by id", [id])
          .map(parse);
        for (const row of database.all<DataRow>("select id, data from message where id = ?", [id])) {
          yield { info: parse(row), parts };
        }
      }
    },
    close: () => database.close(),
  };
}
