import { z } from "zod";
import type { AppDefinition } from "../app/definition.ts";
import { positionSchema, uidSchema } from "../app/ids.ts";
import type { Clash } from "./clash.ts";
import { type Patch, patchSchema } from "./patch.ts";

/** A patch on its way to the server. The id makes it count once, however often it is sent. */
export const editSchema = z.object({ id: uidSchema, patch: patchSchema });
export type Edit = z.output<typeof editSchema>;

export const MOST_EDITS_AT_ONCE = 100;
export const LONGEST_SUMMARY = 500;

export const DAYS_DISCARDS_KEPT = 30;

export const authorSchema = z.object({ id: z.string(), name: z.string() });
export type Author = z.output<typeof authorSchema>;

/** Changes that were discarded and can be brought back: who discarded them, who had made them, and when. */
export const discardSchema = z.object({
  id: z.string(),
  by: authorSchema,
  authors: z.array(authorSchema),
  at: z.string(),
});
export type Discard = z.output<typeof discardSchema>;

export interface DraftSnapshot {
  revision: number;
  definition: AppDefinition;
  /** The version that the draft grew from. */
  base: AppDefinition;
  base_version: number;
  clashes: Clash[];
  discards: Discard[];
}

/** One numbered step of a draft. */
export interface Revision {
  revision: number;
  edit_id: string | null;
  /** What the edit came to, exactly, on the revision before. Null when only a new snapshot can tell the whole change. */
  patch: Patch | null;
}

export interface SyncRequest {
  /** The last revision that the client has. */
  revision: number | null;
  edits: Edit[];
}

/** Every edit of the request that is not listed as refused is in the draft. */
export interface SyncReply {
  refused: { id: string; message: string }[];
  /** The revisions beside a snapshot are incomplete, but still tell where others typed. */
  news:
    | { kind: "revisions"; revisions: Revision[] }
    | { kind: "snapshot"; snapshot: DraftSnapshot; revisions: Revision[] };
}

/** With this many, a presence still fits in one ring of the doorbell. */
export const MOST_SELECTED = 100;

export const presenceSchema = z.object({
  /** In the canvas's own coordinates. */
  cursor: positionSchema.nullable(),
  selection: z.array(z.string().max(64)).max(MOST_SELECTED),
  typing: z.object({ uid: z.string().max(64), key: z.string().max(64) }).nullable(),
});
export type Presence = z.output<typeof presenceSchema>;

export const IDLE: Presence = { cursor: null, selection: [], typing: null };

/** The server repeats each presence this often, so a client can forget those of a process that died. */
export const PRESENCE_BEAT_MS = 15_000;

/** One open editor. Its `presence` is null once it has left. */
export const peerNewsSchema = z.object({
  app_id: z.string(),
  id: z.string(),
  user: authorSchema,
  presence: presenceSchema.nullable(),
});
export type PeerNews = z.output<typeof peerNewsSchema>;

export const DRAFTS_NAMESPACE = "/drafts";

export interface DraftServerEvents {
  revision(appId: string, revision: Revision): void;
  /** Revisions may have gone unheard: the client has just joined, or the server lost its database for a while. */
  stale(appId: string): void;
  peer(news: PeerNews): void;
}

/** A socket is in one draft at a time. */
export interface DraftClientEvents {
  join(appId: string): void;
  leave(): void;
  presence(presence: Presence): void;
}
