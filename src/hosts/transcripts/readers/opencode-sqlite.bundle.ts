// A bundle of its own, since SQLite may need a native package that an installed skill folder lacks.
import { KitError } from "../../../system/errors.ts";
import { openSqlite } from "../../../system/sqlite.ts";
import { type Fields, parseFields } from "../../fields.ts";
import type { OpencodeData } from "./opencode.ts";

interface Row {
  id: string;
  data: string;
}

export async function openDatabase(path: string, sessionsQuery: string): Promise<OpencodeData> {
  const database = await openSqlite(path, { readOnly: true });
  database.exec("pragma busy_timeout = 5000");
  const parse = ({ id, data }: Row): Fields => {
    const fields = parseFields(data);
    if (fields) return { ...fields, id };
    throw new KitError("unreadable", `Record ${id} in ${path} is damaged. Check that opencode can open the session.`);
  };
  return {
    sessions: () => database.all<Fields>(sessionsQuery),
    *messages(sessionId) {
      const query = "select id from message where session_id = ? order by time_created, id";
      for (const { id } of database.all<Pick<Row, "id">>(query, [sessionId])) {
        const parts = database.all<Row>("select id, data from part where message_id = ? order by id", [id]).map(parse);
        for (const row of database.all<Row>("select id, data from message where id = ?", [id])) {
          yield { info: parse(row), parts };
        }
      }
    },
    close: () => database.close(),
  };
}
