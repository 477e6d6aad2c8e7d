import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { ExternalLink, RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { finalOutputs } from "../../../shared/app/port-types.ts";
import { visitorDollars } from "../../../shared/limits.ts";
import { useApp } from "../../api/app.ts";
import { refusalOf } from "../../api/refusal.ts";
import { type Outputs, useTRPC, useTRPCClient } from "../../api/trpc.ts";
import { DollarInput, readDollars } from "../../settings/dollar-input.tsx";
import { useAccessChange } from "../../share/use-access-change.tsx";
import { Button } from "../../ui/button.tsx";
import { CopyField } from "../../ui/copy-field.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { Notice } from "../../ui/notice.tsx";
import { numberOrText } from "../../ui/number-box.tsx";
import { formatCost, formatCount } from "../../ui/quantities.ts";
import { Section } from "../../ui/section.tsx";
import { SettingRow, SettingRows } from "./setting-row.tsx";

export function PublicLink(): ReactNode {
  const app = useApp();
  const link = useQuery(useTRPC().publicLinks.get.queryOptions({ id: app.id }, { gcTime: 0, retry: false }));
  if (!app.public_link) {
    return (
      link.data && (
        <Section
          title="Public link"
          description="It is off. Its address and its visitors’ pages are kept for when you turn it on again."
        >
          <SettingRows>
            <ReplaceRow />
          </SettingRows>
        </Section>
      )
    );
  }
  return (
    <Section
      title="Public link"
      description="Visitors run the live version without an account. Their runs and reviews come to you, and use no connects, your own or shared, and no private hosts."
    >
      {app.run_role !== "everyone" && (
        <Notice tone="warning">The link is closed while only {app.run_role} may run this App.</Notice>
      )}
      <Loaded query={link}>{(loaded) => <LinkRows link={loaded} />}</Loaded>
    </Section>
  );
}

function LinkRows({ link }: { link: Outputs["publicLinks"]["get"] }): ReactNode {
  const results = finalOutputs(useApp()).map(({ title }) => title);
  const [isLimiting, setLimiting] = useState(false);
  return (
    <>
      {link.lacks && (
        <Notice tone="warning" title="Visitors cannot run it">
          {link.lacks}
        </Notice>
      )}
      {link.unpriced.map(({ name, remedy, second }) => (
        <Notice key={name} tone="warning">
          Visitors’ runs will fail{second && " while a stage’s first model is down"}: {name} has no price, so it cannot
          be held to this link’s daily cost. {remedy}
        </Notice>
      ))}
      <SettingRows>
        <li className="grid grid-cols-[minmax(0,1fr)_auto] items-center gap-2 px-4 py-3">
          <CopyField label="Address of the form" text={link.url} variant="primary" />
          <Button asChild icon={ExternalLink}>
            <a href={link.url} target="_blank" rel="noreferrer">
              Open
            </a>
          </Button>
        </li>
        <SettingRow
          title="What visitors see"
          description={`The form, the stages’ names as they run, and the artifacts that no stage takes: ${results.join(", ") || "none so far"}.`}
        />
        <SettingRow
          title={`Up to ${formatCount(link.runs_per_day, "run")} and ${formatCost(link.cost_per_day_usd)} a day, ${formatCount(link.runs_per_minute, "run")} a minute`}
          description={`One visitor gets up to ${formatCount(link.runs_per_visitor, "run")} and ${formatCost(visitorDollars(link))} a day. Today so far: ${formatCount(link.today.runs, "run")} and ${formatCost(link.today.cost_usd)}.`}
        >
          <Button onClick={() => setLimiting(true)}>Change limits</Button>
        </SettingRow>
        <ReplaceRow />
      </SettingRows>
      {isLimiting && <LinkLimitsDialog link={link} onClose={() => setLimiting(false)} />}
    </>
  );
}

function ReplaceRow(): ReactNode {
  const { id } = useApp();
  const [{ publicLinks }, client, queryClient] = [useTRPC(), useTRPCClient(), useQueryClient()];
  const { propose, busy, dialog } = useAccessChange();
  const replace = (): void =>
    propose({
      planned: { id, replace_link: true },
      question: "Replace the public link?",
      action: "Replace the link",
      caution: "The old address stops working for good. You keep the runs that visitors started from it.",
      make: async () =>
        queryClient.setQueryData(publicLinks.get.queryKey({ id }), await client.publicLinks.replace.mutate({ id })),
    });
  return (
    <SettingRow title="Replace the link" description="Ends this address for good, and makes a new one.">
      <Button variant="danger" icon={RefreshCw} busy={busy} onClick={replace}>
        Replace
      </Button>
      {dialog}
    </SettingRow>
  );
}

interface LinkLimitsDialogProps {
  link: Outputs["publicLinks"]["get"];
  onClose: () => void;
}

function LinkLimitsDialog({ link, onClose }: LinkLimitsDialogProps): ReactNode {
  const { id } = useApp();
  const { publicLinks } = useTRPC();
  const queryClient = useQueryClient();
  const [perMinute, setPerMinute] = useState(String(link.runs_per_minute));
  const [perDay, setPerDay] = useState(String(link.runs_per_day));
  const [perVisitor, setPerVisitor] = useState(String(link.runs_per_visitor));
  const [cost, setCost] = useState(String(link.cost_per_day_usd));
  const [share, setShare] = useState(String(link.visitor_cost_percent));
  const save = useMutation(
    publicLinks.setLimits.mutationOptions({
      meta: { inline: true },
      onSuccess: (saved) => queryClient.setQueryData(publicLinks.get.queryKey({ id }), saved),
    }),
  );
  const issues = refusalOf(save.error)?.issues ?? [];
  const faultAt = (key: string): string | undefined => issues.find(({ path }) => path === key)?.message;

  function submit(): void {
    // The server refuses what is no number, or is 0, and says what each limit takes.
    const limits = {
      runs_per_minute: countIn(perMinute),
      runs_per_day: countIn(perDay),
      runs_per_visitor: countIn(perVisitor),
      cost_per_day_usd: readDollars(cost) ?? 0,
      visitor_cost_percent: countIn(share.replace("%", "")),
    };
    save.mutate({ id, ...limits }, { onSuccess: onClose });
  }

  return (
    <Dialog
      title="Limits of the public link"
      description="A day ends at midnight UTC."
      onClose={onClose}
      onSubmit={submit}
      submit={{ label: "Save", busy: save.isPending }}
    >
      <Labelled label="Runs a minute" error={faultAt("runs_per_minute")}>
        <Input inputMode="numeric" value={perMinute} onChange={({ target }) => setPerMinute(target.value)} />
      </Labelled>
      <Labelled label="Runs a day" error={faultAt("runs_per_day")}>
        <Input inputMode="numeric" value={perDay} onChange={({ target }) => setPerDay(target.value)} />
      </Labelled>
      <Labelled
        label="Runs a day for one visitor"
        hint="People who share a network address, as in one office, count as one visitor."
        error={faultAt("runs_per_visitor")}
      >
        <Input inputMode="numeric" value={perVisitor} onChange={({ target }) => setPerVisitor(target.value)} />
      </Labelled>
      <Labelled
        label="Cost a day"
        hint="For models, searches and pictures. One that has no price is not used."
        error={faultAt("cost_per_day_usd")}
      >
        <DollarInput value={cost} onChange={setCost} />
      </Labelled>
      <Labelled label="One visitor’s share of that cost, in percent" error={faultAt("visitor_cost_percent")}>
        <Input inputMode="numeric" value={share} onChange={({ target }) => setShare(target.value)} />
      </Labelled>
      {issues.length === 0 && <ErrorNotice error={save.error} />}
    </Dialog>
  );
}

function countIn(text: string): number {
  const count = numberOrText(text);
  return typeof count === "number" ? count : 0;
}
