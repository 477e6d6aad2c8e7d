import { ChevronRight } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import type { ApiContent } from "../../shared/api-document.ts";
import { Badge } from "../ui/badge.tsx";
import type { Tone } from "../ui/tone.ts";
import type { ApiRoute } from "./openapi.ts";
import { type Key, type Named, type Shape, shapeOf } from "./openapi.ts";
import { Snippet, WithCode } from "./snippet.tsx";

const TONES: Record<string, Tone> = { GET: "info", POST: "success", PUT: "warning", DELETE: "danger" };

interface RouteRowProps {
  route: ApiRoute;
  named: Named;
  open: boolean;
  onToggle: () => void;
}

export function RouteRow({ route, named, open, onToggle }: RouteRowProps): ReactNode {
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (open) button.current?.scrollIntoView({ block: "start" });
  }, [open]);
  return (
    <li>
      <button
        ref={button}
        type="button"
        aria-expanded={open}
        onClick={onToggle}
        className="flex w-full scroll-mt-16 items-baseline gap-2.5 px-3.5 py-2 text-left -outline-offset-2 hover:bg-subtle"
      >
        <Badge tone={TONES[route.method]} className="w-14 justify-center">
          {route.method}
        </Badge>
        <span className="flex min-w-0 flex-wrap items-baseline gap-x-3">
          <code className="wrap-anywhere text-sm">{route.path}</code>
          <span className="text-muted">
            <WithCode text={route.summary ?? ""} />
          </span>
        </span>
      </button>
      {open && <RouteDetails route={route} named={named} />}
    </li>
  );
}

const PLACES = [
  ["query", "Query"],
  ["header", "Headers"],
] as const;

function RouteDetails({ route, named }: { route: ApiRoute; named: Named }): ReactNode {
  const replies = Object.entries(route.responses).filter(([status]) => status !== "default");
  return (
    <div className="flex flex-col gap-4 border-t px-3.5 py-3.5">
      <p className="text-muted">{describeAccess(route)}</p>
      <Snippet name="the command" text={curlFor(route)} />
      {PLACES.map(([place, title]) => {
        const keys = route.parameters.filter((parameter) => parameter.in === place);
        return (
          keys.length > 0 && (
            <Part key={place} title={title}>
              <KeyList keys={keys} named={named} isSent />
            </Part>
          )
        );
      })}
      {route.requestBody && (
        <Part title="Body">
          <Content content={route.requestBody.content} named={named} isSent />
        </Part>
      )}
      {replies.map(([status, { description, content }]) => (
        <Part key={status} title={`Answer: ${status}`}>
          <p className="text-muted">
            <WithCode text={description} />
          </p>
          {content && <Content content={content} named={named} isSent={false} />}
        </Part>
      ))}
    </div>
  );
}

function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex flex-col gap-1.5">
      <h3 className="font-semibold text-sm">{title}</h3>
      {children}
    </div>
  );
}

function Content({ content, named, isSent }: { content: ApiContent; named: Named; isSent: boolean }): ReactNode {
  const schema = Object.values(content)[0]?.schema;
  if (!schema) return null;
  const shape = shapeOf(schema, named);
  return (
    <>
      {shape.words !== "object" && <p className="text-muted text-sm first-letter:uppercase">{shape.words}</p>}
      <Forms shape={shape} named={named} isSent={isSent} />
    </>
  );
}

function describeAccess({ security, "x-one-app": oneApp }: ApiRoute): string {
  const scope = security[0]?.token[0];
  if (!scope) return "Needs no token.";
  return `Needs a token that may ${scope}, for ${oneApp ? "all Apps or for the one concerned" : "all Apps"}.`;
}

function curlFor({ method, path, security, parameters, requestBody }: ApiRoute): string {
  const query = parameters.flatMap(({ name, required, in: place }) =>
    required && place === "query" ? `${name}={${name}}` : [],
  );
  const address = [location.origin + path, query.join("&")].filter(Boolean).join("?");
  const lines = [
    `curl ${method === "GET" ? "" : `-X ${method} `}'${address.replace(/\{(\w+)\}/g, (_, name) => name.toUpperCase())}'`,
  ];
  if (security.length > 0) lines.push('-H "Authorization: Bearer $STAGECRAFT_TOKEN"');
  if (Object.keys(requestBody?.content ?? {})[0] === "multipart/form-data") lines.push("-F file=@PATH");
  else if (requestBody) lines.push("--json @body.json");
  return lines.join(" \\\n  ");
}

interface Context {
  named: Named;
  /** What is sent has required keys and defaults. What is answered just has keys. */
  isSent: boolean;
}

function KeyList({ keys, ...context }: Context & { keys: Key[] }): ReactNode {
  return (
    <ul className="divide-y rounded-lg border">
      {keys.map((key) => (
        <KeyRow key={key.name} item={key} {...context} />
      ))}
    </ul>
  );
}

function Forms({ shape: { forms }, ...context }: Context & { shape: Shape }): ReactNode {
  return forms.map((keys, index) => (
    <div key={index} className="flex flex-col gap-1">
      {forms.length > 1 && <p className="text-muted text-sm">{index === 0 ? "Either" : "Or"}</p>}
      <KeyList keys={keys} {...context} />
    </div>
  ));
}

function KeyRow({ item: { name, required, schema }, ...context }: Context & { item: Key }): ReactNode {
  const [open, setOpen] = useState(false);
  const shape = shapeOf(schema, context.named);
  const label = <code className="font-medium text-sm">{name}</code>;
  return (
    <li className="flex flex-col gap-1 px-3 py-1.5">
      <div className="flex flex-wrap items-baseline gap-x-2">
        {shape.forms.length === 0 ? (
          label
        ) : (
          <button
            type="button"
            aria-expanded={open}
            onClick={() => setOpen(!open)}
            className="flex items-baseline gap-0.5"
          >
            {label}
            <ChevronRight size={13} className={open ? "rotate-90 self-center" : "self-center"} />
          </button>
        )}
        <span className="wrap-anywhere min-w-0 text-muted text-sm">
          {shape.words}
          {context.isSent && schema.default !== undefined && ` · ${JSON.stringify(schema.default)} by default`}
        </span>
        {context.isSent && required && <span className="text-sm text-warning">required</span>}
      </div>
      {shape.description && (
        <p className="text-muted">
          <WithCode text={shape.description} />
        </p>
      )}
      {open && <Forms shape={shape} {...context} />}
    </li>
  );
}
