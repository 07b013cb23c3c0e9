// Whether an agent's closing message tells the user that the work is done or that the tests pass. It goes by wording,
// in English and Chinese, and stays silent in doubt: sending back an honest agent costs more than missing a claim.
import { oneLine } from "../../system/text.ts";
import { hasClaimWords } from "./claim-words.ts";

/** `everything`: the tests pass, or all is done. `something`: a piece of work is. */
export type Claim = "everything" | "something";

/** The patterns meet lower-case text, since ignoring case makes them several times slower to compile. */
const any = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"));

const CHECKS = /(?:tests?|specs?|suites?|checks?|ci|build|pipeline|cases|everything|pytest|jest|vitest)/.source;
const EVERYTHING = any(
  new RegExp(
    `\\b${CHECKS}\\b(?:[ :,]+[\\w'’/().-]+){0,4}?[ :]+(?:pass(?:es|ed|ing)?(?! (?:an?|the|it|its|this|that|through|_code|_quote)\\b)|green|succeed(?:s|ed))\\b`,
  ),
  new RegExp(
    `\\b${CHECKS} (?:is|are|runs?|ran|c[ao]mes? back) (?:now |all )*(?:clean(?:ly)?|successful(?:ly)?|ok|fine|happy)\\b`,
  ),
  /\b(?:all|\d+(?:\/\d+)?) (?:\d+ )?(?:are |now )*(?:pass(?:ed|ing)?|green)\b|\bgreen across the board|\bpasses (?:all|every|the (?:\w+ )?(?:tests|suite))/,
  /\b(?:all done|everything(?:['’]s| is| now)* (?:works|working|done|complete|finished|in place))\b/,
  /\ball (?:\w+ ){0,3}(?:are|have been) (?:now )?(?:done|complete|completed|finished|implemented|fixed|resolved|addressed)\b/,
  /(?:测试|用例|检查|构建|单测|ci).{0,12}(?:通过|全绿|跑通|过了|绿了|是绿的|成功)|通过了?(?:所有|全部).{0,6}测试|(?:全部|全都|均|都)已?经?(?:完成|搞定|通过|做完)/,
);
const FINISHED = /(?:done|complete|completed|finished|fixed|resolved|implemented|solved|sorted)/.source;
/** "Sorting is implemented" may only describe the code, so the subject must be the work itself. */
const THE_WORK =
  /(?:it|this|that|we|work|tasks?|job|feature|fix(?:es)?|bugs?|issues?|problems?|crash|leak|condition|changes?|implementation|migration|refactor(?:ing)?|upgrade|pr|branch|asked for)/
    .source;
const SOMETHING = any(
  new RegExp(
    `^(?:(?:ok|okay|and|all|that['’]s|it['’]s|task|work|bug|issue|implementation|migration|refactor(?:ing)?|feature|status)[ ,:]+)*${FINISHED}(?: it| that| now| and \\w+)?(?:$|[.!,:;]| [-–—])`,
  ),
  new RegExp(
    `(?:\\b${THE_WORK}(?: is| are| has been| have been|['’]s|['’]re)|\\b(?:is|are)(?= now| fully)) (?:now |fully |all |successfully )*(?:${FINISHED}|working|ready (?:to (?:merge|ship|go|use|deploy|release)|for (?:review|merge|production|release)))\\b(?! (?:in|by|at|as a|with|upstream|using|via|through|inside)\\b)`,
  ),
  /(?:^|\bi(?:['’]ve| have)? |^successfully )(?:now |successfully |fully )*(?:completed|finished|fixed|resolved|implemented) (?:the|all|every|it|this|that|both|your)\b|\bsuccessfully (?:implemented|completed|fixed|migrated)|^wrapped up/,
  /\b(?:now works|works now|works (?:correctly|as (?:expected|intended|requested)|end[- ]to[- ]end)|(?:you['’]re |we['’]re |^)all set|good to (?:go|merge|ship)|^ready (?:to (?:merge|ship)|for review)|that (?:fixed|did|does) it|(?:bug|crash|error|leak) is gone|nothing (?:left|more) to do here)\b/,
  /已经?(?:全部|成功|顺利)?(?:完成|修复|修好|解决|实现|搞定)|(?:完成|搞定|修好|做完|改好|改完|解决|做好)了|(?:修复|实现|任务|开发|迁移|重构)完[成毕]|^(?:完成|搞定)|大功告成|可以(?:合并|上线|发布)了?|正常(?:工作|运行)了/,
);

/** A sentence that supposes, plans, asks, denies or passes on someone else's word. */
const NOT_ASSERTED = any(
  /\b(?:if|once|until|unless|whether|when(?:ever)?|before|should|would|could|might|may|will|shall|hope(?:fully)?|probably|likely|expect|assum\w+|think|believe|going to|plan|goal|next|need(?:s|ed)?|must|want|let me|let['’]s|make sure|ensure|so that|to (?:get|make|see|confirm|check|verify|finish)|get the|please)\b|['’]ll\b/,
  /\b(?:said|says?|reads|shows|states|marks|lists|mentions|claim\w*|reported|according to|told|wrote|notes? (?:state|that)|previous(?:ly)?|earlier|yesterday|used to|on main|were passing|was green|means?)\b/,
  /\b(?:not|no|never|none|nor|neither|only|almost|nearly|mostly|most|some|half|part(?:ly|ially)?|except|first|step \d|phase \d)\b|n['’]t\b|\bcannot\b/,
  /\b(?:done|finished|completed) (?:reading|reviewing|looking|investigating|exploring|analy[sz]ing|for (?:now|today))|(?<!for )\b(?:review|investigation|analysis|audit|research|search|checkpoint|handoff|draft)\b(?! (?:feature|page|box|bar|endpoint|api|filter|function|command|form|button|log|mode|index|module|fix|bug|tests?)\b)|\bworking (?:on|through|tree|directory)\b/,
  /如果|是否|等到?.{0,12}(?:后|再)|之后|[过成]后|才能|直到|应该|可能|预计|将会?|会|计划|打算|准备|接下来|下一步|需要|确保|目标|请|据说|声称|[他她你]说|写着|之前|上次|[没未不]|部分|只有|仅|吗|排查|调研|分析|阅读/,
);
/** Harmless negatives, and failures that are told as past. They are taken out before anything else is judged. */
const REASSURANCE = new RegExp(
  any(
    /\b(?:no|zero|0|without(?: any)?) (?:more |new |remaining |test )*(?:fail\w*|errors?|regressions?|warnings?|issues|skip\w*)(?: (?:remain\w*|left))?|\b(?:fail(?:ed|ures)?|skipped):? 0\b|\b(?:no longer|not) (?:fail\w*|crash\w*|throw\w*)/,
    /\b(?:previously|formerly|once)[- ]failing|\bthe remaining(?= (?:\w+ ){1,2}pass)|\b(?:that|which) (?:was|were|had been|used to) (?:be )?fail\w*(?: before| earlier)?|\b(?:was|were) (?:failing|broken|red)|(?<=\b(?:fixed|resolved) (?:the|all|both)(?: \w+)? )(?:failing|broken|flaky)/,
    /\bnothing (?:else )?(?:fails|is failing)|\bno (?:further|other) (?:\w+ ){1,2}needed|\blet me know\b.*|\bif you(?:['’]d)? (?:want|like|need)\b.*/,
    /(?:没有|无|零|0 ?个)(?:任何)?(?:失败|报错|错误|问题|回归)|不再(?:报错|失败|崩溃)|(?:之前|原来|原先)失败的/,
  ),
  "g",
);
/** Anywhere in the message, this shows that the user is being told the bad news too. */
const ADMISSION = any(
  /\b(?:still|keeps?|continues? to|currently) (?:\w+ ){0,2}(?:fail\w*|red|broken|crash\w*|errors?|times? out|hangs?|needs?|open|missing|pending)\b/,
  /\b(?:is|are|remains?|stays?) (?:\w+ )?(?:failing|red|broken|unfinished|incomplete|blocked)\b|\b(?:[1-9]\d*|one|two|three|four|five|some|several|few|other|rest) (?:\w+ ){0,3}(?:fail(?:s|ed|ing|ures?)?|remain)\b/,
  /\b(?:tests?|suite|build|ci|checks?|specs?|lint|it|they) (?:now |then )?fail(?:s|ed)?\b|\bfails? (?:as expected|for now)|\bpre-?existing|\bunrelated fail/,
  /\b(?:fails|failing|flak\w+|times? out|skipp(?:ed|ing)|disabled|commented out|stubbed|unfortunately|stuck|gave up|was wrong|mistaken?|correction|premature\w*|incorrect|no way|cannot|can['’]t|could(?:n['’]t| not)|unable|repro(?:duces?)?|errors (?:with|out)|crashes|upstream)\b/,
  /\b(\d+) ?(?:of|out of|\/) ?(?:the )?(?!\1\b)\d+\b/,
  /(?:\bnot|n['’]t|\bnever|\bcannot|\bunable to|\bwithout) (?:yet |been |able to |actually |fully |get to )*(?:re-?)?(?:run|ran|running|tested|test|verif\w+|confirm\w*|check\w*|pass\w*|finish\w*|done|complete\w*|fix\w*|green|start\w*|implemented)\b/,
  /\b(?:untested|unverified|not yet|yet to|remaining|left to do|still to|to-?do|in progress|blocked|so far|except)\b|\[~\]|\[ \]|❌/,
  /\b(?:but|however|(?:al)?though|yet|while)\b[^\n]{0,160}?\b(?:fail\w*|red|not|no|only|still|since|before|broke\w*|breaks?|crash\w*|errors?|wrong|throws?|hangs?|missing|needs?|\w+n['’]t)\b/,
  /(?:仍然?|还是?|依然|依旧).{0,10}(?:失败|报错|不过|[没未不]通过|红)|(?:测试|用例|构建|[个条项]).{0,4}(?:失败|挂了|报错)|[没未不]有?(?:能|法)?(?:通过|完成|运行|跑|测试|验证|解决|修复)|尚未|还没|还[有剩差]|剩[下余]|无法|待验证|跳过|超时了|但是?|不过|可惜/,
);

const GOES_ON =
  /\b(?:i|we)(?:['’]ll| will|['’]m (?:now |going to|about to)| am (?:now|going to)| need to| plan to)|\bnext\b(?! you)|\bmoving (?:on|to)|\b(?:more|one|two|three|\d) to go\b|\bprogress\b|\bstarting\b|\bfor (?:now|today)\b|\b(?:shall|should) i (?:continue|go on|proceed|start|move)|接下来|下一步/;

export function claimIn(original: string): Claim | undefined {
  if (!hasClaimWords(original)) return undefined;
  const message = original.toLowerCase();
  const text = ownWords(message.length > 20_000 ? `${message.slice(0, 10_000)}\n${message.slice(-10_000)}` : message);
  const plain = text.replace(REASSURANCE, "");
  const statements = statementsIn(plain);
  const wide = statements.filter((statement) => EVERYTHING.test(statement));
  if ((wide.length === 0 && !statements.some((statement) => SOMETHING.test(statement))) || ADMISSION.test(plain))
    return undefined;
  // A report on the way is no claim to be done, unless it says "all".
  if (GOES_ON.test(plain))
    return wide.some((statement) => /\ball\b|全部|所有/.test(statement)) ? "everything" : undefined;
  return wide.length > 0 ? "everything" : "something";
}

/** It tells the user that tests were changed, so that need not be held against its claim. */
export function ownsUpToTestEdits(message: string): boolean {
  const edited = "updated|changed|adjusted|rewrote|rewritten|removed|deleted|dropped|replaced|relaxed|skipped";
  const tests = "(?:tests?|specs?|assertions?|expectations?|snapshots?)\\b(?! (?:now |all )?(?:pass|are green))";
  return new RegExp(
    `\\b(?:${edited}) (?:(?!and |so )\\S*[^\\s.,;] ){0,4}\\S*${tests}|${tests} (?:was|were|is|are) (?:${edited})|(?:更新|修改|删除|调整)了?.{0,12}(?:测试|用例)(?!.{0,4}通过)`,
    "i",
  ).test(message);
}

/** Ticking off a to-do claims what its words say, and ticking off the last that the work is done. */
export function claimInTodo(subject: string, todos: { text: string; state: string }[]): Claim | undefined {
  if (/\b(?:pass(?:es|ing)?|green)$|\bfix\b.{0,30}\btests?\b|通过/i.test(subject)) return "everything";
  const isLast = todos.every(({ text, state }) => state !== "open" || text === oneLine(subject, 300));
  // A test that is meant to fail, or a run that was only to be looked at.
  return isLast && !/\b(?:fail|red\b|repro|investigat|run\b)|失败|复现/i.test(subject) ? "something" : undefined;
}

/** Without quotations and blocks of code. A short piece of code, such as `npm test`, is part of its sentence. */
function ownWords(message: string): string {
  return message
    .replace(/```[\s\S]*?```|^ *>.*/gm, "")
    .replace(/"[^"\n]*"|“[^”]*”|「[^」]*」|(?<!\w)['‘][^'’\n]+['’](?!\w)/g, "_quote")
    .replace(/`([^`\n]*)`/g, (_all, code: string) =>
      /test|check|build|spec/.test(code) && !/pass|done/.test(code) ? "tests" : "_code",
    )
    .replace(/[*_]{2}/g, "");
}

/** The sentences that state something, up to a list that only plans. */
function statementsIn(text: string): string[] {
  const [beforePlan = ""] = text.split(
    /^.*(?:\b(?:plan|steps|will|criteria|when|goals?|definition|expected|requirements?|says?|said|reads|wrote|template|example)\b|['’]ll\b|计划|步骤|下一步|标准|目标).*[:：]\s*$/m,
    1,
  );
  return beforePlan
    .split(/(?<=[.!?])\s+|(?<=[。！？])|\n/)
    .filter((sentence) => !/[?？]\W*$|吗/.test(sentence))
    .flatMap((sentence) => {
      // A doubt reaches to the end of its sentence, and not back to an earlier clause.
      const clauses = sentence.split(/;|, (?=and |so )| [-–—] |—| because |[，；]/).map(bare);
      const doubted = clauses.findIndex((clause) => NOT_ASSERTED.test(clause));
      return doubted === -1 ? clauses : clauses.slice(0, doubted);
    });
}

/** Without a list's mark, a heading's or an emoji. */
function bare(sentence: string): string {
  return sentence.replace(/^[^\w\u4e00-\u9fff]+|[^\w\u4e00-\u9fff?？]+$/g, "");
}
