import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { describeDay, describeMoment } from "../../ui/moment.tsx";
import { SCOPE_WORDS } from "./scope-words.ts";

type Token = Outputs["tokens"]["list"][number];

export function TokenRow({ token, all }: { token: Token; all: Token[] }): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const [asking, setAsking] = useState(false);
  const revoke = useMutation(
    trpc.tokens.revoke.mutationOptions({ onSettled: () => queryClient.invalidateQueries(trpc.tokens.pathFilter()) }),
  );
  const used = token.last_used_at ? `last used ${describeMoment(token.last_used_at)}` : "never used";
  const isExpired = token.expires_at !== null && Date.parse(token.expires_at) <= Date.now();
  const expiry = token.expires_at
    ? `${isExpired ? "expired" : "expires"} ${describeDay(token.expires_at)}`
    : "never expires";
  const reach = token.app_id === null ? "All Apps" : `Only ${token.app_name ?? "an App that you can no longer see"}`;
  const maker = all.find(({ id }) => id === token.parent_id);
  const made = madeBy(token, all).map(({ name }) => `“${name}”`);
  const alongWith = made.length > 0 ? ` The tokens that it made are revoked too: ${made.join(", ")}.` : "";
  return (
    <li className="flex items-center gap-3 px-3.5 py-2.5">
      <div className="min-w-0 flex-1">
        <p className="flex items-center gap-2">
          <span className="truncate font-medium">{token.name}</span>
          <Badge>{SCOPE_WORDS[token.scope].label}</Badge>
          {isExpired && <Badge tone="warning">Expired</Badge>}
        </p>
        <p className="truncate text-sm">
          {reach} · {expiry}
        </p>
        <p className="text-muted text-sm">
          <code>{token.start}…</code> · created {describeDay(token.created_at)}
          {maker && ` by “${maker.name}”`} · {used}
        </p>
      </div>
      <Button size="sm" variant="danger" onClick={() => setAsking(true)}>
        Revoke
      </Button>
      {asking && (
        <Dialog
          title={`Revoke “${token.name}”?`}
          description={`Whatever uses this token stops working at once.${alongWith} This cannot be undone.`}
          onClose={() => setAsking(false)}
          onSubmit={() => revoke.mutate({ id: token.id })}
          actions={
            <>
              <Button onClick={() => setAsking(false)}>Keep it</Button>
              <Button type="submit" variant="danger" busy={revoke.isPending}>
                Revoke token
              </Button>
            </>
          }
        />
      )}
    </li>
  );
}

function madeBy(maker: Token, all: Token[]): Token[] {
  return all.filter(({ parent_id }) => parent_id === maker.id).flatMap((made) => [made, ...madeBy(made, all)]);
}
