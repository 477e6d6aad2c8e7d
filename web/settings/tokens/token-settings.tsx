import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { KeyRound, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";
import { EmptyState } from "../../ui/empty-state.tsx";
import { Loaded } from "../../ui/loaded.tsx";
import { Section } from "../../ui/section.tsx";
import { NewTokenDialog } from "./new-token-dialog.tsx";
import { TokenRow } from "./token-row.tsx";

export function TokenSettings(): ReactNode {
  const tokens = useQuery(useTRPC().tokens.list.queryOptions());
  const [creating, setCreating] = useState(false);
  return (
    <Section
      title="API tokens"
      description={
        <>
          A token lets a script, the command line or an MCP client act as you, within its limits.{" "}
          <Link to="/reference" className="link">
            API reference
          </Link>
        </>
      }
      action={
        <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
          New token
        </Button>
      }
    >
      <Loaded query={tokens}>
        {(list) =>
          list.length === 0 ? (
            <div className="rounded-lg border">
              <EmptyState icon={KeyRound} title="No tokens yet">
                Create one to run your Apps from a script or another service.
              </EmptyState>
            </div>
          ) : (
            <ul className="divide-y rounded-lg border">
              {list.map((token) => (
                <TokenRow key={token.id} token={token} all={list} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {creating && <NewTokenDialog onClose={() => setCreating(false)} />}
    </Section>
  );
}
