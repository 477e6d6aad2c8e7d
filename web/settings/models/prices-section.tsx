import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Pencil, Plus, RotateCcw, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { type OwnPrice, type Price, ratesAt } from "../../../shared/models/price.ts";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { Section } from "../../ui/section.tsx";
import { DollarInput, NOT_DOLLARS, readDollars } from "../dollar-input.tsx";
import { ModelInput } from "./model-input.tsx";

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
