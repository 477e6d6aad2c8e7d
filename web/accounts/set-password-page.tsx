import { useMutation, useQuery } from "@tanstack/react-query";
import { Link, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { messageOf, refusalOf } from "../api/refusal.ts";
import { useTRPC } from "../api/trpc.ts";
import { Loaded } from "../ui/loading.tsx";
import { AccountForm, AccountPage, enter, NEW_PASSWORD } from "./account-page.tsx";

const FOOTER = (
  <Link to="/sign-in" className="link">
    Sign in instead
  </Link>
);

export function SetPasswordPage(): ReactNode {
  const { token = "" } = useSearch({ from: "/set-password" });
  const trpc = useTRPC();
  const save = useMutation(
    trpc.accounts.setPassword.mutationOptions({ meta: { inline: true }, onSuccess: () => enter() }),
  );
  // Setting the password spends the link, so it is read only once.
  const link = useQuery(trpc.accounts.readPasswordLink.queryOptions({ token }, { staleTime: "static" }));
  const error = link.error ?? save.error;
  if (refusalOf(error)?.code === "not_found")
    return <AccountPage title="This link no longer works" description={messageOf(error)} footer={FOOTER} />;
  return (
    <AccountPage
      title="Set your password"
      description={link.data && `From now on, you sign in with ${link.data.email} and this password.`}
      footer={FOOTER}
    >
      <Loaded query={link}>
        {() => (
          <AccountForm
            wide
            fields={[{ name: "password", label: "Password", autoFocus: true, ...NEW_PASSWORD }]}
            initial={{ password: "" }}
            submit="Set password"
            error={save.error}
            busy={save.isPending || save.isSuccess}
            onSubmit={({ password }) => save.mutate({ token, password })}
          />
        )}
      </Loaded>
    </AccountPage>
  );
}
