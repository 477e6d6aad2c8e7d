import { useMutation } from "@tanstack/react-query";
import { ListChecks, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { sameJson } from "../../../shared/json.ts";
import {
  CLIENT_SECRET,
  MCP_CALLBACK_PATH,
  type McpServer,
  type OwnTool,
  TOKEN_SECRET,
  type ToolOfKind,
} from "../../../shared/skills/own-skill.ts";
import { useActor } from "../../api/session.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Checkbox } from "../../ui/checkbox.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Input, Textarea } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Select } from "../../ui/select.tsx";
import { Part } from "./part.tsx";
import { EFFECT_OPTIONS, type FormPartProps, trialOf } from "./skill-form.ts";
import { TryTool } from "./try-tool.tsx";

const BLANK: Record<McpServer["transport"], McpServer> = {
  http: { transport: "http", url: "", auth: "none" },
  stdio: { transport: "stdio", command: "", args: [] },
};

export function ServerPart(props: FormPartProps): ReactNode {
  const { form, change, errorAt } = props;
  const { server, tools } = form.definition;
  const isAdmin = useActor().role === "admin";
  if (!server) return null;

  function replace(next: McpServer | undefined): void {
    const secrets = form.secrets.filter(({ name }) => name !== TOKEN_SECRET && name !== CLIENT_SECRET);
    change({ server: next, tools: tools.filter(({ kind }) => kind !== "mcp") }, secrets);
  }

  const transports = [
    { value: "http", label: "At an address" },
    { value: "stdio", label: isAdmin ? "As a program here" : "As a program (admins only)", disabled: !isAdmin },
  ] as const;
  return (
    <Part
      title="MCP server"
      hint="Its tools are kept as you review them here. What the server adds later stays out until you list them again."
      action={<IconButton icon={X} size="sm" label="Remove the MCP server" onClick={() => replace(undefined)} />}
    >
      <div className="grid gap-4 sm:grid-cols-[1fr_2fr]">
        <Labelled label="It runs">
          <Select value={server.transport} options={transports} onChange={(transport) => replace(BLANK[transport])} />
        </Labelled>
        {server.transport === "http" ? (
          <Labelled label="Server address" error={errorAt("definition.server.url")}>
            <Input
              type="url"
              value={server.url}
              placeholder="https://mcp.example.com/mcp"
              onChange={(event) => change({ server: { ...server, url: event.target.value } })}
            />
          </Labelled>
        ) : (
          <Labelled label="Program" error={errorAt("definition.server.command")}>
            <Input
              value={server.command}
              placeholder="npx"
              spellCheck={false}
              onChange={(event) => change({ server: { ...server, command: event.target.value } })}
            />
          </Labelled>
        )}
      </div>
      {server.transport === "http" ? (
        <ServerAuthFields {...props} server={server} />
      ) : (
        <>
          <Labelled label="Its arguments" hint="One on each line. Members can read them, so put keys under Secrets.">
            <Textarea
              rows={3}
              value={server.args.join("\n")}
              placeholder={"-y\n@modelcontextprotocol/server-memory"}
              spellCheck={false}
              onChange={(event) => change({ server: { ...server, args: event.target.value.split("\n") } })}
            />
          </Labelled>
          <Notice tone="warning">
            It runs outside the sandbox, and can read all that this server can. Add only a program that you trust.
          </Notice>
        </>
      )}
      <ServerTools {...props} />
    </Part>
  );
}

type HttpServer = Extract<McpServer, { transport: "http" }>;

const AUTH_OPTIONS = [
  { value: "none", label: "None" },
  { value: "token", label: "One token for everyone" },
  { value: "oauth", label: "Each person’s own (OAuth)" },
] as const;

function ServerAuthFields({
  server,
  form,
  savedSecrets,
  change,
  errorAt,
}: FormPartProps & { server: HttpServer }): ReactNode {
  const others = form.secrets.filter(({ name }) => name !== TOKEN_SECRET && name !== CLIENT_SECRET);

  function choose(auth: HttpServer["auth"]): void {
    const secrets = auth === "token" ? [...others, { name: TOKEN_SECRET, value: "" }] : others;
    change({ server: { transport: "http", url: server.url, auth } }, secrets);
  }

  function secretField(label: string, name: string): ReactNode {
    const isSaved = savedSecrets.includes(name);
    const enter = (value: string): void =>
      change({}, value || isSaved || name === TOKEN_SECRET ? [...others, { name, value }] : others);
    return (
      <Labelled label={label} error={errorAt(`secrets.${name}`)} hint="Stored encrypted, and never shown again.">
        <Input
          type="password"
          autoComplete="new-password"
          value={form.secrets.find((secret) => secret.name === name)?.value ?? ""}
          placeholder={isSaved ? "Saved. Type to replace it" : undefined}
          onChange={(event) => enter(event.target.value)}
        />
      </Labelled>
    );
  }

  return (
    <>
      <div className="grid gap-4 sm:grid-cols-3">
        <Labelled label="Sign-in" error={errorAt("definition.server.auth")}>
          <Select value={server.auth} options={AUTH_OPTIONS} onChange={choose} />
        </Labelled>
        {server.auth === "token" && (
          <>
            {secretField("Token", TOKEN_SECRET)}
            <Labelled label="In the header" error={errorAt("definition.server.token_header")}>
              <Input
                value={server.token_header ?? ""}
                placeholder="Authorization: Bearer"
                onChange={(event) => change({ server: { ...server, token_header: event.target.value || undefined } })}
              />
            </Labelled>
          </>
        )}
        {server.auth === "oauth" && (
          <>
            <Labelled label="Client id" hint="Most servers need none.">
              <Input
                value={server.client_id ?? ""}
                onChange={(event) =>
                  change({ server: { ...server, client_id: event.target.value.trim() || undefined } })
                }
              />
            </Labelled>
            {server.client_id && secretField("Client secret", CLIENT_SECRET)}
          </>
        )}
      </div>
      {server.auth === "oauth" && (
        <p className="wrap-anywhere text-muted text-sm">
          Save the skill, press Authorize at the top, and then list its tools.
          {server.client_id && ` Give the client this redirect address: ${location.origin}${MCP_CALLBACK_PATH}`}
        </p>
      )}
    </>
  );
}

type ServerTool = ToolOfKind<"mcp">;

function ServerTools({ form, change, errorAt, report }: FormPartProps): ReactNode {
  const { tools } = form.definition;
  const listed = tools.filter((tool) => tool.kind === "mcp");
  const [news, setNews] = useState(new Map<string, string>());
  const list = useMutation(useTRPC().skills.serverTools.mutationOptions({ meta: { inline: true }, onError: report }));
  const changeEach = (edit: (tool: ServerTool) => OwnTool): void =>
    change({ tools: tools.map((tool) => (tool.kind === "mcp" ? edit(tool) : tool)) });

  function takeIn(fresh: ServerTool[]): void {
    const found = new Map<string, string>();
    const merged = fresh.map((tool) => {
      const old = listed.find(({ remote_name }) => remote_name === tool.remote_name);
      const kept = old && { ...tool, name: old.name, effect: old.effect, offered: old.offered };
      if (listed.length > 0 && !sameJson(kept, old ?? null)) found.set(tool.remote_name, old ? "Changed" : "New");
      return kept ?? tool;
    });
    setNews(found);
    change({ tools: [...tools.filter(({ kind }) => kind !== "mcp"), ...merged] });
  }

  function ask(): void {
    report(undefined);
    const { definition, secrets } = trialOf(form);
    list.mutate({ definition: { ...definition, tools: [] }, secrets }, { onSuccess: takeIn });
  }

  const offered = listed.filter((tool) => tool.offered).length;
  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        <Button icon={ListChecks} busy={list.isPending} onClick={ask}>
          {listed.length > 0 ? "List its tools again" : "List its tools"}
        </Button>
        {list.data?.length === 0 && <span className="text-muted">The server has no tools.</span>}
        {listed.some((tool) => tool.says_read_only && tool.effect !== "read") && (
          <Button
            variant="ghost"
            onClick={() => changeEach((tool) => (tool.says_read_only ? { ...tool, effect: "read" } : tool))}
          >
            Take its word on which only read
          </Button>
        )}
      </div>
      {listed.length > 0 && (
        <ul aria-label="The server’s tools" className="divide-y rounded-lg border">
          <li className="px-3.5 py-2 text-muted text-sm">
            <Checkbox
              label={`Offer ${offered} of ${listed.length} to stages. A write is held back in a test, and never silently repeated.`}
              checked={offered === listed.length}
              onChange={(isOffered) => changeEach((tool) => ({ ...tool, offered: isOffered }))}
            />
          </li>
          {listed.map((tool) => {
            const edit = (changed: Partial<ServerTool>): void =>
              changeEach((other) => (other === tool ? { ...tool, ...changed } : other));
            const error = errorAt(`definition.tools[${tools.indexOf(tool)}]`);
            return (
              <li
                key={tool.remote_name}
                aria-label={tool.name}
                className="flex flex-wrap items-start gap-x-2 gap-y-2 px-3.5 py-2.5"
              >
                <div className="min-w-48 flex-1">
                  <div className="flex flex-wrap items-center gap-2">
                    <Checkbox
                      label={<code className="wrap-anywhere text-sm">{tool.name}</code>}
                      checked={tool.offered}
                      onChange={(isOffered) => edit({ offered: isOffered })}
                    />
                    {news.has(tool.remote_name) && <Badge tone="warning">{news.get(tool.remote_name)}</Badge>}
                    {tool.says_read_only && <Badge>Says it only reads</Badge>}
                  </div>
                  <p className="wrap-anywhere mt-0.5 whitespace-pre-wrap pl-5.5 text-muted text-sm">
                    {tool.description}
                  </p>
                  {error && <p className="wrap-anywhere pl-5.5 text-danger text-sm">{error}</p>}
                </div>
                <Select
                  aria-label={`Effect of ${tool.name}`}
                  className="w-44"
                  value={tool.effect}
                  options={EFFECT_OPTIONS}
                  onChange={(effect) => edit({ effect })}
                />
                <TryTool form={form} tool={tool} />
              </li>
            );
          })}
        </ul>
      )}
    </>
  );
}
