import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

test("an unknown class fails the lint, in an attribute, a condition or a table of looks", () => {
  const folder = mkdtempSync(join(tmpdir(), "stagecraft-classes-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(
    join(folder, "sample.tsx"),
    `const LOOKS = { loud: { ink: "flex hover:bg-red-500" } };
     export const Sample = ({ size }) => (
       <p className={clsx("group flex control text-white", size === "big" && "felx", LOOKS["loud"].ink)} title="Words" />
     );`,
  );
  const { status, stderr } = spawnSync(process.execPath, ["scripts/lint-classes.js", folder], { encoding: "utf8" });
  expect(stderr.match(/(?<=the class )\S+/g)).toEqual(["hover:bg-red-500", "text-white", "felx"]);
  expect(status).toBe(1);
});
