import { afterAll } from "vitest";
import { type StandIn, serveStandIn } from "./stand-in-server.ts";

/** An outside service for one test file. Call it at the top of the file. */
export async function startStandIn(): Promise<StandIn> {
  const standIn = await serveStandIn();
  afterAll(standIn.close);
  return standIn;
}
