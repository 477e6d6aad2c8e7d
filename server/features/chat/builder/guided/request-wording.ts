// What code reads from English wording, where a small model cannot be relied on to.

const ASKING = String.raw`(?:(?:please|can you|could you)\s+)*(?:build|create|make|design|develop|generate|write|set up|give|i (?:want|need|would like)|i['’]d like)(?:\s+(?:me|us|(?:you )?to (?:build|create|make)))?`;
/** With no preposition among these words, "a slogan for my app" stays a task. */
const KIND_OF_APP = String.raw`((?:(?!(?:for|of|about|on|in|to|from|with)\s)[\w-]+\s+){0,3}?)`;
const BUILDING = new RegExp(
  String.raw`(?<=^|[.!?]\s)${ASKING}\s+(?:an?|the|this)\s+(?:new\s+|simple\s+)?${KIND_OF_APP}(?:app|application(?=\s+(?:that|which)\b))(?:\s+(that|which|to|for|where|with)\s+(?:(?:can|will)\s+)?|\s*[:,.!]\s*|$)(\w*)`,
  "gi",
);

/** The work itself: "Build an App that drafts a reply" is "Draft a reply". Empty when it names no work. */
export function withoutBuilding(text: string): string {
  return text.trim().replace(BUILDING, (_, kind: string, link: string | undefined, next: string) => {
    if (!next) return capitalized(kind.trim());
    return capitalized(link === "that" || link === "which" ? asCommand(next) : next);
  });
}

function asCommand(verb: string): string {
  return verb.replace(/(?<=..)ies$/, "y").replace(/(?<=ss|sh|ch|x|o)es$|(?<=\w\w)(?<!s)s$/, "");
}

function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Neither "1,500" nor "between 3 and 5" is cut. */
function clausesOf(text: string): string[] {
  return text
    .split(/[.!?;,](?:\s+|$)(?:(?:and|then|but)\s+)*|\n+|\s+(?:and then|then|but|and(?!\s+\d))\s+/i)
    .map((clause) => clause.trim())
    .filter(Boolean);
}

export function figuresIn(text: string): string[] {
  return text.match(/\d+(?:[.,]\d+)*/g) ?? [];
}

const WORDS_AROUND_FIGURE = 8;

/** Each figure comes with the words of its clause, which say what it counts and whether it is a limit. */
export function withFigures(task: string, figures: string[], request: string): string {
  const isLost = (text: string): boolean => figuresIn(text).some((figure) => figures.includes(figure));
  const phrases = clausesOf(withoutBuilding(request))
    .filter(isLost)
    .map((clause) => {
      const words = clause.split(/\s+/);
      const start = Math.max(0, words.findIndex(isLost) - WORDS_AROUND_FIGURE);
      return words.slice(start, words.findLastIndex(isLost) + WORDS_AROUND_FIGURE).join(" ");
    });
  const asTask = (phrase: string): string => `${capitalized(phrase.replace(/^\w+/, asCommand))}.`;
  const fuller = phrases.find((phrase) => asTask(phrase).startsWith(`${task.replace(/\.$/, "")} `));
  const others = phrases.filter((phrase) => phrase !== fuller).map((phrase) => `Keep to this: ${phrase}.`);
  return [fuller ? asTask(fuller) : task, ...others].join(" ");
}

const LIST = /^\s*(?:\(([^()]+)\)|(?::|,?\s*(?:that is |which is )?(?=either |one of ))([^.;()\n]+))/i;

/** The choices that follow a field's label, as in "a tone (formal or friendly)". */
export function choicesFor(label: string, request: string): string[] | undefined {
  const said = spelledIn(request, label);
  for (const after of said ? request.split(said).slice(1) : []) {
    const [, bracketed, open] = LIST.exec(after) ?? [];
    // With no bracket to close it, a list ends with the choice after its "or".
    const choices = choicesIn(bracketed ?? open?.replace(/(\sor\s.+?)(?:,|\sand\s).*/i, "$1") ?? "");
    if (choices) return choices;
  }
  return undefined;
}

export function bracketedChoices(request: string): string[][] {
  return (request.match(/(?<=\()[^()]+(?=\))/g) ?? []).map(choicesIn).filter((choices) => choices !== undefined);
}

/** Examples, and bounds such as "100 words or less", are no choices. */
function choicesIn(list: string): string[] | undefined {
  const isOpen = /\b(?:e\.g|such as|like|for example|etc|or (?:less|fewer|more|so|not|any\w*|similar))\b/i.test(list);
  if (isOpen || !/\sor\s|^\s*one of\b/i.test(list)) return undefined;
  const choices = list
    .replace(/^\s*(?:either|one of):?\s/i, "")
    .split(/,?\s+or\s+|,/i)
    .map((choice) => capitalized(choice.trim()));
  return choices.length > 1 && choices.every((choice) => /^\S+(?: \S+){0,2}$/.test(choice)) ? choices : undefined;
}

const NEXT_COMMAND =
  /((?:[.;,!?]\s+|\n\s*|\s+(?=and\s))(?:(?:and|then|also|please)\s+)*)(?=(?:add|remove|drop|delete|rename|make|change|set|split|turn|call the)\s)/i;

/** A message, cut before each verb that begins another change. */
export function commandsIn(message: string): string[] {
  const [first = "", ...rest] = message.split(NEXT_COMMAND);
  const commands = [first];
  for (let at = 0; at < rest.length; at += 2) {
    const [before = "", joint = "", next = ""] = [commands.pop(), rest[at], rest[at + 1]];
    const isQuoted = (before.match(/["“”]/g) ?? []).length % 2 === 1;
    const isLeadIn = !/\s/.test(before.trim());
    // In "a stage that checks it and remove errors", the second verb is the stage's work.
    const goesOn =
      /^(?:how|why|what|if|when)\b|\b(?:stage|step|it|model) (?:that|which|to|should)\b/i.test(before) &&
      !/[.;!?\n]|, and/.test(joint);
    commands.push(...(isQuoted || isLeadIn || goesOn ? [before + joint + next] : [before, next]));
  }
  return commands;
}

/** Whether a command gives something another type of field, as "Make Tone a dropdown" does. */
export function isRetyping(command: string): boolean {
  return /^(?:please )?(?:make|turn|change|convert) (?!(?:me|us|an?|sure)\b)(?:(?!(?:ask|add|have|include|show|with|for|use|write|give)s? )\S+ ){1,4}an? (?:drop-?down|select|multi-?select|checkbox|text ?area|(?:text|number|date) field)\b/i.test(
    command.trim(),
  );
}

const FILLER = new Set(
  "the this that its for with from too also add make change set new field stage step app please thanks thank you hello can could should would want need".split(
    " ",
  ),
);

export function isOneClause(text: string): boolean {
  return clausesOf(text).length <= 1;
}

/** The clauses of a message of several, of which no word shows in `outcome`. Words are compared by their start. */
export function clausesMissingFrom(outcome: string, message: string): string[] {
  if (isOneClause(message)) return [];
  const shown = outcome.toLowerCase();
  return clausesOf(message).filter((clause) => {
    const words = (clause.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? []).filter((word) => !FILLER.has(word));
    return words.length > 0 && !words.some((word) => shown.includes(word.slice(0, 4)));
  });
}

/** `name` as `text` spells it, if it stands there as whole words. */
export function spelledIn(text: string, name: string): string | undefined {
  const parts = name.split(/[\s_]+/).filter(Boolean);
  if (parts.length === 0) return undefined;
  const pattern = parts.map((part) => part.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("[ _]");
  return new RegExp(`(?<![\\p{sc=Latin}\\p{N}])${pattern}(?![\\p{sc=Latin}\\p{N}])`, "iu").exec(text)?.[0];
}
