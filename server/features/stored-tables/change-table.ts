import { sql } from "kysely";
import type { Column } from "../../../shared/app/data-type.ts";
import { sameJson } from "../../../shared/json.ts";
import type { ChangePreview, TableChange } from "../../../shared/stored-tables/changes.ts";
import { quote, quoteAll } from "../../../shared/table/issue-list.ts";
import type { Spelling } from "../../../shared/table/spelling.ts";
import { type AuditAction, type AuditDetail, changesBetween } from "../../../shared/team/audit.ts";
import { type Db, storableText } from "../../platform/db/index.ts";
import { memory } from "../../platform/memory/index.ts";
import { type Actor, invalidAt, Refusal } from "../../platform/rpc/index.ts";
import { recordAudit } from "../audit/index.ts";
import type { StoredTable, TableUser } from "./access.ts";
import { readStoredColumn } from "./column-readings.ts";
import { noSuchColumn } from "./conditions.ts";
import { cellSpeller, EMPTY_KEY, isTextKey, type Layout, slotsOf } from "./fit-rows.ts";
import { keyTypes, type RowKey, rowKey } from "./keys.ts";
import { holdingTable } from "./locks.ts";
import { eachBatch, type StoredRow } from "./read-rows.ts";
import { auditedTable, requireShape } from "./stored-tables.ts";
import type { Cells } from "./tables.ts";
import { rowCountOf } from "./tallies.ts";

/** What a change means for the rows. */
interface Plan {
  from: StoredTable;
  to: Layout;
  /** The columns whose cells must be checked again. */
  retyped: { slot: string; column: Column; was: Column }[];
  removed: { slot: string; column: string }[];
  isRekeyed: boolean;
}

function planChange(from: StoredTable, change: TableChange): Plan {
  if (change.revision !== undefined && change.revision !== from.revision)
    throw new Refusal(
      "conflict",
      `Someone has changed the columns of ${from.name} meanwhile. Start again from theirs.`,
    );
  const given: NonNullable<TableChange["columns"]> = change.columns ?? from.columns;
  const names = from.columns.map(({ name }) => name);
  const renamed = new Set(given.map(({ was }) => was));
  const origins = given.map(({ name, was }, at) => {
    if (was === undefined) return renamed.has(name) ? -1 : names.indexOf(name);
    if (was === null) return -1;
    if (!names.includes(was)) throw noSuchColumn(from, was, `columns[${at}].was`);
    if (given.findIndex((other) => other.was === was) < at)
      throw invalidAt(`columns[${at}].was`, `Only one column can have been ${quote(was)}.`);
    return names.indexOf(was);
  });
  const columns = given.map(({ was: _, ...column }) => column);
  const key = change.key ?? from.key.map((name) => columns[origins.indexOf(names.indexOf(name))]?.name ?? name);
  requireShape({ columns, key });

  // A slot is used again only after a change that emptied it.
  let unused = Math.max(...from.slots.map(Number)) + 1;
  const to = { id: from.id, columns, key, slots: origins.map((origin) => from.slots[origin] ?? String(unused++)) };
  const retyped = columns.flatMap((column, at) => {
    const was = from.columns[origins[at] ?? -1];
    const isChecked = was && (!takesAllOf(column, was) || (isTextKey(to, column) && !isTextKey(from, was)));
    return isChecked ? { slot: to.slots[at] ?? "", column, was } : [];
  });
  const keySlots = slotsOf(to, key);
  return {
    from,
    to,
    retyped,
    removed: from.slots.flatMap((slot, at) => (to.slots.includes(slot) ? [] : { slot, column: names[at] ?? "" })),
    isRekeyed:
      !sameJson([keySlots, keyTypes(to)], [slotsOf(from, from.key), keyTypes(from)]) ||
      retyped.some(({ slot }) => keySlots.includes(slot)),
  };
}

/** Whether every cell that fitted `was` fits `column` as it is. */
function takesAllOf({ type = "string", drop_time, options = [] }: Column, was: Column): boolean {
  const takesType = type === "string" || (type === was.type && !(type === "date" && drop_time && !was.drop_time));
  const takesValues =
    options.length === 0 || (was.options?.length && was.options.every((each) => options.includes(each)));
  return takesType && Boolean(takesValues);
}

interface Converted {
  cells: Cells;
  key?: RowKey;
  misfit?: { column: string; value: string; problem: string };
  respelled: { column: string; value: string; to: string }[];
}

/** For one pass over the rows. */
async function converterFor(db: Db, { from, to, retyped, isRekeyed }: Plan): Promise<(row: StoredRow) => Converted> {
  const spellers: { slot: string; column: string; spell: (cell: string) => Spelling }[] = [];
  for (const { slot, column, was } of retyped) {
    // As in a file, the column's other cells settle what 03/04/2027 and 1,234 mean.
    const isRead = (was.type ?? "string") === "string" && (column.type === "number" || column.type === "date");
    const reading = isRead ? await readStoredColumn(db, from, was.name) : undefined;
    const notation = reading?.kind === "text" ? undefined : reading;
    spellers.push({ slot, column: column.name, spell: cellSpeller(to, column, was.type === "date", notation) });
  }
  const [types, keySlots] = [keyTypes(to), slotsOf(to, to.key)];
  return (row) => {
    const converted: Converted = { cells: {}, respelled: [] };
    for (const { slot, column, spell } of spellers) {
      const value = row.cells[slot] ?? "";
      const spelled = spell(value);
      if (typeof spelled !== "string") converted.misfit ??= { column, value, problem: spelled.fault };
      else if (spelled !== value) {
        converted.cells[slot] = spelled;
        converted.respelled.push({ column, value, to: spelled });
      }
    }
    if (!isRekeyed || converted.misfit) return converted;
    const keyCells = keySlots.map((slot) => converted.cells[slot] ?? row.cells[slot] ?? "");
    const empty = to.key.find((_, at) => keyCells[at]?.trim() === "");
    if (empty === undefined) converted.key = rowKey(to.id, types, keyCells);
    else converted.misfit = { column: empty, value: "", problem: EMPTY_KEY };
    return converted;
  };
}

const SHOWN = { misfits: 100, respelled: 10, characters: 200 };

/** `lossy` is the first cell whose old value could not be told from its new one. */
type Survey = ChangePreview & { lossy?: ChangePreview["respelled"][number] };

const TIME_OF_DAY = /[T ](?!0?0:00(?::00)?\b)\d\d?:\d\d/;

function losesSomething({ value, to }: Converted["respelled"][number]): boolean {
  const losesZeros = /^\s*[+-]?0\d[\d.,]*\s*$/.test(value) && Number.isFinite(Number(to));
  return losesZeros || (TIME_OF_DAY.test(value) && !to.includes(":"));
}

async function survey(db: Db, plan: Plan): Promise<Survey> {
  const { from, to, removed, retyped, isRekeyed } = plan;
  const preview: Survey = {
    misfit_count: 0,
    misfits: [],
    respelled_count: 0,
    respelled: [],
    removed: removed.map(({ column }) => ({ column, values: 0 })),
  };
  if (removed.length + retyped.length === 0 && !isRekeyed) return preview;
  const convert = await converterFor(db, plan);
  const [oldKey, newKey] = [slotsOf(from, from.key), slotsOf(to, to.key)];
  const shown = (row: StoredRow, slots: string[]): string[] => slots.map((slot) => cut(row.cells[slot] ?? ""));
  /** For each new key, the old key of the row that has it. */
  const owners = new Map<string, string>();
  for await (const batch of eachBatch(db, from)) {
    for (const row of batch) {
      const converted = convert(row);
      const key = shown(row, oldKey);
      const owner = converted.key && owners.get(converted.key.key);
      if (converted.key && !owner) owners.set(converted.key.key, quoteAll(key));
      const misfit = owner
        ? {
            column: to.key.join(", "),
            value: shown(row, newKey).join(", "),
            problem: `row ${owner} would have the same key`,
          }
        : converted.misfit;
      if (misfit && preview.misfit_count++ < SHOWN.misfits)
        preview.misfits.push({ key, ...misfit, value: cut(misfit.value) });
      for (const cell of converted.respelled)
        if (preview.respelled_count++ < SHOWN.respelled)
          preview.respelled.push({ key, ...cell, value: cut(cell.value) });
      const lossy = converted.respelled.find(losesSomething);
      preview.lossy ??= lossy && { key, ...lossy, value: cut(lossy.value) };
      preview.removed.forEach((loss, at) => {
        if (row.cells[removed[at]?.slot ?? ""]) loss.values++;
      });
    }
  }
  return preview;
}

function cut(cell: string): string {
  return cell.length > SHOWN.characters ? `${cell.slice(0, SHOWN.characters)}…` : cell;
}

const BYTES_A_KEY = 150;

/** Looking for keys that would collide takes memory for each row. */
async function withRoomFor<Outcome>(
  db: Db,
  user: TableUser,
  plan: Plan,
  work: () => Promise<Outcome>,
): Promise<Outcome> {
  if (!plan.isRekeyed) return work();
  return memory.using((await rowCountOf(db, plan.from.id)) * BYTES_A_KEY, { owner: user.id, level: "job" }, work);
}

/** What `changeTable` would do to the rows. It changes nothing. */
export function previewChange(
  db: Db,
  user: TableUser,
  table: StoredTable,
  change: TableChange,
): Promise<ChangePreview> {
  const plan = planChange(table, change);
  return withRoomFor(db, user, plan, () => survey(db, plan));
}

/** Checks no rights. Writers wait meanwhile, and then meet the new columns. */
export function changeTable(db: Db, user: Actor, table: StoredTable, change: TableChange): Promise<void> {
  return withRoomFor(db, user, planChange(table, change), () =>
    holdingTable(db, table, "alone", async (trx, from) => {
      const plan = planChange(from, change);
      const { columns, slots, key } = plan.to;
      const preview = await survey(trx, plan);
      requireNoLoss(preview, change);
      await rewriteRows(trx, plan, preview.respelled_count > 0);
      const isChanged = !sameJson([columns, slots, key], [from.columns, from.slots, from.key]);
      const name = storableText(change.name ?? from.name);
      await trx
        .updateTable("stored_tables")
        .set({ name, columns: JSON.stringify(columns), slots, key, revision: from.revision + Number(isChanged) })
        .where("id", "=", from.id)
        .execute();
      const record = (action: AuditAction, before: AuditDetail, after: AuditDetail): Promise<void> => {
        const changes = from.visibility === "private" ? {} : changesBetween(before, after);
        return recordAudit(trx, { actor: user, action, detail: auditedTable(from), changes });
      };
      const shapeOf = (table: Pick<StoredTable, "columns" | "key">): AuditDetail => ({
        columns: table.columns.map((column) => column.name),
        key: table.key,
      });
      if (isChanged) await record("table.columns_changed", shapeOf(from), shapeOf(plan.to));
      if (name !== from.name) await record("table.renamed", { name: from.name }, { name });
    }),
  );
}

function requireNoLoss({ misfit_count, misfits, removed, lossy }: Survey, { remove, rewrite }: TableChange): void {
  const issues = misfits.map(({ key, column, problem }) => ({
    path: "columns",
    message: `Row ${quoteAll(key)}, column ${quote(column)}: ${problem}.`,
  }));
  if (issues[0]) {
    const rows = misfit_count === 1 ? "1 row" : `${misfit_count.toLocaleString("en")} rows`;
    throw new Refusal("invalid", `${rows} would not fit, so nothing was changed. ${issues[0].message}`, issues);
  }
  if (lossy && !rewrite) {
    const { key, column, value, to } = lossy;
    const cell = `Row ${quoteAll(key)}, column ${quote(column)}: ${quote(value)} would become ${quote(to)}`;
    throw invalidAt("rewrite", `${cell}, so nothing was changed. To allow that, set \`rewrite\`.`);
  }
  const loss = removed.find(({ column, values }) => values > 0 && !remove.includes(column));
  if (!loss) return;
  throw invalidAt(
    "remove",
    `The column ${quote(loss.column)} holds values, which would be lost. To rename it, give the new column its old name as \`was\`. To remove it, name it in \`remove\`.`,
  );
}

async function rewriteRows(trx: Db, plan: Plan, isRespelled: boolean): Promise<void> {
  const { from, isRekeyed } = plan;
  const gone = plan.removed.map(({ slot }) => slot);
  // Out of the way first, since a row's new key may be another's old one.
  if (isRekeyed) await sql`update stored_rows set key = '~' || seq where table_id = ${from.id}`.execute(trx);
  if (isRekeyed || isRespelled) {
    const convert = await converterFor(trx, plan);
    for await (const batch of eachBatch(trx, from)) {
      const rows = batch.flatMap((row) => {
        const { cells, key, respelled } = convert(row);
        return key || respelled.length > 0 ? { seq: row.seq, cells, ...key } : [];
      });
      if (rows.length === 0) continue;
      await sql`
        update stored_rows kept
        set cells = kept.cells || given.cells, key = coalesce(given.key, kept.key), lookup = coalesce(given.lookup, kept.lookup)
        from json_to_recordset(${JSON.stringify(rows)}::json) as given (seq bigint, key text, lookup bigint, cells jsonb)
        where kept.table_id = ${from.id} and kept.seq = given.seq and kept.seq between ${rows[0]?.seq} and ${rows.at(-1)?.seq}
      `.execute(trx);
    }
  }
  if (gone.length === 0) return;
  await sql`
    update stored_rows set cells = cells - ${gone}::text[] where table_id = ${from.id} and cells ?| ${gone}::text[]
  `.execute(trx);
}
