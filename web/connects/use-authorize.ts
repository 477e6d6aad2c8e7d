import { useMutation } from "@tanstack/react-query";
import { useTRPC } from "../api/trpc.ts";
import type { SharedRef } from "./use-connects.ts";

interface Authorizing {
  /** Call it from a click. Resolves to whether the provider's page was opened. */
  authorize(id: string, permissions: string[]): Promise<boolean>;
  busy: boolean;
}

export function useAuthorize(shared?: SharedRef): Authorizing {
  const { connects, sharedConnects } = useTRPC();
  const begin = useMutation((shared ? sharedConnects : connects).authorize.mutationOptions());
  return {
    busy: begin.isPending,
    authorize: (id, permissions) => inNewTab(() => begin.mutateAsync({ id: shared?.id ?? id, permissions })),
  };
}

/** The same, for a skill's MCP server. */
export function useSignIn(): { signIn(skill: string): Promise<boolean>; busy: boolean } {
  const begin = useMutation(useTRPC().skills.authorize.mutationOptions());
  return { busy: begin.isPending, signIn: (id) => inNewTab(() => begin.mutateAsync({ id })) };
}

/** The person goes to the other service in a new tab, so that a half-filled form stays as it is. */
async function inNewTab(begin: () => Promise<{ url: string }>): Promise<boolean> {
  // Browsers allow a new tab only during the click itself.
  const tab = window.open();
  const begun = await begin().catch(() => tab?.close());
  if (!begun) return false;
  if (tab) tab.opener = null;
  (tab ?? window).location.replace(begun.url);
  return true;
}
