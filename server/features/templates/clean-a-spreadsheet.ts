import type { Template } from "./template.ts";

/** Model-written. The companies are made up, and the stray spaces, repeats and test rows are the point. */
const MESSY_SUPPLIERS = [
  "account,company,email,city,last_order,total",
  "00742,Alder Packaging,orders@alder-packaging.example,Leeds,2026-11-03,1840.00",
  "00743,  Brightwell Labels,sales@brightwell.example ,Dublin,2026-10-21,612.50",
  '00751,"Cobalt Freight, Ltd",bookings@cobalt-freight.example,Rotterdam,2026-11-18,9275.00',
  "00742,Alder Packaging ,orders@alder-packaging.example,Leeds,2026-11-03,1840.00",
  "00768,Dunmore Paper Mill,hello@dunmore-paper.example,  Cork,2026-09-30,3310.75",
  "-,-,-,-,-,-",
  "00770,Épicerie du Quai,bonjour@epicerie-du-quai.example,Nantes,2026-11-07,248.90",
  "99999,TEST - do not use,test@test.example,,2026-01-01,0",
  "00743,BRIGHTWELL LABELS,SALES@BRIGHTWELL.EXAMPLE,Dublin,2026-10-21,612.50",
  "00784,Fernhill Print Works,studio@fernhill.example,Bristol ,2026-11-25,1127.00",
  ",,,,,",
  "00790,Grünwerk Kartonagen,info@gruenwerk.example,Köln,2026-08-14,5460.20",
  "00802,Harbour Tape & Twine,,Aberdeen,2026-10-02,389.00",
  "00811,Ironbridge Pallets (closed),yard@ironbridge-pallets.example,Telford,2024-03-12,74.00",
  '00751,"Cobalt Freight, Ltd",bookings@cobalt-freight.example,Rotterdam,2026-11-18,9275.00',
  "00825, Juniper Inks,support@juniper-inks.example,Ghent,2026-11-29,958.40",
  "---,,,,,",
  "00833,Kestrel Couriers,dispatch@kestrel.example,Manchester,2026-12-01,2204.15",
  "",
].join("\n");

const TIDY = String.raw`// Each row is an object keyed by the file's own headings, so this works on any table.
export default function (ctx) {
  const { trim, drop_empty, drop_duplicates, ignore_case } = ctx.input;
  const counts = { read: 0, trimmed: 0, empty: 0, duplicates: 0 };
  const seen = new Set();
  const rows = [];

  for (const original of ctx.artifacts.spreadsheet) {
    counts.read++;
    const row = { ...original };
    for (const [column, cell] of Object.entries(row)) {
      if (trim && typeof cell === "string" && cell !== cell.trim()) {
        row[column] = cell.trim();
        counts.trimmed++;
      }
    }

    const cells = Object.values(row);
    const key = ignore_case ? JSON.stringify(cells).toLowerCase() : JSON.stringify(cells);
    if (drop_empty && cells.every((cell) => /^[\s\-–—_.]*$/.test(cell ?? ""))) {
      counts.empty++;
    } else if (drop_duplicates && seen.has(key)) {
      counts.duplicates++;
    } else {
      seen.add(key);
      rows.push(row);
    }
  }

  console.log("Kept " + rows.length + " of " + counts.read + " rows.");
  return { rows, counts };
}
`;

const FINISH = String.raw`export default function (ctx) {
  const { rows, counts } = ctx.artifacts;
  const beforeReview = counts.read - counts.empty - counts.duplicates;
  const figures = [
    ["Rows read", counts.read],
    ["Cells trimmed", counts.trimmed],
    ["Empty rows dropped", counts.empty],
    ["Duplicates dropped", counts.duplicates],
    ["Rows removed in review", Math.max(0, beforeReview - rows.length)],
    ["Rows kept", rows.length],
  ];

  const report = [
    "# Cleaning report",
    "",
    "Kept **" + rows.length + "** of " + counts.read + " rows.",
    "",
    "| Step | Count |",
    "| --- | ---: |",
    ...figures.map(([step, count]) => "| " + step + " | " + count + " |"),
    "",
  ].join("\n");

  return { cleaned: rows, report };
}
`;

const COUNTS = ["read", "trimmed", "empty", "duplicates"];

export const cleanASpreadsheet: Template = {
  id: "clean-a-spreadsheet",
  document: {
    name: "Clean a Spreadsheet",
    description: "Trim, dedupe, review and report. Needs no model.",
    icon: "🧹",
    tags: ["data"],
    input_schema: [
      { id: "spreadsheet", label: "Spreadsheet", type: "file", format: "csv", required: true },
      { id: "trim", label: "Trim spaces around cells", type: "boolean", default: true },
      {
        id: "drop_empty",
        label: "Drop empty rows",
        description: "Rows that hold only dashes or dots. Blank lines never come through.",
        type: "boolean",
        default: true,
      },
      { id: "drop_duplicates", label: "Drop duplicate rows", type: "boolean", default: true },
      {
        id: "ignore_case",
        label: "Ignore upper and lower case when comparing",
        type: "boolean",
        default: true,
        show_if: "drop_duplicates == true",
      },
    ],
    form_position: { x: 0, y: 0 },
    stages: [
      {
        id: "tidy",
        position: { x: 304, y: 0 },
        name: "Tidy rows",
        stage_type: "script",
        script_code: TIDY,
        artifact_defs: [
          { id: "rows", title: "Tidied rows", format: "csv" },
          {
            id: "counts",
            title: "Counts",
            format: "json",
            schema: {
              type: "object",
              required: COUNTS,
              properties: Object.fromEntries(COUNTS.map((count) => [count, { type: "integer" }])),
            },
          },
        ],
      },
      {
        id: "review",
        // Raised clear of the edge that carries `counts` past it.
        position: { x: 608, y: -30 },
        name: "Review rows",
        stage_type: "human",
        human_message: "Remove the rows that you do not want, and correct any cell that is wrong.",
        artifact_inputs: [{ from: "tidy.rows" }],
      },
      {
        id: "finish",
        position: { x: 912, y: 26 },
        name: "Write the result",
        stage_type: "script",
        script_code: FINISH,
        artifact_inputs: [{ from: "review.rows" }, { from: "tidy.counts" }],
        artifact_defs: [
          { id: "cleaned", title: "Cleaned spreadsheet", format: "csv" },
          { id: "report", title: "Report", format: "markdown" },
        ],
      },
    ],
    examples: [
      {
        id: "messy_suppliers",
        name: "Messy suppliers",
        input: { spreadsheet: { name: "sample-suppliers.csv", text: MESSY_SUPPLIERS } },
        checks: [
          { artifact: "tidy.counts", kind: "condition", value: "counts.empty == 2 && counts.duplicates == 3" },
          { artifact: "finish.cleaned", kind: "condition", value: "row_count == 12" },
          {
            artifact: "finish.cleaned",
            kind: "contains",
            value: "00743,Brightwell Labels,sales@brightwell.example,Dublin",
          },
          { artifact: "finish.cleaned", kind: "not_contains", value: "BRIGHTWELL" },
        ],
      },
    ],
  },
  sample: {
    input: {},
    files: [{ field: "spreadsheet", name: "sample-suppliers.csv", mime: "text/csv", text: MESSY_SUPPLIERS }],
  },
};
