import { expect, test } from "vitest";
import { INK, Ruler } from "../../../../shared/chart/scene.ts";
import { chartSvg } from "./chart-svg.ts";

/** The left and right edge of the title and of each name. */
function edgesOf(title: string, labels: string[], kind = "bar"): [number, number][] {
  const svg = chartSvg({ kind, title, labels, series: [{ name: title, values: labels.map(() => 5) }] });
  return [...svg.matchAll(new RegExp(`<path fill="${INK.text}" d="(.*?)"`, "g"))].map(([, path]) => {
    const xs = path
      .match(/-?[\d.]+/g)
      .filter((_, at) => at % 2 === 0)
      .map(Number);
    return [Math.min(...xs), Math.max(...xs)];
  });
}

test.each(["تقرير المبيعات ", "ยอดขายประจำปี", "விற்பனை அறிக்கை ", "ရောင်းအား"])(
  "long labels of %s are shortened to the room that there is",
  (words) => {
    const long = words.repeat(15);
    for (const kind of ["bar", "line", "pie"]) {
      const [[left, right], ...names] = edgesOf(long, [long, long], kind);
      expect(right - left).toBeGreaterThan(620);
      expect([left, right, ...names.flat()].filter((x) => x < 20 || x > 700)).toEqual([]);
    }
  },
);

test("a right-to-left title stands on the right", () => {
  expect(edgesOf("מכירות", ["a"])[0][0]).toBeGreaterThan(600);
  expect(edgesOf("Sales", ["a"])[0][1]).toBeLessThan(120);
});

test("a label is never cut between a letter and its marks", () => {
  expect(new Ruler((text) => text.length).cutTo("ที่ที่ที่", 6, { size: 1 })).toBe("ที่…");
});
