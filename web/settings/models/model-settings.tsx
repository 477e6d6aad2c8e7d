import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Pencil, Plus, RotateCcw, Sparkles, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { type OwnPrice, type Price, ratesAt } from "../../../shared/models/price.ts";
import type { Provider } from "../../../shared/models/provider.ts";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { EmptyState } from "../../ui/empty-state.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { Section } from "../../ui/section.tsx";
import { DollarInput, NOT_DOLLARS, readDollars } from "../dollar-input.tsx";
import { AbilitySummary, isSmallAndCut, TestOutcome } from "./abilities.tsx";
import { ModelInput } from "./model-input.tsx";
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

interface PricesSectionProps {
  listed: string[];
}

export function PricesSection({ listed }: PricesSectionProps): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const prices = useQuery(trpc.models.pricesInUse.queryOptions());
  const [editing, setEditing] = useState<Partial<OwnPrice>>();
  const refresh = (): Promise<void> => queryClient.invalidateQueries(trpc.models.pricesInUse.pathFilter());
  const restore = useMutation(trpc.models.setPrice.mutationOptions({ onSuccess: refresh }));
  const remove = useMutation(trpc.models.removePrice.mutationOptions({ onSuccess: refresh }));

  function removeWithUndo(price: OwnPrice): void {
    const action = { label: "Undo", onClick: () => restore.mutate(price) };
    remove.mutate(
      { model: price.model },
      { onSuccess: () => toast(`Removed your price for ${price.model}.`, { action }) },
    );
  }

  return (
    <Section
      title="Prices"
      description="What a million tokens cost. List prices come with Stagecraft, and yours replace them. A run's cost is unknown if it uses a model with no price."
      action={
        <Button icon={Plus} onClick={() => setEditing({})}>
          Add price
        </Button>
      }
    >
      <Loaded query={prices}>
        {(rows) => {
          if (rows.length === 0) return <p className="text-muted">No prices yet.</p>;
          return (
            <div className="overflow-x-auto rounded-lg border">
              <table className="w-full">
                <thead className="bg-subtle text-muted text-sm">
                  <tr className="*:h-8 *:px-2 *:font-medium sm:*:px-3.5">
                    <th className="w-full text-left">Model</th>
                    <th className="text-right">Input</th>
                    <th className="whitespace-nowrap text-right max-sm:hidden">Cached input</th>
                    <th className="text-right">Output</th>
                    <th>
                      <span className="sr-only">Actions</span>
                    </th>
                  </tr>
                </thead>
                <tbody>
                  {rows.map((row) => (
                    <PriceRow
                      key={`${row.provider} ${row.model}`}
                      row={row}
                      onEdit={setEditing}
                      onRemove={removeWithUndo}
                    />
                  ))}
                </tbody>
              </table>
            </div>
          );
        }}
      </Loaded>
      {editing && (
        <PriceDialog
          start={editing}
          listed={[...new Set(listed)]}
          onSaved={refresh}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Section>
  );
}

interface PriceRowProps {
  row: Outputs["models"]["pricesInUse"][number];
  onEdit: (start: Partial<OwnPrice>) => void;
  onRemove: (price: OwnPrice) => void;
}

function PriceRow({ row: { model, provider, own, known }, onEdit, onRemove }: PriceRowProps): ReactNode {
  const price: Price | undefined = own ?? known?.price;
  const rates = price && ratesAt(price, 0, new Date());
  const source = own ? "Your price" : known && `${known.seller} list price`;
  return (
    <tr className="border-t *:px-2 *:py-2 sm:*:px-3.5">
      <th scope="row" className="text-left font-normal text-sm">
        <div className="wrap-anywhere font-mono">{model}</div>
        <div className="text-muted">{[provider, source].filter(Boolean).join(" · ")}</div>
        {price && <div className="text-muted">{conditionsOf(price)}</div>}
      </th>
      {rates ? (
        <>
          <td className="text-right tabular-nums">{exactDollars(rates.input_usd)}</td>
          <td className="text-right tabular-nums max-sm:hidden">
            {exactDollars(rates.cached_input_usd ?? rates.input_usd)}
          </td>
          <td className="text-right tabular-nums">{exactDollars(rates.output_usd)}</td>
        </>
      ) : (
        <>
          <td className="max-sm:hidden" />
          <td colSpan={2} className="whitespace-nowrap text-right text-muted">
            No price
          </td>
        </>
      )}
      <td>
        <div className="flex justify-end gap-1.5">
          {own && (
            <IconButton
              size="sm"
              icon={known ? RotateCcw : Trash2}
              label={known ? `Go back to the list price of ${model}` : `Remove the price of ${model}`}
              onClick={() => onRemove(own)}
            />
          )}
          {rates ? (
            <IconButton
              size="sm"
              icon={Pencil}
              label={`Edit the price of ${model}`}
              onClick={() => onEdit({ ...rates, model })}
            />
          ) : (
            <Button size="sm" onClick={() => onEdit({ model })}>
              Set price
            </Button>
          )}
        </div>
      </td>
    </tr>
  );
}

/** What the three rates in a row leave out. */
function conditionsOf(price: Price): string {
  const { input_usd, cache_write_usd = 0, request_usd } = ratesAt(price, 0, new Date());
  const [tier] = price.tiers ?? [];
  const whens = price.periods?.map(({ when }) => when) ?? [];
  const change = whens.find((when) => "since" in when);
  const notes = [
    tier && `Other rates above ${tier.above.toLocaleString("en")} input tokens.`,
    cache_write_usd > input_usd && `${exactDollars(cache_write_usd)} for input written to the cache.`,
    request_usd && `Plus ${exactDollars(request_usd)} a request.`,
    whens.some((when) => "from" in when) && "Varies with the time of day.",
    change && `Changes on ${change.since}.`,
  ];
  return notes.filter(Boolean).join(" ");
}

/** A price such as $0.075 must not be rounded to cents. */
function exactDollars(usd: number): string {
  return usd.toLocaleString("en-US", { style: "currency", currency: "USD", maximumFractionDigits: 6 });
}

interface PriceDialogProps {
  /** With no model in it, the dialog asks for one. */
  start: Partial<OwnPrice>;
  listed: string[];
  onSaved: () => Promise<void>;
  onClose: () => void;
}

function PriceDialog({ start, listed, onSaved, onClose }: PriceDialogProps): ReactNode {
  const [model, setModel] = useState(start.model ?? "");
  const [input, setInput] = useState(String(start.input_usd ?? ""));
  const [cached, setCached] = useState(String(start.cached_input_usd ?? ""));
  const [output, setOutput] = useState(String(start.output_usd ?? ""));
  const [tried, setTried] = useState(false);
  const save = useMutation(
    useTRPC().models.setPrice.mutationOptions({ meta: { inline: true }, onSuccess: () => onSaved().then(onClose) }),
  );
  const input_usd = readDollars(input);
  const cached_input_usd = readDollars(cached);
  const isCachedWrong = cached.trim() !== "" && cached_input_usd === undefined;
  const output_usd = readDollars(output);

  function submit(): void {
    setTried(true);
    if (model.trim() && input_usd !== undefined && output_usd !== undefined && !isCachedWrong)
      save.mutate({ model, input_usd, cached_input_usd, output_usd });
  }

  return (
    <Dialog
      title={start.model ? `Price of ${start.model}` : "Add a price"}
      description="In US dollars for a million tokens, at every provider. Enter 0 for a model on your own machine."
      onClose={onClose}
      onSubmit={submit}
      submit={{ label: "Save", busy: save.isPending }}
    >
      {!start.model && (
        <Labelled label="Model" error={tried && !model.trim() && "Name a model."}>
          <ModelInput value={model} listed={listed} onChange={setModel} />
        </Labelled>
      )}
      <div className="grid grid-cols-2 gap-4">
        <Labelled label="Input" error={tried && input_usd === undefined && NOT_DOLLARS}>
          <DollarInput value={input} onChange={setInput} />
        </Labelled>
        <Labelled label="Output" error={tried && output_usd === undefined && NOT_DOLLARS}>
          <DollarInput value={output} onChange={setOutput} />
        </Labelled>
      </div>
      <Labelled
        label="Cached input"
        hint="Leave it empty if cached input costs the same as any other."
        error={tried && isCachedWrong && NOT_DOLLARS}
      >
        <DollarInput value={cached} onChange={setCached} />
      </Labelled>
      <ErrorNotice error={save.error} />
    </Dialog>
  );
}
