import { render, type VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { projectStatus } from "../../backend/status/overview.ts";
import { ChangeSets } from "./change-sets.tsx";
import { GIT_PACE, SessionContext, useOperation } from "./hooks.ts";
import { Jobs } from "./jobs.tsx";
import { Needs } from "./needs.tsx";
import { Badge, Problem } from "./parts.tsx";
import { type ConnectionState, PageSession } from "./session.ts";
import { Tasks } from "./tasks.tsx";
import { Handoffs, Workers } from "./team.tsx";

/** In sessionStorage: unlike a cookie, it is not sent to other ports of this host, and it ends with the tab. */
const TOKEN_KEY = "agent-handoff-token";

// The link that the server prints has the token in its fragment, which no request carries.
const linked = /^#token=(\w+)$/.exec(location.hash)?.[1];
if (linked) {
  sessionStorage.setItem(TOKEN_KEY, linked);
  history.replaceState(null, "", location.pathname);
}

const BADGES = {
  live: <Badge tone="good">live</Badge>,
  slow: <Badge tone="warn">out of date, no answer yet</Badge>,
  offline: <Badge tone="bad">out of date, reconnecting</Badge>,
};

function Page(): VNode | null {
  const [login, setLogin] = useState({ token: sessionStorage.getItem(TOKEN_KEY) ?? "" });
  const [connection, setConnection] = useState<ConnectionState>("connecting");
  const session = useMemo(() => new PageSession(login.token), [login]);
  useEffect(() => {
    const stop = new AbortController();
    session.addEventListener("connection", () => setConnection(session.connection), { signal: stop.signal });
    void session.watch(stop.signal);
    return () => stop.abort();
  }, [session]);

  function unlock(token: string): void {
    sessionStorage.setItem(TOKEN_KEY, token);
    setLogin({ token });
  }
  if (connection === "connecting") return null;
  if (connection === "locked") return <TokenForm wasWrong={login.token !== ""} onToken={unlock} />;
  return (
    <SessionContext.Provider value={session}>
      <Overview badge={BADGES[connection]} />
    </SessionContext.Provider>
  );
}

function Overview({ badge }: { badge: VNode }): VNode {
  const loaded = useOperation<typeof projectStatus>("status", {}, GIT_PACE);
  const { project, needsPerson = [], changeSets } = loaded.data ?? {};
  const waiting = needsPerson.length;
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ""}${project ? `${project} · ` : ""}agent-handoff`;
  }, [project, waiting]);
  return (
    <>
      <header>
        <h1>
          {project} <span>agent-handoff</span>
        </h1>
        <span role="status">{badge}</span>
      </header>
      <main class="overview">
        <Needs loaded={loaded} />
        <div>
          <Tasks loaded={loaded} />
        </div>
        <div>
          <Jobs needs={needsPerson} />
          <Handoffs />
          <ChangeSets loaded={{ data: changeSets, error: loaded.error }} />
          <Workers />
        </div>
      </main>
    </>
  );
}

function TokenForm({ wasWrong, onToken }: { wasWrong: boolean; onToken(token: string): void }): VNode {
  function submit(event: SubmitEvent & { currentTarget: HTMLFormElement }): void {
    event.preventDefault();
    onToken(String(new FormData(event.currentTarget).get("token")).trim());
  }
  return (
    <main class="gate">
      <form class="panel" onSubmit={submit}>
        <h1>agent-handoff</h1>
        <label class="field">
          This server's API_TOKEN, or the text of its server.token file
          <input name="token" type="password" required pattern="[ -~]+" autoComplete="current-password" />
        </label>
        <Problem text={wasWrong ? "That token is wrong." : undefined} />
        <button type="submit" class="primary">
          Open
        </button>
      </form>
    </main>
  );
}

render(<Page />, document.body.appendChild(document.createElement("div")));
