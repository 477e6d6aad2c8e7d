import { Ajv2020 } from "ajv/dist/2020.js";
import type { ApiDocument } from "../../../../shared/api-document.ts";

/** Says how a successful reply differs from what the OpenAPI document promises. `route` is like `GET /api/apps/:id`. */
export function createReplyChecker(document: ApiDocument): (route: string, status: number, text: string) => string[] {
  const ajv = new Ajv2020({ strict: false, validateFormats: false, inlineRefs: false, code: { optimize: false } });
  ajv.addSchema(document, "api");
  return (route, status, text) => {
    const [method = "", path = ""] = route.replace(/:(\w+)/g, "{$1}").split(" ");
    const promised = document.paths[path]?.[method.toLowerCase()]?.responses[status];
    if (!promised) return [`The status ${status} is not in the document.`];
    if (!promised.content?.["application/json"]?.schema) return [];
    const pointer = ["paths", path, method.toLowerCase(), "responses", status, "content", "application/json", "schema"]
      .map((step) => encodeURIComponent(String(step).replaceAll("/", "~1")))
      .join("/");
    return ajv.validate(`api#/${pointer}`, JSON.parse(text)) ? [] : [ajv.errorsText()];
  };
}
