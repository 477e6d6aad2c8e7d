import { z } from "zod";
import { type Integration, type Reply, segment, type Trouble, troubleOfStatus } from "../../tools/index.ts";
import {
  comment,
  createIssue,
  createPullRequest,
  listIssues,
  listPullRequests,
  readIssue,
  readPullRequest,
} from "./tools.ts";

const detailSchema = z.object({ message: z.string(), field: z.string(), code: z.string() }).partial();
const errorSchema = z.object({ message: z.string(), errors: z.array(z.union([z.string(), detailSchema])).catch([]) });

export const github: Integration = {
  id: "github",
  name: "GitHub",
  description: "Issues and pull requests",
  endpoints: {
    authorize: "https://github.com/login/oauth/authorize",
    token: "https://github.com/login/oauth/access_token",
    api: "https://api.github.com",
  },
  oauth: { scopeParameter: "scope", scopeSeparator: " ", baseScopes: [], parameters: {} },
  key: {
    label: "Personal access token",
    hint: "A fine-grained token is the narrowest: give it the repositories that you choose, with Issues and Pull requests.",
  },
  guide: {
    url: "https://github.com/settings/applications/new",
    steps: [
      "Register a new OAuth app, with the redirect address below as its callback URL.",
      "Generate a client secret on the app's page.",
      "For GitHub Enterprise Server, change the three addresses. Its API is at https://HOST/api/v3.",
    ],
  },
  headers: { accept: "application/vnd.github+json", "x-github-api-version": "2022-11-28" },
  // GitHub has no narrower OAuth scope that reaches private repositories.
  permissions: [
    {
      id: "read",
      label: "Read issues and pull requests",
      effect: "read",
      category: "code",
      scopes: ["repo"],
      tools: [listIssues, readIssue, listPullRequests, readPullRequest],
    },
    {
      id: "write",
      label: "Open and comment on issues and pull requests as you",
      effect: "write",
      category: "code",
      scopes: ["repo"],
      tools: [createIssue, comment, createPullRequest],
    },
  ],
  trouble({ status, headers, body }: Reply): Trouble | undefined {
    if (status < 300) return undefined;
    const { message = "", errors = [] } = errorSchema.safeParse(body).data ?? {};
    const details = errors.map((error) =>
      typeof error === "string" ? error : (error.message ?? `${error.field} is ${error.code}`),
    );
    const said = [message, ...details].join(". ");
    if (status === 404)
      return { kind: "refused", message: `${said}. GitHub also says so of what your token may not see.` };
    if (status !== 403 && status !== 429) return troubleOfStatus(status, said);
    if (headers["retry-after"]) return { kind: "busy", message: said };
    const reset = headers["x-ratelimit-remaining"] === "0" && Number(headers["x-ratelimit-reset"]);
    return {
      kind: "refused",
      message: reset ? `${said} The limit ends at ${new Date(reset * 1000).toISOString()}.` : said,
    };
  },
  account: async (api) => (await api.ask({ to: "api", path: "/user" }, z.object({ login: z.string() }))).login,
  revocation: ({ access }, client) => ({
    method: "DELETE",
    to: "api",
    path: `/applications/${segment(client.id)}/token`,
    authorization: `Basic ${Buffer.from(`${client.id}:${client.secret}`).toString("base64")}`,
    json: { access_token: access },
  }),
};
