import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { Plug, Plus, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import type { SkillDescription } from "../../../shared/app/capabilities.ts";
import { type ConnectRef, spellOut } from "../../../shared/app/connect-ref.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Checkbox } from "../../ui/checkbox.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Menu, type MenuItem } from "../../ui/menu.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Pill, Pills } from "./controls/pill.tsx";
import { Block, Hint } from "./layout/block.tsx";
import { Spot } from "./layout/spot.tsx";

interface SkillsBlockProps {
  title: string;
  /** The setting that holds the list. */
  spot: string;
  ids: readonly string[];
  whenEmpty: string;
  onChange: (ids: string[]) => void;
  children?: ReactNode;
}

const MENU_CHARS = 70;
const SKILL_SETTINGS = { to: "/settings/$section", params: { section: "skills" } } as const;

export function SkillsBlock({ title, spot, ids, whenEmpty, onChange, children }: SkillsBlockProps): ReactNode {
  const toggle = (id: string): void => onChange(ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id]);
  const navigate = useNavigate();
  const skills = useSkills().filter(({ connect }) => !connect);
  const items: MenuItem[] = [
    ...skills.map(({ id, description }) => ({
      label: `${id}: ${description.length > MENU_CHARS ? `${description.slice(0, MENU_CHARS)}…` : description}`,
      checked: ids.includes(id),
      onSelect: () => toggle(id),
    })),
    "separator",
    { label: "Add a skill of your own…", onSelect: () => navigate(SKILL_SETTINGS) },
  ];
  return (
    <Block
      title={title}
      action={<Menu trigger={<IconButton icon={Plus} size="sm" label="Add a skill" />} items={items} />}
    >
      <Spot name={spot} also={["tools"]}>
        <Pills>
          {[...new Set(ids)].map((id) => (
            <Pill key={id} icon={Wrench} label={id} onRemove={() => toggle(id)} />
          ))}
        </Pills>
        {ids.length === 0 && <Hint>{whenEmpty}</Hint>}
        {skills.map(
          ({ id, notReady }) =>
            notReady &&
            ids.includes(id) && (
              <Notice key={id} tone="warning" className="text-sm">
                {notReady}{" "}
                <Link {...SKILL_SETTINGS} className="underline">
                  Open Skills
                </Link>
              </Notice>
            ),
        )}
        {children}
      </Spot>
    </Block>
  );
}

interface ConnectsBlockProps {
  title: string;
  /** The setting that holds the list. */
  spot: string;
  refs: readonly ConnectRef[];
  whenEmpty: string;
  onChange: (refs: ConnectRef[]) => void;
  children?: ReactNode;
}

export function ConnectsBlock({ title, spot, refs, whenEmpty, onChange, children }: ConnectsBlockProps): ReactNode {
  const names = new Map(
    useSkills().flatMap(({ connect }) => (connect ? [[connect.provider, connect.name] as const] : [])),
  );
  const isProvider = (ref: ConnectRef, id: string): boolean =>
    spellOut(ref).type === "specific" && spellOut(ref).id === id;
  const items = [...names].map(([id, name]) => {
    const checked = refs.some((ref) => isProvider(ref, id));
    return {
      label: name,
      checked,
      onSelect: () => onChange(checked ? refs.filter((ref) => !isProvider(ref, id)) : [...refs, id]),
    };
  });
  return (
    <Block
      title={title}
      action={<Menu trigger={<IconButton icon={Plus} size="sm" label="Add a connect" />} items={items} />}
    >
      <Spot name={spot}>
        {refs.map((ref, index) => {
          const { type, id, is_required } = spellOut(ref);
          const label = type === "category" ? `Any ${id} connect` : (names.get(id) ?? id);
          const place = `${index}`;
          return (
            <div key={place} className="flex items-center justify-between gap-3">
              <Pill icon={Plug} label={label} onRemove={() => onChange(refs.toSpliced(index, 1))} />
              <Checkbox
                label="Required"
                aria-label={`${label} is required`}
                className="text-sm"
                checked={is_required}
                onChange={(required) =>
                  onChange(refs.with(index, required && type === "specific" ? id : { type, id, is_required: required }))
                }
              />
            </div>
          );
        })}
        <Hint>{refs.length === 0 ? whenEmpty : "Each person who runs it uses their own account."}</Hint>
        {children}
      </Spot>
    </Block>
  );
}

/** The skills that this server has. The draft does not open until they are known. */
export function useSkills(): SkillDescription[] {
  return useQuery({ ...useTRPC().workspace.capabilities.queryOptions(), staleTime: "static" }).data?.skills ?? [];
}
