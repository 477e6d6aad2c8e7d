import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { renderTemplate, renderValue, rewriteTemplate, templateReferences } from "./template.ts";
import { writeTemplatePath } from "./template-names.ts";

const values = { name: "Alder", count: 0, tags: ["a", "b"], none: [], item: { "Order No": 7 }, elsewhere: "Cork" };
const scope = { values };
const anyText = fc.string({ unit: "binary" });

describe("a template", () => {
  test.each([
    ["{{name}} and {{ count }}", "Alder and 0"],
    ["{{item.[Order No]}} {{tags.[1]}} {{tags.length}}", "7 b 2"],
    ["{{tags}}; {{item}}", 'a, b; {"Order No":7}'],
    ["[{{missing.deeper}}]", "[]"],
    ["\\{{name}} is {{name}}", "{{name}} is Alder"],
    ["C:\\\\{{name}}", "C:\\Alder"],
    ['{"a":{"n":{{count}}}}', '{"a":{"n":0}}'],
    ["{{{name}}}", "Alder"],
    ["{{elsewhere}}", "Cork"],
    ["a\0b\r\n{{name}}\n", "a\0b\r\nAlder\n"],
    ["{{#if count}}yes{{else}}no{{/if}} {{#if none}}yes{{else if tags}}tags{{/if}}", "no tags"],
    ["a\n  {{#if name}}\nb\n  {{/if}}\nc", "a\n  \nb\n  \nc"],
    ["{{constructor}}{{name.constructor}}{{item.__proto__}}{{tags.map}}", ""],
  ])("%j gives %j", (source, text) => {
    expect(renderTemplate(source, scope)).toBe(text);
  });

  test("inserts a value byte for byte, and never reads it as a template", () => {
    const insert = (cap: string): void => {
      expect(renderTemplate("<{{cap}}|{{cap}}>", { values: { cap } })).toBe(`<${cap}|${cap}>`);
    };
    fc.assert(fc.property(anyText, insert), { seed: 1, examples: [["$& R&D <b> {{cap}}"]] });
  });

  test("keeps the text around a name as it was typed", () => {
    const prose = anyText.filter((text) => !/[{\\]/.test(text));
    const around = (before: string, after: string): void => {
      expect(renderTemplate(`${before}{{name}}${after}`, scope)).toBe(`${before}Alder${after}`);
    };
    fc.assert(fc.property(prose, prose, around), { seed: 2 });
  });

  test("can name any column", () => {
    const name = (column: string): void => {
      const source = `{{${writeTemplatePath(["item", column])}}}`;
      expect(renderTemplate(source, { values: { item: { [column]: "cell" } } })).toBe("cell");
    };
    const examples: [string][] = [
      ["this"],
      ["2027"],
      ["a]b"],
      ["a.b"],
      ["Line\nbreak"],
      ["__proto__"],
      ["a\\"],
      ["[x]"],
    ];
    fc.assert(fc.property(fc.string({ minLength: 1 }), name), { seed: 3, examples });
  });

  test("writes a bare name as the scope says", () => {
    expect(renderTemplate("{{tags}} {{tags.[0]}}", { values, textOf: () => "as CSV" })).toBe("as CSV a");
  });

  test.each([
    "{{#with item}}x{{/with}}",
    "{{upper name}}",
    "{{> part}}",
    "{{! note }}",
    "{{~name}}",
    "{{@index}}",
    "{{../name}}",
    "{{this}}",
  ])("refuses %s and quotes it", (source) => {
    const tag = source.slice(0, source.indexOf("}}") + 2);
    expect(templateReferences(source)).toMatchObject({ issues: [{ message: expect.stringContaining(tag) }] });
  });

  test.each(["{{name", "{{#if name}}x", "{{/if}}", "{{}}", "{{#if a}}".repeat(100) + "{{/if}}".repeat(100)])(
    "refuses broken text (%#)",
    (source) => expect(templateReferences(source).ok).toBe(false),
  );

  test("renders whatever it accepts, and knows where each name stands", () => {
    const piece = fc.constantFrom(
      "{{",
      "}}",
      "{",
      "}",
      "\\",
      "a",
      "b.[c d]",
      " ",
      "\n",
      "#if ",
      "/if",
      "else",
      "{{a}}",
    );
    const check = (pieces: string[]): void => {
      const source = pieces.join("");
      if (!templateReferences(source).ok) return;
      const renamed = rewriteTemplate(source, (path) => ["moved", ...path]);
      const filled = { a: "1", b: { "c d": "2" } };
      expect(renderTemplate(renamed, { values: { moved: filled } })).toBe(renderTemplate(source, { values: filled }));
    };
    fc.assert(fc.property(fc.array(piece, { maxLength: 10 }), check), { seed: 4, numRuns: 2000 });
  });

  test("renames whole names only", () => {
    const source = "region: {{ region }} {{region_code}} \\{{region}}{{#if region}}!{{/if}}";
    expect(rewriteTemplate(source, ([head]) => (head === "region" ? ["area"] : undefined))).toBe(
      "region: {{ area }} {{region_code}} \\{{region}}{{#if area}}!{{/if}}",
    );
  });
});

describe("arguments", () => {
  test("keep the type of a lone reference, and leave out one with no value", () => {
    const json = { n: "{{count}}", text: "{{count}} ", list: ["{{tags}}", "{{gone}}"], gone: "{{gone}}", fixed: 1 };
    expect(renderValue(json, scope)).toEqual({ n: 0, text: "0 ", list: [["a", "b"], null], fixed: 1 });
  });
});
