/** `digits` is a number as JSON writes it. `expected` completes the sentence "It must be …". */
export type TypedNumber = { digits: string } | { expected: string };

const PLAIN = /^([+-]?)(?=[.,]?\d)(\d*)(?:[.,](\d*))?(e[+-]?\d+)?$/i;
/** Groups of three, or of two before the last as in India, and then decimals after another mark. */
const GROUPED = /^([+-]?[1-9]\d{0,2}([., '’])(?:(?:\d{3}\2)*|(?:\d\d\2)*)\d{3})(?:(?!\2)[.,](\d*))?$/;
const THOUSANDS_OR_DECIMALS = /^[+-]?[1-9]\d{0,2}([.,])\d{3}$/;

/**
 * A number as a person types it: `12.5`, `12,5`, `1 234,5`, `1,234.5`. One mark before three digits may be either kind,
 * so it is read only when it is the typist's own decimal mark.
 */
export function readTypedNumber(typed: string, decimalMark?: string): TypedNumber {
  // Not NFKC, which would read 10² as 102.
  const text = typed
    .trim()
    .replace(/[！-～]/g, (wide) => wide.normalize("NFKC"))
    .replace(/\s/g, " ")
    .replace("−", "-");
  const mark = THOUSANDS_OR_DECIMALS.exec(text)?.[1];
  if (mark && mark !== decimalMark) {
    const [whole, fraction] = [text.replace(mark, ""), text.replace(mark, mark === "," ? "." : ",")];
    return { expected: `a number that reads one way only. For “${text}”, write ${whole} or ${fraction}` };
  }
  const [, groups, separator = "", decimals = ""] = (!mark && GROUPED.exec(text)) || [];
  const plain = PLAIN.exec(groups ? `${groups.replaceAll(separator, "")}.${decimals}` : text);
  if (!plain) return { expected: `a number like 12.5, which “${shortened(text)}” is not` };
  const [, sign, whole = "", fraction, exponent = ""] = plain;
  return {
    digits: `${sign === "-" ? "-" : ""}${whole.replace(/^0+/, "") || "0"}${fraction ? `.${fraction}` : ""}${exponent}`,
  };
}

function shortened(text: string): string {
  const letters = [...text.slice(0, 60)];
  return letters.length > 24 ? `${letters.slice(0, 24).join("")}…` : text;
}
