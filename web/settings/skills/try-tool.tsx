import { useMutation } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { stringsIn } from "../../../shared/app/fit.ts";
import { type Json, type JsonObject, parseJsonText } from "../../../shared/json.ts";
import type { OwnTool } from "../../../shared/skills/own-skill.ts";
import { useTRPC } from "../../api/trpc.ts";
import { itemsOf, kindOfSchema, propertyList } from "../../editor/panels/data-type/schema-parts.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Select } from "../../ui/select.tsx";
import { type SkillForm, trialOf } from "./skill-form.ts";

export function TryTool({ form, tool }: { form: SkillForm; tool: OwnTool }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const [typed, setTyped] = useState(new Map<string, string>());
  const trying = useMutation(useTRPC().skills.tryTool.mutationOptions({ meta: { inline: true } }));
  const properties = propertyList(tool.parameters);

  function call(): void {
    const given = properties.flatMap(([name, schema]) => {
      const text = typed.get(name);
      return text ? [[name, valueIn(text, schema)]] : [];
    });
    trying.mutate({ ...trialOf(form), tool: tool.name, arguments: Object.fromEntries(given) });
  }

  function close(): void {
    setOpen(false);
    trying.reset();
  }

  return (
    <>
      <Button icon={Play} disabled={!tool.name} onClick={() => setOpen(true)}>
        Try
      </Button>
      {isOpen && (
        <Dialog
          title={`Try ${tool.name}`}
          description={
            tool.effect === "read"
              ? "It is called as it stands here, saved or not."
              : "It is called for real, and this tool writes."
          }
          onClose={close}
          onSubmit={call}
          actions={
            <Button type="submit" variant="primary" busy={trying.isPending}>
              Call it
            </Button>
          }
        >
          {properties.map(([name, schema]) => {
            const enter = (text: string): void => setTyped(new Map(typed).set(name, text));
            const choices = kindOfSchema(schema) === "boolean" ? ["true", "false"] : stringsIn(schema.enum);
            const hint = [schema.description, kindOfSchema(schema) === "array" && "Put commas between them."];
            return (
              <Labelled
                key={name}
                label={name}
                hint={hint.filter(Boolean).join(" ")}
                aside={!stringsIn(tool.parameters.required).includes(name) && "Optional"}
              >
                {choices.length > 0 ? (
                  <Select
                    value={typed.get(name)}
                    options={choices.map((value) => ({ value, label: value }))}
                    onChange={enter}
                  />
                ) : (
                  <Input value={typed.get(name) ?? ""} onChange={(event) => enter(event.target.value)} />
                )}
              </Labelled>
            );
          })}
          <ErrorNotice error={trying.error} />
          {trying.data && (
            <Notice tone={trying.data.ok ? "success" : "danger"} title={trying.data.ok ? "It returned" : "It failed"}>
              <pre className="whitespace-pre-wrap font-mono text-ink text-sm">{trying.data.text}</pre>
            </Notice>
          )}
        </Dialog>
      )}
    </>
  );
}

/** What does not read as its type stays text, so that the server's check names it. */
function valueIn(text: string, schema: JsonObject): Json {
  const kind = kindOfSchema(schema);
  if (kind === "string") return text;
  if (kind === "array" && !text.startsWith("["))
    return text.split(",").map((one) => valueIn(one.trim(), itemsOf(schema)));
  try {
    return parseJsonText(text);
  } catch {
    return text;
  }
}
