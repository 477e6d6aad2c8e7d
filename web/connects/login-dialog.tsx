import { useMutation, useQuery } from "@tanstack/react-query";
import { type ComponentProps, type ReactNode, useState } from "react";
import type { IntegrationView } from "../../shared/connects/integration.ts";
import type { LoginForm, Security } from "../../shared/connects/login.ts";
import { refusalOf } from "../api/refusal.ts";
import { type Inputs, useTRPC, useTRPCClient } from "../api/trpc.ts";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Input } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Notice } from "../ui/notice.tsx";
import { Select } from "../ui/select.tsx";
import { type SharedRef, useRefreshConnects } from "./use-connects.ts";

const SECURITIES = [
  { value: "tls", label: "TLS" },
  { value: "starttls", label: "STARTTLS" },
  { value: "none", label: "None" },
] as const;

type TextKey = "host" | "port" | "username" | "password" | "address";
type Values = Record<TextKey, string> & { security: Security };

interface LoginDialogProps {
  provider: IntegrationView;
  form: LoginForm;
  shared?: SharedRef;
  onClose: () => void;
}

/** Connects to a server that the person names. */
export function LoginDialog({ provider, form, shared, onClose }: LoginDialogProps): ReactNode {
  const { connect, mailbox } = provider;
  const { id, name } = shared ?? provider;
  const router = shared ? "sharedConnects" : "connects";
  const connects = useTRPC()[router];
  const { pasteKey } = useTRPCClient()[router];
  const refresh = useRefreshConnects();
  const saved = useQuery(connects.server.queryOptions({ id }, { enabled: connect !== null, gcTime: 0 })).data?.server;
  const [typed, setTyped] = useState<Partial<Values>>({});
  const save = useMutation({
    mutationFn: (login: Inputs["connects"]["pasteKey"]): Promise<unknown> => pasteKey.mutate(login),
    meta: { inline: true },
    gcTime: 0,
    onSuccess: () => refresh().then(onClose),
  });
  const { host = "", security = "tls", username = "", address = "" } = saved ?? {};
  const port = saved?.port ?? form.ports.tls;
  const values: Values = { host, security, port: String(port), username, address, password: "", ...typed };
  const asksAddress = mailbox !== null && values.username.trim() !== "" && !values.username.includes("@");
  const issues = refusalOf(save.error)?.issues ?? [];

  function change(changes: Partial<Values>): void {
    setTyped({ ...typed, ...changes });
    if (!save.isPending) save.reset();
  }

  function field(key: TextKey, label: string, props?: ComponentProps<"input">, hint?: string): ReactNode {
    return (
      <Labelled label={label} hint={hint} error={issues.find(({ path }) => path === key)?.message}>
        <Input
          autoComplete="off"
          autoCapitalize="none"
          spellCheck={false}
          {...props}
          value={values[key]}
          onChange={({ target }) => change({ [key]: target.value })}
        />
      </Labelled>
    );
  }

  function submit(): void {
    const address = (asksAddress && values.address.trim()) || undefined;
    save.mutate({ id, ...values, port: Number(values.port) || 0, address });
  }

  return (
    <Dialog
      title={`Connect ${name}`}
      description={`Stagecraft tries this first. The password is stored encrypted, used only ${shared ? "by the Apps that it is granted to" : "for you"}, and never shown again.`}
      onClose={onClose}
      onSubmit={submit}
      submit={{ label: "Connect", busy: save.isPending }}
    >
      {field("host", "Host", { placeholder: form.example_host })}
      <div className="grid grid-cols-2 gap-4">
        <Labelled label="Encryption">
          <Select
            value={values.security}
            options={SECURITIES}
            onChange={(next) =>
              change({
                security: next,
                port: values.port === String(form.ports[values.security]) ? String(form.ports[next]) : values.port,
              })
            }
          />
        </Labelled>
        {field("port", "Port", { inputMode: "numeric" })}
      </div>
      {values.security === "none" && (
        <Notice tone="warning">Anyone on the network in between can read your password and your data.</Notice>
      )}
      {field("username", "User name", { placeholder: mailbox ? "you@example.com" : undefined })}
      {field("password", "Password", { type: "password", autoComplete: "new-password" }, form.password_hint)}
      {asksAddress &&
        field("address", "Email address", { type: "email" }, "Optional. Mail from this address starts no run.")}
      <ErrorNotice error={issues.length > 0 ? null : save.error} />
    </Dialog>
  );
}
