// Going back, waiting and branching, as they are asked for in English. Code reads them, so the model's questions stay as they are.

/** A question, a removal, or words that are meant for a goal or a field. */
const NOT_A_REQUEST =
  /^(?:why|how|what|when|where|does|do(?! not)|is|will)\b.*\?|\b(?:remove|delete|drop|rename|stop|never|not|don['’]t|no longer|says?|mentions?|tells?|field|default)\b.{0,30}\b(?:wait|pause|delay|back|loop|route|branch|request)/i;

const SENDING_BACK =
  /\b(?:send|sends|sent|go|goes|hand|hands)\b(?: \S+){0,3} back\b(?! (?:to (?:me|us)|an?|the result|json)\b)|\buntil\b(?: \S+){0,4} (?:approve[sd]?|happy|satisfied)\b|\b(?:request|ask for)s? changes\b/i;

export function asksToSendBack(text: string): boolean {
  const namesPerson = /\b(?:review\w*|approv\w*|reject\w*|changes|notes?|feedback|happy|satisfied)\b/i.test(text);
  return namesPerson && SENDING_BACK.test(text) && !NOT_A_REQUEST.test(text);
}

const NUMBERS = "one two three four five six seven eight nine ten".split(" ");
const AMOUNT = String.raw`(\d+(?:\.\d+)?|an?|${NUMBERS.join("|")})`;

function amountOf(word: string): number {
  return /^\d/.test(word) ? Number(word) : Math.max(1, NUMBERS.indexOf(word.toLowerCase()) + 1);
}

export function roundsIn(text: string): number | undefined {
  const [, amount] = new RegExp(String.raw`\b${AMOUNT} (?:rounds|times|tries)\b`, "i").exec(text) ?? [];
  return amount ? amountOf(amount) : undefined;
}

const UNIT_MS = new Map([
  ["second", 1000],
  ["minute", 60_000],
  ["hour", 3_600_000],
  ["day", 86_400_000],
  ["week", 604_800_000],
]);
const SPAN = String.raw`(?<![\d,.])\b${AMOUNT}[ -](${[...UNIT_MS.keys()].join("|")})s?\b`;
const WAITING = new RegExp(
  String.raw`\b(?:wait|pause|delay)s?(?: (?:stage|step|for|of|to|by|it|only|last))* ${SPAN}|${SPAN} (?:wait|pause|delay)\b`,
  "i",
);

/** How long a wait is asked for. A limit on something else, or a length in several parts, is none. */
export function waitIn(text: string): number | undefined {
  const [, amount, unit] = WAITING.exec(text)?.filter((part) => part !== undefined) ?? [];
  const isOther =
    /\b(?:timeout|time limit|at most|up to|half|until|unless|for (?:the|an?|their) (?!\w+ (?:before|after))(?:model|answer|reply|review|approval))/i;
  if (!amount || !unit || isOther.test(text) || NOT_A_REQUEST.test(text)) return undefined;
  if ((text.match(new RegExp(SPAN, "gi")) ?? []).length > 1) return undefined;
  return Math.round(amountOf(amount) * (UNIT_MS.get(unit.toLowerCase()) ?? 0));
}

/** "If…, otherwise…" alone is as likely to be meant for a goal, so the route has to be named. */
export function asksForRoute(text: string): boolean {
  const isNamed = /^(?:then |please )?(?:route|branch)\b|\b(?:add|with)\b(?: \S+){0,3} (?:route|branch)(?:e?s)?\b/i;
  return isNamed.test(text.trim()) && /\b(?:if|when|whether)\b/i.test(text) && !NOT_A_REQUEST.test(text);
}
