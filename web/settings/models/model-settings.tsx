import { useMutation, useQuery } from "@tanstack/react-query";
import { Pencil, Plus, Sparkles, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Provider } from "../../../shared/models/provider.ts";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { EmptyState } from "../../ui/empty-state.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { Section } from "../../ui/section.tsx";
import { AbilitySummary, isSmallAndCut, TestOutcome } from "./abilities.tsx";
import { PricesSection } from "./prices-section.tsx";
import { ProviderDialog, useRefreshModels } from "./provider-dialog.tsx";

export function ModelSettings(): ReactNode {
  const trpc = useTRPC();
  const providers = useQuery(trpc.models.providers.queryOptions());
  const offers = useQuery(trpc.models.choices.queryOptions()).data?.providers ?? [];
  const [adding, setAdding] = useState(false);
  const hasProviders = Boolean(providers.data?.length);
  const add = (
    <Button icon={Plus} variant={hasProviders ? "secondary" : "primary"} onClick={() => setAdding(true)}>
      Add provider
    </Button>
  );
  return (
    <>
      <Section
        title="Models"
        description="Agent stages use the default provider, unless they name another. Changes apply at once."
        action={hasProviders && add}
      >
        <Loaded query={providers}>
          {(list) =>
            list.length === 0 ? (
              <div className="rounded-lg border">
                <EmptyState icon={Sparkles} tone="accent" title="No model is set up" action={add}>
                  Use OpenAI, a model on your own machine, or any compatible server. Scripts and reviews run without
                  one.
                </EmptyState>
              </div>
            ) : (
              <ul className="divide-y rounded-lg border">
                {list.map((provider) => (
                  <ProviderRow
                    key={provider.id}
                    provider={provider}
                    offer={offers.find(({ id }) => id === provider.id)}
                  />
                ))}
              </ul>
            )
          }
        </Loaded>
        {adding && <ProviderDialog onClose={() => setAdding(false)} />}
      </Section>
      {hasProviders && <PricesSection listed={offers.flatMap(({ models }) => models)} />}
    </>
  );
}

interface ProviderRowProps {
  provider: Provider;
  /** What its server offers, once that is known. */
  offer: Outputs["models"]["choices"]["providers"][number] | undefined;
}

function ProviderRow({ provider, offer }: ProviderRowProps): ReactNode {
  const { id, name, base_url, protocol, model, abilities, has_key, key_lost, is_default, from_environment } = provider;
  const trpc = useTRPC();
  const [dialog, setDialog] = useState<"edit" | "remove">();
  const refresh = useRefreshModels();
  const test = useMutation(trpc.models.test.mutationOptions({ onSuccess: refresh }));
  const makeDefault = useMutation(trpc.models.setDefault.mutationOptions({ onSuccess: refresh }));
  const close = (): void => setDialog(undefined);

  function edit(): void {
    test.reset();
    setDialog("edit");
  }

  return (
    <li aria-label={name} className="flex flex-col gap-2.5 px-3.5 py-3">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <div className="min-w-48 flex-1">
          <p className="flex flex-wrap items-center gap-2 font-semibold">
            {name}
            {is_default && <Badge tone="success">Default</Badge>}
            {key_lost && <Badge tone="warning">Key missing</Badge>}
            {isSmallAndCut(abilities?.context) && <Badge tone="warning">Small context</Badge>}
            {from_environment && <Badge>Set by OPENAI_ variables</Badge>}
          </p>
          <p className="wrap-anywhere mt-0.5 text-muted text-sm">
            {[
              model ?? (offer?.model ? `${offer.model} (automatic)` : "Automatic model"),
              base_url,
              key_lost ? "its key was not restored from the backup" : has_key ? "with a key" : "no key",
            ].join(" · ")}
          </p>
        </div>
        <div className="flex items-center gap-1.5">
          {key_lost && (
            <Button size="sm" variant="primary" onClick={edit}>
              Enter the key
            </Button>
          )}
          {!is_default && (
            <Button size="sm" variant="ghost" busy={makeDefault.isPending} onClick={() => makeDefault.mutate({ id })}>
              Make default
            </Button>
          )}
          <Button size="sm" busy={test.isPending} onClick={() => test.mutate({ id, base_url, protocol, model })}>
            Test
          </Button>
          {!from_environment && (
            <>
              <IconButton size="sm" icon={Pencil} label={`Edit ${name}`} onClick={edit} />
              <IconButton size="sm" icon={Trash2} label={`Remove ${name}`} onClick={() => setDialog("remove")} />
            </>
          )}
        </div>
      </div>
      {abilities && !test.data?.abilities && <AbilitySummary abilities={abilities} />}
      <TestOutcome isPending={test.isPending} result={test.data} />
      {dialog === "edit" && <ProviderDialog saved={provider} savedModels={offer?.models} onClose={close} />}
      {dialog === "remove" && <RemoveProviderDialog provider={provider} onClose={close} />}
    </li>
  );
}

/** This asks first because it cannot be undone: the browser never has the key to put back. */
function RemoveProviderDialog({ provider, onClose }: { provider: Provider; onClose: () => void }): ReactNode {
  const refresh = useRefreshModels();
  const remove = useMutation(useTRPC().models.removeProvider.mutationOptions({ onSuccess: refresh }));
  return (
    <Dialog
      title={`Remove ${provider.name}?`}
      description={`${provider.has_key ? "Its key is deleted. " : ""}Stages that name this provider will fail until they name another.`}
      onClose={onClose}
      onSubmit={() => remove.mutate({ id: provider.id })}
      submit={{ label: "Remove", variant: "danger", busy: remove.isPending }}
    />
  );
}
