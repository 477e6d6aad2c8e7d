export interface OutboundRequest {
  method: string;
  url: URL;
  /** Names are in lower case. */
  headers: Record<string, string>;
  body?: string | Buffer;
  signal: AbortSignal;
}

export interface ResponseHead {
  status: number;
  headers: Record<string, string>;
}

export type OutboundResult =
  /** `url` is where the redirects ended. */
  | { kind: "answered"; head: ResponseHead; body: Buffer; url: URL }
  /** The server answered, but the rest is missing. It is `passing` when asking again might bring all of it. */
  | { kind: "partial"; head: ResponseHead; reason: string; passing: boolean }
  /** Not one byte of the request left this machine. */
  | { kind: "unsent"; reason: string }
  /** The request may have arrived. */
  | { kind: "unanswered"; reason: string };

export interface OutboundRules {
  /** `host:port` entries that may be reached although private. Null where no entry could allow one. */
  allowHosts: readonly string[] | null;
  maxBodyMb: number;
  /** For the whole request, with its redirects. */
  timeoutMs: number;
}

/** The rules as they apply to one call. */
export function rulesFor({ privateHosts }: { privateHosts: boolean }, rules: OutboundRules): OutboundRules {
  return privateHosts ? rules : { ...rules, allowHosts: null };
}

export function isReadMethod(method: string): boolean {
  return method === "GET" || method === "HEAD";
}
