import { describe, expect, test } from "vitest";
import { learnSchema } from "../../../shared/app/learn-schema.ts";
import type { JsonObject } from "../../../shared/json.ts";
import { pageTable } from "../../../shared/kinds/tool/conversions/page-table.ts";
import { readPage } from "./read-page.ts";
import { readXml } from "./read-xml.ts";

describe("XML", () => {
  const read = (xml: string, lists: string[] = [], schema?: JsonObject) => readXml(xml, { lists, schema }).value;

  test("a named list is one with two elements, one or none", () => {
    const lists = ["a/b"];
    expect(["<a><b>1</b><b>2</b></a>", "<a><b>1</b></a>", "<a/>"].map((xml) => read(xml, lists))).toEqual(
      [["1", "2"], ["1"], []].map((b) => ({ a: { b } })),
    );
  });

  test("the elements at one path have one form", () => {
    const xml = '<r><i><t>a</t><t>b</t><p c="EUR">5</p></i><i><t>c</t><p>6</p></i></r>';
    expect(readXml(xml, { lists: [], schema: undefined })).toEqual({
      value: {
        r: {
          i: [
            { t: ["a", "b"], p: { "@c": "EUR", "#text": "5" } },
            { t: ["c"], p: { "#text": "6" } },
          ],
        },
      },
      repeated: ["r/i", "r/i/t"],
    });
  });

  test("a kept shape decides what is a list, a group and text", () => {
    const schema = learnSchema([read('<r><i>1</i><i>2</i><g>x</g><p c="EUR">5</p></r>')]);
    expect(read('<r><i>1</i><g new="1">x</g><p>5</p></r>', [], schema)).toEqual({
      r: { i: ["1"], g: "x", p: { "#text": "5" } },
    });
    expect(read("<r/>", [], schema)).toEqual({ r: { i: [] } });
    expect(() => read("<r><g/><g/></r>", [], schema)).toThrow('"r/g". Add them to the lists');
  });

  test("text is kept whole", () => {
    const xml = `\n<?xml version="1.0"?><r xmlns:d="u"><d:z>007</d:z><c><![CDATA[<b>&]]>&lt;&nbsp;&#233;</c><m>a <b>b</b> c</m><n xsi:nil="true"/><__proto__>p</__proto__></r>`;
    expect(JSON.stringify(read(xml))).toBe(
      '{"r":{"d:z":"007","c":"<b>&<\u00a0é","m":{"b":"b","#text":"a b c"},"n":null,"__proto__":"p"}}',
    );
  });

  test.each([
    ['<!DOCTYPE r [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>\n<r>&b;</r>', 'Line 2 of the XML uses "&b;"'],
    ['<!DOCTYPE r [<!ENTITY x SYSTEM "other.txt">]><r>&x;</r>', "are not expanded"],
    ["\n<r>\n<a></r>", "line 3"],
    ["<r><a>", "unclosed tag"],
    ["<!doctype html><p>Sign in", "a web page, not XML"],
    ['{"a":1}', "This is not XML"],
    [" ", "is empty"],
    ["<a>".repeat(201), "200 levels"],
  ])("%.40j is refused with its cause", (xml, message) => {
    expect(() => read(xml)).toThrow(message);
  });
});

describe("a page", () => {
  const read = (html: string, args: object) => readPage(html, pageTable.arguments.parse(args)).rows;
  const SHOP = `<UL><li class="p" data-id=1><A HREF="/a?x=1&amp;y=2">Tea<br>pot</A><i>new</i><i>red</i><script>x()</script>
    <li class="p" data-id=2><a href="https://other.example/b">Cup &amp;&nbsp;<b>sau</b>cer</a></UL><template><li class="p"></template>`;

  test("each match is a row of texts and attributes", () => {
    const columns = [
      { as: "id", attribute: "data-id" },
      { as: "name", selector: "li.p > a" },
      { as: "link", selector: "> a", attribute: "href" },
      { as: "tags", selector: "i", all: true },
    ];
    expect(read(SHOP, { selector: "li.p", columns, base_url: "https://shop.example/list" })).toEqual([
      ["1", "Tea pot", "https://shop.example/a?x=1&y=2", "new, red"],
      ["2", "Cup & saucer", "https://other.example/b", ""],
    ]);
  });

  test("a selector from a browser finds its tbody, and a column can look beside its row", () => {
    const html = "<table><tr class=a><td>1<tr class=a><td>2<tr><td><b>of 2</b></table>";
    const columns = [{ as: "n" }, { as: "more", selector: "~ tr b" }, { as: "next", selector: "+ tr b" }];
    expect(read(html, { selector: "table > tbody > tr.a", columns })).toEqual([
      ["1", "", ""],
      ["2", "of 2", "of 2"],
    ]);
  });

  test.each([
    ["li:nth-child(2)", "1"],
    ["li:nth-child(even)", "13"],
    ["li:nth-of-type(odd)", "13"],
    ["li:nth-of-type(-n + 2)", "12"],
    ["li:not(:nth-last-child(n+2))", "4"],
    ["li:nth-last-of-type(3n-2)", "14"],
  ])("%s counts as a browser does", (selector, texts) => {
    expect(read("<ul><p></p><li>1<li>2<li>3<li>4</ul>", { selector }).join("")).toBe(texts);
  });

  test("finding nothing fails, unless it is allowed", () => {
    expect(() => read(SHOP, { selector: ".gone" })).toThrow('Nothing in the page matches ".gone"');
    expect(() => read(SHOP, { selector: "li", columns: [{ as: "price", selector: ".price" }] })).toThrow(
      'No row has ".price"',
    );
    expect(read(SHOP, { selector: ".gone", allow_empty: true })).toEqual([]);
    expect(() => read("# Notes", { selector: "p", allow_empty: true })).toThrow("not a web page");
    expect(() => read("<div>".repeat(2000), { selector: "p" })).toThrow("nested deeper");
  });
});
