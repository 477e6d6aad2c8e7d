import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Edit } from "../../../shared/change/draft-protocol.ts";
import { POSITION_KEYS } from "../../../shared/change/merge-value.ts";
import { isPartList, type PartList, partAt, partsIn } from "../../../shared/change/parts.ts";
import type { Address } from "../../../shared/change/patch.ts";
import { settingLabel } from "../../../shared/change/setting-words.ts";
import { own, stringifyJson } from "../../../shared/json.ts";
import { useActor } from "../../api/session.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Textarea } from "../../ui/input.tsx";
import { Outbox } from "../draft/outbox.ts";

interface UnsentEditsProps {
  edits: readonly Edit[];
  /** Gives the edits' stages and fields their names. */
  definition?: AppDefinition;
  /** What becomes of them. */
  outlook?: string;
  onDelete?: () => void;
}

/** The way to take along what the server never stored. Nothing if that is only moves. */
export function UnsentEdits({
  edits,
  definition,
  outlook = "This browser keeps them, and sends them once you can edit again.",
  onDelete,
}: UnsentEditsProps): ReactNode {
  const [open, setOpen] = useState(false);
  const [isCopied, setCopied] = useState(false);
  const text = editsAsText(edits, definition);
  if (text === "") return null;
  return (
    <>
      <Button size="sm" className="text-ink" icon={Copy} onClick={() => setOpen(true)}>
        Copy unsaved edits
      </Button>
      {open && (
        <Dialog
          wide
          title="Your unsaved edits"
          description={`These never reached the draft. ${outlook}`}
          onClose={() => setOpen(false)}
          actions={
            <>
              {onDelete && (
                <Button variant="ghost" className="mr-auto" onClick={onDelete}>
                  Delete them
                </Button>
              )}
              <Button onClick={() => setOpen(false)}>Done</Button>
              {/* A page served over plain HTTP to another machine has no clipboard. */}
              {isSecureContext && (
                <Button
                  variant="primary"
                  icon={isCopied ? Check : Copy}
                  onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(true))}
                >
                  {isCopied ? "Copied" : "Copy"}
                </Button>
              )}
            </>
          }
        >
          <Textarea
            readOnly
            aria-label="Unsaved edits"
            rows={12}
            value={text}
            onFocus={({ target }) => target.select()}
          />
        </Dialog>
      )}
    </>
  );
}

/** The same, for what an earlier tab left in this browser. */
export function LeftEdits({ appId, definition }: { appId: string; definition?: AppDefinition }): ReactNode {
  const outbox = new Outbox(localStorage, { userId: useActor().id, appId }, () => {});
  const [edits, setEdits] = useState(() => outbox.all());
  function deleteAll(): void {
    for (const { id } of edits) outbox.remove(id);
    setEdits([]);
  }
  return <UnsentEdits edits={edits} definition={definition} onDelete={deleteAll} />;
}

const NOUNS: Record<PartList, string> = {
  input_schema: "field",
  stages: "stage",
  notes: "note",
  examples: "example",
  artifact_inputs: "port",
  artifact_defs: "artifact",
  routes: "route",
  checks: "check",
};

/** Edges name their source by uid within a patch, which tells a reader nothing. */
const UNTOLD_KEYS: ReadonlySet<string> = new Set([...POSITION_KEYS, "uid", "from", "after"]);

/** Each setting that the edits gave a value, with the last such value in full. It needs no draft to apply them to. */
function editsAsText(edits: readonly Edit[], definition?: AppDefinition): string {
  const added = new Map<string, object>();
  const entries = new Map<string, string>();

  function nameOf(at: Address): string {
    const names = at.map(({ list, uid }, index) => {
      const part = (definition && partAt(definition, at.slice(0, index + 1))) ?? added.get(uid) ?? {};
      const name = ["name", "label", "id"].map((key) => own(part, key)).find(Boolean);
      return name ? `${NOUNS[list]} ${name}` : `the ${NOUNS[list]}`;
    });
    return names.reverse().join(" of ") || "the App";
  }

  function tell(at: Address, key: string, value: unknown): void {
    if (UNTOLD_KEYS.has(key)) return;
    const text = typeof value === "string" ? value : value === undefined ? "" : stringifyJson(value);
    entries.set(`${at.at(-1)?.uid} ${key}`, `${settingLabel(key)} of ${nameOf(at)}:\n${text || "(empty)"}`);
  }

  function tellPart(at: Address, part: object): void {
    for (const [key, value] of Object.entries(part)) {
      if (!isPartList(key)) tell(at, key, value);
      else for (const inner of partsIn(part, key)) tellPart([...at, { list: key, uid: inner.uid }], inner);
    }
  }

  for (const operation of edits.flatMap(({ patch }) => patch)) {
    if (operation.op === "set") tell(operation.at, operation.key, operation.after);
    if (operation.op === "set" || operation.op === "order") continue;
    const { op, list, part } = operation;
    const at = [...operation.at, { list, uid: part.uid }];
    added.set(part.uid, part);
    entries.set(part.uid, `${op === "add" ? "Added" : "Removed"} ${nameOf(at)}.`);
    if (op === "add") tellPart(at, part);
  }
  return [...entries.values()].join("\n\n");
}
