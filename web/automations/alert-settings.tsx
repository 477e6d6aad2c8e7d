import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Send } from "lucide-react";
import { type FormEvent, type ReactNode, useState } from "react";
import { toast } from "sonner";
import { ALERTS_PROVIDER } from "../../shared/connects/shared-connect.ts";
import { sameJson } from "../../shared/json.ts";
import { ALERT_WORDS, type AlertSettings, alertKindSchema, describeMinutes } from "../../shared/team/alert.ts";
import { useApp } from "../api/app.ts";
import { refusalOf } from "../api/refusal.ts";
import { type Outputs, useTRPC } from "../api/trpc.ts";
import { useDirectory } from "../api/use-directory.ts";
import { AskButton } from "../connects/ask-button.tsx";
import { useShownByHash } from "../connects/use-shown-by-hash.ts";
import { Button } from "../ui/button.tsx";
import { Checkbox } from "../ui/checkbox.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Input } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Loaded } from "../ui/loading.tsx";
import { Notice } from "../ui/notice.tsx";
import { PeoplePicker } from "../ui/people-picker.tsx";
import { Section } from "../ui/section.tsx";
import { ExpectationDialog } from "./expectation-dialog.tsx";
import { MinutesField } from "./minutes-field.tsx";
import { useAutomations } from "./use-automations.ts";

type Saved = Outputs["alerts"]["get"];

const PART = "flex min-w-0 flex-col gap-2.5 px-4 py-3.5";

export function AlertSettingsSection(): ReactNode {
  const { id } = useApp();
  const settings = useQuery(useTRPC().alerts.get.queryOptions({ app_id: id }, { refetchOnWindowFocus: "always" }));
  const section = useShownByHash("alerts", settings.isSuccess);
  const description = (
    <>
      Who hears when something goes wrong with this App’s{" "}
      <Link to="/automations" search={{ app: id }} className="link">
        automations
      </Link>
      . The owner of a personal one always does, and nobody else gets its details.
    </>
  );
  return (
    <div ref={section} className="scroll-mt-4">
      <Section title="Alerts" description={description}>
        <Loaded query={settings}>{(saved) => <AlertForm key={id} saved={saved} />}</Loaded>
        <Expectations />
      </Section>
    </div>
  );
}

function AlertForm({ saved }: { saved: Saved }): ReactNode {
  const { id: app_id } = useApp();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const directory = useDirectory().data;
  // Only what was touched is sent, so that a colleague's change to the rest stays.
  const [edit, setEdit] = useState<Partial<AlertSettings>>({});
  const [isTimeSound, setTimeSound] = useState(true);
  const [resets, setResets] = useState(0);
  function reset(): void {
    setEdit({});
    setTimeSound(true);
    setResets(resets + 1);
  }
  const save = useMutation(
    trpc.alerts.set.mutationOptions({
      meta: { inline: true },
      onSuccess(reply): void {
        queryClient.setQueryData(trpc.alerts.get.queryKey({ app_id }), reply);
        setEdit({});
        toast("The alerts are saved.");
      },
    }),
  );
  function change(changed: Partial<AlertSettings>): void {
    setEdit({ ...edit, ...changed });
    save.reset();
  }
  function submit(event: FormEvent): void {
    event.preventDefault();
    if (isChanged && isTimeSound) save.mutate({ app_id, ...edit });
  }
  const shown = { ...saved, ...edit };
  const { editors, people, slack_channel, kinds, review_minutes } = shown;
  const isChanged = !sameJson(shown, saved);
  const channelFault = refusalOf(save.error)?.issues.find(({ path }) => path === "slack_channel")?.message;
  return (
    <form noValidate onSubmit={submit} className="divide-y rounded-xl border">
      <fieldset aria-label="Who is told" className={PART}>
        <p className="font-semibold text-sm">Who is told, in the Inbox and by email</p>
        <Checkbox label="Its editors" checked={editors} onChange={(editors) => change({ editors })} />
        <PeoplePicker
          label="Other people"
          addLabel="Add a person or group"
          directory={directory}
          value={people}
          onChange={(people) => change({ people })}
        />
        {saved.unreached.length > 0 && (
          <Notice tone="warning">
            {new Intl.ListFormat("en-GB").format(saved.unreached)} cannot open this App, and will get no alerts until it
            is shared with them.
          </Notice>
        )}
      </fieldset>
      <SlackChannel
        saved={saved}
        channel={slack_channel}
        fault={channelFault}
        onChange={(slack_channel) => change({ slack_channel })}
      />
      <fieldset aria-label="When" className={PART}>
        <p className="font-semibold text-sm">When</p>
        <div className="grid gap-2 sm:grid-cols-2">
          {alertKindSchema.options.map((kind) => (
            <Checkbox
              key={kind}
              label={ALERT_WORDS[kind]}
              checked={kinds.includes(kind)}
              onChange={(isOn) =>
                change({
                  kinds: alertKindSchema.options.filter((each) => (each === kind ? isOn : kinds.includes(each))),
                })
              }
            />
          ))}
        </div>
      </fieldset>
      <div className={PART}>
        <MinutesField
          key={`${resets} ${saved.review_minutes}`}
          label="A review may wait for"
          initial={review_minutes}
          onChange={(minutes) => {
            setTimeSound(minutes !== undefined);
            if (minutes !== undefined) change({ review_minutes: minutes });
          }}
        />
      </div>
      <div className={PART}>
        {!channelFault && <ErrorNotice error={save.error} />}
        <div className="flex justify-end gap-2">
          {(isChanged || !isTimeSound) && <Button onClick={reset}>Discard</Button>}
          <Button type="submit" variant="primary" disabled={!isChanged || !isTimeSound} busy={save.isPending}>
            Save alerts
          </Button>
        </div>
      </div>
    </form>
  );
}

interface SlackChannelProps {
  saved: Saved;
  channel: string | null;
  fault: string | undefined;
  onChange: (channel: string | null) => void;
}

function SlackChannel({ saved: { slack }, channel, fault, onChange }: SlackChannelProps): ReactNode {
  const { id: app_id } = useApp();
  const { alerts } = useTRPC();
  const queryClient = useQueryClient();
  const test = useMutation(
    alerts.test.mutationOptions({
      meta: { inline: true },
      onSuccess: ({ slack_channel }) => void toast(`A test alert is in ${slack_channel}.`),
      onSettled: () => queryClient.invalidateQueries(alerts.get.pathFilter()),
    }),
  );
  const through = slack.connect ? ` It is posted through the shared connect “${slack.connect}”.` : "";
  return (
    <div className={PART}>
      <Labelled
        label="Slack channel"
        hint={`It gets what happened and a link, and never a run’s data.${through}`}
        error={fault}
      >
        <div className="flex flex-wrap items-center gap-2">
          <Input
            className="max-w-58"
            placeholder="#support"
            autoComplete="off"
            spellCheck={false}
            value={channel ?? ""}
            onChange={({ target }) => {
              test.reset();
              onChange(target.value.trim() || null);
            }}
          />
          <Button
            icon={Send}
            disabled={!channel || slack.lacks !== null}
            busy={test.isPending}
            onClick={() => test.mutate({ app_id, slack_channel: channel })}
          >
            Send a test
          </Button>
        </div>
      </Labelled>
      {channel && slack.lacks && (
        <Notice
          tone="warning"
          title="Nothing can be posted yet"
          action={<AskButton providerId={ALERTS_PROVIDER} wish={{ for_alerts: true }} />}
        >
          {slack.lacks}
        </Notice>
      )}
      {channel && !slack.lacks && slack.error && !test.error && (
        <Notice tone="danger" title="The last alert was not posted">
          {slack.error}
        </Notice>
      )}
      <ErrorNotice error={test.error} />
    </div>
  );
}

function Expectations(): ReactNode {
  const triggers = useAutomations(useApp().id).data?.filter(({ kind }) => kind === "trigger") ?? [];
  const [openId, setOpenId] = useState<string>();
  const open = triggers.find(({ id }) => id === openId);
  if (triggers.length === 0) return null;
  return (
    <>
      <ul aria-label="Expected events" className="divide-y rounded-xl border">
        {triggers.map(({ id, name, belongs_to, can_change, expect_every_minutes: minutes }) => (
          <li key={id} className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
            <div className="wrap-anywhere min-w-0 flex-1 basis-48">
              <p className="font-medium">
                {belongs_to === "me" ? "Your" : "The"} trigger “{name}”
              </p>
              <p className="text-muted">
                {minutes === null
                  ? "It may be silent for any time."
                  : `An alert goes out after ${describeMinutes(minutes)} without a run.`}
              </p>
            </div>
            <Button disabled={!can_change} onClick={() => setOpenId(id)}>
              {minutes === null ? "Expect events" : "Change"}
            </Button>
          </li>
        ))}
      </ul>
      {open && <ExpectationDialog trigger={open} onClose={() => setOpenId(undefined)} />}
    </>
  );
}
