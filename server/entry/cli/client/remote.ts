import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { didYouMean, nearestName } from "../../../../shared/app/nearest-name.ts";
import { parseJsonText, stringifyJson } from "../../../../shared/json.ts";
import { describeIssue } from "../../../../shared/result.ts";
import { StartupError } from "../../../platform/config/index.ts";
import { printable } from "./terminal.ts";

/** With these, a client outlasts a restart of the server. */
const RETRY_SECONDS = [0.5, 1, 2, 4, 8, 15, 30];
const PASSING_STATUSES = [429, 500, 502, 503, 504];

const refusalSchema = z.object({
  message: z.string(),
  issues: z.array(z.object({ path: z.string(), message: z.string() })),
});

/** The server's own words for what it would not do. */
export class Refused extends StartupError {
  readonly status: number;

  constructor(status: number, message: string) {
    super(printable(message));
    this.status = status;
  }
}

/** The server that `STAGECRAFT_URL` names, as the owner of `STAGECRAFT_TOKEN`. */
export class Remote {
  readonly origin: string;
  readonly #token: string;
  #hasAnswered = false;

  constructor({ STAGECRAFT_URL, STAGECRAFT_TOKEN, PORT }: NodeJS.ProcessEnv = process.env) {
    const url = URL.parse(STAGECRAFT_URL || `http://127.0.0.1:${PORT || 4400}`);
    if (!url || !/^https?:$/.test(url.protocol)) {
      throw new StartupError("STAGECRAFT_URL must be the server's address, like https://apps.example.com.");
    }
    this.origin = url.origin;
    this.#token = STAGECRAFT_TOKEN?.trim() ?? "";
    if (!/^[\x21-\x7e]+$/.test(this.#token)) {
      throw new StartupError("Set STAGECRAFT_TOKEN to an API token. You can make one in Settings → API tokens.");
    }
  }

  async json<T>(schema: z.ZodType<T>, method: string, path: string, body?: unknown): Promise<T> {
    const response = await this.send(method, path, body);
    const parsed = schema.safeParse(
      await response
        .text()
        .then(parseJsonText)
        .catch(() => undefined),
    );
    if (parsed.success) return parsed.data;
    throw new StartupError(`${this.origin} gave an answer that this command cannot read. Is it the same release?`);
  }

  /** Only a GET is tried again, and only once the server has shown that it is there. */
  async send(method: string, path: string, body?: unknown): Promise<Response> {
    const pauses = method === "GET" && this.#hasAnswered ? RETRY_SECONDS : [];
    for (const pause of pauses) {
      const response = await this.#fetch(method, path, body).catch(() => undefined);
      if (response && !PASSING_STATUSES.includes(response.status)) return this.#accept(response);
      await response?.body?.cancel();
      await sleep(1000 * (Number(response?.headers.get("retry-after")) || pause));
    }
    return this.#accept(await this.#fetch(method, path, body));
  }

  async #fetch(method: string, path: string, body: unknown): Promise<Response> {
    const isJson = body !== undefined && !(body instanceof FormData);
    try {
      return await fetch(this.origin + path, {
        method,
        redirect: "manual",
        headers: {
          authorization: `Bearer ${this.#token}`,
          "accept-language": Intl.DateTimeFormat().resolvedOptions().locale,
          ...(isJson && { "content-type": "application/json" }),
        },
        body: body instanceof FormData ? body : stringifyJson(body),
      });
    } catch (error) {
      const cause = error instanceof Error && error.cause instanceof Error ? error.cause.message : "";
      throw new StartupError(
        `Cannot reach ${this.origin}. Check STAGECRAFT_URL, and that the server is running. ${cause}`,
      );
    }
  }

  async #accept(response: Response): Promise<Response> {
    this.#hasAnswered = true;
    if (response.ok) return response;
    const { status } = response;
    const refusal = refusalSchema.safeParse(await response.json().catch(() => undefined)).data;
    if (!refusal)
      throw new Refused(status, `${this.origin} answered ${status}, and not as Stagecraft does. Check STAGECRAFT_URL.`);
    if (status === 401)
      throw new Refused(status, `${this.origin} does not take STAGECRAFT_TOKEN. It is wrong, expired or revoked.`);
    const issues = refusal.issues.filter(({ message }) => message !== refusal.message);
    throw new Refused(status, [refusal.message, ...issues.map((issue) => `  ${describeIssue(issue)}`)].join("\n"));
  }
}

const APP_ID = /^app_[a-z0-9]{22}$/;

const listedSchema = z.object({
  id: z.string(),
  name: z.string(),
  owner: z.object({ name: z.string() }),
  can: z.object({ own: z.boolean() }),
});
type Listed = z.output<typeof listedSchema>;

export async function listApps(remote: Remote): Promise<Listed[]> {
  const apps: Listed[] = [];
  for (let query: string | undefined = "?limit=1000"; query; ) {
    const response = await remote.send("GET", `/api/apps${query}`);
    const page = z.array(listedSchema).safeParse(await response.json().catch(() => undefined)).data;
    if (!page) throw new StartupError(`${remote.origin} is not a Stagecraft server. Check STAGECRAFT_URL.`);
    apps.push(...page);
    query = /(\?[^>]*)>; rel="next"/.exec(response.headers.get("link") ?? "")?.[1];
  }
  return apps;
}

export function onlyNamed(apps: Listed[], name: string): string | undefined {
  const named = apps.filter((app) => app.name.toLowerCase() === name.toLowerCase());
  if (named.length < 2) return named[0]?.id;
  const lines = named.map(({ id, owner }) => `  ${id}, owned by ${owner.name}`);
  throw new StartupError(printable([`Several Apps are named “${name}”. Give the id of one:`, ...lines].join("\n")));
}

/** The id of the App that an id or a name stands for. */
export async function findApp(remote: Remote, idOrName: string): Promise<string> {
  if (APP_ID.test(idOrName)) return idOrName;
  const apps = await listApps(remote);
  const id = onlyNamed(apps, idOrName);
  if (id) return id;
  const nearest = nearestName(
    idOrName,
    apps.map(({ name }) => name),
  );
  throw new StartupError(printable(`This token sees no App named “${idOrName}”.${didYouMean(nearest)}`));
}
