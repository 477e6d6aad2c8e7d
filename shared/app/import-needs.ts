import { z } from "zod";

/** In `replacements`, for a child App: make a new one of its copy in the file. */
export const COPY = "copy";

export const importNeedSchema = z.object({
  kind: z.enum(["reviewer", "group", "app", "table", "variable"]),
  id: z.string().describe("As the file names it. Its key in `replacements`, or for a variable in `variables`"),
  name: z.string().nullable().describe("Of a child App that came in the file, or that this workspace has"),
  used_by: z.array(z.string()).describe("The names of the stages that name it"),
  is_required: z.boolean().describe("Left open, it stops the import"),
  is_open: z.boolean().describe("It has no answer, and no default"),
  has_copy: z.boolean().describe("A child App that came in the file"),
  replacement: z.string().nullable().describe("What takes its place as things stand, given or by default"),
});

/** Something that an import asks for: what this workspace lacks, or a child App that came in the file. */
export type ImportNeed = z.output<typeof importNeedSchema>;
