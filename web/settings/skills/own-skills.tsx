import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { BookOpen, Check, Code, Globe, LogIn, Plug, Plus, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import type { OwnSkill } from "../../../shared/skills/own-skill.ts";
import type { SkillEntry } from "../../../shared/skills/skill-entry.ts";
import { destinationsOf } from "../../../shared/skills/skill-entry.ts";
import { useActor } from "../../api/session.ts";
import { useTRPC } from "../../api/trpc.ts";
import { useSignIn } from "../../connects/use-authorize.ts";
import { useFollowConnects } from "../../connects/use-connects.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { EmptyState } from "../../ui/empty-state.tsx";
import { Menu } from "../../ui/menu.tsx";
import { Section } from "../../ui/section.tsx";
import { editionFor } from "./skill-form.ts";
import { useSkillPages } from "./use-skill-pages.ts";

const STARTS = [
  { add: "instructions", label: "Instructions or a SKILL.md", icon: BookOpen },
  { add: "script", label: "A tool from a script", icon: Code },
  { add: "http", label: "A tool from an HTTP request", icon: Globe },
  { add: "mcp", label: "An MCP server", icon: Plug },
] as const;

export function OwnSkills({ entries }: { entries: SkillEntry[] }): ReactNode {
  const { open } = useSkillPages();
  const actor = useActor();
  const add = (
    <Menu
      trigger={
        <Button icon={Plus} variant={entries.length > 0 ? "secondary" : "primary"}>
          Add a skill
        </Button>
      }
      items={STARTS.map(({ add, ...item }) => ({ ...item, onSelect: () => open({ add }) }))}
    />
  );
  const rule =
    actor.role === "admin"
      ? "What you save is the whole team’s at once. What a member saves waits for an admin’s approval."
      : "What you save works in your own runs, and in the team’s once an admin approves it.";
  return (
    <Section
      title="Skills"
      description={`A stage sees only the skills that it names. ${rule}`}
      action={entries.length > 0 && add}
    >
      {entries.length === 0 ? (
        <div className="rounded-lg border">
          <EmptyState icon={Wrench} tone="accent" title="No skills of your own yet" action={add}>
            Teach agents how your team works, give them one narrow tool, or connect any MCP server.
          </EmptyState>
        </div>
      ) : (
        <ul className="divide-y rounded-lg border">
          {entries.map((entry) => (
            <SkillRow key={entry.id} entry={entry} />
          ))}
        </ul>
      )}
    </Section>
  );
}

export function SkillBadges({ entry: { team, personal } }: { entry: SkillEntry }): ReactNode {
  return (
    <>
      {team && <Badge tone="success">Team</Badge>}
      {personal && <Badge tone="warning">{team ? "Changes await approval" : "Awaits approval"}</Badge>}
      {(team?.secrets_lost || personal?.secrets_lost) && <Badge tone="warning">Secrets missing</Badge>}
    </>
  );
}

/** The viewer's own authorization at the skill's MCP server, if that asks for one. */
export function SignIn({ entry }: { entry: SkillEntry }): ReactNode {
  const { id } = entry;
  const trpc = useTRPC();
  const server = editionFor(entry, useActor().id)?.definition.server;
  const enabled = server?.transport === "http" && server.auth === "oauth";
  const authorized = useQuery(trpc.skills.authorized.queryOptions(undefined, { enabled })).data;
  const { signIn, busy } = useSignIn();
  useFollowConnects();
  const revoke = useMutation(trpc.skills.revoke.mutationOptions({ onSuccess: useSkillPages().refresh }));
  if (!enabled || !authorized) return null;
  return authorized.includes(id) ? (
    <span className="flex items-center gap-2">
      <Badge tone="success" icon={Check}>
        Authorized
      </Badge>
      <Button size="sm" busy={revoke.isPending} onClick={() => revoke.mutate({ id })}>
        Revoke
      </Button>
    </span>
  ) : (
    <Button size="sm" variant="primary" icon={LogIn} busy={busy} onClick={() => signIn(id)}>
      Authorize
    </Button>
  );
}

function SkillRow({ entry }: { entry: SkillEntry }): ReactNode {
  const definition = (editionFor(entry, useActor().id) ?? entry.personal)?.definition;
  if (!definition) return null;
  return (
    <li aria-label={entry.id} className="flex flex-wrap items-center gap-x-4 gap-y-2 px-3.5 py-3">
      <div className="min-w-48 flex-1">
        <p className="flex flex-wrap items-center gap-2">
          <Link
            to="/settings/$section"
            params={{ section: "skills" }}
            search={{ skill: entry.id }}
            className="wrap-anywhere font-semibold hover:underline"
          >
            {entry.id}
          </Link>
          <SkillBadges entry={entry} />
        </p>
        <p className="wrap-anywhere mt-0.5 line-clamp-2">{definition.description}</p>
        <p className="wrap-anywhere mt-0.5 text-muted text-sm">
          {[...contentsOf(definition), `by ${entry.author.name}`].join(" · ")}
        </p>
      </div>
      <SignIn entry={entry} />
    </li>
  );
}

function contentsOf(definition: OwnSkill): string[] {
  const { length } = definition.tools.filter(({ offered }) => offered);
  return [
    ...(definition.instructions.trim() ? ["Instructions"] : []),
    ...(length > 0 || definition.server ? [length === 1 ? "1 tool" : `${length} tools`] : []),
    ...destinationsOf(definition).map((address) => URL.parse(address)?.host || "a program on this server"),
  ];
}
