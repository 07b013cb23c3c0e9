// What a user or an agent said, going by its words, in English and Chinese. This picks a goal and passes over greetings.
// It never decides whether a turn is a constraint, since no list knows every way to put one.
import { oneLine } from "../../system/text.ts";

/** Of a pasted log, only the words around it are the user's own. */
const READ_CHARACTERS = 4000;
const LONGEST_SENTENCE = 400;

const CHAT_WORDS =
  "hi|hello|hey|yo|there|good|morning|afternoon|evening|claude|codex|gemini|copilot|how are you|are you|ready|today|thanks?|you|" +
  "thx|ok|okay|yes|yeah|yep|no|sure|great|nice|cool|perfect|fine|please|now|and|then|so|lgtm|looks|sounds|do it|go|ahead|on|" +
  "next|one|step|again|try|retry|keep going|carry|continue|proceed|resume|take over|pick up|where \\w+ left off|from|the|this|" +
  "that|it|with|work|working|task|let's|save|a|checkpoint|hand ?off|progress|保存|检查点|交接|下次再做|你好|您好|嗨|在吗|好的?|可以|行|嗯|是的|谢谢|请|继续|接手|恢复|吧|工作|任务";
const CHAT_WORD = new RegExp(`(?<![a-z])(?:${CHAT_WORDS})(?![a-z])|[\\s!-/:-@，。！？~]+`, "g");
const TAKES_OVER = /\b(?:resume|continue|carry on|take over|pick up|keep going|go on)\b|继续|接手|恢复/;
const ASKS_FOR_CHANGE =
  /\b(?:add|fix|implement|build|create|make|write|refactor|rename|remove|delete|update|change|migrate|port|convert|replace|upgrade|support|move|extract|rewrite|improve|optimi[sz]e|speed up|set up|clean up|finish|handle|split|get .{1,40} (?:pass|work)\w*|i need|we need|i want)\b|添加|增加|加上|加一|实现|修复|修改|修一|重构|写|删除|迁移|升级|支持|改成|改为|优化|创建|完成/;
const ASKS_FOR_WORDS =
  /^(?:\w+[,!.] )?(?:what|why|how|where|which|who|when|is|are|does|did|explain|describe|summari[sz]e|tell me|show me)\b|^.{0,20}(?:什么|为什么|怎么|解释)/;
const CHANGES_SUBJECT =
  /\b(?:(?:new|next|different|another|unrelated|separate) (?:task|topic|thing)|forget (?:that|it|about)|never ?mind|scrap that|change of plans?)\b|新任务|换个|另一个任务|算了/;

const CONSTRAINT =
  /\b(?:do not|don['’]?t|never|must(?:n['’]t)?|always|avoid|should(?:n['’]t| not| stay| remain)|(?:can|may) ?not (?:use|change|touch|add)|without \w+ing|no (?:new|extra|more|external|other|third|changes?|breaking)|only (?:use|touch|change|edit|modify)|use only|use .{1,40}(?:\bnot|instead of|rather than|only)|keep(?! going)|stick (?:to|with)|stay(?:s)?|leave .{1,60}(?:alone|untouched|unchanged|as (?:it )?is)|(?:has|have|needs?) to (?:stay|remain|be|work)|off[- ]limits|not allowed|make sure|constraint|from now on|under no|at most|hands off|(?:each|every) .{1,60} (?:needs|should|has to)|(?<!\b(?:i|we) )(?:wants?|needs?|requires?) (?:each|every))\b|(?:^|[:;.!\n] ?)no (?!such|rush|need|idea|luck|output|errors?)[a-z][a-z -]{2,40}?(?: (?:in|anywhere|allowed)|,? please)\b|不要|别[动改用碰删加把再]|不能|不许|不准|不得|禁止|必须|务必|只能|只用|保持|一定要|千万/;
const GAVE_UP =
  /\b(?:(?:did(?: not|n['’]t)|does(?: not|n['’]t)|won['’]t|will not) (?:work|help)|dead end|tried .{3,150}\bbut\b|(?:approach|attempt) (?:failed|fails|breaks)|revert(?:ed|ing) (?:it|that|this|the))|行不通|没有效果|不起作用|试了.{2,60}但/;

/** A greeting, thanks, "yes" or "continue": nothing that a successor needs. */
export function isChat(turn: string): boolean {
  return turn.length < 80 && turn.toLowerCase().replace(CHAT_WORD, "") === "";
}

/** It asks for nothing but to go on with earlier work. */
export function takesOver(turn: string): boolean {
  return isChat(turn) && says(TAKES_OVER, turn);
}

export function asksForChange(turn: string): boolean {
  if (!says(ASKS_FOR_CHANGE, turn)) return false;
  return sentencesOf(turn).some(
    (sentence) =>
      !says(ASKS_FOR_WORDS, sentence) && says(ASKS_FOR_CHANGE, sentence.toLowerCase().split(CONSTRAINT, 1)[0] ?? ""),
  );
}

export function changesSubject(turn: string): boolean {
  return says(CHANGES_SUBJECT, turn.slice(0, 120));
}

export function asksForWords(turn: string): boolean {
  return says(ASKS_FOR_WORDS, turn) && /[?？]$/.test(turn) && !soundsLikeRule(turn);
}

export function soundsLikeRule(turn: string): boolean {
  return says(CONSTRAINT, turn);
}

/** The sentences in which an agent says that something it tried was no good. */
export function deadEndsIn(reply: string): string[] {
  if (!says(GAVE_UP, reply)) return [];
  return sentencesOf(reply).flatMap((sentence, index, all) => {
    if (!says(GAVE_UP, sentence)) return [];
    // "That did not work" means nothing without the sentence before it.
    return /^(?:that|this|it)\b/i.test(sentence) ? all.slice(Math.max(0, index - 1), index + 1).join(" ") : sentence;
  });
}

/** Ignoring case in the patterns themselves makes them several times slower to compile, at every `resume`. */
function says(pattern: RegExp, text: string): boolean {
  return pattern.test(text.toLowerCase());
}

function sentencesOf(text: string): string[] {
  const half = READ_CHARACTERS / 2;
  const prose = text.replace(/```.*?```/gs, "\n");
  return (prose.length > READ_CHARACTERS ? `${prose.slice(0, half)}\n${prose.slice(-half)}` : prose)
    .split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs)\.)\s+|(?<=[。！？])|\n/)
    .map((sentence) => oneLine(sentence.replace(/^\s*(?:[-*]|\d+[.)])\s+/, ""), LONGEST_SENTENCE))
    .filter(Boolean);
}
