import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { fieldName } from "../../shared/app/field.ts";
import { mustBeTicked } from "../../shared/fields/boolean.ts";
import { useApp } from "../api/app.ts";
import { type Outputs, useTRPC } from "../api/trpc.ts";
import { Chip } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { CopyField } from "../ui/copy-field.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Loaded } from "../ui/loading.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { Notice } from "../ui/notice.tsx";
import { joinFacts } from "../ui/quantities.ts";
import { Section } from "../ui/section.tsx";
import { Switch } from "../ui/switch.tsx";

type Incoming = Outputs["incoming"]["get"];

export function IncomingWebhook(): ReactNode {
  const app_id = useApp().id;
  const { incoming } = useTRPC();
  const queryClient = useQueryClient();
  const current = useQuery(incoming.get.queryOptions({ app_id }));
  const [asking, setAsking] = useState<"Replace" | "Turn off">();
  function onSuccess(saved: Incoming): void {
    queryClient.setQueryData(incoming.get.queryKey({ app_id }), saved);
    setAsking(undefined);
  }
  const save = useMutation(incoming.save.mutationOptions({ onSuccess }));
  const remove = useMutation(incoming.remove.mutationOptions({ onSuccess }));

  return (
    <Section
      title="Incoming webhook"
      description="A secret address that starts this App as you. What is posted to it fills the form."
    >
      <Loaded query={current}>
        {({ url, is_hidden, ignore_unknown_keys, last_called_at, last_refusal }) =>
          url === null && !is_hidden ? (
            <div className="flex items-center justify-between gap-4 rounded-xl border px-4 py-3">
              <span className="text-muted">It is off.</span>
              <Button busy={save.isPending} onClick={() => save.mutate({ app_id })}>
                Create an address
              </Button>
            </div>
          ) : (
            <div className="flex flex-col gap-3.5 rounded-xl border p-4">
              {url ? (
                <CopyField label="The incoming webhook’s address" text={url} />
              ) : (
                <Notice>
                  Its address still works, but was not restored from the backup, so it cannot be shown. To have one to
                  copy, replace it.
                </Notice>
              )}
              <Keys />
              <Switch
                label="Ignore keys that name no field"
                hint="For a service that sends more than the form asks for. Otherwise such a call is refused."
                checked={ignore_unknown_keys}
                onChange={(ignores) => save.mutate({ app_id, ignore_unknown_keys: ignores })}
              />
              {last_refusal && (
                <Notice tone="warning" title="The last call was refused">
                  {last_refusal}
                </Notice>
              )}
              <div className="flex flex-wrap items-center gap-2">
                <span className="flex-1 text-muted">
                  {last_called_at ? `Last called ${describeMoment(last_called_at)}` : "Never called"}
                </span>
                <Button onClick={() => setAsking("Replace")}>Replace the address</Button>
                <Button variant="danger" onClick={() => setAsking("Turn off")}>
                  Turn off
                </Button>
              </div>
            </div>
          )
        }
      </Loaded>
      {asking && (
        <Dialog
          title={`${asking} this address?`}
          description="Whatever calls it stops working at once, and so do the links that it gave out."
          onClose={() => setAsking(undefined)}
          onSubmit={() => (asking === "Replace" ? save.mutate({ app_id, replace: true }) : remove.mutate({ app_id }))}
          submit={{
            label: asking,
            variant: "danger",
            busy: save.isPending || remove.isPending,
            cancelLabel: "Keep it",
          }}
        />
      )}
    </Section>
  );
}

function Keys(): ReactNode {
  const fields = useApp().input_schema;
  if (fields.length === 0) return <p className="text-muted">POST to it with no body, since the form is empty.</p>;
  return (
    <div className="flex flex-col gap-1">
      <p className="text-muted">POST JSON or a form, with these keys:</p>
      <ul className="flex flex-col gap-1">
        {fields.map((field) => (
          <li key={field.uid}>
            <Chip className="mr-2">{field.id}</Chip>
            {joinFacts(
              fieldName(field),
              field.type === "file" && "the file, or a link to it",
              mustBeTicked(field) ? "must be yes" : field.required && "required",
            )}
          </li>
        ))}
      </ul>
    </div>
  );
}
