import { MutationCache, QueryCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import {
  createTRPCClient,
  type HTTPLinkOptions,
  httpLink,
  splitLink,
  type TRPCClient,
  type TRPCLink,
} from "@trpc/client";
import { createTRPCOptionsProxy, type TRPCOptionsProxy } from "@trpc/tanstack-react-query";
import type { ReactNode } from "react";
import { Manager } from "socket.io-client";
import { toast } from "sonner";
import type { AppRouter } from "../../server/entry/http/features.ts";
import { markValue, parseJsonText, stringifyJson, unmarkText } from "../../shared/json.ts";
import { socketParser } from "../../shared/socket-parser.ts";
import { addIdempotencyKey } from "./act-once.ts";
import { issuesOf, isUnreachable, messageOf, refusalOf } from "./refusal.ts";
import { SocketsContext } from "./socket.ts";
import { TRPCProvider } from "./trpc.ts";

declare module "@tanstack/react-query" {
  interface Register {
    /** `inline`: the screen shows the mutation's error itself, so no toast does. */
    mutationMeta: { inline?: boolean };
  }
}

/** The page's ways to the server. */
export interface Api {
  queryClient: QueryClient;
  client: TRPCClient<AppRouter>;
  trpc: TRPCOptionsProxy<AppRouter>;
  sockets: Manager;
}

/** A longer query is sent by POST. Escaped, it could pass the 8 kB that proxies allow an address. */
const LONGEST_IN_ADDRESS = 800;

/** tRPC reads and writes JSON itself. This link and `fetchExactly` carry exact numbers past it. */
const markInput: TRPCLink<AppRouter> =
  () =>
  ({ op, next }) =>
    next({ ...op, input: markValue(op.input) });

async function fetchExactly(address: RequestInfo | URL, init: RequestInit = {}): Promise<Response> {
  const url = String(address).replace(/(?<=[?&]input=)[^&]+/, (input) =>
    encodeURIComponent(unmarkText(decodeURIComponent(input))),
  );
  const response = await fetch(url, {
    ...init,
    body: typeof init.body === "string" ? unmarkText(init.body) : init.body,
  });
  return Object.assign(response, { json: () => response.text().then(parseJsonText) });
}

export function createApi(): Api {
  const queryClient = new QueryClient({
    // The server may be on this machine, so the browser's idea of being offline says nothing about reaching it.
    defaultOptions: {
      queries: { networkMode: "always", retry: (failures, error) => failures < 2 && isUnreachable(error) },
      mutations: { networkMode: "always" },
    },
    queryCache: new QueryCache({ onError: noticeSignOut }),
    mutationCache: new MutationCache({
      onError(error, _variables, _result, { meta, options }) {
        noticeSignOut(error);
        if (meta?.inline || options.onError) return;
        toast.error(messageOf(error), { description: issuesOf(error)[0]?.message });
      },
    }),
  });
  const options: HTTPLinkOptions<AppRouter["_def"]["_config"]["$types"]> = {
    url: "/trpc",
    fetch: fetchExactly,
    headers: ({ op: { context } }) =>
      typeof context.idempotencyKey === "string" ? { "Idempotency-Key": context.idempotencyKey } : {},
  };
  const http = splitLink<AppRouter>({
    condition: ({ type, input }) => type === "query" && stringifyJson(input ?? null).length > LONGEST_IN_ADDRESS,
    true: httpLink({ ...options, methodOverride: "POST" }),
    false: httpLink(options),
  });
  const client = createTRPCClient<AppRouter>({ links: [addIdempotencyKey, markInput, http] });
  const trpc = createTRPCOptionsProxy<AppRouter>({ client, queryClient });
  const sockets = new Manager({
    autoConnect: false,
    parser: socketParser,
    // Long polling, the fallback, needs sticky sessions when several processes serve.
    transports: ["websocket", "polling"],
    tryAllTransports: true,
    reconnectionDelay: 300,
    reconnectionDelayMax: 2000,
  });

  function noticeSignOut(error: unknown): void {
    if (refusalOf(error)?.code === "unauthorized")
      void queryClient.invalidateQueries(trpc.accounts.session.pathFilter());
  }

  sockets.on("reconnect", () => void queryClient.invalidateQueries());
  return { queryClient, client, trpc, sockets };
}

export function ApiProvider({ api, children }: { api: Api; children: ReactNode }): ReactNode {
  return (
    <QueryClientProvider client={api.queryClient}>
      <TRPCProvider trpcClient={api.client} queryClient={api.queryClient}>
        <SocketsContext value={api.sockets}>{children}</SocketsContext>
      </TRPCProvider>
    </QueryClientProvider>
  );
}
