import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Fragment, type ReactNode } from "react";
import { type Field, fieldName, isBlank } from "../../shared/app/field.ts";
import { dateRangeSchema } from "../../shared/fields/date.ts";
import type { Json } from "../../shared/json.ts";
import { valueAsText } from "../../shared/language/values.ts";
import { useTRPC } from "../api/trpc.ts";
import { useVersion } from "../versions/use-version.ts";
import { WebhookBadge } from "../webhooks/webhook-badge.tsx";
import { DYNAMIC_WORDS, dynamicOf } from "./dynamic-dates.ts";
import type { Schedule } from "./use-schedules.ts";

/** Deliveries ring no bell. */
const REFRESH_MS = 5000;

function describeSaved(field: Field, value: Json): string {
  const dynamic = dynamicOf(value);
  const range = dateRangeSchema.safeParse(value).data;
  if (dynamic) return DYNAMIC_WORDS[dynamic];
  if (isBlank(value)) return "Left empty";
  if (range) return `${range.from} to ${range.to}`;
  if (field.type === "file") return Array.isArray(value) ? "Saved files" : "A saved file";
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return ("options" in field && field.options.find((option) => option.value === value)?.label) || valueAsText(value);
}

export function ScheduleFacts({ schedule }: { schedule: Schedule }): ReactNode {
  const { app_id, pinned_version, version, allow_overlap, email_to, webhook_url } = schedule;
  const current = useQuery(useTRPC().apps.get.queryOptions({ id: app_id })).data?.version;
  const fields = useVersion(app_id, pinned_version ?? current ?? version ?? 1).data?.input_schema ?? [];
  const webhooks = useQuery(
    useTRPC().webhooks.list.queryOptions({ app_id }, { enabled: webhook_url !== null, refetchInterval: REFRESH_MS }),
  );
  const webhook = webhooks.data?.find(({ schedule_id }) => schedule_id === schedule.id);
  const answers = new Map(Object.entries(schedule.input));
  return (
    <dl className="grid grid-cols-[minmax(0,9rem)_minmax(0,1fr)] gap-x-4 gap-y-1.5 [&>dd]:line-clamp-3 [&>dd]:break-words [&>dt]:truncate [&>dt]:text-muted">
      <dt>Version</dt>
      <dd>{pinned_version ? `Pinned to v${pinned_version}` : `Follows the App, now v${version}`}</dd>
      {fields.map((field) => {
        const value = answers.get(field.id);
        return (
          value !== undefined && (
            <Fragment key={field.uid}>
              <dt>{fieldName(field)}</dt>
              <dd>{describeSaved(field, value)}</dd>
            </Fragment>
          )
        );
      })}
      <dt>If a run is still going</dt>
      <dd>{allow_overlap ? "Starts another" : "Skips its turn"}</dd>
      {email_to.length > 0 && (
        <>
          <dt>Emails results to</dt>
          <dd>{email_to.join(", ")}</dd>
        </>
      )}
      {webhook_url && (
        <>
          <dt>Webhook</dt>
          <dd>
            <Link
              to="/apps/$appId/settings"
              params={{ appId: app_id }}
              search={{ deliveries: webhook?.id }}
              className="link mr-2"
            >
              {new URL(webhook_url).host}
            </Link>
            {webhook && <WebhookBadge webhook={webhook} />}
          </dd>
        </>
      )}
    </dl>
  );
}
