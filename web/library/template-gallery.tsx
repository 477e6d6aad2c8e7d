import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import { GitFork } from "lucide-react";
import type { ReactNode } from "react";
import { type Outputs, useTRPC } from "../api/trpc.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { formatCount, joinFacts } from "../ui/quantities.ts";
import { CARD_LINK, CardGrid, LibraryCard } from "./library-card.tsx";
import { useOpenApp } from "./use-open-app.ts";

/** The search finds the rarer ones. */
const MOST_TAGS = 12;

export function TemplateGallery({ templates }: { templates: readonly ListedTemplate[] }): ReactNode {
  const { q, tag: asked } = route.useSearch();
  const tags = tagsByUse(templates);
  const chosen = tags.find((tag) => tag === asked);
  const filters = tags
    .filter((tag, rank) => rank < MOST_TAGS || tag === chosen)
    .map((tag) => (
      <Link
        key={tag}
        to="/"
        search={{ q, tag: tag === chosen ? undefined : tag }}
        resetScroll={false}
        aria-current={tag === chosen}
        className={clsx(
          "max-w-40 truncate rounded-full border px-2.5 py-0.75 font-medium text-sm",
          tag === chosen ? "border-transparent bg-ink text-on-ink" : "text-muted hover:bg-fill hover:text-ink",
        )}
      >
        {tag}
      </Link>
    ));
  const aside = tags.length > 0 && (
    <nav aria-label="Tags" className="flex flex-wrap gap-1.5">
      {filters}
    </nav>
  );
  return (
    <CardGrid title="Templates" aside={aside}>
      {templates
        .filter((template) => !chosen || tagsOf(template).includes(chosen))
        .map((template) => (
          <TemplateCard key={template.id} template={template} />
        ))}
    </CardGrid>
  );
}

function tagsOf({ tags }: ListedTemplate): string[] {
  return tags.map((tag) => tag.trim().toLowerCase()).filter(Boolean);
}

function tagsByUse(templates: readonly ListedTemplate[]): string[] {
  const uses = new Map<string, number>();
  for (const tag of templates.flatMap(tagsOf)) uses.set(tag, (uses.get(tag) ?? 0) + 1);
  return [...uses].sort(([a, ofA], [b, ofB]) => ofB - ofA || a.localeCompare(b)).map(([tag]) => tag);
}

type ListedTemplate = Outputs["templates"]["list"][number];

function TemplateCard({ template }: { template: ListedTemplate }): ReactNode {
  const { id, name, owner, forks } = template;
  const fork = useMutation(useTRPC().templates.fork.mutationOptions({ onSuccess: useOpenApp("run") }));
  return (
    <LibraryCard
      app={template}
      title={
        owner ? (
          <Link to="/apps/$appId/design" params={{ appId: id }} title={`By ${owner.name}`} className={CARD_LINK}>
            {name}
          </Link>
        ) : (
          name
        )
      }
      status={<Badge>{joinFacts(owner ? "Team" : "Built in", forks > 0 && formatCount(forks, "fork"))}</Badge>}
      action={
        <Button icon={GitFork} busy={fork.isPending} onClick={() => fork.mutate({ id })}>
          Fork
        </Button>
      }
    />
  );
}
