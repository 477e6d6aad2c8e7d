import { z } from "zod";

export const issueSchema = z.object({
  path: z.string().describe("Like `stages[1].goal`. Empty for the whole input"),
  message: z.string(),
});
