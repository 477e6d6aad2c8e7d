import type { FastifyReply } from "fastify";
import { readBlob } from "../blobs/blobs.ts";
import type { Db } from "../db/index.ts";
import type { drawPages } from "../pdf/draw-pages.ts";
import { Refusal } from "../rpc/index.ts";
import { inWarmThread } from "../threads/in-thread.ts";
import type { StoredContent } from "./content.ts";

/** Sends one page of a PDF as a picture, which any browser can show and in which nothing can run. */
export async function sendPage(reply: FastifyReply, db: Db, file: StoredContent, page: number): Promise<FastifyReply> {
  if (!Number.isInteger(page) || page < 1) throw new Refusal("bad_request", "A page is a whole number, from 1.");
  const job = { bytes: await readBlob(db, file.blob_hash), page };
  const drawn = await inWarmThread<Awaited<ReturnType<typeof drawPages>> | null>("reading/page-worker.js", job);
  if (!drawn) throw new Refusal("invalid", "This file is damaged, protected by a password, or not a PDF.");
  const [picture] = drawn.pages;
  if (!picture) throw new Refusal("not_found", `This PDF ends at page ${drawn.count}.`);
  return reply
    .headers({ "content-type": "image/jpeg", "cache-control": "private, no-store", "x-page-count": drawn.count })
    .send(Buffer.from(picture.jpeg));
}
