import type { Protocol } from "../../../shared/models/provider.ts";

/** Where a provider is reached. It holds the key in the clear, so it is never stored, logged or returned. */
export interface Endpoint {
  name: string;
  baseUrl: string;
  protocol: Protocol;
  apiKey: string | null;
}
