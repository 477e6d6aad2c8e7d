import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useTRPC } from "../../api/trpc.ts";
import { useLostKeys } from "../../api/use-lost-keys.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loaded } from "../../ui/loaded.tsx";
import { Section } from "../../ui/section.tsx";
import { SubmitActions } from "../../ui/submit-actions.tsx";
import { OidcForm } from "./oidc-form.tsx";

export function SignInSettings(): ReactNode {
  const settings = useQuery(useTRPC().oidc.get.queryOptions());
  const isLost = useLostKeys().some(({ kind }) => kind === "sign_in");
  const isOn = Boolean(settings.data?.provider) && !isLost;
  const [turningOff, setTurningOff] = useState(false);
  return (
    <Section
      title="Single sign-on"
      description="Let people sign in through your OpenID Connect provider. Passwords keep working."
      action={settings.data && <Badge tone={isOn ? "success" : "neutral"}>{isOn ? "On" : "Off"}</Badge>}
    >
      <Loaded query={settings}>
        {({ redirect_uri, provider }) => (
          <div className="flex max-w-120 flex-col gap-4">
            <Labelled label="Redirect address" hint="Register a web application at the provider, with this address.">
              <Input
                readOnly
                value={redirect_uri}
                className="font-mono text-sm"
                onFocus={({ target }) => target.select()}
              />
            </Labelled>
            <OidcForm key={JSON.stringify(provider)} saved={provider}>
              {provider && (
                <Button variant="danger" onClick={() => setTurningOff(true)}>
                  Turn off
                </Button>
              )}
            </OidcForm>
          </div>
        )}
      </Loaded>
      {turningOff && <TurnOffDialog onClose={() => setTurningOff(false)} />}
    </Section>
  );
}

function TurnOffDialog({ onClose }: { onClose: () => void }): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const remove = useMutation(
    trpc.oidc.remove.mutationOptions({
      async onSuccess(): Promise<void> {
        await queryClient.invalidateQueries(trpc.oidc.pathFilter());
        toast("Single sign-on is off.");
        onClose();
      },
    }),
  );
  return (
    <Dialog
      title="Turn single sign-on off?"
      description="The client secret is deleted. Members who have no password will need a password link from an admin."
      onClose={onClose}
      onSubmit={() => remove.mutate()}
      actions={
        <SubmitActions onCancel={onClose} variant="danger" busy={remove.isPending}>
          Turn off
        </SubmitActions>
      }
    />
  );
}
