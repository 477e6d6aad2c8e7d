import fc from "fast-check";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { readBlocks } from "../export/read-blocks.ts";
import { writeDocx } from "../export/write-docx.ts";
import { cell, docx, p, part, relationships, run, table } from "../testing/word-files.ts";
import { readDocx } from "./read-docx.ts";
import { readFile } from "./read-file.ts";
import { formatCount } from "./word/number-formats.ts";

async function textOf(bytes) {
  const result = await readDocx(bytes);
  return result.ok ? result.value.text : `Refused: ${result.issues[0].message}`;
}

const read = (body, parts) => textOf(docx(body, parts));
const lines = async (body, parts) => (await read(body, parts)).split("\n").filter(Boolean);
const val = (name, value) => `<w:${name} w:val="${value}"/>`;
const inRun = (xml) => `<w:r>${xml}</w:r>`;
const style = (id, content) => `<w:style w:styleId="${id}">${content}</w:style>`;
const fieldMark = (type, content = "") => inRun(`<w:fldChar w:fldCharType="${type}">${content}</w:fldChar>`);
const code = (text) => inRun(`<w:instrText>${text}</w:instrText>`);
const field = (text, result, form = "") =>
  fieldMark("begin", form) + code(text) + (result ? fieldMark("separate") + result : "") + fieldMark("end");

const level = (at, format, text, more = "") =>
  `<w:lvl w:ilvl="${at}">${val("start", 1)}${val("numFmt", format)}${val("lvlText", text)}${more}</w:lvl>`;
const abstract = (id, content) => `<w:abstractNum w:abstractNumId="${id}">${content}</w:abstractNum>`;
const num = (id, of, more = "") => `<w:num w:numId="${id}">${val("abstractNumId", of)}${more}</w:num>`;
const list = (...levels) => abstract(0, levels.join("")) + num(1, 0);
const numbered = (at = 0, id = 1) => `<w:numPr>${val("ilvl", at)}${val("numId", id)}</w:numPr>`;
const item = (text, at, id) => p(text, numbered(at, id));
const CLAUSES = list(level(0, "decimal", "%1."), level(1, "decimal", "%1.%2"), level(2, "lowerLetter", "%1.%2(%3)"));
const RESTARTED = CLAUSES + num(2, 0, `<w:lvlOverride w:ilvl="0">${val("startOverride", 1)}</w:lvlOverride>`);

/** What each paragraph shows once the Markdown is parsed again. */
function shown(markdown) {
  return readBlocks(markdown).map(
    ({ marker, spans }) =>
      (marker?.number === undefined ? "" : `${marker.number}. `) + spans.map(({ text }) => text).join(""),
  );
}

describe("numbering", () => {
  test("goes on after a table, after a paragraph and inside a cell", async () => {
    const body =
      item("Goods") +
      table(["a", "b"]) +
      item("Payment") +
      p("Text") +
      table([cell(item("Cell")), "c"]) +
      item("Notice");
    expect((await read(body, { numbering: CLAUSES })).match(/\d\. \w+/g)).toEqual([
      "1. Goods",
      "2. Payment",
      "3. Cell",
      "4. Notice",
    ]);
  });

  test("shows every level, and starts a level again under the next clause", async () => {
    const body = [0, 1, 1, 2, 2, 0, 2, 1].map((at) => item("x", at)).join("");
    expect(shown(await read(body, { numbering: CLAUSES })).join()).toBe(
      "1. x,1.1 x,1.2 x,1.2(a) x,1.2(b) x,2. x,2.1(a) x,2.2 x",
    );
  });

  test("a list that restarts right after another keeps its numbers when rendered and when exported", async () => {
    const text = await read([1, 1, 2, 2].map((id) => item("x", 0, id)).join("") + p("7. typed"), {
      numbering: RESTARTED,
    });
    const numbers = ["1. x", "2. x", "1. x", "2. x", "7. typed"];
    expect(shown(text)).toEqual(numbers);
    expect(shown(await textOf(await writeDocx(text, "a")))).toEqual(numbers);
  });

  test("two instances of one list count on from each other", async () => {
    expect(await lines(item("a") + item("b", 0, 2), { numbering: CLAUSES + num(2, 0) })).toEqual(["1. a", "2. b"]);
  });

  test("a level can be legal, and can refuse to restart", async () => {
    const numbering = list(
      level(0, "upperRoman", "Article %1"),
      level(1, "lowerLetter", "%1.%2", `<w:isLgl/>${val("lvlRestart", 0)}`),
    );
    const body = [0, 1, 0, 1].map((at) => item("x", at)).join("");
    expect(await lines(body, { numbering })).toEqual(["Article I x", "1.1 x", "Article II x", "2.2 x"]);
  });

  test("comes through styles and list styles, and numId 0 turns it off", async () => {
    const styles =
      style("Rubrik", `${val("name", "heading 1")}<w:pPr><w:numPr>${val("numId", 2)}</w:numPr></w:pPr>`) +
      style(
        "Sub",
        `${val("basedOn", "Rubrik")}<w:pPr><w:numPr>${val("numId", 2)}</w:numPr>${val("outlineLvl", 1)}</w:pPr>`,
      ) +
      style("Mine", val("basedOn", "Sub")) +
      style("Outline", `<w:pPr><w:numPr>${val("numId", 1)}</w:numPr></w:pPr>`);
    const numbering =
      list(level(0, "decimal", "%1"), level(1, "decimal", "%1.%2", val("pStyle", "Sub"))) +
      abstract(1, val("numStyleLink", "Outline")) +
      num(2, 1);
    const body =
      p("季報", val("pStyle", "Rubrik")) +
      p("Part", val("pStyle", "Mine")) +
      p("Annex", val("pStyle", "Rubrik") + numbered(0, 0));
    expect(await lines(body, { styles, numbering })).toEqual(["# 1 季報", "## 1.1 Part", "# Annex"]);
  });

  test("bullets nest, and one that is a tick or a box is kept", async () => {
    const wingdings = '<w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr>';
    const numbering = list(
      level(0, "bullet", "\uf0a7", wingdings),
      level(1, "bullet", "o"),
      level(2, "bullet", "\uf0fc", wingdings),
    );
    expect(await read([0, 1, 2, 0].map((at) => item("x", at)).join(""), { numbering })).toBe(
      "- x\n  - x\n    - ✓ x\n- x",
    );
  });

  test.each([
    ["lowerRoman", 49, "xlix"],
    ["upperLetter", 28, "BB"],
    ["ordinal", 22, "22nd"],
    ["ordinalText", 40, "Fortieth"],
    ["cardinalText", 121, "One hundred twenty-one"],
    ["decimalZero", 7, "07"],
    ["001, 002, 003, ...", 12, "012"],
    ["chineseCounting", 21, "二十一"],
    ["chineseCountingThousand", 110, "一百一十"],
    ["japaneseCounting", 111, "百十一"],
    ["decimalEnclosedCircle", 3, "③"],
    ["decimalEnclosedCircle", 21, "21"],
    ["ganada", 2, "나"],
    ["hebrew1", 15, "טו"],
    ["upperRoman", 999_999_999, "999999999"],
  ])("%s shows %i as %s", (format, count, label) => {
    expect(formatCount(count, format)).toBe(label);
  });
});

describe("a table", () => {
  const [RESTART, GO_ON] = [val("vMerge", "restart"), "<w:vMerge/>"];
  const rows = async (body) => (await lines(body)).filter((line) => !line.includes("---"));

  test("repeats a merged label, but not a merged amount", async () => {
    const body = table(
      ["Region", "Shop", "Sold"],
      [cell("North", RESTART), "Aldwick", cell("10", RESTART)],
      [cell("", GO_ON), "Corley", cell("", GO_ON)],
    );
    expect(await rows(body)).toEqual([
      "| Region | Shop | Sold |",
      "| North | Aldwick | 10 |",
      "| North | Corley | [merged with above] |",
    ]);
  });

  test("keeps each cell under its heading, whatever spans or is skipped", async () => {
    const body = table(
      ["A", "B", "C"],
      [cell("5", val("gridSpan", 2)), "c"],
      [cell("6", val("hMerge", "restart")), cell("", "<w:hMerge/>"), "c"],
      [`<w:trPr>${val("gridBefore", 2)}</w:trPr>`, "c"],
      [cell("Title", val("gridSpan", 999_999_999))],
    );
    expect((await rows(body)).slice(1)).toEqual([
      "| 5 | [merged with left] | c |",
      "| 6 | [merged with left] | c |",
      "|  |  | c |",
      "| Title |  |  |",
    ]);
  });

  test("does not make a column of two borders that just miss", async () => {
    const grid = `<w:tblGrid>${[2000, 15, 2000].map((width) => `<w:gridCol w:w="${width}"/>`).join("")}</w:tblGrid>`;
    const body = table(["Item", cell("Price", val("gridSpan", 2))], [cell("Lamp", val("gridSpan", 2)), "40"]);
    expect(await rows(body.replace("<w:tbl>", `$&${grid}`))).toEqual(["| Item | Price |", "| Lamp | 40 |"]);
  });

  test("keeps a cell's paragraphs and lines apart, and its pipes inside", async () => {
    expect(await rows(table([cell(p("Lamp") + p("Desk")), "40\n250", "a|b"]))).toEqual([
      "| Lamp<br>Desk | 40<br>250 | a\\|b |",
    ]);
  });

  test("in a cell is named there and follows below, and a lone cell is only a frame", async () => {
    const body = table([cell(table(["Order", cell(table(["a", "1"]))]))]);
    expect(await rows(body)).toEqual(["| Order | [Inner table 1, below] |", "[Inner table 1]", "| a | 1 |"]);
  });
});

describe("around the text", () => {
  const header = (name, content) => ["header", `${name}.xml`, part("hdr", content)];
  const uses = (side, type, id) => `<w:${side}Reference w:type="${type}" r:id="${id}"/>`;
  const linked = {
    a: header("a", p("Acme")),
    b: header("b", p("Annex")),
    first: header("first", p("Cover")),
    even: header("even", p("Left")),
    mark: header("mark", p(inRun('<w:pict><v:shape><v:textpath string="DRAFT"/></v:shape></w:pict>'))),
    page: ["footer", "page.xml", part("ftr", p(run("Page ") + field("PAGE", run("7"))))],
    ref: ["footer", "ref.xml", part("ftr", p(run("Ref 12, page ") + field("PAGE", run("7"))))],
  };

  test("each header that shows is given once, where its section starts", async () => {
    const opening = uses("header", "default", "a") + uses("header", "first", "first") + uses("header", "even", "even");
    const body = `${p("One", `<w:sectPr>${opening}</w:sectPr>`)}${p("Two", "<w:sectPr/>")}${p("Three")}<w:sectPr>${uses("header", "default", "b")}<w:titlePg/></w:sectPr>`;
    expect(await lines(body, { linked })).toEqual([
      "> [Page header] Acme",
      "One",
      "Two",
      "> [Page header] Annex",
      "> [Page header, first page] Cover",
      "Three",
    ]);
    expect(await read(body, { linked, settings: "<w:evenAndOddHeaders/>" })).toContain(
      "[Page header, even pages] Left",
    );
  });

  test("a watermark is kept, and a page number is not taken for a fact", async () => {
    const section = (footer) =>
      `${p("Text")}<w:sectPr>${uses("header", "default", "mark")}${uses("footer", "default", footer)}</w:sectPr>`;
    expect(await lines(section("page"), { linked })).toEqual(["> [Page header] [Watermark: DRAFT]", "Text"]);
    expect(await lines(section("ref"), { linked })).toContain("> [Page footer] Ref 12, page #");
  });

  test("notes are numbered as Word numbers them, and a comment says what it is about", async () => {
    const note = (kind, id, text, more = "") => `<w:${kind} w:id="${id}" ${more}>${p(text)}</w:${kind}>`;
    const at = (kind, id, more = "") => inRun(`<w:${kind}Reference w:id="${id}" ${more}/>${more && "<w:t>†</w:t>"}`);
    const about = `<w:commentRangeStart w:id="0"/>${run(" net")}<w:commentRangeEnd w:id="0"/>${at("comment", 0)}`;
    const body = p(
      run("100") +
        at("footnote", 9) +
        at("footnote", 5, 'w:customMarkFollows="1"') +
        at("footnote", 2) +
        at("endnote", 2) +
        about,
    );
    const parts = {
      footnotes:
        note("footnote", 2, "Later") +
        note("footnote", 9, "Sooner") +
        note("footnote", 5, "Own") +
        note("footnote", 7, "Unused"),
      endnotes: note("endnote", 2, "Last"),
      comments: note("comment", 0, "Gross?", 'w:author="Legal"'),
    };
    expect(await lines(body, parts)).toEqual([
      "100[Footnote 1][Footnote †][Footnote 2][Endnote i] net[Comment 1]",
      "> [Footnote 1] Sooner",
      "> [Footnote †] Own",
      "> [Footnote 2] Later",
      "> [Endnote i] Last",
      "> [Comment 1 by Legal on “net”] Gross?",
    ]);
  });
});

describe("a form", () => {
  const control = (properties, content) =>
    `<w:sdt><w:sdtPr>${properties}</w:sdtPr><w:sdtContent>${content}</w:sdtContent></w:sdt>`;

  test("shows its controls' values, and a prompt as no answer", async () => {
    const body =
      p(control("<w14:checkbox/>", run("☒")) + control("<w:dropDownList/>", run(" Blue "))) +
      table(["Name", control("<w:showingPlcHdr/>", cell("Your name"))]);
    expect(await lines(body)).toEqual(["☒ Blue", "| Name | [Not filled in: Your name] |", "| --- | --- |"]);
  });

  test("that a program filled in is read, though its control is still flagged as a prompt", async () => {
    const prompts = `<w:docParts><w:docPart><w:docPartPr>${val("name", "n")}</w:docPartPr><w:docPartBody>${p("Town")}</w:docPartBody></w:docPart></w:docParts>`;
    const flagged = (text) =>
      control(`<w:placeholder>${val("docPart", "n")}</w:placeholder><w:showingPlcHdr/>`, p(text));
    const linked = { g: ["glossaryDocument", "glossary/document.xml", part("glossaryDocument", prompts)] };
    expect(await lines(flagged("Town") + flagged("Corley"), { linked })).toEqual(["[Not filled in: Town]", "Corley"]);
  });

  test("shows the data that a control is bound to", async () => {
    const binding = '<w:dataBinding w:xpath="/n:order[1]/n:total[2]" w:storeItemID="{A}"/><w:text/>';
    const parts = {
      linked: { x: ["customXml", "item.xml", "<order><total>1</total><total>250</total></order>"] },
      files: {
        "word/_rels/item.xml.rels": relationships({ a: ["customXmlProps", "props.xml"] }),
        "word/props.xml": '<ds:datastoreItem ds:itemID="{a}"/>',
      },
    };
    expect(await read(p(run("Total ") + control(binding, run("0"))), parts)).toBe("Total 250");
  });

  test.each([
    ["FORMCHECKBOX", `<w:checkBox>${val("default", 0)}<w:checked/></w:checkBox>`, "", "☒"],
    ["FORMCHECKBOX", `<w:checkBox>${val("default", 1)}${val("checked", 0)}</w:checkBox>`, "", "☐"],
    [
      "FORMDROPDOWN",
      `<w:ddList>${val("result", 1)}${val("listEntry", "Red")}${val("listEntry", "Blue")}</w:ddList>`,
      "",
      "Blue",
    ],
    ["FORMTEXT", "<w:textInput/>", run("Corley"), "Corley"],
    ["FORMTEXT", "<w:textInput/>", run("\u2002".repeat(5)), "[Not filled in]"],
  ])("with a legacy %s shows its state", async (name, settings, result, text) => {
    expect(await read(p(field(name, result, `<w:ffData>${settings}</w:ffData>`)))).toBe(text);
  });
});

describe("text", () => {
  const [UP, DOWN] = [val("vertAlign", "superscript"), val("vertAlign", "subscript")];
  const math = (name, parts) =>
    `<m:${name}>${Object.entries(parts)
      .map(([key, text]) => `<m:${key}><m:r><m:t>${text}</m:t></m:r></m:${key}>`)
      .join("")}</m:${name}>`;

  test.each([
    [
      "scripts",
      run("10") + run("2", UP) + run(" H") + run("2", DOWN) + run("O 1") + run("st", UP) + run(" 2") + run("k", UP),
      "10² H₂O 1st 2^(k)",
    ],
    ["a lifted exponent", run("10") + run("3", val("position", 6)), "10³"],
    ["struck text", run("Pay") + run("$40", "<w:dstrike/>") + run("50"), "Pay ~~$40~~50"],
    ["emphasis, but not inside an amount", run("Due: ", "<w:b/>") + run("1", "<w:i/>") + run("00"), "**Due:** 100"],
    ["capitals", run("dose 5 µg", "<w:caps/>"), "DOSE 5 µG"],
    ["no hidden text", run("a") + run("secret", "<w:vanish/>") + run("b", val("vanish", 0)), "ab"],
    ["symbols", inRun('<w:sym w:font="Wingdings" w:char="F0FE"/>') + run("m", '<w:rFonts w:ascii="Symbol"/>'), "🗹μ"],
    [
      "tabs and hyphens",
      inRun("<w:t>1</w:t><w:tab/><w:noBreakHyphen/><w:t>2 co</w:t><w:softHyphen/><w:t>op</w:t>"),
      "1\t-2 coop",
    ],
    ["ruby", inRun(`<w:ruby><w:rt>${run("えき")}</w:rt><w:rubyBase>${run("駅")}</w:rubyBase></w:ruby>`), "駅(えき)"],
    [
      "a field's result",
      fieldMark("begin") +
        code("IF ") +
        field("REF a", run("1")) +
        fieldMark("separate") +
        run("Yes") +
        fieldMark("end"),
      "Yes",
    ],
    ["what follows a field that never ends", fieldMark("begin") + code("REF a") + run("Still here"), "Still here"],
    [
      "a link in a field",
      field('HYPERLINK "https://example.com/a (1)" \\l "b"', run("site")),
      "[site](https://example.com/a%20%281%29#b)",
    ],
    ["no link that runs", field('HYPERLINK "javascript:go()"', run("site")), "site"],
    [
      "an equation",
      `<m:oMath>${math("sSup", { e: "x", sup: "2" })}<m:r><m:t>=1</m:t></m:r>${math("f", { num: "a+b", den: "2" })}</m:oMath>`,
      "x²=1 ((a+b)/2)",
    ],
    ["an address whole", run("https://example.com/_a/_b"), "https://example.com/_a/_b"],
    [
      "no needless backslash",
      run("a_b@example.com [1] 2 * 3 < 7, R&D, C:\\dir ~5 Name*: ____ Date: ____"),
      "a_b@example.com [1] 2 * 3 < 7, R&D, C:\\dir ~5 Name\\*: ____ Date: ____",
    ],
  ])("shows %s", async (_, content, text) => {
    expect(await read(p(content))).toBe(text);
  });

  test("that its style hides still uses up a number, and a drop cap joins its word", async () => {
    const styles = style("Aside", "<w:rPr><w:vanish/></w:rPr>");
    const body =
      p("secret", val("pStyle", "Aside") + numbered()) + p("D", '<w:framePr w:dropCap="drop"/>') + item("ear");
    expect(await read(body, { styles, numbering: CLAUSES })).toBe("2. Dear");
  });

  test("is read with tracked changes accepted, and the uploader is told", async () => {
    const gone = `${numbered()}<w:rPr><w:del/></w:rPr>`;
    const body =
      p(`<w:del>${inRun("<w:delText>Old</w:delText>")}</w:del>`, gone) +
      p(`<w:moveFrom>${run("moved ")}</w:moveFrom>${run("Pay ")}`, gone) +
      item(`<w:ins>${run("50")}</w:ins><w:moveTo>${run(" now")}</w:moveTo>`) +
      table(["a", "b"], ["<w:trPr><w:del/></w:trPr>", "c", "d"]);
    expect((await readDocx(docx(body, { numbering: CLAUSES }))).value).toEqual({
      text: "1. Pay 50 now\n\n| a | b |\n| --- | --- |",
      notes: ["This document has tracked changes. It was read as if all were accepted."],
    });
  });

  test("stays text in any paragraph, item, heading or cell, and what is struck stays struck", async () => {
    const pieces = [
      ..."*_`~[]()<>\\|#!&-+=:^. \n",
      "a",
      "1",
      "1. ",
      "**",
      "~~",
      "```",
      "<b>",
      "&amp;",
      "](x)",
      "[x] ",
      "[a]: b",
      "---",
      "字",
      "：",
      "😀",
    ];
    const looks = ["", "", "<w:b/>", "<w:i/>", "<w:b/><w:i/>", "<w:strike/>", "link"];
    const span = fc.tuple(
      fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 }).map((each) => each.join("")),
      fc.constantFrom(...looks),
    );
    const places = [p, item, (content) => p(content, val("outlineLvl", 0)), (content) => table([cell(p(content)), ""])];
    const parts = { numbering: list(level(0, "bullet", "•")), linked: { l: ["hyperlink", "https://example.com"] } };
    const bare = (spans) => spans.join("").replace(/\s/g, "");
    await fc.assert(
      fc.asyncProperty(
        fc.array(span, { minLength: 1, maxLength: 5 }),
        fc.constantFrom(...places),
        async (spans, place) => {
          const runs = spans.map(([text, look]) =>
            look === "link" ? `<w:hyperlink r:id="l">${run(text)}</w:hyperlink>` : run(text, look),
          );
          const markdown = await read(place(runs.join("")) + p("end"), parts);
          const found = readBlocks(markdown).flatMap(({ marker, spans, rows }) => [
            { text: marker?.kind === "number" ? `${marker.number}.` : "" },
            ...(spans ?? rows?.flat().flatMap((each) => each.spans) ?? []),
          ]);
          const numbersAlike = (text) => text.replaceAll(")", ".");
          expect(numbersAlike(bare(found.map(({ text }) => text))), markdown).toBe(
            numbersAlike(`${bare(spans.map(([text]) => text))}end`),
          );
          expect(bare(found.map(({ text, strike }) => (strike ? text : ""))), markdown).toBe(
            bare(spans.map(([text, look]) => (look.includes("strike") ? text : ""))),
          );
        },
      ),
      { seed: 1, numRuns: 200 },
    );
  });
});

describe("a drawing", () => {
  const drawing = (content, about = "") =>
    inRun(`<w:drawing><wp:inline><wp:docPr ${about}/>${content}</wp:inline></w:drawing>`);

  test("gives a text box once, and marks a picture where it stood", async () => {
    const box = `<w:txbxContent>${p("Boxed")}</w:txbxContent>`;
    const twice = `<mc:AlternateContent><mc:Choice Requires="wps"><w:drawing>${box}</w:drawing></mc:Choice><mc:Fallback><w:pict>${box}</w:pict></mc:Fallback></mc:AlternateContent>`;
    const body = p(run("See ") + inRun(twice) + drawing("<pic:pic/>", 'descr="A lamp"') + drawing(box, 'hidden="1"'));
    expect(await lines(body)).toEqual(["See [Picture: A lamp]", "Boxed"]);
  });

  test("gives a chart's values in their format, and SmartArt as a list", async () => {
    const points = (...values) => values.map((value, at) => `<c:pt idx="${at}"><c:v>${value}</c:v></c:pt>`).join("");
    const said = (text) => `<a:p><a:r><a:t>${text}</a:t></a:r></a:p>`;
    const series = `<c:ser><c:tx>${points("Share")}</c:tx><c:cat>${points("North", "South")}</c:cat><c:val><c:formatCode>0%</c:formatCode>${points(0.25, 0.75)}</c:val></c:ser>`;
    const chart = `<c:chartSpace><c:chart><c:title><c:tx>${said("Sales")}</c:tx></c:title><c:plotArea><c:pieChart>${series}</c:pieChart></c:plotArea></c:chart></c:chartSpace>`;
    const nodes = ["Shop", "Office", "Depot"].map((name) => `<d:pt modelId="${name}"><d:t>${said(name)}</d:t></d:pt>`);
    const links = '<d:cxn srcId="Office" destId="Shop" srcOrd="1"/><d:cxn srcId="Office" destId="Depot" srcOrd="0"/>';
    const diagram = `<d:dataModel><d:ptLst>${nodes.join("")}</d:ptLst><d:cxnLst>${links}</d:cxnLst></d:dataModel>`;
    const linked = { c: ["chart", "chart.xml", chart], d: ["diagramData", "data.xml", diagram] };
    expect(await lines(p(drawing('<c:chart r:id="c"/>') + drawing('<d:relIds r:dm="d"/>')), { linked })).toEqual([
      "[Chart: Sales]",
      "|  | Share |",
      "| --- | --- |",
      "| North | 25% |",
      "| South | 75% |",
      "[Diagram]",
      "- Office",
      "  - Depot",
      "  - Shop",
    ]);
  });
});

describe("a file", () => {
  test("is read in the strict dialect, and with its main part under another name", async () => {
    const parts = Object.entries(unzipSync(docx(item("Goods"), { main: "Main.xml", numbering: CLAUSES })));
    const strict = (bytes) =>
      strToU8(strFromU8(bytes).replace(/schemas.openxmlformats.org\/(\w+)\/2006/g, "purl.oclc.org/ooxml/$1"));
    const bytes = zipSync(Object.fromEntries(parts.map(([name, xml]) => [name, strict(xml)])));
    expect((await readFile({ bytes, type: { format: "markdown" }, reading: {} })).content.text).toBe("1. Goods");
  });

  test("shows the HTML that it holds, alone or in a web archive", async () => {
    const html =
      '<ol start="3"><li><p>Pay <s>40</s></p></li></ol><table><tr><td rowspan="2">North<td>10<tr><td>20</table>';
    for (const [name, content] of [
      ["a.html", html],
      ["a.mht", `Content-Type: text/html\r\n\r\n${html}`],
    ]) {
      expect(await lines('<w:altChunk r:id="a"/>', { linked: { a: ["aFChunk", name, content] } })).toEqual([
        "3. Pay ~~40~~",
        "| North | 10 |",
        "| --- | --- |",
        "| North | 20 |",
      ]);
    }
  });

  test("that Stagecraft exported reads back as it was written", async () => {
    const markdown = [
      "# Report",
      "**臺灣：**駅で *soon* ~~late~~ [site](https://example.com/a)  \nNext line",
      "3. Three\n   - Inner\n4. Four",
      "   More of four",
      "| **Item** | **Price** |\n| --- | --- |\n| Lamp<br>Desk | 4\\|5 |",
    ].join("\n\n");
    expect(await textOf(await writeDocx(markdown, "a"))).toBe(markdown);
  });

  const link = { l: ["hyperlink", `https://example.com/${"a".repeat(100_000)}`] };
  test.each([
    ["no text", p(""), {}, "has no text"],
    ["only a picture", p(inRun("<w:drawing><pic:pic/></w:drawing>")), {}, "Save it as a PDF"],
    [
      "a part that only Word converts",
      '<w:altChunk r:id="a"/>',
      { linked: { a: ["aFChunk", "a.rtf", "{\\rtf1}"] } },
      "save it again",
    ],
    ["endless nesting", "<w:tbl><w:tr><w:tc>".repeat(50_000), {}, "too deeply"],
    ["too many columns", table(Array(300).fill("a")), {}, "over 256 columns"],
    [
      "one long address used over and over",
      p(`<w:hyperlink r:id="l">${run("a")}</w:hyperlink>`).repeat(1000),
      { linked: link },
      "too often",
    ],
  ])("with %s is refused with the cause", async (_, body, parts, cause) => {
    expect(await read(body, parts)).toMatch(new RegExp(`^Refused: .*${cause}`));
  });
});

describe("text in the colour of its ground", () => {
  const WHITE = val("color", "FFFFFF");
  const shade = (fill) => `<w:shd w:val="clear" w:fill="${fill}"/>`;
  const line = (format = WHITE, properties = "") => p(run("Pay") + run("secret", format) + run("40"), properties);
  const inTable = (properties, cellProperties = "") =>
    `<w:tbl><w:tblPr>${properties}</w:tblPr><w:tr>${cell(line(), cellProperties)}</w:tr></w:tbl>`;
  const floating = (behind) => p(inRun(`<w:drawing><wp:anchor behindDoc="${behind}"/></w:drawing>`));
  const header = (content) => ({ linked: { h: ["header", "h.xml", part("hdr", content)] } });
  const styles = [
    style("Pale", `<w:rPr>${WHITE}</w:rPr>`),
    style("Band", `<w:pPr>${shade("1F3864")}</w:pPr>`),
    style("Grid", "<w:tblPr/>"),
    style("Dark", `<w:tblStylePr><w:tcPr>${shade("1F3864")}</w:tcPr></w:tblStylePr>`),
    style("Darker", val("basedOn", "Dark")),
  ].join("");

  test.each([
    ["white on the page", line()],
    ["all but white", line(val("color", "fefefe"))],
    ["white by its style", line(val("rStyle", "Pale"))],
    ["the theme's white", line('<w:color w:val="FFFFFF" w:themeColor="background1"/>')],
    ["white in a plain table", inTable(val("tblStyle", "Grid"), shade("auto"))],
    ["blue on blue", line(val("color", "1F3864"), val("pStyle", "Band"))],
    ["black under a black marker", line(val("color", "000000") + val("highlight", "black"))],
    ["white beside a picture in front", line() + floating(0)],
    ["white under a watermark", line(), header('<v:shape style="position:absolute"><v:textpath/></v:shape>')],
  ])("is left out when it is %s", async (_, body, parts = {}) => {
    expect(await read(body, { styles, ...parts })).toBe("Pay 40");
  });

  test.each([
    ["a shaded run", line(WHITE + shade("000000"))],
    ["a marker", line(WHITE + val("highlight", "red"))],
    ["an outline", line(`${WHITE}<w:outline/>`)],
    ["a shaded paragraph", line(WHITE, val("pStyle", "Band"))],
    ["a shaded cell", inTable("", shade("1F3864"))],
    ["a pattern", inTable("", '<w:shd w:val="solid" w:color="000000" w:fill="FFFFFF"/>')],
    ["a shaded table", inTable(shade("1F3864"))],
    ["a table's style", inTable(val("tblStyle", "Darker"))],
    ["a text box", p(inRun(`<w:pict><w:txbxContent>${line()}</w:txbxContent></w:pict>`))],
    ["a shape behind the text", line() + floating(1)],
    ["a shape in the header", line(), header(floating(0))],
    [
      "a coloured page",
      "",
      {
        files: { "word/document.xml": part("document", `<w:background w:color="000000"/><w:body>${line()}</w:body>`) },
      },
    ],
  ])("is kept where %s may show it", async (_, body, parts = {}) => {
    expect(await read(body, { styles, ...parts })).toBe("Paysecret40");
  });
});
