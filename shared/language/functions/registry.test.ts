import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseJsonText } from "../../json.ts";
import { compileExpression, conditionReferences, evaluateCondition, rewriteCondition } from "../condition.ts";
import { FUNCTIONS } from "./registry.ts";
import { signatureOf } from "./signature.ts";

const values = {
  name: "  ada o'NEIL-smith ",
  due: "31 January 2027",
  sent: "2027-03-27T11:00:00Z",
  total: "$1,234.565",
  topics: ["pricing", 7],
  rows: [{ a: 1 }],
  parcel: parseJsonText("8412630095517730451"),
  blank: " ",
  zero: 0,
  today: "a field",
  round: 2,
};
/** Half an hour before midnight in UTC, on the eve of Europe's summer time. */
const scope = { values, now: Date.parse("2027-03-27T23:30:00.250Z") };

test.each([
  ["today()", "2027-03-27"],
  ['today("Europe/Berlin")', "2027-03-28"],
  ["now()", "2027-03-27T23:30:00Z"],
  ['now("Asia/Kathmandu")', "2027-03-28T05:15:00+05:45"],
  ['add(due, 1, "month")', "2027-02-28"],
  ['add(due, 13, "months")', "2028-02-29"],
  ['add("2028-02-29", -1, "years")', "2027-02-28"],
  ['add("March 2027", 1.5, "years")', "2028-09"],
  ['add(due, 2, "weeks")', "2027-02-14"],
  ['add(due, 1.5, "hours")', "2027-01-31T01:30:00"],
  ['add(in_zone(sent, "Europe/Berlin"), 1, "days")', "2027-03-28T12:00:00+02:00"],
  ['add(in_zone(sent, "Europe/Berlin"), 24, "hours")', "2027-03-28T13:00:00+02:00"],
  ['add(add(today("Europe/Berlin"), 1, "days"), 9, "hours")', "2027-03-29T09:00:00+02:00"],
  ['in_zone("2027-03-28 02:30", "Europe/Berlin")', "2027-03-28T03:30:00+02:00"],
  ['in_zone("2027-10-31 02:30", "Europe/Berlin")', "2027-10-31T02:30:00+02:00"],
  ['in_zone(sent, "America/St_Johns")', "2027-03-27T08:30:00-02:30"],
  ['in_zone(due, "Pacific/Honolulu")', "2027-01-31"],
  ['difference(due, today(), "days")', 55],
  ['difference(now(), due, "weeks")', -7],
  ['difference(due, "2027-02-28", "months")', 1],
  ['difference(due, "2027-02-27", "months")', 0],
  ['difference("2000-03-28", today(), "years")', 26],
  ['difference(sent, "2027-03-28T12:00+02:00", "hours")', 23],
  ['difference(sent, "2027-03-28T12:00+02:00", "days")', 0],
  ['difference(in_zone(sent, "Europe/Berlin"), "2027-03-28T12:00+02:00", "days")', 1],
  ['difference(today("Europe/Berlin"), "2027-03-29", "hours")', 23],
  ['format_date(due, "dddd, D MMMM YYYY")', "Sunday, 31 January 2027"],
  ['format_date(sent, "ddd D MMM YY [at] h:mm a Z")', "Sat 27 Mar 27 at 11:00 am +00:00"],
  ['format_date(sent, "D. MMMM", "de")', "27. März"],
  ['format_date(sent, "D MMMM", "pl")', "27 marca"],
  ["capitalize(trim(name))", "Ada O'neil-Smith"],
  ['upper(lower("Straße"))', "STRASSE"],
  ['split(" a, b,,c ", ",")', ["a", "b", "", "c"]],
  ['split(blank, ",").length', 0],
  ['split("ada@example.com", "@")[1]', "example.com"],
  ['join(topics, " & ")', "pricing & 7"],
  ['replace("a.b.c", ".", "$&")', "a$&b$&c"],
  ['contains(topics, "7") && contains(parcel, 4126) && !contains(topics, "pric") && !contains(name, gone)', true],
  ["round(total, 2)", 1234.57],
  ["round(1.005, round)", 1.01],
  ["round(-2.5)", -3],
  ["round(-0.4)", 0],
  ["round(parcel, -1)", parseJsonText("8412630095517730450")],
  ['format_number(-total, "$#,##0.00")', "-$1,234.57"],
  ['format_number(total, "#,##0.0# €", "de")', "1.234,57 €"],
  ['format_number(parcel, "#,##0")', "8,412,630,095,517,730,451"],
  ['format_number(0.075, "0.#%")', "7.5%"],
  ['format_number(42, "INV-00000")', "INV-00042"],
  ['format_number(-0.001, "0.00")', "0.00"],
  ['default(blank, "none")', "none"],
  ['default(zero, add(name, 1, "days"))', 0],
  ['default(1 / zero, format_date(gone, "D"))', undefined],
  ['add(due, gone, "days")', undefined],
  ["today", "a field"],
])("%s is %j", (source, expected) => {
  expect(compileExpression(source)(scope)).toEqual(expected);
});

test.each([
  ['add(name, 1, "days")', "name: expected a date"],
  ['add(due, 0.5, "days")', "whole days"],
  ['add(due, 9000, "years")', "years 1 to 9999"],
  ['add("2027-03", 1, "days")', "has no day"],
  ["today(blank)", "blank: expected a time zone"],
  ['format_date(due, "Z")', "in no time zone"],
  ["round(today)", 'today: expected a number, got "a field"'],
  ["upper(topics)", "expected text, got a list"],
  ['join(rows, ",")', "{{#each}}"],
  ["upper(name) < today()", "name: expected a date"],
  [`${"replace(".repeat(9)}"a"${', "a", "aaaaaaaaaa")'.repeat(9)}`, "20,000,000 characters"],
])("%s cannot be worked out, and says why", (source, cause) => {
  expect(evaluateCondition(source, scope).issues?.[0]?.message).toContain(cause);
});

test.each([
  ["uper(name)", "Did you mean `upper`?"],
  ["add(due, 3)", "`add(date, amount, unit)` does not take 2 arguments"],
  ['add(due, 3, "fortnights")', "one of days, weeks"],
  ['add("soon", 3, "days")', "expected a date"],
  ['today("new york")', '"America/New_York"'],
  ['today("BST")', "expected a time zone"],
  ['format_date(due, "yyyy")', '"yyyy" is not a part of a date'],
  ['format_date(due, "YYYY-mm-DD")', "Write MM for the month"],
  ['format_date(due, "hh:mm")', "Write HH"],
  ['format_date(due, "D", "Europe/Berlin")', "use in_zone"],
  ['format_number(total, "#.##0,00")', "not a format for numbers"],
  ['format_number(total, "0,00")', "not a format for numbers"],
  ["round(total, 0.5)", "whole number"],
  ['split(name, "")', "a separator"],
  ['contains(name, ")"', "A ( is still open"],
  ["today().year", "has no `year`"],
])("%s is refused before a run", (source, advice) => {
  expect(conditionReferences(source).issues?.[0]?.message).toContain(advice);
});

test("a rename changes a name, and not the function that is spelled the same", () => {
  expect(rewriteCondition("round(round, round) > round", () => ["places"])).toBe("round(places, places) > places");
});

test("the manual has a row for each function, with an example that can be read", () => {
  const manual = readFileSync("docs/expressions.md", "utf8");
  for (const each of FUNCTIONS.values()) {
    expect(manual).toContain(`| \`${signatureOf(each)}\` | ${each.description} | \`${each.example}\` |`);
    expect(conditionReferences(each.example).ok).toBe(true);
  }
});
