import { type Kysely, sql } from "kysely";

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table api_tokens add column parent_id text references api_tokens on delete cascade;
    create index on api_tokens (parent_id);
    alter table invitations add column token_id text references api_tokens on delete set null;
    alter table verifications add column token_id text references api_tokens on delete cascade;

    alter table drafts add column writers text[] not null default '{}';
    alter table app_versions add column coauthors text[] not null default '{}', add column restored_from integer;
    alter table skill_editions add column writers json not null default '{}';
    create index audit_log_sign_ins on audit_log (actor_id) where action = 'skill.authorized';

    update app_versions set restored_from = substring(summary from '^Restored v([0-9]+)$')::integer
    where source = 'rollback';
  `.execute(db);
  await findDraftWriters(db);
  await findSkillWriters(db);
}

/**
 * Who wrote in a draft was not stored, but the audit log tells when more than one person could. Work from such a time
 * gets the writer 'unknown', who is someone else to everybody.
 */
async function findDraftWriters(db: Kysely<unknown>): Promise<void> {
  await sql`
    create temporary table shared_times as
    select app_id, tstzrange(at, until, '[]') as during from (
      select app_id, at, lead(at) over (partition by app_id order by at, id) as until,
        action = 'sharing.handed_over' or detail::text not like '%"editors":[]%' as is_shared
      from audit_log
      where action = 'sharing.handed_over' or (action = 'sharing.changed' and detail::text like '%"editors":[%')
    ) changes where is_shared;

    -- Removing a member also ends their editing, with no entry for the App.
    update shared_times set during = tstzrange(lower(during), greatest(lower(during), (
      select max(removal.at) from audit_log removal join audit_log sharing on sharing.app_id = shared_times.app_id
      where removal.action = 'team.member_removed' and sharing.action = 'sharing.changed'
        and strpos(lower(sharing.detail::text), removal.detail ->> 'email') > 0
    ), (
      select max(removed_at) from users join audit_log on actor_id = users.id where app_id = shared_times.app_id
    )), '[]')
    where upper_inf(during) and app_id not in (select app_id from app_editors);

    insert into shared_times
    select distinct app_id, tstzrange(null, null) from app_editors
    where app_id not in (select app_id from shared_times where upper_inf(during));

    -- Saving a draft takes in all that was written since it was last saved.
    update app_versions set coauthors = '{unknown}'
    from (
      select app_id, version, created_at, lag(created_at) over (partition by app_id order by created_at) as since
      from app_versions where source = 'editor'
    ) saves join shared_times using (app_id)
    where (app_versions.app_id, app_versions.version) = (saves.app_id, saves.version)
      and during && tstzrange(since, saves.created_at, '[]');

    update drafts set writers = '{unknown}'
    from app_versions base join shared_times using (app_id)
    where (base.app_id, base.version) = (drafts.app_id, drafts.base_version)
      and base.definition::text <> drafts.definition::text
      and during && tstzrange(
        (select max(created_at) from app_versions where app_id = drafts.app_id and source = 'editor'), null
      );

    drop table shared_times;
  `.execute(db);
}

/** The audit log has each save of a skill. A consent that names the skill covers the saves that came before it. */
async function findSkillWriters(db: Kysely<unknown>): Promise<void> {
  await sql`
    with events as materialized (
      select detail ->> 'skill' as skill_id, action, actor_id, at from audit_log
      where action in ('skill.saved', 'skill.approved', 'skill.removed')
    )
    update skill_editions edition set writers = (
      select json_object_agg(writer, to_char(at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'))
      from (
        select writer, max(at) as at from (
          select edition.saved_by as writer, edition.saved_at as at
          union all
          -- What a member wrote reached the team when it was approved.
          select case action when 'skill.approved' then edition.author_id else actor_id end, at from events
          where skill_id = edition.skill_id and (action = 'skill.approved' or at < edition.saved_at)
            and at > all (select at from events where skill_id = edition.skill_id and action = 'skill.removed')
        ) saves group by writer
      ) latest
    );

    update consents set grants = grants || array(
      select distinct format('skill:"%s saved %s"', skill_id, saves.at)
      from skill_editions, json_each_text(writers) as saves (writer, at)
      where writer <> consents.user_id and saves.at::timestamptz <= consents.accepted_at and exists (
        select from unnest(consents.grants) as key where key ~ format('^skill:"%s[" ]', skill_id)
      )
    );
  `.execute(db);
}
