import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { AccountForm, NEW_PASSWORD } from "../../accounts/account-page.tsx";
import { useActor } from "../../api/session.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Section } from "../../ui/section.tsx";

export function AccountSettings(): ReactNode {
  return (
    <>
      <Profile />
      <Password />
    </>
  );
}

function Profile(): ReactNode {
  const { name, email, role } = useActor();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const rename = useMutation(
    trpc.accounts.rename.mutationOptions({
      meta: { inline: true },
      async onSuccess() {
        await queryClient.invalidateQueries(trpc.accounts.pathFilter());
        toast("Your name is saved.");
      },
    }),
  );
  return (
    <Section
      title="Account"
      description={`You are signed in as ${email}, ${role === "admin" ? "an admin" : "a member"}.`}
    >
      <AccountForm
        fields={[
          { name: "name", label: "Name", autoComplete: "name", hint: "Teammates see it beside your Apps and edits." },
        ]}
        initial={{ name }}
        submit="Save name"
        error={rename.error}
        busy={rename.isPending}
        onSubmit={rename.mutate}
      />
    </Section>
  );
}

function Password(): ReactNode {
  const hasPassword = useQuery(useTRPC().accounts.hasPassword.queryOptions());
  const [changes, setChanges] = useState(0);
  const change = useMutation(
    useTRPC().accounts.changePassword.mutationOptions({
      meta: { inline: true },
      onSuccess() {
        setChanges(changes + 1);
        toast("Your password is changed.");
      },
    }),
  );
  if (hasPassword.data === false) {
    return (
      <Section
        title="Password"
        description="You have none, since you use single sign-on. An admin can send you a link that sets one."
      />
    );
  }
  return (
    <Section title="Password" description="Changing it signs you out everywhere else.">
      <AccountForm
        key={changes}
        fields={[
          { name: "current", label: "Current password", type: "password", autoComplete: "current-password" },
          { name: "password", label: "New password", ...NEW_PASSWORD },
        ]}
        initial={{ current: "", password: "" }}
        submit="Change password"
        error={change.error}
        busy={change.isPending}
        onSubmit={change.mutate}
      />
    </Section>
  );
}
