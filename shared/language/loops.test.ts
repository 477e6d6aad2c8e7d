import { expect, test } from "vitest";
import { fillingsIn, RequestTemplate } from "../skills/request-template.ts";
import { compileTemplate, percentEncode, renderTemplate, renderValue, soleReference } from "./template.ts";
import { rewriteTemplate, templateReferences } from "./template-names.ts";

const orders = [
  { id: "A&1", "Net Total": 10.005, lines: [{ sku: "x" }, { sku: "y" }] },
  { id: 'B"2', "Net Total": 3, lines: [] },
];
const values = { orders, tags: "a, b", one: ["a&b/c"], none: [], n: 2, this: { name: "field" }, "a-b": "dash" };
const scope = { values, textOf: (name: string) => (name === "orders" ? "as CSV" : undefined) };

test.each([
  ["{{#each orders}}{{@number}}. {{this.id}}{{#unless @last}}; {{/unless}}{{/each}}", '1. A&1; 2. B"2'],
  ["{{#each orders}}{{round(this.[Net Total] * n, 2)}} {{/each}}", "20.01 6 "],
  [
    "{{#each orders as |o|}}{{#each o.lines}}{{o.id}}{{this.sku}}{{@index}} {{else}}{{this.id}}{{/each}}{{/each}}",
    'A&1x0 A&1y1 B"2',
  ],
  ['{{#each split(tags, ",")}}{{#if !@first}}+{{/if}}{{upper(this)}}{{/each}}', "A+B"],
  ["{{#each none}}x{{else if n > 1}}many{{/each}}{{#each gone}}x{{else}}!{{/each}}", "many!"],
  ['{{default(orders, "none")}} {{default(none, "}}")}} [{{n / 0}}]', "as CSV }} []"],
  ["{{this.name}} {{a-b}} {{#each one}}{{[this].name}}{{/each}}", "field dash field"],
])("%s gives %j", (source, text) => {
  expect(renderTemplate(source, scope)).toBe(text);
});

test.each([
  ["{{#each orders}}x", "needs its {{/each}}"],
  ["{{#each orders}}{{#if n}}{{/each}}", "{{/if}} must come before {{/each}}"],
  ["{{#each upper(tags)}}{{/each}}", "needs a list"],
  ["{{#each orders as |a b|}}{{/each}}", "one name"],
  ["{{#each orders}}{{@key}}{{/each}}", "@index"],
  ["{{#each none}}{{else}}{{@index}}{{/each}}", "inside an {{#each}}"],
  ['{{#each split(tags, ",")}}{{this.id}}{{/each}}', "plain text"],
  ["{{uper(tags)}}", "In {{uper(tags)}}: There is no function"],
])("%s is refused with advice", (source, advice) => {
  expect(templateReferences(source).issues?.[0]?.message).toContain(advice);
});

const many = Array.from({ length: 2000 }, (_, index) => String(index));

test.each([
  ["{{#each tags}}{{/each}}", '{{#each tags}} cannot be filled in. tags: expected a list, got "a, b".'],
  ["{{#each orders}}{{round(this.id)}}{{/each}}", 'this.id: expected a number, got "A&1"'],
  ["{{#each many}}{{#each many}}{{/each}}{{/each}}", "1,000,000 steps"],
  ["{{#each many}}{{#if contains(long, this)}}{{/if}}{{/each}}", "1,000,000 steps"],
  ["{{#each many}}{{long}}{{/each}}", "20,000,000 characters"],
])("%s fails its stage", (source, cause) => {
  expect(() => renderTemplate(source, { values: { ...values, many, long: "x".repeat(200_000) } })).toThrow(
    expect.objectContaining({ code: "condition_error", message: expect.stringContaining(cause) }),
  );
});

test("the rows of a table share one limit, which a short loop in each never reaches", () => {
  const fill = (list: string[], rows: number): void => {
    const template = compileTemplate("{{#each list}}{{/each}}");
    for (let row = 0; row < rows; row++) template({ values: { list } });
  };
  expect(() => fill(many.slice(0, 900), 2000)).not.toThrow();
  expect(() => fill(many, 2000)).toThrow("steps");
});

test("a lone call keeps its type, and is no reference", () => {
  const json = { n: "{{round(n / 3, 1)}}", list: '{{split(tags, ",")}}', gone: "{{round(gone)}}", nan: "{{n + gone}}" };
  expect(renderValue(json, scope)).toStrictEqual({ n: 0.7, list: ["a", "b"] });
  expect(soleReference("{{trim(tags)}}")).toBeUndefined();
});

test("values of loops and calls are escaped, also where a loop has one item", () => {
  const request = (source: string): RequestTemplate => new RequestTemplate(source, fillingsIn(scope));
  const url = "https://example.com/?{{#each orders}}id={{lower(this.id)}}&{{/each}}";
  expect(request(url).asAddress()).toBe("https://example.com/?id=a%261&id=b%222&");
  expect(renderTemplate(url, scope, { encode: percentEncode })).toBe(request(url).asAddress());
  const json = '[{{#each orders}}{"id": "{{this.id}}", "n": {{@number}}}{{#unless @last}},{{/unless}}{{/each}}]';
  expect(JSON.parse(request(json).asBody("application/json"))).toEqual([
    { id: "A&1", n: 1 },
    { id: 'B"2', n: 2 },
  ]);
  const lone = request("{{#each one}}{{this}}\n{{/each}}");
  expect([lone.asBody("application/x-ndjson"), lone.asBody("application/xml")]).toEqual(['"a&b/c"\n', "a&amp;b/c\n"]);
});

test("a rename reaches into loops, and an item's name gives way to it", () => {
  const source =
    "{{#each orders as |o|}}{{ o.id }}{{trim(this.id)}}{{n}}{{#each o.lines}}{{this.sku}}{{/each}}{{/each}}";
  const renaming = (from: string, to: string): string =>
    rewriteTemplate(source, (path) => (path.includes(from) ? path.with(path.indexOf(from), to) : undefined));
  expect(renaming("orders", "sales")).toBe(source.replace("orders", "sales"));
  expect(renaming("id", "No [1]")).toContain('{{ o.[No [1\\]] }}{{trim(this["No [1]"])}}');
  expect(renaming("lines", "items")).toContain("{{#each o.items}}{{this.sku}}");
  expect(renderTemplate(renaming("n", "o"), { values: { orders, o: 2 } })).toBe(renderTemplate(source, scope));
});
