import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import type { IntegrationView } from "../../shared/connects/integration.ts";
import type { RefusedKey } from "../../shared/run/refused-key.ts";
import type { Edition } from "../../shared/skills/skill-entry.ts";
import { useActor } from "../api/session.ts";
import { useTRPC } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Input } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Notice } from "../ui/notice.tsx";
import { KeyDialog } from "./key-dialog.tsx";
import { useAuthorize, useSignIn } from "./use-authorize.ts";
import { useFollowConnects } from "./use-connects.ts";

const MOST_ADMINS_NAMED = 3;

interface RefusedKeyProps {
  refused: RefusedKey;
  /** Whose run it was. */
  runner: { id: string; name: string };
  /** Called once a new key is stored. */
  onReplaced: () => void;
}

/** Whose key a service refused, with the way to replace it for those who may. */
export function RefusedKeyNotice(props: RefusedKeyProps): ReactNode {
  const { refused, runner } = props;
  const isOwnRun = useActor().id === runner.id;
  switch (refused.kind) {
    case "connect":
    case "sign_in":
      if (!isOwnRun) return <SomeoneElses name={refused.name} owner={runner.name} />;
      return refused.kind === "connect" ? <OwnConnect {...props} /> : <OwnSignIn skill={refused.name} />;
    case "shared":
      return (
        <ForAdmins title={`The key of the shared connect “${refused.name}” was refused`}>
          <Button asChild size="sm" variant="primary">
            <Link to="/settings/$section" params={{ section: "connects" }} hash="shared-connects">
              Replace it in Settings
            </Link>
          </Button>
        </ForAdmins>
      );
    case "skill":
      return <SkillSecrets {...props} />;
    case "search":
    case "model":
      return (
        <ForAdmins title={`The workspace’s key for ${refused.name} was refused`}>
          <Button asChild size="sm" variant="primary">
            <Link to="/settings/$section" params={{ section: refused.kind === "model" ? "models" : "skills" }}>
              Replace it in Settings
            </Link>
          </Button>
        </ForAdmins>
      );
  }
}

function SomeoneElses({ name, owner }: { name: string; owner: string }): ReactNode {
  return (
    <Notice tone="warning" title={`${owner}’s own key or sign-in for ${name} was refused`}>
      Only {owner} can replace it.
    </Notice>
  );
}

/** An admin gets the buttons, and anyone else is told whom to ask. */
function ForAdmins({ title, children }: { title: string; children: ReactNode }): ReactNode {
  const isAdmin = useActor().role === "admin";
  const members = useQuery(useTRPC().accounts.members.queryOptions(undefined, { enabled: !isAdmin })).data ?? [];
  const admins = members.filter(({ role }) => role === "admin").slice(0, MOST_ADMINS_NAMED);
  const names = new Intl.ListFormat("en", { type: "disjunction" }).format(admins.map(({ name }) => name));
  return (
    <Notice tone="warning" title={title} action={isAdmin && children}>
      {isAdmin
        ? "Everyone’s runs use it."
        : `It is the whole team’s, so only an admin can replace it. ${names && `Ask ${names}, then retry.`}`}
    </Notice>
  );
}

function OwnConnect({ refused: { name }, onReplaced }: RefusedKeyProps): ReactNode {
  useFollowConnects();
  const { data: providers = [], error } = useQuery(useTRPC().connects.list.queryOptions());
  // Two services may share a name, and only a connected one can have been refused.
  const named = providers.filter((provider) => provider.name === name);
  const connected = named.filter(({ connect }) => connect);
  const ways = (connected.length > 0 ? connected : named).map((provider) => (
    <Reconnect key={provider.id} provider={provider} onReplaced={onReplaced} />
  ));
  return (
    <>
      <Notice tone="warning" title={`${name} refused your ${named[0]?.key ? "key" : "sign-in"}`} action={ways}>
        It may have expired or been revoked. It is your own, so you can replace it here.
      </Notice>
      <ErrorNotice error={error} />
    </>
  );
}

function Reconnect({ provider, onReplaced }: { provider: IntegrationView; onReplaced: () => void }): ReactNode {
  const { authorize, busy } = useAuthorize();
  const [isPasting, setPasting] = useState(false);
  const permissions = provider.connect?.permissions ?? provider.permissions.map(({ id }) => id);
  return (
    <>
      {provider.key && (
        <Button size="sm" variant="primary" onClick={() => setPasting(true)}>
          Replace your key
        </Button>
      )}
      {provider.can_authorize && (
        <Button size="sm" variant="primary" busy={busy} onClick={() => authorize(provider.id, permissions)}>
          Reconnect {provider.name}
        </Button>
      )}
      {isPasting && <KeyDialog provider={provider} onRetry={onReplaced} onClose={() => setPasting(false)} />}
    </>
  );
}

function OwnSignIn({ skill }: { skill: string }): ReactNode {
  const { signIn, busy } = useSignIn();
  const action = (
    <Button size="sm" variant="primary" busy={busy} onClick={() => signIn(skill)}>
      Reconnect {skill}
    </Button>
  );
  return (
    <Notice tone="warning" title={`${skill} refused your sign-in`} action={action}>
      Sign in again, then retry.
    </Notice>
  );
}

function SkillSecrets({ refused: { name }, runner, onReplaced }: RefusedKeyProps): ReactNode {
  const actor = useActor();
  const { data: entries, error } = useQuery(useTRPC().skills.list.queryOptions(undefined, { staleTime: 0 }));
  const [isReplacing, setReplacing] = useState(false);
  if (!entries) return <ErrorNotice error={error} />;
  const entry = entries.find(({ id }) => id === name);
  // A member's unapproved edition, with its own secrets, is what that member's runs use.
  const own = entry?.author.id === runner.id ? entry.personal : null;
  if (own && runner.id !== actor.id) return <SomeoneElses name={name} owner={runner.name} />;
  const edition = own ?? entry?.team;
  if (!edition) {
    return (
      <Notice tone="warning" title={`The key of the skill ${name} was refused`}>
        That skill has since been removed, or is {runner.name}’s own.
      </Notice>
    );
  }
  const hasSecrets = edition.secret_names.length > 0;
  const ways = (
    <>
      {hasSecrets && (
        <Button size="sm" variant="primary" onClick={() => setReplacing(true)}>
          {own ? "Replace your key" : "Replace the key"}
        </Button>
      )}
      <Button asChild size="sm">
        <Link to="/settings/$section" params={{ section: "skills" }} search={{ skill: name }}>
          Open the skill
        </Link>
      </Button>
      {isReplacing && <SecretsDialog edition={edition} onRetry={onReplaced} onClose={() => setReplacing(false)} />}
    </>
  );
  const title = hasSecrets ? `The key of the skill ${name} was refused` : `The skill ${name} needs a key`;
  if (!own) return <ForAdmins title={title}>{ways}</ForAdmins>;
  return (
    <Notice tone="warning" title={title} action={ways}>
      The skill is your own, so you can mend this here.
    </Notice>
  );
}

interface SecretsDialogProps {
  edition: Edition;
  onRetry: () => void;
  onClose: () => void;
}

function SecretsDialog({
  edition: { definition, revision, secret_names },
  onRetry,
  onClose,
}: SecretsDialogProps): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const [typed, setTyped] = useState<ReadonlyMap<string, string>>(new Map());
  const save = useMutation(
    trpc.skills.save.mutationOptions({
      meta: { inline: true },
      gcTime: 0,
      onSettled: () => queryClient.invalidateQueries(trpc.skills.pathFilter()),
      onSuccess(): void {
        onClose();
        onRetry();
      },
    }),
  );
  const secrets = Object.fromEntries(secret_names.map((name) => [name, typed.get(name)?.trim() || null]));
  return (
    <Dialog
      title={`Replace the key of ${definition.id}`}
      description={`It is stored encrypted, and never shown again.${secret_names.length > 1 ? " A box left empty keeps its secret." : ""}`}
      onClose={onClose}
      onSubmit={() => save.mutate({ definition, revision, secrets })}
      submit={{ label: "Replace and retry", busy: save.isPending, disabled: !Object.values(secrets).some(Boolean) }}
    >
      {secret_names.map((name) => (
        <Labelled key={name} label={name}>
          <Input
            type="password"
            autoComplete="off"
            value={typed.get(name) ?? ""}
            onChange={({ target }) => setTyped(new Map(typed).set(name, target.value))}
          />
        </Labelled>
      ))}
      <ErrorNotice error={save.error} />
    </Dialog>
  );
}
