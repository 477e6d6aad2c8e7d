import type { Format } from "../../../app/data-type.ts";
import type { DataTool } from "../data-tools.ts";
import type { Conversion } from "./conversion.ts";
import { jsonObject } from "./json-object.ts";
import { jsonTable } from "./json-table.ts";
import { pageTable } from "./page-table.ts";
import { xmlJson } from "./xml-json.ts";

export type ConversionName = "table_from_json" | "json_object" | "xml_to_json" | "table_from_page";

export interface ConversionTool extends DataTool {
  name: ConversionName;
  conversion: Conversion<unknown>;
}

export function isConversion(tool: DataTool | undefined): tool is ConversionTool {
  return tool?.conversion !== undefined;
}

function conversionTool(
  name: ConversionName,
  label: string,
  purpose: string,
  conversion: Conversion<unknown>,
  format: Format,
): ConversionTool {
  const produces = { id: format === "csv" ? "rows" : "data", format };
  return { name, skill: "convert-data", label, purpose, tables: [], produces, settings: conversion, conversion };
}

export const CONVERSION_TOOLS: readonly ConversionTool[] = [
  conversionTool("table_from_json", "Table from JSON", "Makes a row of each object in a list", jsonTable, "csv"),
  conversionTool("json_object", "JSON object", "Puts named values together", jsonObject, "json"),
  conversionTool("xml_to_json", "XML to JSON", "Reads an export or a reply", xmlJson, "json"),
  conversionTool("table_from_page", "Table from a page", "Picks parts by CSS selector", pageTable, "csv"),
];
