import { useMutation } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { type ReactNode, use } from "react";
import type { ToolDescription } from "../../../shared/app/capabilities.ts";
import { findDataTool } from "../../../shared/kinds/tool/data-tools.ts";
import { HTTP_REQUEST } from "../../../shared/skills/body-format.ts";
import { LIST_ORDER_NAMES, LIST_ORDERS, type PollConfig, usualListing } from "../../../shared/triggers/poll.ts";
import { useApp } from "../../api/app.ts";
import { useTRPC } from "../../api/trpc.ts";
import { OuterNames } from "../../editor/code/template-box.tsx";
import { useSkills } from "../../editor/panels/skill-blocks.tsx";
import { orNothing } from "../../editor/panels/use-edit.ts";
import { ArgumentList, parametersOf } from "../../editor/panels/values/arguments.tsx";
import { Button } from "../../ui/button.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Notice } from "../../ui/notice.tsx";
import { formatCount } from "../../ui/quantities.ts";
import { Select } from "../../ui/select.tsx";
import { Connecting, useProviders } from "./connecting.tsx";
import { Choose, errorAt, More, type SettingsProps, TriggerOwner } from "./controls.tsx";

const NO_NAMES: never[] = [];
/** A poll only reads. */
const NOT_FOR_READING = ["method", "body"];

/** These, like the data tools, only work on what a stage gives them, so nothing new ever appears in their results. */
const SKILLS_WITHOUT_NEWS = ["code", "files", "image"];

function canRead({ name, declaredEffect }: ToolDescription): boolean {
  return (declaredEffect === "read" && !findDataTool(name)) || name === HTTP_REQUEST;
}

export function PollSettings(props: SettingsProps<PollConfig>): ReactNode {
  const { config, onChange, issues } = props;
  // A service of the admin's only signs `http_request` in.
  const choices = useSkills()
    .filter(({ id, connect }) => !connect?.hosts && !SKILLS_WITHOUT_NEWS.includes(id))
    .flatMap(({ tools, connect }) => tools.filter(canRead).map((tool) => ({ tool, connect })));
  const { tool, connect } = choices.find((choice) => choice.tool.name === config.tool) ?? {};
  const provider = useProviders().find(({ id }) => id === connect?.provider);
  const parameters = tool ? parametersOf(tool) : [];
  const misfit = errorAt(issues, "arguments");
  const lacking = parameters.find(({ key, isRequired }) => isRequired && (config.arguments[key] ?? "") === "");
  const unset = {
    skill: undefined,
    items: undefined,
    key: undefined,
    order: undefined,
    next: undefined,
    page_argument: undefined,
  };
  return (
    <>
      <Labelled label="Tool" hint={tool?.description ?? "Any that only reads."} error={errorAt(issues, "tool")}>
        <Select
          value={config.tool}
          placeholder={config.tool || "Choose a tool…"}
          options={choices.map(({ tool: { name } }) => ({ value: name, label: name }))}
          onChange={(name) => onChange({ ...unset, tool: name, arguments: {} })}
        />
      </Labelled>
      {provider && <Connecting provider={provider} permission={connect?.permission?.id} />}
      <OuterNames value={NO_NAMES}>
        <ArgumentList
          parameters={parameters.filter(({ key }) => config.tool !== HTTP_REQUEST || !NOT_FOR_READING.includes(key))}
          values={config.arguments}
          onChange={(values) => onChange({ arguments: values })}
        />
      </OuterNames>
      {misfit && <Notice tone="danger">{lacking ? `${lacking.label} is required.` : misfit}</Notice>}
      {config.tool && <Listing key={config.tool} {...props} />}
    </>
  );
}

/** Where in the tool's result the items are, and how they are told apart. */
function Listing({ config, onChange, issues }: SettingsProps<PollConfig>): ReactNode {
  const app_id = useApp().id;
  const belongs_to = use(TriggerOwner);
  const usual = usualListing(config.tool, config.arguments);
  const call = useMutation(useTRPC().triggers.findLists.mutationOptions({ meta: { inline: true } }));
  const lists = call.data?.lists ?? [];
  const items = config.items ?? usual.items;
  const list = lists.find(({ path }) => path === items) ?? (!items && lists.length === 1 ? lists[0] : undefined);
  const listChoices = lists.map(({ path, count }) => ({
    label: path || "The whole result",
    shortcut: formatCount(count, "item"),
    checked: path === list?.path,
    onSelect: () => onChange({ items: orNothing(path) }),
  }));
  const keyChoices = (list?.fields ?? []).map(({ path, example }) => ({
    label: path,
    shortcut: example,
    checked: `{{event.${path}}}` === config.key,
    onSelect: () => onChange({ key: `{{event.${path}}}` }),
  }));
  const box = (key: "items" | "key" | "next" | "page_argument", placeholder: string): ReactNode => (
    <Input
      spellCheck={false}
      placeholder={placeholder}
      value={config[key] ?? ""}
      onChange={({ target }) => onChange({ [key]: orNothing(target.value) })}
    />
  );
  return (
    <>
      <Button
        size="sm"
        icon={Play}
        busy={call.isPending}
        className="self-start"
        onClick={() => call.mutate({ app_id, belongs_to, config })}
      >
        Call it, to choose from its result
      </Button>
      <ErrorNotice error={call.error} />
      <Labelled
        label="The list"
        aside={<Choose name="the list" choices={listChoices} />}
        hint={
          call.data &&
          (list
            ? `It has ${formatCount(list.count, "item")} on its first page.`
            : `The result has ${formatCount(lists.length, "list")}.`)
        }
        error={errorAt(issues, "items")}
      >
        {box("items", usual.items ?? "The result’s only list")}
      </Labelled>
      <Labelled
        label="What identifies an item"
        aside={<Choose name="what identifies an item" choices={keyChoices} />}
        hint="An item with a value that was seen before starts no second run."
        error={errorAt(issues, "key")}
      >
        {box("key", usual.key ?? "Its id, or else all that it holds")}
      </Labelled>
      <More isNeeded={(["order", "next", "page_argument"] as const).some((key) => config[key] || errorAt(issues, key))}>
        <Labelled label="Order of the list" hint="So that a look need not read every page.">
          <Select
            value={config.order ?? ""}
            options={[
              { value: "" as const, label: "Find it out" },
              ...LIST_ORDERS.map((value) => ({ value, label: LIST_ORDER_NAMES[value] })),
            ]}
            onChange={(order) => onChange({ order: order || undefined })}
          />
        </Labelled>
        <Labelled
          label="The next page"
          hint="The path to its address or token, or “none” to read one page."
          error={errorAt(issues, "next")}
        >
          {box("next", "Found by itself")}
        </Labelled>
        <Labelled
          label="The argument that takes a page"
          hint="For a page’s token or number."
          error={errorAt(issues, "page_argument")}
        >
          {box("page_argument", "Found by itself")}
        </Labelled>
      </More>
    </>
  );
}
