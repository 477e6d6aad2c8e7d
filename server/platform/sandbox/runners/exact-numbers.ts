// How a script holds a number that a double would change: a whole one as a BigInt, and any other as a LongDecimal.
// Both go into text with every digit, and throw where they would be rounded. This file runs in Node and in QuickJS.

const { parse, stringify } = JSON;
/** Such a number passes the engine's own reader and writer as a string that begins with this, as in shared/json.ts. */
const MARK = `exact${Math.random()}${Math.random()}:`.replaceAll(".", "");
const MARKED = new RegExp(`"${MARK}([\\d.eE+-]+)"`, "g");
const MAY_BE_LONG = /[\d.]{16}|\d[eE][+-]?\d{3}/;
/** An escape is matched by itself, since a pattern for a whole string would run out of stack on a long one. */
const TOKEN = /\\.|"|-?\d(?:[\d.]{15}|[\d.]{0,14}[eE][+-]?\d{3})[\d.eE+-]*/g;
const WHOLE = /^-?[1-9]\d*$/;

class LongDecimal {
  readonly digits: string;

  constructor(digits: string) {
    this.digits = digits;
  }

  toString(): string {
    return this.digits;
  }

  toJSON(): string {
    return MARK + this.digits;
  }

  [Symbol.toPrimitive](hint: string): string {
    if (hint === "string") return this.digits;
    throw new TypeError(
      `${this.digits} has more digits than JavaScript can calculate with. Round it with parseFloat(value), or make it text with String(value).`,
    );
  }
}

/** What stands for a BigInt in a value that is given to `writeMessage`. */
export function markBigInt(value: unknown): string | undefined {
  return typeof value === "bigint" ? MARK + value : undefined;
}

function unmark(text: string): string {
  return text?.includes(MARK) ? text.replace(MARKED, "$1") : text;
}

export function writeMessage(message: unknown): string {
  return unmark(stringify(message));
}

/** The rule of shared/json.ts. */
function isLongInteger(literal: string): boolean {
  const double = Number(literal);
  const isRound = String(double) === literal && literal.endsWith("000000");
  return WHOLE.test(literal) && !Number.isSafeInteger(double) && !isRound;
}

type Reviver = (this: unknown, key: string, value: unknown) => unknown;

function read(text: string, isExact: (literal: string) => boolean, reviver?: Reviver): ReturnType<typeof parse> {
  const rounded = (): unknown => parse(text, reviver);
  if (!MAY_BE_LONG.test(text)) return rounded();
  let isInString = false;
  const marked = text.replace(TOKEN, (token) => {
    if (token === '"') isInString = !isInString;
    return isInString || token === '"' || !isExact(token) ? token : `"${MARK}${token}"`;
  });
  if (marked.length === text.length) return rounded();
  // What is not JSON throws here, with the right position.
  parse(text);
  return parse(marked, function (this: unknown, key, member: unknown) {
    const digits = typeof member === "string" && member.startsWith(MARK) ? member.slice(MARK.length) : undefined;
    const value = digits === undefined ? member : WHOLE.test(digits) ? BigInt(digits) : new LongDecimal(digits);
    return typeof reviver === "function" ? reviver.call(this, key, value) : value;
  });
}

/** The host writes a double as JavaScript prints it, so any other spelling is that of an exact number. */
export function readMessage<Message>(line: string): Message {
  return read(line, (literal) => isLongInteger(literal) || String(Number(literal)) !== literal);
}

/** Lets a script's own `JSON.parse` and `JSON.stringify` keep a long id, as Python's do. */
export function teachJsonBigInts(): void {
  JSON.parse = (text, reviver) => read(String(text), isLongInteger, reviver);
  JSON.stringify = (value: unknown, replacer?: unknown, indent?: string | number): string => {
    try {
      return unmark(Reflect.apply(stringify, JSON, [value, replacer, indent]));
    } catch (error) {
      if (!(error instanceof TypeError && /bigint/i.test(error.message)) || Array.isArray(replacer)) throw error;
      function withMarks(this: unknown, key: string, given: unknown): unknown {
        const member: unknown = typeof replacer === "function" ? replacer.call(this, key, given) : given;
        return markBigInt(member) ?? member;
      }
      return unmark(stringify(value, withMarks, indent));
    }
  };
}
