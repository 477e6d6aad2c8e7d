import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import type { IntegrationView } from "../../shared/connects/integration.ts";
import type { Need, Readiness } from "../../shared/connects/readiness.ts";
import { useApp } from "../api/app.ts";
import { useActor } from "../api/session.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { AskButton } from "./ask-button.tsx";
import { ConsentDialog } from "./consent-dialog.tsx";
import { KeyDialog } from "./key-dialog.tsx";
import { LoginDialog } from "./login-dialog.tsx";
import { SharedNotice } from "./shared-notice.tsx";
import { useAuthorize, useSignIn } from "./use-authorize.ts";
import type { ConsentSubject } from "./use-connects.ts";

export function lacksConnects({ needs, shared, sign_ins }: Readiness): boolean {
  return (
    shared.some(({ blocks }) => blocks) ||
    needs.some(({ required, status }) => required && status !== "ready") ||
    sign_ins.some(({ ready }) => !ready)
  );
}

interface ConnectNoticesProps {
  subject: ConsentSubject;
  readiness: Readiness;
  /** An error that stands above, and is not said again. */
  said?: string;
}

/** What the person must still do before this App can run as them. Consent is asked for last. */
export function ConnectNotices({ subject, readiness, said }: ConnectNoticesProps): ReactNode {
  const app = useApp();
  const [reviewing, setReviewing] = useState(false);
  const { needs, shared, sign_ins, consent } = readiness;
  const review = (
    <Button size="sm" variant={consent?.required ? "primary" : "secondary"} onClick={() => setReviewing(true)}>
      {consent?.required ? "Review access" : "See what changed"}
    </Button>
  );
  return (
    <>
      {shared.map((use) => (
        <SharedNotice
          key={use.provider.id}
          use={use.problem && said?.includes(use.problem) ? { ...use, problem: null } : use}
          subject={subject}
        />
      ))}
      {needs
        .filter(({ status }) => status !== "ready")
        .map((need) => (
          <NeedNotice key={need.id} need={need} />
        ))}
      {sign_ins.map(({ skill, ready }) => !ready && <SignInNotice key={skill} skill={skill} asApp={subject.as_app} />)}
      {consent?.required && !lacksConnects(readiness) && (
        <Notice
          tone="info"
          title={consent.asked_before ? "This App now wants more" : "This App would act as you"}
          action={review}
        >
          See what it may do with your connects before it runs.
        </Notice>
      )}
      {consent?.required === false && (
        <Notice action={review}>Someone else has changed this App since you allowed it. It wants nothing more.</Notice>
      )}
      {reviewing && (
        <ConsentDialog subject={subject} appName={app.name} owner={app.owner} onClose={() => setReviewing(false)} />
      )}
    </>
  );
}

/** One connect that a run lacks, and the way to get it. */
function NeedNotice({ need }: { need: Need }): ReactNode {
  const isAdmin = useActor().role === "admin";
  const { provider, required } = need;
  const name = provider?.name ?? `“${need.id}”`;
  if (!provider || (!provider.can_authorize && !provider.key && !provider.login)) {
    const setUp = (
      <Button asChild size="sm">
        <Link to="/settings/$section" params={{ section: "connects" }}>
          Open Connects
        </Link>
      </Button>
    );
    return (
      <Notice
        tone={required ? "warning" : "neutral"}
        title={`This App ${required ? "needs" : "can use"} ${name}`}
        action={isAdmin && setUp}
      >
        {provider?.secret_lost
          ? "Its client secret was not restored from the backup, and must be entered again first."
          : "It is not set up on this server yet."}{" "}
        {!isAdmin && "Ask an admin to do that in Settings → Connects."}
      </Notice>
    );
  }
  const lacking = provider.permissions.filter(
    ({ id }) =>
      need.permissions.includes(id) && (need.status !== "too_narrow" || !provider.connect?.permissions.includes(id)),
  );
  return (
    <Notice
      tone={required ? "warning" : "neutral"}
      title={titleOf(need, name)}
      action={
        <>
          <Ways provider={provider} wanted={need.permissions} />
          {required && <AskButton providerId={provider.id} wish={{ for_runs: true }} />}
        </>
      }
    >
      {!required && "It also runs without it."}
      <ul className="list-disc pl-4">
        {lacking.map(({ id, label }) => (
          <li key={id}>{label}</li>
        ))}
      </ul>
    </Notice>
  );
}

function titleOf({ status, required, provider }: Need, name: string): string {
  if (provider?.connect?.lost) return `Your ${name} connect was not restored from the backup`;
  if (status === "lapsed") return `Your ${name} connect has expired`;
  if (status === "too_narrow") return `This App needs more of your ${name} account`;
  return `This App ${required ? "needs" : "can use"} your ${name} account`;
}

export function Ways({ provider, wanted }: { provider: IntegrationView; wanted: string[] }): ReactNode {
  const { authorize, busy } = useAuthorize();
  const [pasting, setPasting] = useState(false);
  // What other Apps rely on is asked for again. An App that calls no tool gets the least that can be asked.
  const kept = provider.connect?.pasted ? [] : (provider.connect?.permissions ?? []);
  const both = [...new Set([...kept, ...wanted])];
  const permissions = both.length > 0 ? both : provider.permissions.slice(0, 1).map(({ id }) => id);
  return (
    <>
      {provider.can_authorize && (
        <Button size="sm" variant="primary" busy={busy} onClick={() => authorize(provider.id, permissions)}>
          Authorize {provider.name}
        </Button>
      )}
      {provider.key && (
        <Button size="sm" variant={provider.can_authorize ? "secondary" : "primary"} onClick={() => setPasting(true)}>
          {provider.connect?.pasted ? "Replace your key" : "Paste a key"}
        </Button>
      )}
      {provider.login && (
        <Button size="sm" variant="primary" onClick={() => setPasting(true)}>
          Connect {provider.name}
        </Button>
      )}
      {pasting && provider.key && <KeyDialog provider={provider} onClose={() => setPasting(false)} />}
      {pasting && provider.login && (
        <LoginDialog provider={provider} form={provider.login} onClose={() => setPasting(false)} />
      )}
    </>
  );
}

/** An MCP server that a run needs the person to be signed in at. */
function SignInNotice({ skill, asApp }: { skill: string; asApp?: boolean }): ReactNode {
  const { signIn, busy } = useSignIn();
  if (asApp) {
    return (
      <Notice tone="warning" title={`The skill ${skill} needs a person’s sign-in`}>
        What belongs to the App has none. Make this your own, or give the skill a key for the whole team.
      </Notice>
    );
  }
  const action = (
    <Button size="sm" variant="primary" busy={busy} onClick={() => signIn(skill)}>
      Authorize {skill}
    </Button>
  );
  return (
    <Notice tone="warning" title={`This App needs your sign-in to ${skill}`} action={action}>
      That skill acts as whoever runs the App.
    </Notice>
  );
}
