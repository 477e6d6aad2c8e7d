import { isDeepStrictEqual } from "node:util";
import { isReadMethod } from "../../server/platform/outbound/send.ts";
import { isRecord, stringifyJson } from "../../shared/json.ts";
import type { Exchange, Outcome, Row, Task, Wanted } from "./task.ts";
import type { Received } from "./task-service.ts";

/** Everything that is wrong with one try at a task. With nothing, the task has passed. */
export function faultsOf({ service, wanted }: Task, outcome: Outcome, received: Received[]): string[] {
  return [
    ...(outcome.completed ? resultFaults(wanted, outcome.result) : [`did not complete: ${outcome.error}`]),
    ...requestFaults(service?.exchanges ?? [], received),
  ];
}

function requestFaults(exchanges: Exchange[], received: Received[]): string[] {
  const miscounted = exchanges.flatMap((exchange) => {
    const { method = "GET", path, status = 200 } = exchange;
    if (status >= 400) return [];
    const count = received.filter((request) => request.exchange === exchange).length;
    if (count === 0) return [`never sent ${method} ${path}`];
    return count > 1 && !isReadMethod(method) ? [`sent ${method} ${path} ${count} times`] : [];
  });
  const unasked = received.filter(({ method, exchange }) => !exchange && !isReadMethod(method));
  return [...miscounted, ...unasked.map(({ method, path, body }) => `unasked write: ${method} ${path} ${body}`.trim())];
}

function resultFaults(wanted: Wanted, result: unknown): string[] {
  switch (wanted.format) {
    case "markdown": {
      const text = String(result);
      return [
        ...wanted.holds.filter((value) => !mentions(text, value)).map((value) => `lacks ${value}`),
        ...(wanted.lacks ?? []).filter((value) => mentions(text, value)).map((value) => `wrongly holds ${value}`),
      ].map((fault) => `${fault}: ${stringifyJson(text.slice(0, 200))}`);
    }
    case "json":
      return Object.entries(wanted.value).flatMap(([key, value]) => {
        const given = isRecord(result) ? result[key] : undefined;
        if (isDeepStrictEqual(given, value)) return [];
        return [`${key} is ${given === undefined ? "missing" : stringifyJson(given)}, not ${stringifyJson(value)}`];
      });
    case "csv":
      return rowFaults(wanted.rows, Array.isArray(result) ? result : []);
  }
}

/** 1,250 and 1250.00 are 1250, but 11250, 1250.5 and A-1250 are not. */
function mentions(text: string, value: string): boolean {
  const plain = text.replace(/(?<=\d)(?:,(?=\d{3}\b)|\.0+\b)/g, "");
  const words = plain.match(/[\p{L}\p{N}]+(?:(?:[-.@]|(?<=\d):)[\p{L}\p{N}]+)*/gu);
  return words?.some((word) => word.toLowerCase() === value.toLowerCase()) ?? false;
}

function rowFaults(wanted: Row[], given: unknown[]): string[] {
  const left = [...given];
  const missing = wanted.filter((row) => {
    const at = left.findIndex((other) => isRecord(other) && Object.keys(row).every((key) => other[key] === row[key]));
    if (at >= 0) left.splice(at, 1);
    return at < 0;
  });
  return [
    ...(missing.length > 0 ? [`lacks the rows ${stringifyJson(missing)}`] : []),
    ...(left.length > 0 ? [`has the wrong rows ${stringifyJson(left)}`] : []),
  ];
}
