import { useMutation, useQuery } from "@tanstack/react-query";
import { Link, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { messageOf, refusalOf } from "../api/refusal.ts";
import { type Outputs, useTRPC } from "../api/trpc.ts";
import { Loaded } from "../ui/loading.tsx";
import { Notice } from "../ui/notice.tsx";
import { AccountForm, AccountPage, enter, NEW_PASSWORD } from "./account-page.tsx";
import { SingleSignOn } from "./single-sign-on.tsx";

const FOOTER = (
  <>
    Already have an account?{" "}
    <Link to="/sign-in" className="link">
      Sign in
    </Link>
  </>
);

export function JoinPage(): ReactNode {
  const { token = "" } = useSearch({ from: "/join" });
  const invitation = useQuery(useTRPC().invitations.read.queryOptions({ token }));
  const { data, error } = invitation;
  if (!data && refusalOf(error)?.code === "not_found") {
    return <AccountPage title="This link no longer works" description={messageOf(error)} footer={FOOTER} />;
  }
  return (
    <AccountPage
      title="Join your team"
      description={
        data &&
        `${data.inviter_name} invited you to be ${data.role === "admin" ? "an admin" : "a member"} of this workspace.`
      }
      footer={FOOTER}
    >
      <Loaded query={invitation}>{({ email }) => <JoinForm token={token} email={email} />}</Loaded>
    </AccountPage>
  );
}

function JoinForm({ token, email }: { token: string } & Pick<Outputs["invitations"]["read"], "email">): ReactNode {
  const trpc = useTRPC();
  const present = useQuery(trpc.accounts.session.queryOptions()).data?.actor;
  const accept = useMutation(
    trpc.invitations.accept.mutationOptions({ meta: { inline: true }, onSuccess: () => enter() }),
  );
  return (
    <>
      {present && <Notice tone="info">You are signed in as {present.email}. Joining makes another account.</Notice>}
      <SingleSignOn invitation={token} />
      <AccountForm
        wide
        fields={[
          { name: "name", label: "Name", autoComplete: "name", autoFocus: true },
          { name: "email", label: "Email", type: "email", autoComplete: "username", readOnly: email !== null },
          { name: "password", label: "Password", ...NEW_PASSWORD },
        ]}
        initial={{ name: "", email: email ?? "", password: "" }}
        submit="Join"
        error={accept.error}
        busy={accept.isPending || accept.isSuccess}
        onSubmit={(newcomer) => accept.mutate({ ...newcomer, token })}
      />
    </>
  );
}
