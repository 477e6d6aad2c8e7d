import { skipToken, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { z } from "zod";
import { type JsonObject, keysOf, own, parseJsonText, sameJson, stringifyJson } from "../../shared/json.ts";
import {
  mappingSchema,
  type TriggerReply,
  type TriggerSetup,
  triggerSetupSchema,
} from "../../shared/triggers/trigger.ts";
import { useTRPCClient } from "../api/trpc.ts";
import { readFromTab, writeToTab } from "../ui/tab-storage.ts";
import { useRefreshTriggers } from "./use-triggers.ts";

/** Only what was touched, so that a change made elsewhere meanwhile is not put back. */
const editsSchema = z.object({
  name: z.string().optional(),
  when: z.string().optional(),
  mapping: mappingSchema.optional(),
  setup: triggerSetupSchema.optional().catch(undefined),
  /** Each part as it was saved when it was first touched. */
  bases: z.record(z.string(), z.string()).optional(),
});
type Edits = z.output<typeof editsSchema>;

const PARTS = { name: "name", when: "filter", mapping: "mapping", setup: "source" } as const;

function basesOf({ name, when, mapping, config }: TriggerReply): Record<string, string> {
  return { name, when, mapping: stringifyJson(mapping), setup: stringifyJson(config) };
}

export interface TriggerEdits extends Pick<TriggerReply, "name" | "when" | "mapping"> {
  setup: TriggerSetup;
  change(edits: Edits): void;
  isChanged: boolean;
  /** What it watches was changed, so what is saved would catch other events. */
  isSetupChanged: boolean;
  /** It opened with edits that were left unsaved in this tab. */
  isResumed: boolean;
  /** The parts, in words, that were edited here and have since been saved otherwise elsewhere. */
  clashes: string[];
  discard(): void;
  /** Resolves to whether it was saved. */
  save(also?: { enabled?: boolean; replaces?: boolean }): Promise<boolean>;
  isSaving: boolean;
  error: unknown;
}

/** A trigger as it is being edited. Its edits outlast Back and a reload, apart from a secret. */
export function useTriggerEdits(trigger: TriggerReply): TriggerEdits {
  const key = `stagecraft.trigger.${trigger.id}`;
  const { triggers } = useTRPCClient();
  const refresh = useRefreshTriggers();
  const keepSecret = useKeepSecret();
  const [left] = useState(() => readFromTab(key, editsSchema));
  const [edits, setEdits] = useState<Edits>(left ?? {});
  const { name = trigger.name, when = trigger.when, mapping = trigger.mapping, setup = trigger } = edits;
  const config = changedKeys(trigger.config, setup.config);
  const isSetupChanged = Object.keys(config).length > 0;
  const changes = {
    ...(name !== trigger.name && { name }),
    ...(when !== trigger.when && { when }),
    ...(!(setup.kind === "webhook" && setup.config.plain) && !sameJson(mapping, trigger.mapping) && { mapping }),
    ...(isSetupChanged && { config }),
  };
  const isChanged = Object.keys(changes).length > 0;
  const saved = basesOf(trigger);
  const clashes = Object.entries(PARTS).flatMap(([part, word]) =>
    Object.hasOwn(changes, part === "setup" ? "config" : part) && (edits.bases?.[part] ?? saved[part]) !== saved[part]
      ? word
      : [],
  );
  useEffect(
    () => writeToTab(key, isChanged ? { ...edits, setup: edits.setup && withoutSecret(edits.setup) } : undefined),
    [key, edits, isChanged],
  );

  const save = useMutation({
    meta: { inline: true },
    gcTime: 0,
    onError: refresh,
    async mutationFn({ enabled, replaces }: { enabled?: boolean; replaces?: boolean }) {
      if (clashes.length > 0 && !replaces) throw new Error("This trigger changed while you were editing it.");
      await triggers.update.mutate({ id: trigger.id, ...changes, enabled, expected_revision: trigger.revision });
      writeToTab(key, undefined);
      keepSecret(trigger.id, setup);
      await refresh();
      // What was typed while it was on its way is still to be saved.
      setEdits((now) => (now === edits ? {} : { ...now, bases: undefined }));
    },
  });
  return {
    name,
    when,
    mapping,
    setup,
    change(next): void {
      const touched = Object.fromEntries(Object.entries(saved).filter(([part]) => Object.hasOwn(next, part)));
      setEdits((now) => ({ ...now, ...next, bases: { ...touched, ...now.bases } }));
      if (save.isError) save.reset();
    },
    isChanged,
    isSetupChanged,
    // While it is being saved, what has changed is its own doing.
    clashes: save.isPending ? [] : clashes,
    isResumed: isChanged && edits === left,
    discard(): void {
      setEdits({});
      save.reset();
    },
    save: (also) =>
      save.mutateAsync(also ?? {}).then(
        () => true,
        () => false,
      ),
    isSaving: save.isPending,
    error: save.error,
  };
}

/** Null stands for a key that is gone. */
function changedKeys(saved: object, edited: object): JsonObject {
  const changed = keysOf(saved, edited).filter((key) => !sameJson(own(saved, key), own(edited, key)));
  return Object.fromEntries(changed.map((key) => [key, parseJsonText(stringifyJson(own(edited, key) ?? null))]));
}

const secretKey = (triggerId: string): string[] => ["trigger-secret", triggerId];

/** The server never gives a secret back. One that was just saved stays in this page's memory, to be copied. */
export function useKeepSecret(): (triggerId: string, setup: TriggerSetup) => void {
  const queryClient = useQueryClient();
  return (triggerId, { kind, config }) => {
    if (kind === "webhook" && config.verify?.secret)
      queryClient.setQueryData(secretKey(triggerId), config.verify.secret);
  };
}

export function useJustSavedSecret(triggerId: string): string | undefined {
  return useQuery<string>({ queryKey: secretKey(triggerId), queryFn: skipToken }).data;
}

export function withoutSecret(setup: TriggerSetup): TriggerSetup {
  if (setup.kind !== "webhook" || !setup.config.verify) return setup;
  return { kind: setup.kind, config: { ...setup.config, verify: { ...setup.config.verify, secret: undefined } } };
}
