import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTRPC } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { IconButton } from "../ui/icon-button.tsx";

export function DeleteChat({ id }: { id: string }): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const navigate = useNavigate();
  const [isAsking, setAsking] = useState(false);
  const remove = useMutation(
    trpc.chats.remove.mutationOptions({
      async onSuccess() {
        await queryClient.invalidateQueries(trpc.chats.list.pathFilter());
        await navigate({ to: "/chat", replace: true });
      },
    }),
  );
  return (
    <>
      <IconButton icon={Trash2} label="Delete this chat" onClick={() => setAsking(true)} />
      {isAsking && (
        <Dialog
          title="Delete this chat?"
          description="Its messages are gone for good. The Apps and versions that it made stay, and edited results stay on their runs."
          onClose={() => setAsking(false)}
          onSubmit={() => remove.mutate({ id })}
          actions={
            <>
              <Button onClick={() => setAsking(false)}>Keep it</Button>
              <Button type="submit" variant="danger" busy={remove.isPending}>
                Delete
              </Button>
            </>
          }
        />
      )}
    </>
  );
}
