import { expect, test } from "vitest";
import { read } from "../../../shared/app/testing/documents.ts";
import { formSchema } from "./app-tools.ts";

test("a box that must be ticked is a required argument, which says that only true will do", () => {
  const { input_schema } = read({
    input_schema: [
      { id: "terms", type: "boolean", must_be_ticked: true, default: false },
      { id: "news", type: "boolean" },
    ],
  });
  expect(formSchema(input_schema)).toMatchObject({
    required: ["terms"],
    properties: { terms: { type: "boolean", description: expect.stringContaining("only if this is true") } },
  });
});
