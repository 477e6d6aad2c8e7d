import { errorCodes, type FastifyContextConfig, type FastifyInstance, type FastifyRequest } from "fastify";
import { z } from "zod";
import { stageName } from "../../../shared/app/stage.ts";
import { stringifyJson } from "../../../shared/json.ts";
import { EVENT } from "../../../shared/kinds/wait/wait.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { CALLBACKS, type Callback, isCallbackOpen, receiveCallback } from "../../kernel/index.ts";
import { checkJson } from "../../platform/content/index.ts";
import { queryOf, Refusal, type Services } from "../../platform/rpc/index.ts";
import { loadApp } from "../apps/index.ts";
import { askingPage, refusedPage, sentPage } from "./callback-page.ts";
import { readEvent } from "./read-event.ts";

interface Call {
  Params: { token: string };
  Body: Buffer | undefined;
}

const HTML = "text/html; charset=utf-8";

const LOOK: FastifyContextConfig = {
  public: true,
  summary: "See whether a wait's callback is open, and change nothing. A browser gets a page with a button",
  reply: [{ status: 200, description: "Whether a call would be taken", schema: z.object({ open: z.boolean() }) }],
};

const CALL: FastifyContextConfig = {
  public: true,
  takesForms: true,
  summary: "End a wait by its callback. The body, as JSON, a form or text, becomes its `event`",
  body: z.unknown(),
  reply: [{ status: 200, description: "The call was taken", schema: z.object({ received: z.literal(true) }) }],
};

/** The address is the only credential, so no answer tells anything of the run's data. */
export function registerCallbackRoutes(scope: FastifyInstance, { db, kernel }: Services): void {
  scope.removeAllContentTypeParsers();
  scope.addContentTypeParser("*", { parseAs: "buffer", bodyLimit: LIMITS.callbackBytes }, (_request, body, done) =>
    done(null, body),
  );
  scope.setErrorHandler((error, request, reply) => {
    const refusal = error instanceof errorCodes.FST_ERR_CTP_BODY_TOO_LARGE ? tooLarge() : error;
    if (!(refusal instanceof Refusal && isFromBrowser(request))) throw refusal;
    return reply.status(refusal.status).type(HTML).send(refusedPage(refusal));
  });

  async function requireCallback({ params }: FastifyRequest<Call>): Promise<Callback> {
    const callback = await kernel.findCallback(db, params.token);
    if (callback) return callback;
    throw new Refusal("not_found", "There is no such address. Check that all of it was copied.");
  }

  const url = `${CALLBACKS}/:token`;
  // Mail scanners and link previews fetch every link that they see.
  scope.get<Call>(url, { config: LOOK }, async (request, reply) => {
    const callback = await requireCallback(request);
    const open = await isCallbackOpen(db, callback);
    if (!isFromBrowser(request)) return { open };
    if (!open) return reply.type(HTML).send(refusedPage(closed()));
    const names = { app: (await loadApp(db, callback.run.app_id)).name, wait: stageName(callback.stage) };
    return reply.type(HTML).send(askingPage(names, queryOf(request)));
  });

  for (const method of ["POST", "PUT"]) {
    scope.route<Call>({
      method,
      url,
      config: CALL,
      async handler(request, reply) {
        const callback = await requireCallback(request);
        if (!(await isCallbackOpen(db, callback))) throw closed();
        const event = await readEvent(request.body, request.headers["content-type"], queryOf(request));
        const checked = await checkJson(event, callback.stage.artifact_defs.find(({ id }) => id === EVENT)?.schema);
        if (!checked.ok) {
          const faults = checked.issues.slice(0, 3).map(({ message }) => message);
          throw new Refusal("invalid", ["This is not what is being waited for.", ...faults].join(" "), checked.issues);
        }
        if (!(await receiveCallback(db, callback, stringifyJson(event)))) throw closed();
        return isFromBrowser(request) ? reply.type(HTML).send(sentPage()) : { received: true };
      },
    });
  }
}

function closed(): Refusal {
  return new Refusal("conflict", "This address has been used already, or the wait for it has ended.");
}

function tooLarge(): Refusal {
  const limit = `${LIMITS.callbackBytes / 1024 / 1024} MB`;
  return new Refusal("too_large", `The body is larger than the limit of ${limit}. Send a link to the data instead.`);
}

function isFromBrowser({ headers }: FastifyRequest): boolean {
  // Java's own client also names HTML first, but no browser omits XHTML.
  return /text\/html.*application\/xhtml\+xml/.test(headers.accept ?? "");
}
