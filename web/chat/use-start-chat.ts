import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { type Inputs, useTRPCClient } from "../api/trpc.ts";

export type ChatSubject = Inputs["chats"]["create"];

/** Makes a chat and sends its first message. */
export function useStartChat(
  about: ChatSubject,
  onStarted: (id: string) => unknown,
): UseMutationResult<string, Error, string> {
  const { chats } = useTRPCClient();
  // A second try goes to the chat that the first one made.
  const unsent = useRef<{ subject: string; id: string }>(undefined);
  return useMutation({
    async mutationFn(text: string): Promise<string> {
      const subject = JSON.stringify(about);
      const id = unsent.current?.subject === subject ? unsent.current.id : (await chats.create.mutate(about)).id;
      unsent.current = { subject, id };
      await chats.send.mutate({ id, text });
      unsent.current = undefined;
      return id;
    },
    onSuccess: (id) => void onStarted(id),
  });
}
