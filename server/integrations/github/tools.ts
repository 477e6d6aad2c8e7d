import { z } from "zod";
import type { JsonObject } from "../../../shared/json.ts";
import {
  type ApiCall,
  type ApiRequest,
  defineTool,
  type IntegrationApi,
  limitArgument,
  pageArgument,
  succeeded,
} from "../../tools/index.ts";

const REPO = /^(?:https:\/\/[^/]+\/)?([\w-]+\/(?!\.+(?:\/|$))[\w.-]+?)(?:\.git)?\/?$/;

/** Comes out as the repository's path in the API. */
const repoArgument = z
  .string()
  .trim()
  .refine((text) => /[^./]/.test(REPO.exec(text)?.[1]?.split("/")[1] ?? ""), "Write it as owner/name.")
  .transform((text) => `/repos/${REPO.exec(text)?.[1]}`)
  .describe("The repository, as owner/name.");

const numberArgument = z
  .int()
  .min(1)
  .max(2 ** 31)
  .describe("Its number.");

function commaList(text: string | undefined): string[] | undefined {
  return text?.split(",").flatMap((part) => part.trim() || []);
}

/** A deleted account is null. */
const userSchema = z.object({ login: z.string() }).nullish();

const issueSchema = z.object({
  number: z.number(),
  title: z.string(),
  state: z.string(),
  body: z.string().nullish(),
  user: userSchema,
  labels: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])).default([]),
  assignees: z.array(z.object({ login: z.string() })).nullish(),
  created_at: z.string(),
  updated_at: z.string(),
  html_url: z.string(),
  pull_request: z.object({}).optional(),
});

const branchSchema = z.object({ ref: z.string() });
const pullSchema = issueSchema.extend({
  draft: z.boolean().default(false),
  merged_at: z.string().nullish(),
  head: branchSchema,
  base: branchSchema,
});

const commentSchema = z.object({
  id: z.number(),
  user: userSchema,
  body: z.string().default(""),
  created_at: z.string(),
});

/** A binary or very large file has no patch. */
const fileSchema = z.object({
  filename: z.string(),
  status: z.string(),
  additions: z.number(),
  deletions: z.number(),
  patch: z.string().nullable().default(null),
});

const listShape = {
  repo: repoArgument,
  state: z.enum(["open", "closed", "all"]).default("open").describe("Open when left out."),
  limit: limitArgument("to a page", 30, 100),
  page: pageArgument,
};

export const listIssues = defineTool({
  name: "github_list_issues",
  description: "Lists a repository's issues, newest first. A page can be short and still not be the last.",
  parameters: z.strictObject({
    ...listShape,
    labels: z.string().optional().describe("Only those with all these labels, with commas between them."),
  }),
  async call({ repo, state, labels, limit, page }, { api }: ApiCall) {
    const query = { state, labels: commaList(labels)?.join(","), per_page: limit };
    const { items, next_page } = await pageOf(api, `${repo}/issues`, query, page, issueSchema);
    // GitHub counts pull requests as issues.
    return succeeded({ issues: items.filter((issue) => !issue.pull_request).map(summarize), next_page });
  },
});

export const readIssue = defineTool({
  name: "github_read_issue",
  description: "Reads an issue, or the discussion of a pull request, with its comments, 100 to a page.",
  parameters: z.strictObject({ repo: repoArgument, number: numberArgument, page: pageArgument }),
  async call({ repo, number, page }, { api }: ApiCall) {
    const path = `${repo}/issues/${number}`;
    const issue = await api.ask({ to: "api", path }, issueSchema);
    const { items, next_page } = await pageOf(api, `${path}/comments`, { per_page: 100 }, page, commentSchema);
    const comments = items.map(({ id, user, body, created_at }) => ({
      id,
      author: user?.login ?? null,
      body,
      created_at,
    }));
    return succeeded({ ...summarize(issue), body: issue.body ?? "", comments, next_page });
  },
});

export const listPullRequests = defineTool({
  name: "github_list_pull_requests",
  description: "Lists a repository's pull requests, newest first.",
  parameters: z.strictObject(listShape),
  async call({ repo, state, limit, page }, { api }: ApiCall) {
    const { items, next_page } = await pageOf(api, `${repo}/pulls`, { state, per_page: limit }, page, pullSchema);
    return succeeded({ pull_requests: items.map(summarizePull), next_page });
  },
});

export const readPullRequest = defineTool({
  name: "github_read_pull_request",
  description: "Reads a pull request, with the diff of each file, 100 files to a page.",
  parameters: z.strictObject({ repo: repoArgument, number: numberArgument, page: pageArgument }),
  async call({ repo, number, page }, { api }: ApiCall) {
    const path = `${repo}/pulls/${number}`;
    const pull = await api.ask({ to: "api", path }, pullSchema);
    const { items, next_page } = await pageOf(api, `${path}/files`, { per_page: 100 }, page, fileSchema);
    return succeeded({ ...summarizePull(pull), body: pull.body ?? "", files: items, next_page });
  },
});

/** The Link header pages by number, by cursor or by both. Only those are taken from it, never an address. */
async function pageOf<T>(
  api: IntegrationApi,
  path: string,
  query: ApiRequest["query"],
  page: string | undefined,
  schema: z.ZodType<T>,
): Promise<{ items: T[]; next_page: string | null }> {
  const place = (text = ""): [string, string][] =>
    [...new URLSearchParams(text)].filter(([name]) => name === "page" || name === "after");
  const asked = Object.fromEntries(place(/^\d+$/.test(page ?? "") ? `page=${page}` : page));
  const { value, headers } = await api.askWithHeaders(
    { to: "api", path, query: { ...query, ...asked } },
    z.array(schema),
  );
  const next = /<[^>?]*\?([^>]*)>;\s*rel="next"/.exec(headers.link ?? "")?.[1];
  return { items: value, next_page: new URLSearchParams(place(next)).toString() || null };
}

function summarize(issue: z.output<typeof issueSchema>): JsonObject {
  const { number, title, state, user, labels, assignees, created_at, updated_at, html_url } = issue;
  const people = { author: user?.login ?? null, assignees: (assignees ?? []).map(({ login }) => login) };
  return { number, title, state, ...people, labels, created_at, updated_at, url: html_url };
}

function summarizePull(pull: z.output<typeof pullSchema>): JsonObject {
  const { draft, merged_at, head, base } = pull;
  return { ...summarize(pull), state: merged_at ? "merged" : pull.state, draft, head: head.ref, base: base.ref };
}

const titleArgument = z.string().max(256).describe("One line.");
const bodyArgument = z.string().max(65_536).describe("Markdown, up to 65,536 characters.");

const createdSchema = z
  .object({ number: z.number(), html_url: z.string() })
  .transform(({ number, html_url }) => ({ number, url: html_url }));

export const createIssue = defineTool({
  name: "github_create_issue",
  description: "Opens an issue, and returns its number and address.",
  parameters: z.strictObject({
    repo: repoArgument,
    title: titleArgument,
    body: bodyArgument.optional(),
    labels: z.string().optional().describe("With commas between them."),
  }),
  call: async ({ repo, labels, ...issue }, { api }: ApiCall) =>
    succeeded(
      await api.ask(
        { method: "POST", to: "api", path: `${repo}/issues`, json: { ...issue, labels: commaList(labels) } },
        createdSchema,
      ),
    ),
});

export const comment = defineTool({
  name: "github_comment",
  description: "Comments on an issue or a pull request.",
  parameters: z.strictObject({ repo: repoArgument, number: numberArgument, body: bodyArgument }),
  call: async ({ repo, number, body }, { api }: ApiCall) =>
    succeeded(
      await api.ask(
        { method: "POST", to: "api", path: `${repo}/issues/${number}/comments`, json: { body } },
        z.object({ html_url: z.string() }).transform(({ html_url }) => ({ url: html_url })),
      ),
    ),
});

export const createPullRequest = defineTool({
  name: "github_create_pull_request",
  description: "Opens a pull request from a branch that exists, and returns its number and address.",
  parameters: z.strictObject({
    repo: repoArgument,
    title: titleArgument,
    head: z.string().describe("The branch with the changes. For a fork, owner:branch."),
    base: z.string().describe("The branch to merge into."),
    body: bodyArgument.optional(),
    draft: z.boolean().optional().describe("Open it as a draft."),
  }),
  call: async ({ repo, ...json }, { api }: ApiCall) =>
    succeeded(await api.ask({ method: "POST", to: "api", path: `${repo}/pulls`, json }, createdSchema)),
});
