import { z } from "zod";
import { providerTool } from "../../features/connects/providers/provider-tool.ts";
import { commaList, numberArgument, repoArgument } from "./github-arguments.ts";

const titleArgument = z.string().max(256).describe("One line.");
const bodyArgument = z.string().max(65_536).describe("Markdown, up to 65,536 characters.");

const createdSchema = z
  .object({ number: z.number(), html_url: z.string() })
  .transform(({ number, html_url }) => ({ number, url: html_url }));

export const createIssue = providerTool({
  name: "github_create_issue",
  description: "Opens an issue, and returns its number and address.",
  arguments: {
    repo: repoArgument,
    title: titleArgument,
    body: bodyArgument.optional(),
    labels: z.string().optional().describe("With commas between them."),
  },
  run: (api, { repo, labels, ...issue }) =>
    api.ask(
      { method: "POST", to: "api", path: `${repo}/issues`, json: { ...issue, labels: commaList(labels) } },
      createdSchema,
    ),
});

export const comment = providerTool({
  name: "github_comment",
  description: "Comments on an issue or a pull request.",
  arguments: { repo: repoArgument, number: numberArgument, body: bodyArgument },
  run: (api, { repo, number, body }) =>
    api.ask(
      { method: "POST", to: "api", path: `${repo}/issues/${number}/comments`, json: { body } },
      z.object({ html_url: z.string() }).transform(({ html_url }) => ({ url: html_url })),
    ),
});

export const createPullRequest = providerTool({
  name: "github_create_pull_request",
  description: "Opens a pull request from a branch that exists, and returns its number and address.",
  arguments: {
    repo: repoArgument,
    title: titleArgument,
    head: z.string().describe("The branch with the changes. For a fork, owner:branch."),
    base: z.string().describe("The branch to merge into."),
    body: bodyArgument.optional(),
    draft: z.boolean().optional().describe("Open it as a draft."),
  },
  run: (api, { repo, ...json }) => api.ask({ method: "POST", to: "api", path: `${repo}/pulls`, json }, createdSchema),
});
