import type { ColumnType, Generated, Selectable } from "kysely";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { ArtifactDef } from "../../../shared/app/stage.ts";
import type { Chat, ChatFile, ChatProposal, MessageBody } from "../../../shared/chat/chat.ts";
import type { Delta } from "../../../shared/chat/chat-updates.ts";
import type { Usage } from "../../../shared/run/usage.ts";
import type { ArtifactRow } from "../../kernel/index.ts";
import type { Database } from "../../platform/db/index.ts";

type Document<T> = ColumnType<T, string, string>;
type OptionalDocument<T> = ColumnType<T | null, string | undefined, never>;

export type RowBody = MessageBody | Delta;

/** What a proposed change is made from, and so where it goes: a version of the App, or its draft as it then was. */
export type ChangeBase = { app_id: string } & ({ version: number } | { draft: AppDefinition });

/** What the edits that a turn has not yet handed in come to. */
export type LooseEdits =
  | { of: "app"; base: ChangeBase; definition: AppDefinition; is_valid: boolean }
  | {
      of: "artifact";
      from: Pick<ArtifactRow, "id" | "run_id" | "stage_id" | "revision_of">;
      def: ArtifactDef;
      text: string;
    };

declare module "../../platform/db/database.ts" {
  interface Database {
    chats: {
      id: string;
      user_id: string;
      kind: Chat["kind"];
      title: Generated<string>;
      app_id: string | null;
      run_id: string | null;
      artifact_id: string | null;
      status: Generated<Chat["status"]>;
      /** How many messages the user has sent. */
      turn: Generated<number>;
      last_seq: Generated<number>;
      usage: Document<Usage>;
      updated_at: Generated<Date>;
    };
    chat_messages: { chat_id: string; seq: number; turn: number; role: RowBody["role"]; body: Document<RowBody> };
    /** `after_seq` is the last row from before the first of them. */
    chat_loose_edits: { chat_id: string; after_seq: number; edits: Document<LooseEdits> };
    chat_files: ChatFile & { chat_id: string; blob_hash: string };
    chat_proposals: {
      id: string;
      chat_id: string;
      turn: number;
      step: string;
      kind: ChatProposal["kind"];
      status: Generated<ChatProposal["status"]>;
      summary: string;
      /** A change has one of these two. */
      base_version: number | null;
      base_draft: OptionalDocument<AppDefinition>;
      definition: OptionalDocument<AppDefinition>;
      saved_version: number | null;
      call: OptionalDocument<NonNullable<ChatProposal["call"]>>;
      /** Committed before the call leaves, so that one with no stored answer is always noticed. */
      is_sent: Generated<boolean>;
      created_at: Generated<Date>;
    };
  }
}

export type ChatRow = Selectable<Database["chats"]>;
export type ChatProposalRow = Selectable<Database["chat_proposals"]>;
