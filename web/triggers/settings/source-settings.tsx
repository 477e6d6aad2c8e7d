import type { ReactNode } from "react";
import type { Issue } from "../../../shared/result.ts";
import type { FeedConfig } from "../../../shared/triggers/feed.ts";
import type { TriggerKind, TriggerReply, TriggerSetup } from "../../../shared/triggers/trigger.ts";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Select } from "../../ui/select.tsx";
import { Switch } from "../../ui/switch.tsx";
import { describeInterval } from "../starters.ts";
import { errorAt, type SettingsProps } from "./controls.tsx";
import { MailSettings } from "./mail-settings.tsx";
import { PollSettings } from "./poll-settings.tsx";
import { WebhookSettings } from "./webhook-settings.tsx";

export const BLANK_SETUPS: Record<TriggerKind, TriggerSetup> = {
  webhook: { kind: "webhook", config: {} },
  feed: { kind: "feed", config: { url: "", every_minutes: 15 } },
  mail: { kind: "mail", config: { connect: "", folder: "INBOX", every_minutes: 5 } },
  poll: { kind: "poll", config: { tool: "", arguments: {}, every_minutes: 5 } },
};

/** What a setup still lacks, in the person's words, which the server's check of its shape would not use. */
export function gapIn({ kind, config }: TriggerSetup): string | undefined {
  if (kind === "feed" && !config.url) return "Enter the feed’s address.";
  if (kind === "mail" && !config.connect) return "Choose a mailbox.";
  return kind === "poll" && !config.tool ? "Choose a tool." : undefined;
}

interface SourceSettingsProps {
  setup: TriggerSetup;
  saved: TriggerReply | undefined;
  issues: readonly Issue[];
  onChange: (setup: TriggerSetup) => void;
}

/** What a trigger watches, and how. */
export function SourceSettings({ setup: { kind, config }, saved, issues, onChange }: SourceSettingsProps): ReactNode {
  const propsOf = <Config,>(own: Config, set: (config: Config) => void): SettingsProps<Config> => ({
    config: own,
    issues,
    onChange: (changes) => set({ ...own, ...changes }),
  });
  const hasLooked = Boolean(saved?.looked_at);
  switch (kind) {
    case "webhook": {
      const props = propsOf(config, (next) => onChange({ kind, config: next }));
      return <WebhookSettings {...props} saved={saved?.kind === kind ? saved : undefined} />;
    }
    case "feed": {
      const props = propsOf(config, (next) => onChange({ kind, config: next }));
      return (
        <>
          <FeedSettings {...props} />
          <Timing {...props} hasLooked={hasLooked} />
        </>
      );
    }
    case "mail": {
      const props = propsOf(config, (next) => onChange({ kind, config: next }));
      return (
        <>
          <MailSettings {...props} />
          <Timing {...props} hasLooked={hasLooked} />
        </>
      );
    }
    case "poll": {
      const props = propsOf(config, (next) => onChange({ kind, config: next }));
      return (
        <>
          <PollSettings {...props} />
          <Timing {...props} hasLooked={hasLooked} />
        </>
      );
    }
  }
}

function FeedSettings({ config, onChange, issues }: SettingsProps<FeedConfig>): ReactNode {
  return (
    <Labelled label="The feed’s address" hint="RSS, Atom or JSON Feed." error={errorAt(issues, "url")}>
      <Input
        type="url"
        placeholder="https://"
        value={config.url}
        onChange={({ target }) => onChange({ url: target.value.trim() })}
      />
    </Labelled>
  );
}

const USUAL_MINUTES = [1, 2, 5, 10, 15, 30, 60, 120, 360, 720, 1440, 10_080];

interface TimingProps extends SettingsProps<Pick<FeedConfig, "every_minutes" | "backfill">> {
  hasLooked: boolean;
}

function Timing({ config: { every_minutes, backfill }, onChange, issues, hasLooked }: TimingProps): ReactNode {
  const choices = [...new Set([...USUAL_MINUTES, every_minutes])].sort((a, b) => a - b);
  return (
    <>
      <Labelled label="Look" error={errorAt(issues, "every_minutes")}>
        <Select
          value={every_minutes}
          options={choices.map((value) => ({ value, label: describeInterval(value).replace("e", "E") }))}
          onChange={(minutes) => onChange({ every_minutes: minutes })}
        />
      </Labelled>
      <Switch
        label="Also run for what is there already"
        hint={
          hasLooked
            ? "Its first look is past, so this counts only if you change what it watches."
            : "Otherwise its first look only marks that as seen."
        }
        checked={backfill === true}
        onChange={(isOn) => onChange({ backfill: isOn || undefined })}
      />
    </>
  );
}
