import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Issue } from "../../shared/result.ts";
import { useTRPC } from "../api/trpc.ts";
import { Input } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Switch } from "../ui/switch.tsx";

interface Options {
  /** As typed. */
  emails: string;
  webhook_url: string;
  allow_overlap: boolean;
}

interface ScheduleOptionsProps {
  options: Options;
  onChange: (options: Options) => void;
  issues: readonly Issue[];
}

export function ScheduleOptions({ options, onChange, issues }: ScheduleOptionsProps): ReactNode {
  const hasMail = useQuery(useTRPC().mail.preferences.queryOptions()).data?.available ?? true;
  const errorAt = (key: string): string | undefined => issues.find(({ path }) => path.startsWith(key))?.message;
  return (
    <>
      <Labelled
        label="Email the results to"
        aside="Optional"
        error={errorAt("email_to")}
        hint={
          hasMail
            ? "Addresses, with commas between them. Each gets the results of every completed run."
            : "Nothing is sent until an admin sets a mail server in Settings → Email."
        }
      >
        <Input
          placeholder="name@example.com"
          spellCheck={false}
          value={options.emails}
          onChange={({ target }) => onChange({ ...options, emails: target.value })}
        />
      </Labelled>
      <Labelled
        label="Webhook"
        aside="Optional"
        error={errorAt("webhook_url")}
        hint="Called when each run ends. Its body and its deliveries are in this App’s Settings."
      >
        <Input
          type="url"
          placeholder="https://"
          value={options.webhook_url}
          onChange={({ target }) => onChange({ ...options, webhook_url: target.value })}
        />
      </Labelled>
      <Switch
        label="Skip a turn while the last run is still going"
        hint="A run that waits for a person counts as going."
        checked={!options.allow_overlap}
        onChange={(skips) => onChange({ ...options, allow_overlap: !skips })}
      />
    </>
  );
}
