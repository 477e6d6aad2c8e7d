import { error, type Finding } from "../../app/checks/finding.ts";
import { didYouMean, nearestName } from "../../app/nearest-name.ts";
import type { StageOf } from "../../app/stage.ts";
import type { Port } from "../../app/stage-base.ts";
import { formatPath } from "../../result.ts";
import type { Need } from "../../table/operations/operation.ts";
import type { RuleContext } from "../kind.ts";
import { ownArguments, tablePorts } from "./data-stage.ts";
import type { DataTool } from "./data-tools.ts";

interface Subject {
  stage: StageOf<"tool">;
  name: string;
  tool: DataTool;
  typeOf: RuleContext["typeOf"];
}

/** The columns in a condition or a template are checked with the stage's other names. */
export function* dataToolFindings(subject: Subject): Iterable<Finding> {
  const { stage, name, tool, typeOf } = subject;
  yield* shapeFindings(subject);
  const ports = tablePorts(stage, typeOf);
  const lacking = tool.tables.find((_, index) => !ports[index]);
  if (lacking && Object.hasOwn(stage.arguments, lacking)) {
    const message = `The argument \`${lacking}\` of ${name} must name one of its tables, as in {{rows}}.`;
    yield error("bad_argument", ["arguments", lacking], message);
  } else if (lacking) {
    const wanted = lacking === "with" ? "a second table" : "a table";
    yield error("missing_table", ["artifact_inputs"], `${name} needs ${wanted}. Connect one to it.`);
  }

  const args = tool.settings.arguments.safeParse(ownArguments(stage));
  for (const { path, message } of args.error?.issues ?? []) {
    const which = path.length > 0 ? `The argument \`${formatPath(path)}\`` : "An argument";
    yield error("bad_argument", ["arguments"], `${which} of ${name} is not as \`${tool.name}\` takes it. ${message}.`);
  }
  if (!args.success) return;
  const needs = tool.settings.needs?.(args.data) ?? [];
  const gap = tool.settings.gap(args.data) ?? (needs.some(({ column }) => !column) ? "a column chosen" : undefined);
  if (gap) yield error("missing_argument", ["arguments"], `${name} needs ${gap}.`);
  for (const need of needs) yield* needFindings(subject, need, ports[need.side ?? 0]);
}

function* shapeFindings({ stage, name, tool }: Subject): Iterable<Finding> {
  const { format } = tool.produces;
  const [artifact] = stage.artifact_defs;
  if (!artifact) {
    yield error("no_artifact", ["artifact_defs"], `${name} has no artifact to keep its result in.`, {
      fix: { kind: "add_artifact", stage: stage.uid, format },
    });
  } else if (artifact.format !== format) {
    const message = `${name} produces ${format}, but \`${artifact.id}\` has the format ${artifact.format}.`;
    yield error("format_mismatch", ["artifact_defs", 0, "format"], message, { artifact: artifact.uid });
  }
  if (stage.for_each && tool.tables.length > 0) {
    yield error("not_a_list", ["for_each"], `${name} works on a whole table, so it cannot run once for each item.`);
  }
}

function* needFindings({ name, typeOf }: Subject, need: Need, port: Port | undefined): Iterable<Finding> {
  const columns = (port && typeOf(port)?.columns) ?? [];
  if (!port || !need.column || columns.length === 0) return;
  const found = columns.find((column) => column.name === need.column);
  if (!found) {
    const names = columns.map((column) => column.name);
    const hint = didYouMean(nearestName(need.column, names));
    const message = `${name} uses the column \`${need.column}\`, which \`${port.id}\` does not have.${hint}`;
    yield error("missing_column", ["arguments"], message);
  } else if (need.asNumber && (found.type === "date" || found.type === "boolean")) {
    yield error("column_type", ["arguments"], `${name} needs numbers in \`${need.column}\`, which is a ${found.type}.`);
  }
}
