import { useQuery } from "@tanstack/react-query";
import { getRouteApi, Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import { ChevronRight, FileJson, SearchX } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import type { ApiContent, ApiDocument, ApiOperation, ApiSchema } from "../../shared/api-document.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Loaded } from "../ui/loading.tsx";
import { Logo } from "../ui/logo.tsx";
import { PageHeader } from "../ui/page-header.tsx";
import { SearchInput } from "../ui/search-input.tsx";
import { Section } from "../ui/section.tsx";
import { TAB_CLASSES } from "../ui/tabs.tsx";
import type { Tone } from "../ui/tone.ts";
import { Snippet, WithCode } from "./snippet.tsx";

const DOCUMENT = "/api/openapi.json";
const page = getRouteApi("/reference");

async function fetchDocument(): Promise<ApiDocument> {
  const response = await fetch(DOCUMENT);
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response.json();
}

/** It is outside the workspace, since whoever was handed a token may have no account. */
export function ReferencePage(): ReactNode {
  const document = useQuery({ queryKey: [DOCUMENT], queryFn: fetchDocument, staleTime: Infinity });
  const navigate = page.useNavigate();
  // The address lags a keystroke behind, and would move the caret.
  const [search, setSearch] = useState(page.useSearch().q ?? "");

  function find(text: string): void {
    setSearch(text);
    void navigate({ search: { q: text || undefined }, replace: true });
  }

  const heading = (
    <div className="flex items-center gap-2.5">
      <Link to="/" aria-label="Stagecraft">
        <Logo />
      </Link>
      <h1 className="font-semibold text-md">API reference</h1>
    </div>
  );
  return (
    <main className="flex h-dvh flex-col">
      <PageHeader title="API reference" heading={heading}>
        <SearchInput
          label="Search routes"
          value={search}
          onChange={({ target }) => find(target.value)}
          className="max-w-64"
        />
        <Button asChild>
          <a href={DOCUMENT}>
            <FileJson size={14} /> OpenAPI
          </a>
        </Button>
      </PageHeader>
      <Loaded query={document}>{(loaded) => <Topics document={loaded} search={search} />}</Loaded>
    </main>
  );
}

function Topics({ document, search }: { document: ApiDocument; search: string }): ReactNode {
  const { q, topic, route: opened } = page.useSearch();
  const navigate = page.useNavigate();
  const routes = routesOf(document, search);
  const topics = document.tags.map(({ name }) => name).filter((name) => routes.some((route) => route.topic === name));
  const shown = topics.filter((name) => name === topic || !topics.includes(topic ?? ""));
  return (
    <div className="flex min-h-0 flex-1 max-md:flex-col">
      <nav
        aria-label="Topics"
        className="flex shrink-0 gap-0.5 overflow-auto p-2.5 max-md:border-b md:w-52 md:flex-col md:border-r"
      >
        {[undefined, ...topics].map((name) => (
          <Link
            key={name ?? ""}
            to="/reference"
            search={{ q, topic: name }}
            activeOptions={{ explicitUndefined: true }}
            className={clsx(TAB_CLASSES, "hover:bg-subtle")}
          >
            {name ?? "All routes"}
          </Link>
        ))}
      </nav>
      <div key={topic} className="min-w-0 flex-1 overflow-y-auto">
        <div className="flex max-w-240 flex-col gap-8 px-4 py-7 md:px-10">
          <p className="text-muted">
            <WithCode text={document.info.description} />
          </p>
          {routes.length === 0 && <EmptyState icon={SearchX} title={`No route matches “${search}”`} />}
          {shown.map((name) => (
            <Section key={name} title={name}>
              <ul className="divide-y overflow-hidden rounded-xl border">
                {routes
                  .filter((route) => route.topic === name)
                  .map((route) => (
                    <RouteRow
                      key={route.name}
                      route={route}
                      named={document.components.schemas}
                      open={route.name === opened}
                      onToggle={() =>
                        navigate({
                          search: { q, topic, route: route.name === opened ? undefined : route.name },
                          replace: true,
                        })
                      }
                    />
                  ))}
              </ul>
            </Section>
          ))}
        </div>
      </div>
    </div>
  );
}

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

export interface ApiRoute extends ApiOperation {
  /** Like `GET /api/apps/{id}`. */
  name: string;
  method: string;
  path: string;
  topic: string;
}

/** Those that have every word of `search`, the most general first. */
export function routesOf({ paths }: ApiDocument, search: string): ApiRoute[] {
  const words = search.toLowerCase().split(/\s+/);
  return Object.entries(paths)
    .flatMap(([path, methods]) =>
      Object.entries(methods).map(([verb, operation]) => {
        const method = verb.toUpperCase();
        return { ...operation, name: `${method} ${path}`, method, path, topic: operation.tags?.[0] ?? "" };
      }),
    )
    .filter(({ name, summary, topic }) =>
      words.every((word) => `${name} ${summary} ${topic}`.toLowerCase().includes(word)),
    )
    .sort((a, b) => a.path.split("/").length - b.path.split("/").length);
}

/** A document's named schemas. */
export type Named = Record<string, ApiSchema>;

export interface Key {
  name: string;
  required: boolean;
  schema: ApiSchema;
}

/** A schema as a reader wants it: a few words, and the keys inside it, one list for each form that it may take. */
export interface Shape {
  words: string;
  description: string | undefined;
  forms: Key[][];
}

const LARGEST_NOTED = 1e9;

export function shapeOf(written: ApiSchema | boolean, named: Named, seen: string[] = []): Shape {
  if (typeof written === "boolean") return { words: "any", description: undefined, forms: [] };
  const { description } = written;
  const inner = (part: ApiSchema | boolean): Shape => shapeOf(part, named, seen);
  if (written.$ref) {
    const name = written.$ref.split("/").at(-1) ?? "";
    // The schemas that hold themselves are those of any JSON.
    if (seen.includes(name) || /^Value\d+$/.test(name)) return { words: "any JSON", description, forms: [] };
    const shape = shapeOf(named[name] ?? {}, named, [...seen, name]);
    return { ...shape, description: description ?? shape.description };
  }
  const choices = (written.anyOf ?? written.oneOf)?.map(inner);
  if (choices) {
    const words = [...new Set(choices.map((choice) => choice.words))].join(" or ");
    return { words, description: description ?? choices[0]?.description, forms: choices.flatMap(({ forms }) => forms) };
  }
  if (written.allOf) {
    const keys = written.allOf.flatMap((part) => inner(part).forms[0] ?? []);
    return { words: "object", description, forms: [keys] };
  }
  if (written.items !== undefined && !Array.isArray(written.items)) {
    const item = inner(written.items);
    return { ...item, words: `list of ${item.words}`, description: description ?? item.description };
  }
  const keys = Object.entries(written.properties ?? {}).map(([name, schema]) => ({
    name,
    required: written.required?.includes(name) ?? false,
    schema: typeof schema === "boolean" ? {} : schema,
  }));
  return { words: wordsFor(written), description, forms: keys.length > 0 ? [keys] : [] };
}

function wordsFor({ type, format, minimum, maximum, ...schema }: ApiSchema): string {
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  const words = format === "binary" ? "file" : (format ?? [type ?? "any"].flat().join(" or "));
  const [low, high] = [minimum, maximum].map((limit) =>
    Math.abs(limit ?? Infinity) < LARGEST_NOTED ? limit : undefined,
  );
  if (low === undefined) return words;
  return high === undefined ? `${words}, from ${low}` : `${words}, ${low} to ${high}`;
}
