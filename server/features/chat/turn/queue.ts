import { sql } from "kysely";
import type { Db } from "../../../platform/db/index.ts";
import type { ChatChange } from "../chat-change.ts";

export const ANSWER_CHAT = "answer_chat";

/** Someone is watching, so it goes ahead of runs. */
const PRIORITY = -1;

export async function enqueueTurn({ db, chat }: ChatChange): Promise<void> {
  chat.status = "working";
  chat.pool_id = null;
  await sql`
    select graphile_worker.add_job(
      ${ANSWER_CHAT}, json_build_object('chat_id', ${chat.id}::text), job_key => ${chat.id}, priority => ${PRIORITY}
    )
  `.execute(db);
}

/** A dead worker's jobs are freed with its others. This is for a turn that nobody holds and no job will take up. */
export async function replaceLostTurns(db: Db): Promise<void> {
  await sql`
    select graphile_worker.add_job(${ANSWER_CHAT}, json_build_object('chat_id', id), job_key => id, priority => ${PRIORITY})
    from chats
    where status = 'working' and updated_at < now() - interval '10 seconds'
      and not exists (select from workers where workers.pool_id = chats.pool_id)
      and not exists (select from graphile_worker.jobs where key = chats.id and locked_at is null and run_at <= now())
  `.execute(db);
}
