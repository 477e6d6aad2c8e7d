import { useMutation, useQuery } from "@tanstack/react-query";
import { Navigate, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTRPC } from "../api/trpc.ts";
import { Notice } from "../ui/notice.tsx";
import { AccountForm, AccountPage, enter, NEW_PASSWORD } from "./account-page.tsx";

export function SetupPage(): ReactNode {
  const { token } = useSearch({ from: "/setup" });
  const trpc = useTRPC();
  const { data: session } = useQuery(trpc.accounts.session.queryOptions());
  const setUp = useMutation(trpc.accounts.setUp.mutationOptions({ meta: { inline: true }, onSuccess: () => enter() }));
  if (session && !session.needs_setup) return <Navigate to="/" replace />;
  return (
    <AccountPage
      title="Welcome to Stagecraft"
      description="Create the admin account. You can add your team later, in Settings."
    >
      {session?.needs_setup_link && !token ? (
        <Notice tone="info" title="Open the set-up link">
          Other people may be able to reach this server, so the first account needs the one-time link that it printed
          when it started.
        </Notice>
      ) : (
        <AccountForm
          wide
          fields={[
            { name: "name", label: "Name", autoComplete: "name", autoFocus: true },
            { name: "email", label: "Email", type: "email", autoComplete: "username" },
            { name: "password", label: "Password", ...NEW_PASSWORD },
          ]}
          initial={{ name: "", email: "", password: "" }}
          submit="Create admin account"
          error={setUp.error}
          busy={setUp.isPending || setUp.isSuccess}
          onSubmit={(admin) => setUp.mutate({ ...admin, token })}
        />
      )}
    </AccountPage>
  );
}
