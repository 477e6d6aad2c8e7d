import { COLUMN_WIDTH } from "../../shared/app/placement.ts";

const ROW_HEIGHT = 220;

/** An App of this many stages, in a block shaped like the window, so that all of them are drawn at once. */
export function largeApp(count: number): object {
  const rows = Math.ceil(Math.sqrt(count));
  const stages = Array.from({ length: count }, (_, index) => {
    // Each stage takes from the one to its left, and every third from the one above that as well.
    const sources = [index - rows, ...(index % 3 === 0 && index % rows > 0 ? [index - rows - 1] : [])];
    return {
      uid: `stage_${index}`,
      id: `stage_${index}`,
      position: { x: Math.floor(index / rows) * COLUMN_WIDTH, y: (index % rows) * ROW_HEIGHT },
      ...(index % 4 === 3
        ? { stage_type: "script", script_code: "export default () => ({ rows: [] });" }
        : { goal: `Look up each company that is about {{topic}} and add its score, as step ${index}.` }),
      artifact_inputs: sources
        .filter((source) => source >= 0)
        .map((source, port) => ({ id: `rows_${port}`, from: `stage_${source}.rows` })),
      artifact_defs: [{ id: "rows", format: "csv", columns: ["company", { name: "score", type: "number" }] }],
    };
  });
  return {
    name: `${count} stages`,
    input_schema: [{ id: "topic", type: "text" }],
    form_position: { x: -COLUMN_WIDTH, y: 0 },
    stages,
  };
}
