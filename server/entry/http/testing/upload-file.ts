import { z } from "zod";
import type { ApiClient } from "./api-client.ts";

/** Gives the upload's id. */
export async function uploadFile(client: ApiClient, name: string, content: string | Uint8Array): Promise<string> {
  const body = new FormData();
  body.set("file", new File([Buffer.from(content)], name));
  const reply = await client.fetch("/api/files", { method: "POST", body });
  return z.object({ id: z.string() }).parse(await reply.json()).id;
}
