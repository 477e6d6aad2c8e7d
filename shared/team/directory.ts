import { z } from "zod";

// Wherever people are named, a name is a member's address or a group's id. So renaming a group changes no App.

const personSchema = z.object({ id: z.string(), name: z.string(), email: z.string() });

export const groupSchema = z.object({ id: z.string(), name: z.string(), members: z.array(personSchema) });
export type Group = z.output<typeof groupSchema>;

export const directorySchema = z.object({
  members: z.array(personSchema),
  groups: z.array(groupSchema),
  former_members: z.array(
    z.object({
      name: z.string(),
      email: z.string(),
      heir: personSchema.nullable().describe("The member who stands in for them"),
    }),
  ),
  deleted_groups: z.array(z.object({ id: z.string(), name: z.string() })),
});
/** All that a name can mean in one workspace. */
export type Directory = z.output<typeof directorySchema>;

export function isGroupId(name: string): boolean {
  return /^group_[0-9a-z]+$/.test(name);
}

/** The form in which names are compared. */
export function normalName(name: string): string {
  return name.trim().toLowerCase();
}

/** What a person would call the member or the group. */
export function nameInWords(written: string, directory: Directory | undefined): string {
  const name = normalName(written);
  const { members = [], groups = [], former_members = [], deleted_groups = [] } = directory ?? {};
  if (!isGroupId(name)) return [...members, ...former_members].find(({ email }) => email === name)?.name ?? written;
  return [...groups, ...deleted_groups].find(({ id }) => id === name)?.name ?? "A group";
}

const GROUP_IDS = /\bgroup_[0-9a-z]+\b/g;

export function mentionsGroup(text: string): boolean {
  return text.search(GROUP_IDS) >= 0;
}

/** A text that was made with no directory at hand, such as a change in words, with its groups named. */
export function withGroupNames(text: string, directory: Directory | undefined): string {
  const groups = directory ? [...directory.groups, ...directory.deleted_groups] : [];
  return text.replace(GROUP_IDS, (id) => groups.find((group) => group.id === id)?.name ?? id);
}
