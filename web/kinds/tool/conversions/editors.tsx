import type { ComponentType, ReactNode } from "react";
import type { ColumnType } from "../../../../shared/app/data-type.ts";
import type { StageOf } from "../../../../shared/app/stage.ts";
import { updateArtifact } from "../../../../shared/change/gestures/artifacts.ts";
import { isRecord, type Json, type JsonObject, sameJson } from "../../../../shared/json.ts";
import { documentTemplate } from "../../../../shared/kinds/tool/conversions/conversion.ts";
import type { ConversionName } from "../../../../shared/kinds/tool/conversions/conversion-tools.ts";
import { jsonObject } from "../../../../shared/kinds/tool/conversions/json-object.ts";
import { jsonTable, nameOf, readPath, writePath } from "../../../../shared/kinds/tool/conversions/json-table.ts";
import { pageTable } from "../../../../shared/kinds/tool/conversions/page-table.ts";
import { asSchema, kindsOf, leavesOf } from "../../../../shared/kinds/tool/conversions/template-schema.ts";
import { isListed, xmlJson } from "../../../../shared/kinds/tool/conversions/xml-json.ts";
import { soleReference, writeTemplatePath } from "../../../../shared/language/template.ts";
import { uniqueNames } from "../../../../shared/table/column-names.ts";
import { TemplateBox } from "../../../editor/code/template-box.tsx";
import { NameInput } from "../../../editor/panels/controls/name-input.tsx";
import { WordList } from "../../../editor/panels/controls/pill.tsx";
import { TextInput } from "../../../editor/panels/controls/text-input.tsx";
import { propertyList } from "../../../editor/panels/data-type/schema-parts.ts";
import { Hint } from "../../../editor/panels/layout/block.tsx";
import { useEdit } from "../../../editor/panels/use-edit.ts";
import { ValueEditor } from "../../../editor/panels/values/value-editor.tsx";
import { Button } from "../../../ui/button.tsx";
import { Checkbox } from "../../../ui/checkbox.tsx";
import { Labelled } from "../../../ui/labelled.tsx";
import { Notice } from "../../../ui/notice.tsx";
import { Select } from "../../../ui/select.tsx";
import { Switch } from "../../../ui/switch.tsx";
import { LineList } from "../table/controls.tsx";
import { type EditorProps, useArguments } from "../table/editor-props.ts";
import { type Part, PathPicker, useParts } from "./path-picker.tsx";
import { useConversionPreview } from "./preview.tsx";

export const CONVERSION_EDITORS: Record<ConversionName, ComponentType<EditorProps>> = {
  table_from_json: JsonTableEditor,
  json_object: JsonObjectEditor,
  xml_to_json: XmlEditor,
  table_from_page: PageEditor,
};

const NO_DATA = "Connect a stage to this one, and test that stage.";

function templateOf({ path }: Part): string {
  return `{{${writeTemplatePath(path)}}}`;
}

function JsonTableEditor({ stage }: EditorProps): ReactNode {
  const [{ rows, columns }, change, rename] = useArguments(stage, jsonTable);
  const lists = useParts(stage).filter(
    ({ schema }) =>
      kindsOf(schema).includes("array") && kindsOf(asSchema(schema.items)).every((kind) => kind === "object"),
  );
  const written = typeof rows === "string" ? soleReference(rows) : undefined;
  const isChosen = ({ path }: Part): boolean => sameJson(path, written);
  const picksOf = ({ path }: Part): typeof columns => columns.filter((column) => sameJson(readPath(column.path), path));
  function toggle(part: Part): void {
    const picks = picksOf(part);
    const added = [...columns, { path: writePath(part.path), as: "" }];
    change({ columns: picks.length > 0 ? columns.filter((column) => !picks.includes(column)) : added });
  }
  const picker = (
    <PathPicker
      picksMany
      label="Pick columns"
      parts={leavesOf(asSchema(lists.find(isChosen)?.schema.items))}
      ifNone="Pick a list that has something in it first."
      isPicked={(part) => picksOf(part).length > 0}
      onPick={toggle}
    />
  );
  return (
    <>
      <div className="flex flex-col gap-1.5">
        <Labelled label="A row for each of">
          {typeof rows === "string" ? (
            <TemplateBox
              stage={stage}
              value={rows}
              placeholder="A list of objects"
              onChange={(next) => change({ rows: next })}
            />
          ) : (
            <ValueEditor stage={stage} label="Rows" value={rows} onChange={(next) => change({ rows: next })} />
          )}
        </Labelled>
        <div className="flex gap-1.5">
          <PathPicker
            label="Pick the list"
            parts={lists}
            ifNone={`No list of objects is known yet. ${NO_DATA}`}
            isPicked={isChosen}
            onPick={(part) => change({ rows: templateOf(part) })}
          />
          {picker}
        </div>
      </div>
      <LineList
        title="Columns"
        noun="column"
        isOrdered
        lines={columns}
        blank={{ path: "", as: "" }}
        onChange={(next) => change({ columns: next })}
      >
        {(column, changeColumn, index) => (
          <>
            <TextInput
              aria-label="Path"
              placeholder="user.name"
              value={column.path}
              onChange={(path) => changeColumn({ path })}
              className="col-span-2 font-mono"
            />
            <NameInput
              optional
              aria-label="Name"
              placeholder={nameOf(column) || "Name"}
              value={column.as}
              taken={columns.toSpliced(index, 1).map(nameOf)}
              onChange={(as) => rename({ columns: columns.with(index, { ...column, as }) })}
            />
            <TypeSelect value={column.type} unset="Automatic" onChange={(type) => changeColumn({ type })} />
          </>
        )}
      </LineList>
      {columns.length === 0 && (
        <Hint>With none picked, every value is a column, and a nested one is named like user.name.</Hint>
      )}
    </>
  );
}

interface TypeSelectProps {
  value: ColumnType | undefined;
  /** What no type is called. Without it, that is text. */
  unset?: string;
  onChange: (type: ColumnType | undefined) => void;
}

const TYPES = [
  { value: "string", label: "Text" },
  { value: "number", label: "Number" },
  { value: "boolean", label: "Yes or no" },
  { value: "date", label: "Date" },
] as const;

function TypeSelect({ value, unset, onChange }: TypeSelectProps): ReactNode {
  return (
    <Select<ColumnType | "unset">
      aria-label="Type"
      value={value ?? (unset ? "unset" : "string")}
      options={unset ? [{ value: "unset", label: unset }, ...TYPES] : TYPES}
      onChange={(type) => onChange(type === "unset" ? undefined : type)}
    />
  );
}

function JsonObjectEditor({ stage }: EditorProps): ReactNode {
  const [{ values }, change] = useArguments(stage, jsonObject);
  const keysOf = (part: Part): string[] => Object.keys(values).filter((key) => values[key] === templateOf(part));
  function toggle(part: Part): void {
    const keys = keysOf(part);
    const wanted = part.path.findLast((key) => !/^\d+$/.test(key)) ?? "";
    const name = uniqueNames([...Object.keys(values), wanted]).at(-1) ?? wanted;
    const kept = Object.entries(values).filter(([key]) => !keys.includes(key));
    change({ values: Object.fromEntries(keys.length > 0 ? kept : [...kept, [name, templateOf(part)]]) });
  }
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 font-semibold text-sm">Named values</legend>
      <PathPicker
        picksMany
        label="Pick values"
        parts={useParts(stage)}
        ifNone={NO_DATA}
        isPicked={(part) => keysOf(part).length > 0}
        onPick={toggle}
      />
      <ValueEditor
        stage={stage}
        label="the object"
        value={values}
        onChange={(next) => isRecord(next) && change({ values: next })}
      />
      <Hint>A value that is picked keeps its type. One that is missing is left out.</Hint>
    </fieldset>
  );
}

interface DocumentBoxProps {
  stage: StageOf<"tool">;
  label: string;
  value: Json;
  onChange: (template: string) => void;
}

function DocumentBox({ stage, label, value, onChange }: DocumentBoxProps): ReactNode {
  return (
    <Labelled label={label} hint="A file, the reply of an HTTP request, or text.">
      <TemplateBox
        stage={stage}
        value={typeof value === "string" ? value : ""}
        placeholder={String(documentTemplate("", stage)) || "Connect it, or type {{ to choose"}
        onChange={onChange}
        className="max-h-40"
      />
    </Labelled>
  );
}

/** The elements of converted XML, by the paths that `lists` names them by. */
function elementsIn(schema: JsonObject, within: string[] = []): Part[] {
  return propertyList(schema.items ? asSchema(schema.items) : schema).flatMap(([key, part]) =>
    /^[@#]/.test(key) ? [] : [{ path: [...within, key], schema: part }, ...elementsIn(part, [...within, key])],
  );
}

function XmlEditor({ stage }: EditorProps): ReactNode {
  const edit = useEdit();
  const [{ xml, lists = [] }, change] = useArguments(stage, xmlJson);
  const { data, isPlaceholderData } = useConversionPreview(stage);
  const sample = data?.result.kind === "json" ? data.result : undefined;
  const repeated = sample?.repeated.filter((path) => !isListed(lists, path.split("/"))) ?? [];
  const [artifact] = stage.artifact_defs;
  const keep = (schema: JsonObject | undefined): void =>
    artifact && edit(updateArtifact(stage.uid, artifact.uid, { schema }));
  function toggle({ path }: Part): void {
    const others = lists.filter((list) => !isListed([list], path));
    change({ lists: others.length < lists.length ? others : [...lists, path.join("/")] });
  }
  const nameThem = (
    <Button size="sm" onClick={() => change({ lists: [...lists, ...repeated] })}>
      Always make lists of them
    </Button>
  );
  return (
    <>
      <DocumentBox stage={stage} label="XML" value={xml} onChange={(next) => change({ xml: next })} />
      <fieldset className="flex min-w-0 flex-col gap-1.5">
        <legend className="mb-1.5 font-semibold text-sm">Lists</legend>
        <PathPicker
          picksMany
          label="Pick elements"
          parts={elementsIn(sample?.shape ?? artifact?.schema ?? {}).filter(({ path }) => path.length > 1)}
          ifNone={NO_DATA}
          isPicked={({ path }) => isListed(lists, path)}
          onPick={toggle}
        />
        <WordList addLabel="Add an element" words={lists} onChange={(next) => change({ lists: next })} />
        <Hint>These elements are lists even where there is only one, or none.</Hint>
        {repeated.length > 0 && <Notice action={nameThem}>These repeat in the sample: {repeated.join(", ")}.</Notice>}
      </fieldset>
      <div className="flex flex-col items-start gap-1.5">
        {artifact?.schema ? (
          <Button size="sm" onClick={() => keep(undefined)}>
            Forget the shape
          </Button>
        ) : (
          <Button size="sm" disabled={!sample || isPlaceholderData} onClick={() => keep(sample?.shape)}>
            Keep the preview's shape
          </Button>
        )}
        <Hint>With a shape, its lists stay lists, and later stages can pick its parts by name.</Hint>
      </div>
    </>
  );
}

function PageEditor({ stage }: EditorProps): ReactNode {
  const [{ page, selector, columns, base_url, allow_empty }, change, rename] = useArguments(stage, pageTable);
  const names = columns.map(({ as }) => as);
  const blank = { as: uniqueNames([...names, ""]).at(-1) ?? "", selector: "", attribute: "", all: false };
  return (
    <>
      <DocumentBox stage={stage} label="Page" value={page} onChange={(next) => change({ page: next })} />
      <Labelled label="A row for each" hint="A CSS selector. In a browser, Inspect shows a part's tag and classes.">
        <TextInput
          placeholder="li.product"
          value={selector}
          onChange={(next) => change({ selector: next })}
          className="font-mono"
        />
      </Labelled>
      <LineList<(typeof columns)[number]>
        title="Columns"
        noun="column"
        isOrdered
        lines={columns}
        blank={blank}
        onChange={(next) => change({ columns: next })}
      >
        {(column, changeColumn, index) => (
          <>
            <NameInput
              aria-label="Name"
              value={column.as}
              taken={names}
              onChange={(as) => rename({ columns: columns.with(index, { ...column, as }) })}
            />
            <TypeSelect value={column.type} onChange={(type) => changeColumn({ type })} />
            <TextInput
              aria-label="Selector within the row"
              placeholder="Selector within the row, or none"
              value={column.selector}
              onChange={(next) => changeColumn({ selector: next })}
              className="col-span-2"
            />
            <TextInput
              aria-label="Attribute"
              placeholder="Attribute, if any"
              value={column.attribute}
              onChange={(attribute) => changeColumn({ attribute })}
            />
            <Checkbox label="All matches" checked={column.all} onChange={(all) => changeColumn({ all })} />
          </>
        )}
      </LineList>
      {columns.length === 0 && <Hint>With none added, the one column is each match's text.</Hint>}
      <Labelled label="The page's address" hint="It turns a link such as /shop/12 into a whole address.">
        <TemplateBox
          stage={stage}
          value={base_url}
          placeholder="None"
          onChange={(next) => change({ base_url: next })}
        />
      </Labelled>
      <Switch
        label="It may find nothing"
        hint="Otherwise a selector that matches nothing fails the stage, as the page may have changed."
        checked={allow_empty}
        onChange={(next) => change({ allow_empty: next })}
      />
    </>
  );
}
