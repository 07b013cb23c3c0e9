// Lists the open issues, and has each one that affects enough users fixed and the fix checked.
//   agent-handoff workflow run triage --agent claude --arg threshold=100 --arg check="npm test"
// To change it, copy it to .claude/workflows/triage.js.

export default async function triage({ agent, pipeline, phaseLog, budget, args }) {
  const { threshold = 1, source = "this project's issue tracker, or else its files", check } = args;
  const issues = await agent({
    prompt: `Read ${source}, and list the unresolved issues with the number of users that each affects. Change nothing.`,
    schema: { issueId: "string", title: "string", userCount: "number" },
    array: true,
  });
  const pressing = issues.filter(({ userCount }) => userCount >= threshold);
  if (pressing.length === 0) return { fixed: 0 };

  phaseLog("Fixing", { issues: pressing.length });
  const reviews = await pipeline(pressing, [
    ({ issueId, title }) => agent({ prompt: `Find the cause of ${issueId} and fix it: ${title}`, check }),
    (account, { issueId, title }) =>
      agent({
        prompt: `Check whether ${issueId} (${title}) is really fixed. Change nothing. Its author says: ${account}`,
        schema: { isFixed: "boolean", reason: "string" },
      }),
  ]);
  const doubtful = pressing.flatMap(({ issueId }, index) =>
    reviews[index].isFixed ? [] : { issueId, reason: reviews[index].reason },
  );
  return { fixed: pressing.length - doubtful.length, doubtful, tokensRemaining: budget.remaining };
}
