import { buffer } from "node:stream/consumers";
import jpeg from "jpeg-js";
import PDFDocument from "pdfkit";
import { describe, expect, test } from "vitest";
import { drawPages } from "../../pdf/draw-pages.ts";
import { appearance, at, buildPdf, picture, scan, stream } from "../../pdf/testing/build-pdf.ts";
import { markScannedPages } from "../scanned-pages.ts";
import { readPdf } from "./read-pdf.ts";

async function readBytes(bytes: Uint8Array): Promise<string> {
  const result = await readPdf(bytes);
  return result.ok ? markScannedPages(result.value.text, "as a picture") : `Refused: ${result.issues[0]?.message}`;
}
const read = (...source: Parameters<typeof buildPdf>) => readBytes(buildPdf(...source));
const hex = (text: string) => Buffer.from(text, "utf16le").swap16().toString("hex");
const widget = (name: string, y: number, keys: string) =>
  `/Subtype /Widget /T (${name}) /Rect [160 ${y - 4} 360 ${y + 14}] ${keys}`;
const lines = (x: number, texts: string[]) => texts.map((text, row) => at(x, 700 - row * 12, text));

/** A font `/M` whose codes from `A` on mean `meanings`. */
function mapped(meanings: string[]) {
  const pairs = meanings.map((text, index) => `<${(65 + index).toString(16)}> <${hex(text)}>`).join("\n");
  const map = `1 begincodespacerange <00> <ff> endcodespacerange ${meanings.length} beginbfchar\n${pairs}\nendbfchar`;
  return { objects: [stream(map)], fonts: "/M << /Type /Font /Subtype /Type1 /BaseFont /Courier /ToUnicode 3 0 R >>" };
}

function cidFont(encoding: string, ordering: string): string {
  const system = `/CIDSystemInfo << /Registry (Adobe) /Ordering (${ordering}) /Supplement 2 >>`;
  const descendant = `<< /Type /Font /Subtype /CIDFontType0 /BaseFont /Song ${system} /FontDescriptor << /Flags 6 >> >>`;
  return `/C << /Type /Font /Subtype /Type0 /BaseFont /Song /Encoding /${encoding} /DescendantFonts [${descendant}] >>`;
}

describe("a form", () => {
  const field = (keys: string, extras = {}) =>
    read([{ content: at(60, 700, "Answer:"), annotations: [widget("a", 700, keys)] }], extras);

  test.each([
    ["a value with no appearance", "/FT /Tx /V (Ines Varga)", "Answer: Ines Varga"],
    ["a value that its font lacks", `/FT /Tx /V <feff${hex("Łódź 三十")}>`, "Answer: Łódź 三十"],
    [
      "every line of a value",
      "/FT /Tx /Ff 4096 /V (12 Quay Road\\rPort Example\\rUK)",
      "Answer: 12 Quay Road\nPort Example\nUK",
    ],
    ["a value spread over a comb", "/FT /Tx /Ff 16777216 /MaxLen 6 /V (004711)", "Answer: 004711"],
    ["a ticked box", "/FT /Btn /V /Ja /AS /Ja", "Answer: [x]"],
    ["an empty box", "/FT /Btn /V /Off /AS /Off", "Answer: [ ]"],
    [
      "a choice by its shown text",
      "/FT /Ch /Ff 131072 /Opt [[(de) (Germany)] [(fr) (France)]] /V (fr)",
      "Answer: France",
    ],
    ["several choices", "/FT /Ch /Ff 2097152 /Opt [(Tea) (Milk) (Jam)] /V [(Tea) (Jam)]", "Answer: Tea, Jam"],
    ["no password", "/FT /Tx /Ff 8192 /V (abc)", "Answer: ***"],
    ["no hidden field", "/FT /Tx /F 2 /V (secret)", "Answer:"],
    ["no field that is only printed", "/FT /Tx /F 36 /V (secret)", "Answer:"],
  ])("shows %s", async (_, keys, text) => {
    expect(await field(keys)).toBe(text);
  });

  test("shows a value as it is formatted, unless the file says that its appearances are stale", async () => {
    const objects = [appearance(at(2, 4, "7.5%"))];
    expect(await field("/FT /Tx /V (0.075) /AP << /N 3 0 R >>", { objects })).toBe("Answer: 7.5%");
    expect(await field("/FT /Tx /V (9) /AP << /N 3 0 R >>", { objects, form: "/NeedAppearances true" })).toBe(
      "Answer: 9",
    );
  });

  test("has each value on its label's line, whatever order the fields are in", async () => {
    const annotations = [widget("b", 680, "/FT /Tx /V (318.40)"), widget("a", 700, "/FT /Tx /V (Ines Varga)")];
    expect(await read([{ content: at(60, 700, "Claimant") + at(60, 680, "Amount"), annotations }])).toBe(
      "| Claimant | Ines Varga |\n| Amount | 318.40 |",
    );
  });

  test("marks the chosen radio button", async () => {
    const button = (x: number, state: string) =>
      `/Subtype /Widget /Parent 3 0 R /Rect [${x} 698 ${x + 10} 708] /AS /${state}`;
    const page = {
      content: at(74, 700, "Cash") + at(174, 700, "Card"),
      annotations: [button(60, "Off"), button(160, "card")],
    };
    const objects = ["<< /FT /Btn /Ff 32768 /T (pay) /V /card /Kids [4 0 R 5 0 R] >>"];
    expect(await read([page], { objects, form: "/Fields [3 0 R]" })).toBe("( ) Cash | (x) Card");
  });

  test("is drawn with its values", async () => {
    const { pages } = await drawPages(
      buildPdf([{ content: "", annotations: [widget("a", 700, "/FT /Tx /V (Ines)")] }]),
      [1],
    );
    expect(jpeg.decode(pages[0].jpeg).data.some((shade) => shade < 100)).toBe(true);
  });

  test("that is XFA only is refused with the remedy", async () => {
    const extras = { objects: [stream("<xdp/>")], form: "/XFA 3 0 R", catalog: "/NeedsRendering true" };
    expect(await read([at(60, 700, "Please wait...")], extras)).toMatch(/^Refused: .*XFA form.*print it/);
  });
});

test("typed text stands in its place, and stamps, comments and strike-outs follow the page", async () => {
  const annotations = [
    "/Subtype /FreeText /Rect [160 696 360 714] /DA (/F 10 Tf) /Contents (14 March)",
    "/Subtype /Stamp /Rect [300 500 500 518] /AP << /N 3 0 R >>",
    "/Subtype /Text /Rect [20 20 40 40] /Contents (Ask Ines)",
    "/Subtype /StrikeOut /Rect [58 686 120 698] /QuadPoints [58 698 120 698 58 686 120 686]",
    "/Subtype /Text /F 2 /Rect [20 20 40 40] /Contents (Hidden)",
  ];
  const page = { content: at(60, 700, "Date:") + at(60, 688, "No refunds"), annotations };
  expect(await read([page], { objects: [appearance(at(2, 4, "PAID"))] })).toBe(
    "Date: 14 March\nNo refunds\n\n[Stamp: PAID]\n[Comment: Ask Ines]\n[Struck out: No refunds]",
  );
});

describe("characters", () => {
  test.each([
    ["UniGB-UCS2-H", "GB1", hex("付款期限三十天"), "付款期限三十天"],
    ["90ms-RKSJ-H", "Japan1", "93fa967b", "日本"],
    ["ETen-B5-H", "CNS1", "a4a4a4e5", "中文"],
    ["KSCms-UHC-H", "Korea1", "c7d1b1db", "한글"],
    ["UniJIS-UCS2-V", "Japan1", hex("縦書き"), "縦書き"],
  ])("are read through %s, from a font that is not embedded", async (encoding, ordering, codes, text) => {
    expect(await read([`BT /C 11 Tf 60 700 Td <${codes}> Tj ET`], { fonts: cidFont(encoding, ordering) })).toBe(text);
  });

  test("with no meaning make the page a picture", async () => {
    const content = `${at(60, 700, "Total")} BT /C 11 Tf 60 680 Td <002b0048004f004f0052> Tj ET`;
    expect(await read([content], { fonts: cidFont("Identity-H", "Identity") })).toBe("Total\n\n[Page 1 as a picture.]");
  });

  test.each([
    ["a ligature", ["o", "ﬃ", "c", "e"], "office"],
    ["a character beyond the basic plane", ["𠮷", "田"], "𠮷田"],
    ["Hebrew around a number", [..."(ח) 31.5 םולש"], "שלום 31.5 (ח)"],
    ["joined Arabic", ["ﻡ", "ﻼ", "ﺳ"], "سلام"],
    ["an Arabic ligature", ["م", "لا", "س"], "سلام"],
  ])("of %s are plain, and in logical order", async (_, meanings, text) => {
    const codes = meanings.map((_, index) => String.fromCharCode(65 + index)).join("");
    expect(await read([`BT /M 10 Tf 60 700 Td (${codes}) Tj ET`], mapped(meanings))).toBe(text);
  });

  test("of Wingdings are their symbols", async () => {
    const { objects, fonts } = mapped(["\uf0fe"]);
    const content = `BT /M 10 Tf 60 700 Td (A) Tj ET ${at(72, 700, "Agreed")}`;
    expect(await read([content], { objects, fonts: fonts.replace("Courier", "Wingdings-Regular") })).toMatch(
      /^[☑🗹] Agreed$/u,
    );
  });

  test.each([
    ["a superscript", "BT /F 10 Tf 60 700 Td (4,180) Tj /F 6 Tf 4 Ts (2) Tj /F 10 Tf 0 Ts ( due) Tj ET", "4,180² due"],
    ["a hyphen at a line's end", lines(60, ["a well-", "known firm"]).join(""), "a well-\nknown firm"],
    ["an accent drawn apart", "BT /F 10 Tf 60 700 Td [(caf) -100 (\\264) 433 (e)] TJ ET", "café"],
    ["faked bold", at(60, 700, "Total 1100") + at(60.4, 700.2, "Total 1100"), "Total 1100"],
    [
      "bold faked letter by letter",
      [..."1100"].map((digit, n) => at(60 + n * 5.56, 700, digit) + at(60.3 + n * 5.56, 700, digit)).join(""),
      "1100",
    ],
  ])("keep their sense with %s", async (_, content, text) => {
    expect(await read([content])).toBe(text);
  });
});

describe("reading order", () => {
  const LEFT = [
    "The tenant shall keep the house in",
    "good repair and shall pay the rent on",
    "the first day of every month.",
  ];
  const RIGHT = [
    "The owner shall insure the building",
    "against fire and flood and shall mend",
    "the roof when that is needed.",
  ];
  const COLUMNS = `${LEFT.join("\n")}\n\n${RIGHT.join("\n")}`;

  test("puts values that were stamped over a template beside their labels", async () => {
    const content = [
      ...lines(60, ["Name: ________________", "Amount:"]),
      at(110, 688, "318.40"),
      at(100, 701, "Ines Varga"),
    ];
    expect(await read([content.join("")])).toBe("Name: Ines Varga\nAmount: 318.40");
  });

  test("keeps a table's cells on their rows and under their headings, though it is drawn by columns", async () => {
    const content = [
      ...lines(60, ["Text", "Rent for the office on the quay", "Sale of two desks and a lamp", "Fee"]),
      at(300, 700, "Debit") + at(350, 688, "1200") + at(361, 664, "15"),
      at(400, 700, "Credit") + at(455, 676, "300"),
    ];
    expect(await read([content.join("")])).toBe(
      "| Text | Debit | Credit |\n| Rent for the office on the quay | 1200 |  |\n| Sale of two desks and a lamp |  | 300 |\n| Fee | 15 |  |",
    );
  });

  test("keeps figures apart that only a rule divides", async () => {
    expect(await read([`${at(60, 700, "100")}${at(78, 700, "200")} 77.2 695 0.4 16 re f`])).toBe("100 | 200");
  });

  test("keeps close cells apart", async () => {
    const content = [
      at(60, 700, "Far North"),
      at(109, 700, "no sale"),
      at(60, 688, "Far North"),
      at(109, 688, "on sale"),
    ];
    expect(await read([content.join("")])).toBe("| Far North | no sale |\n| Far North | on sale |");
  });

  test("reads one column and then the other, however they were drawn", async () => {
    const [left, right] = [lines(60, LEFT), lines(240, RIGHT)];
    expect(await read([[...left, ...right].join("")])).toBe(COLUMNS);
    expect(await read([[...right, ...left].join("")])).toBe(COLUMNS);
    expect(await read([left.map((line, row) => line + right[row]).join("")])).toBe(COLUMNS);
  });

  test.each([
    [90, "0 1 -1 0 750 0"],
    [180, "-1 0 0 -1 600 800"],
    [270, "0 -1 1 0 -200 800"],
    [90, "1 0 0 1 0 0"],
  ])("is the same on a page turned by %i degrees", async (turn, matrix) => {
    const content = `${matrix} cm ${at(200, 688, "2")}${lines(60, ["Pens", "Ink"]).join("")}${at(200, 700, "14")}`;
    expect(await read([{ content, keys: `/Rotate ${turn}` }])).toBe("| Pens | 14 |\n| Ink | 2 |");
  });
});

describe("what cannot be seen", () => {
  const layer = {
    objects: ["<< /Type /OCG /Name (Draft) >>"],
    catalog: "/OCProperties << /OCGs [3 0 R] /D << /OFF [3 0 R] >> >>",
    resources: "/Properties << /L 3 0 R >> /ExtGState << /Half << /ca 0.5 >> >>",
  };

  test.each([
    ["outside the crop box", at(60, 100, "Due 900")],
    ["in a layer that is off, under other text", `/OC /L BDC ${at(62, 700, "Owed 900")} EMC`],
    ["painted over", `${at(62, 700, "Owed 900")} 1 g 50 690 200 30 re f 0 g`],
    ["white on white", `1 g ${at(60, 600, "Due 900")} 0 g`],
    ["clipped away", `q 0 0 1 1 re W n ${at(60, 600, "Due 900")} Q`],
    ["drawn without ink", `q 3 Tr ${at(60, 600, "Due 900")} Q`],
  ])("is left out: text %s", async (_, hidden) => {
    const page = { content: `${hidden} ${at(60, 700, "Due 318")}`, keys: "/CropBox [0 400 600 800]" };
    expect(await read([page], layer)).toBe("Due 318");
  });

  test.each([
    ["white on black", `50 690 200 30 re f 1 g ${at(60, 700, "Due 318")}`],
    ["under a highlight", `${at(60, 700, "Due 318")} /Half gs 1 1 0 rg 50 690 200 30 re f`],
    ["tiny and pale", `0.8 g ${at(60, 700, "Due 318", 3)}`],
    ["in outline", `1 Tr ${at(60, 700, "Due 318")}`],
  ])("does not include text that is %s", async (_, content) => {
    expect(await read([content], layer)).toBe("Due 318");
  });
});

describe("pictures", () => {
  const SENTENCE = "The goods were delivered to the quay on Monday and signed for by the clerk.";
  const prose = lines(60, Array(8).fill(SENTENCE)).join("");
  const writing = (x: number, y: number) => (x % 4 === 0 && y % 4 === 0 ? 0 : 250);

  test("a scanned page is a picture, and a blank page is marked", async () => {
    expect(await read([at(60, 700, "First page"), picture("600 0 0 800 0 0", writing), ""])).toBe(
      "First page\n\n[Page 2 as a picture.]\n\n[Page 3 is blank.]",
    );
  });

  test("a scan's recognised text is read once, from over or under it", async () => {
    const page = picture("600 0 0 800 0 0", writing);
    const text = Array(8).fill(SENTENCE).join("\n");
    expect(await read([`${page} 3 Tr ${prose}`])).toBe(text);
    expect(await read([prose + page])).toBe(text);
  });

  test("a scan beside text goes as a picture too, and a photograph or a logo does not", async () => {
    expect(await read([prose + picture("400 0 0 400 60 60", writing)])).toMatch(/clerk\.\n\n\[Page 1 as a picture\.]$/);
    expect(await read([prose + picture("400 0 0 400 60 60", (x, y) => x + y)])).toMatch(/clerk\.$/);
    expect(await read([prose + picture("80 0 0 80 60 60", writing)])).toMatch(/clerk\.$/);
  });

  test("every page of a long scan is kept, up to the limit", async () => {
    expect((await readBytes(scan(45))).match(/as a picture/g)).toHaveLength(45);
    expect(await readBytes(scan(251))).toMatch(/^Refused: This PDF has more than 250 scanned pages/);
  });
});

describe("a file", () => {
  function locked(passwords: object): Promise<Uint8Array> {
    const document = new PDFDocument(passwords);
    document.text("Due 318").end();
    return buffer(document);
  }

  test("that only restricts copying is read", async () => {
    expect(await readBytes(await locked({ ownerPassword: "owner" }))).toBe("Due 318");
  });

  test("that needs a password, is damaged or is blank is refused for that reason", async () => {
    expect(await readBytes(await locked({ userPassword: "user" }))).toMatch(/^Refused: This PDF needs a password/);
    expect(await readBytes(Buffer.from("%PDF-1.4 and no more"))).toMatch(/^Refused: This PDF is damaged/);
    expect(await read([""])).toBe("Refused: This PDF has only blank pages.");
  });
});

test("a PDF of too many pages is refused before any is read", async () => {
  // Reading these would end in the other refusal, that of too many scans.
  expect(await readBytes(scan(2001))).toBe(
    "Refused: This PDF has 2,001 pages, and the limit is 2,000. Split it into parts.",
  );
});
