import { useMutation, useQuery } from "@tanstack/react-query";
import { Navigate, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { isSignInFailure, SIGN_IN_FAILURES } from "../../shared/team/sign-in.ts";
import { useTRPC } from "../api/trpc.ts";
import { Notice } from "../ui/notice.tsx";
import { AccountForm, AccountPage, enter } from "./account-page.tsx";
import { SingleSignOn, singleSignOnPath } from "./single-sign-on.tsx";

export function SignInPage(): ReactNode {
  const { next, failure } = useSearch({ from: "/sign-in" });
  const trpc = useTRPC();
  const session = useQuery(trpc.accounts.session.queryOptions());
  const signIn = useMutation(
    trpc.accounts.signIn.mutationOptions({
      meta: { inline: true },
      // Passing through the provider while signed in is what connects the account to it.
      onSuccess: () => enter(failure === "needs_password" ? singleSignOnPath({ next }) : next),
    }),
  );
  if (session.data?.needs_setup) return <Navigate to="/setup" replace />;
  return (
    <AccountPage
      title="Sign in"
      footer="No account, or forgot your password? An admin of this workspace can send you a link."
    >
      {isSignInFailure(failure) && (
        <Notice tone={failure === "needs_password" ? "info" : "danger"}>{SIGN_IN_FAILURES[failure]}</Notice>
      )}
      {failure !== "needs_password" && <SingleSignOn next={next} />}
      <AccountForm
        wide
        fields={[
          { name: "email", label: "Email", type: "email", autoComplete: "username", autoFocus: true },
          { name: "password", label: "Password", type: "password", autoComplete: "current-password" },
        ]}
        initial={{ email: "", password: "" }}
        submit="Sign in"
        error={signIn.error}
        busy={signIn.isPending || signIn.isSuccess}
        onSubmit={signIn.mutate}
      />
    </AccountPage>
  );
}
