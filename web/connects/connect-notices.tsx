import { type ReactNode, useState } from "react";
import type { Readiness } from "../../shared/connects/readiness.ts";
import { useApp } from "../api/app.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { ConsentDialog } from "./consent-dialog.tsx";
import { NeedNotice } from "./need-notice.tsx";
import { SignInNotice } from "./sign-in-notice.tsx";
import type { ConsentSubject } from "./use-connects.ts";

export function lacksConnects({ needs, sign_ins }: Readiness): boolean {
  return needs.some(({ required, status }) => required && status !== "ready") || sign_ins.some(({ ready }) => !ready);
}

/** What the person must still do before this App can run as them. Consent is asked for last. */
export function ConnectNotices({ subject, readiness }: { subject: ConsentSubject; readiness: Readiness }): ReactNode {
  const app = useApp();
  const [reviewing, setReviewing] = useState(false);
  const { needs, sign_ins, consent } = readiness;
  const review = (
    <Button size="sm" variant={consent?.required ? "primary" : "secondary"} onClick={() => setReviewing(true)}>
      {consent?.required ? "Review access" : "See what changed"}
    </Button>
  );
  return (
    <>
      {needs
        .filter(({ status }) => status !== "ready")
        .map((need) => (
          <NeedNotice key={need.id} need={need} />
        ))}
      {sign_ins.map(({ skill, ready }) => !ready && <SignInNotice key={skill} skill={skill} />)}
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
