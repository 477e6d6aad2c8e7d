import { expect, test } from "vitest";
import { chartData, chartSettings } from "./chart-data.ts";
import { drawChart } from "./draw-chart.ts";

function draw(kind: string, values: string[], name = "row") {
  const table = { columns: ["name", "value"], rows: values.map((value, index) => [`${name} ${index}`, value]) };
  const args = chartSettings.arguments.parse({ kind, labels: "name", values: ["value"] });
  return drawChart(chartData(args, table), (text) => text.length * 0.6);
}

const AWKWARD = [[], ["0"], [""], ["7"], ["1", "", "3"], ["0.00001", "1e21"], Array(12).fill("1")];

test.each(["bar", "line", "pie"])("a %s chart keeps its labels on the page, whatever the figures", (kind) => {
  for (const values of kind === "pie" ? AWKWARD : [...AWKWARD, ["-5", "-1"], ["-5", "9"]]) {
    for (const name of ["a", "很长的名字".repeat(20)]) {
      const { width, height, shapes, labels } = draw(kind, values, name);
      expect(JSON.stringify(shapes)).not.toMatch(/NaN|Infinity/);
      expect(labels.filter(({ x, y }) => !(x >= 0 && x <= width && y >= 0 && y <= height))).toEqual([]);
    }
  }
});

test("bars are as long as their values", () => {
  const bars = draw("bar", ["10", "30"]).shapes.slice(-2);
  const [short = 0, long = 0] = bars.map(({ d }) => {
    const [, top = 0, , bottom = 0] = d.match(/[\d.]+/g)?.map(Number) ?? [];
    return bottom - top;
  });
  expect(long / short).toBeCloseTo(3, 1);
});

test.each([
  ["bar", Array(61).fill("1"), "shows up to 60 rows, and the table has 61"],
  ["pie", ["1", "-1"], 'Row 2, column "value": a pie cannot show a negative number'],
  ["line", ["many"], 'Row 1, column "value": expected a number'],
])("a %s chart says what it cannot draw", (kind, values, message) => {
  expect(() => draw(kind, values)).toThrow(message);
});
