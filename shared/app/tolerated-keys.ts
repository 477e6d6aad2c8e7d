import { isExactNumber, isRecord } from "../json.ts";
import { aliasesOf, DEFAULT_STAGE_TYPE } from "../kinds/registry.ts";

/** What a read adds to a definition. A write takes these back and ignores them. */
export const APP_FACTS = [
  "id",
  "version",
  "live_version",
  "owner",
  "shared_with_team",
  "public_link",
  "visibility",
  "run_role",
  "editors",
  "can",
  "forked_from",
  "template_id",
  "published",
  "warnings",
  "created_at",
  "updated_at",
  "archived_at",
] as const;

/** What a document may hold beside the keys of a definition. */
export const IGNORED_KEYS: readonly string[] = [...APP_FACTS, "$schema", "child_apps", "status", "artifact_schema"];

type Written = Record<string, unknown>;

export function withoutFacts(raw: object): Written {
  return Object.fromEntries(Object.entries(raw).filter(([key]) => !IGNORED_KEYS.includes(key)));
}

/** Brings the spellings that the format tolerates to the one that the schema knows. Anything odd is left for it. */
export function withoutToleratedKeys(raw: Written): Written {
  const app = withDoubles(withoutFacts(raw));
  if (Array.isArray(app.input_schema)) app.input_schema = mapRecords(app.input_schema, withDoubles);
  if (Array.isArray(app.stages))
    app.stages = withArtifactSchema(mapRecords(app.stages, tidyStage), raw.artifact_schema);
  return app;
}

/** A setting such as `max: 9223372036854775807` is a double. A default is data, and is never rounded. */
function withDoubles(written: Written): Written {
  const doubles = Object.entries(written).flatMap(([key, value]) => {
    const double = isExactNumber(value) ? Number(value.digits) : undefined;
    return double !== undefined && (key !== "default" || String(double) === String(value)) ? [[key, double]] : [];
  });
  return { ...written, ...Object.fromEntries(doubles) };
}

function mapRecords(list: unknown[], change: (written: Written) => Written): unknown[] {
  return list.map((element) => (isRecord(element) ? change(element) : element));
}

function asksForNothing(value: unknown): boolean {
  return Array.isArray(value) ? value.length === 0 : value === false || value === null || value === undefined;
}

function tidyStage(written: Written): Written {
  const stage: Written = { ...withDoubles(written), stage_type: written.stage_type ?? DEFAULT_STAGE_TYPE };
  return aliasesOf(stage.stage_type).reduce((current, [alias, key]) => {
    if (!(alias in current)) return current;
    const { [alias]: text, ...rest } = current;
    return { ...rest, [key]: rest[key] || text };
  }, stage);
}

function withArtifactSchema(stages: unknown[], artifacts: unknown): unknown[] {
  const last = stages.at(-1);
  const declaresAny = stages.some((stage) => isRecord(stage) && !asksForNothing(stage.artifact_defs));
  if (asksForNothing(artifacts) || declaresAny || !isRecord(last)) return stages;
  return stages.with(-1, { ...last, artifact_defs: [artifacts].flat() });
}
