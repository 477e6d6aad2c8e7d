import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { ExternalLink, RefreshCw, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { finalOutputs } from "../../../shared/app/port-types.ts";
import { visitorDollars } from "../../../shared/limits.ts";
import { useApp } from "../../api/app.ts";
import { refusalOf } from "../../api/refusal.ts";
import { type Inputs, type Outputs, useTRPC } from "../../api/trpc.ts";
import { useReadiness } from "../../connects/use-connects.ts";
import { DollarInput, readDollars } from "../../settings/dollar-input.tsx";
import { Button } from "../../ui/button.tsx";
import { CopyField } from "../../ui/copy-field.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { Notice } from "../../ui/notice.tsx";
import { numberOrText } from "../../ui/number-box.tsx";
import { formatCost, formatCount } from "../../ui/quantities.ts";
import { Section } from "../../ui/section.tsx";
import { Select } from "../../ui/select.tsx";
import { SettingRow, SettingRows } from "./setting-row.tsx";

const VISIBILITIES = [
  { value: "private", label: "Private" },
  { value: "team", label: "The whole team" },
  { value: "public", label: "Public link" },
] as const;

const WHO_SEES = {
  private: "Only its owner and editors.",
  team: "Everyone in this workspace can open and fork it.",
  public: "Anyone with the link can use its form. Only its owner and editors can open the App itself.",
  published: "Anyone with the link can use its form. As a published template, it is also open to the team.",
};

const RUN_ROLES = [
  { value: "everyone", label: "Everyone who can see it" },
  { value: "admins", label: "Admins only" },
  { value: "members", label: "Members, not admins" },
] as const;

export function Sharing(): ReactNode {
  const { visibility, can } = useApp();
  return (
    <>
      <Access />
      {visibility === "public" && can.own && <PublicLink />}
    </>
  );
}

function Access(): ReactNode {
  const app = useApp();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const members = useQuery(trpc.accounts.members.queryOptions()).data ?? [];
  const save = useMutation(
    trpc.apps.setAccess.mutationOptions({
      scope: { id: `access ${app.id}` },
      onSuccess: () => queryClient.invalidateQueries(trpc.apps.pathFilter()),
    }),
  );

  const access = { ...app, ...(save.isPending && save.variables) };
  const change = (changed: Omit<Inputs["apps"]["setAccess"], "id">): void => save.mutate({ id: app.id, ...changed });
  const locked = !app.can.own;
  const editors = members.filter(({ email }) => access.editors.includes(email));
  const others = members.filter((member) => member.id !== app.owner.id && !editors.includes(member));

  return (
    <Section
      title="Sharing"
      description={
        locked ? `Only ${app.owner.name}, who owns it, can change this.` : "Each person’s runs stay their own."
      }
    >
      <SettingRows>
        <SettingRow
          title="Who can see it"
          description={WHO_SEES[access.visibility === "public" && app.published ? "published" : access.visibility]}
        >
          <Select
            aria-label="Who can see it"
            className="w-52"
            disabled={locked}
            value={access.visibility}
            options={VISIBILITIES}
            onChange={(visibility) => change({ visibility })}
          />
        </SettingRow>
        <SettingRow title="Who can run it" description="Its owner always can.">
          <Select
            aria-label="Who can run it"
            className="w-52"
            disabled={locked}
            value={access.run_role}
            options={RUN_ROLES}
            onChange={(run_role) => change({ run_role })}
          />
        </SettingRow>
        <HandOver members={members} />
        <SettingRow
          title="Editors"
          description="They can change the draft, save versions, and open the App’s own runs."
        >
          <Select
            aria-label="Add an editor"
            className="w-52"
            placeholder={others.length > 0 ? "Add an editor…" : "Nobody else to add"}
            disabled={locked || others.length === 0}
            value={undefined}
            options={others.map(({ name, email }) => ({ value: email, label: `${name} (${email})` }))}
            onChange={(email) => change({ editors: [...access.editors, email] })}
          />
        </SettingRow>
        {editors.map(({ id, name, email }) => (
          <li key={id} className="flex min-h-10 items-center gap-2 px-4">
            <span className="font-medium">{name}</span>
            <span className="min-w-0 flex-1 truncate text-muted">{email}</span>
            <IconButton
              icon={X}
              label={`Remove ${name} as an editor`}
              disabled={locked}
              onClick={() => change({ editors: access.editors.filter((other) => other !== email) })}
            />
          </li>
        ))}
      </SettingRows>
    </Section>
  );
}

function HandOver({ members }: { members: Outputs["accounts"]["members"] }): ReactNode {
  const app = useApp();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const [heirId, setHeirId] = useState<string>();
  const close = (): void => setHeirId(undefined);
  const handOver = useMutation(
    trpc.team.handOver.mutationOptions({
      onSuccess: () => queryClient.invalidateQueries(trpc.apps.pathFilter()).then(close),
    }),
  );
  const others = members.filter(({ id }) => id !== app.owner.id);
  const heir = others.find(({ id }) => id === heirId);
  const visitors = app.visibility === "public" ? " Visitors’ new runs go to them." : "";
  return (
    <SettingRow title="Owner" description={`${app.owner.name}. Only the owner can share or archive it.`}>
      <Select
        aria-label="Hand it over"
        className="w-52"
        placeholder="Hand it over to…"
        disabled={!app.can.own || others.length === 0}
        value={undefined}
        options={others.map(({ id, name, email }) => ({ value: id, label: `${name} (${email})` }))}
        onChange={setHeirId}
      />
      {heir && (
        <Dialog
          title={`Hand ${app.name} over to ${heir.name}?`}
          description={`You stay on as an editor, and only they can hand it back.${visitors}`}
          onClose={close}
          onSubmit={() => handOver.mutate({ id: app.id, owner_id: heir.id })}
          submit={{ label: "Hand over", busy: handOver.isPending }}
        />
      )}
    </SettingRow>
  );
}

function PublicLink(): ReactNode {
  const app = useApp();
  const link = useQuery(useTRPC().publicLinks.get.queryOptions({ id: app.id }, { gcTime: 0 }));
  const { needs = [], sign_ins = [] } = useReadiness({ app_id: app.id }).data ?? {};
  const needed = [
    ...needs.filter(({ required }) => required).map(({ id, provider }) => provider?.name ?? id),
    ...sign_ins.map(({ skill }) => `a sign-in to ${skill}`),
  ];
  return (
    <Section
      title="Public link"
      description="Visitors run the live version without an account. Their runs and reviews come to you, and use none of your connects and no private hosts."
    >
      {app.run_role !== "everyone" && (
        <Notice tone="warning">The link is closed while only {app.run_role} may run this App.</Notice>
      )}
      {needed.length > 0 && (
        <Notice tone="warning">
          The link is closed while this App needs {needed.join(" and ")}, since visitors have no connects.
        </Notice>
      )}
      <Loaded query={link}>{(loaded) => <LinkRows link={loaded} />}</Loaded>
    </Section>
  );
}

function LinkRows({ link }: { link: Outputs["publicLinks"]["get"] }): ReactNode {
  const results = finalOutputs(useApp()).map(({ title }) => title);
  const [dialog, setDialog] = useState<"limits" | "replace" | null>(null);
  const close = (): void => setDialog(null);
  return (
    <>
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
          <Button onClick={() => setDialog("limits")}>Change limits</Button>
        </SettingRow>
        <SettingRow title="Replace the link" description="To revoke it without a new one, change who can see the App.">
          <Button variant="danger" icon={RefreshCw} onClick={() => setDialog("replace")}>
            Replace
          </Button>
        </SettingRow>
      </SettingRows>
      {dialog === "limits" && <LinkLimitsDialog link={link} onClose={close} />}
      {dialog === "replace" && <ReplaceDialog onClose={close} />}
    </>
  );
}

function ReplaceDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { id } = useApp();
  const { publicLinks } = useTRPC();
  const queryClient = useQueryClient();
  const replace = useMutation(
    publicLinks.replace.mutationOptions({
      onSuccess: (link) => queryClient.setQueryData(publicLinks.get.queryKey({ id }), link),
    }),
  );
  return (
    <Dialog
      title="Replace the public link?"
      description="The old address stops working for good, and so do the pages of the runs that visitors started from it. You keep those runs."
      onClose={onClose}
      onSubmit={() => replace.mutate({ id }, { onSuccess: onClose })}
      submit={{ label: "Replace the link", variant: "danger", busy: replace.isPending }}
    />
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
