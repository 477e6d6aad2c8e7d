import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import {
  Check,
  CircleAlert,
  Download,
  File,
  GitCompareArrows,
  type LucideIcon,
  Play,
  RotateCw,
  ShieldCheck,
  Undo2,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { fieldName } from "../../../shared/app/field.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { idAsWords } from "../../../shared/app/ids.ts";
import { stageName } from "../../../shared/app/stage.ts";
import {
  type Chat,
  type ChatFile,
  type ChatMessage,
  type ChatProposal,
  type Question,
  undoneEdits,
} from "../../../shared/chat/chat.ts";
import { isRecord } from "../../../shared/json.ts";
import type { RunErrorCode } from "../../../shared/run/run-error.ts";
import { useActor } from "../../api/session.ts";
import { useTRPC } from "../../api/trpc.ts";
import { ArtifactView } from "../../artifacts/artifact-view.tsx";
import { CallArguments } from "../../runs/gates/call-arguments.tsx";
import { AppIcon } from "../../ui/app-icon.tsx";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Notice } from "../../ui/notice.tsx";
import { formatBytes } from "../../ui/quantities.ts";
import type { Tone } from "../../ui/tone.ts";
import { SettingsLink } from "../model-notice.tsx";
import { Fold, ReplyText } from "./reply-text.tsx";
import { RerunWithRevision } from "./rerun-links.tsx";

const REMEDIES: Partial<Record<RunErrorCode, { section: string; label: string }>> = {
  model_not_configured: { section: "models", label: "Open Models" },
  model_error: { section: "models", label: "Check the model" },
  budget_exceeded: { section: "budgets", label: "Open Budgets" },
};

interface MessageProps {
  chat: Chat;
  message: ChatMessage;
  onSend: (text: string) => void;
  onReview: (proposalId: string) => void;
}

export function Message({ chat, message, onSend, onReview }: MessageProps): ReactNode {
  const isAdmin = useActor().role === "admin";
  const isLast = message === chat.messages.at(-1) && chat.status === "idle";
  switch (message.role) {
    case "user":
      return (
        <p className="wrap-anywhere max-w-[88%] self-end whitespace-pre-wrap rounded-xl bg-fill px-3 py-2">
          <span className="sr-only">You: </span>
          {message.text}
        </p>
      );
    case "assistant":
      return message.questions && isUnanswered(chat, message) ? (
        <Questions questions={message.questions} onSend={onSend} />
      ) : (
        <ReplyText {...message} kind={chat.kind} />
      );
    case "tool":
      return <ToolRow message={message} isUndone={undoneEdits(chat.messages).has(message.seq)} />;
    case "file":
      return <FileCard chatId={chat.id} file={message.file} />;
    case "app":
      return <BuiltApp id={message.app_id} />;
    case "proposal": {
      const proposal = chat.proposals.find(({ id }) => id === message.proposal_id);
      if (!proposal) return null;
      return proposal.call ? (
        <CallCard chatId={chat.id} proposal={proposal} call={proposal.call} />
      ) : (
        <ChangeCard proposal={proposal} onReview={() => onReview(proposal.id)} />
      );
    }
    case "revision":
      return (
        <div className="flex flex-col items-start gap-2">
          <ArtifactView
            title={message.text}
            artifact={message.artifact}
            className="max-h-80 w-full overflow-hidden rounded-lg border"
          />
          {chat.app_id && chat.execution_id && (
            <RerunWithRevision appId={chat.app_id} runId={chat.execution_id} revision={message.artifact} />
          )}
        </div>
      );
    case "notice": {
      if (message.level === "info") return <p className="text-center text-muted text-sm">{message.text}</p>;
      const remedy = isAdmin && message.code && REMEDIES[message.code];
      const request = chat.messages.findLast(({ role }) => role === "user")?.text;
      const retry = message.level === "error" && isLast && request && (
        <Button size="sm" icon={RotateCw} onClick={() => onSend(request)}>
          Try again
        </Button>
      );
      const action = (retry || remedy) && (
        <>
          {retry}
          {remedy && <SettingsLink {...remedy} />}
        </>
      );
      return (
        <Notice tone={message.level === "error" ? "danger" : "warning"} className="whitespace-pre-wrap" action={action}>
          {message.text}
        </Notice>
      );
    }
  }
}

/** A notice may follow the questions, about the edits that came with them. */
function isUnanswered({ status, messages }: Chat, asking: ChatMessage): boolean {
  return status === "idle" && asking === messages.findLast(({ role }) => role === "user" || role === "assistant");
}

function BuiltApp({ id }: { id: string }): ReactNode {
  const { data: app, error } = useQuery(useTRPC().apps.get.queryOptions({ id }));
  if (!app) return <ErrorNotice error={error} />;
  const stages = graphOf(app).order;
  const artifacts = stages.flatMap(({ artifact_defs }) => artifact_defs);
  const facts = {
    Fields: app.input_schema.map(fieldName).join(", "),
    Stages: stages.map(stageName).join(", "),
    Artifacts: artifacts.map((def) => `${def.title || idAsWords(def.id)} (${def.format})`).join(", "),
    Id: <code className="text-sm">{id}</code>,
  };
  return (
    <section aria-label={app.name} className="flex flex-col gap-2.5 rounded-lg border p-3 shadow-card">
      <div className="flex items-center gap-2">
        <AppIcon icon={app.icon} />
        <h2 className="truncate font-semibold text-md">{app.name}</h2>
      </div>
      {app.description && <p className="wrap-anywhere -mt-1.5 text-muted">{app.description}</p>}
      <dl className="flex flex-col gap-1">
        {Object.entries(facts).map(([name, value]) => (
          <div key={name} className="flex gap-3">
            <dt className="w-15 shrink-0 text-muted">{name}</dt>
            <dd className="wrap-anywhere min-w-0">{value || "None"}</dd>
          </div>
        ))}
      </dl>
      <div className="flex flex-wrap items-center gap-2">
        <Button asChild variant="primary" icon={Play}>
          <Link to="/apps/$appId/run" params={{ appId: id }}>
            Run
          </Link>
        </Button>
        <Button asChild>
          <Link to="/apps/$appId/design" params={{ appId: id }}>
            Open in Design
          </Link>
        </Button>
        <span className="text-muted text-sm">or ask for a change below</span>
      </div>
    </section>
  );
}

function FileCard({ chatId, file: { id, name, mime, size } }: { chatId: string; file: ChatFile }): ReactNode {
  const [isShown, setShown] = useState(mime.startsWith("image/"));
  const url = `/api/chats/${chatId}/files/${id}/download`;
  return (
    <section aria-label={name} className="shrink-0 overflow-hidden rounded-lg border">
      <div className="flex items-center gap-2 py-1.5 pr-2 pl-3">
        <File size={14} className="shrink-0 text-muted" />
        <span className="truncate font-semibold">{name}</span>
        <span className="mr-auto shrink-0 text-muted text-sm">{formatBytes(size)}</span>
        <Button asChild size="sm" icon={Download}>
          <a href={url} download aria-label={`Download ${name}`}>
            Download
          </a>
        </Button>
      </div>
      {isShown && (
        // Its height is fixed, so that the conversation does not move when it loads.
        <img
          src={url}
          alt={name}
          onError={() => setShown(false)}
          className="h-64 w-full border-t bg-subtle object-scale-down p-3"
        />
      )}
    </section>
  );
}

const STATUSES: Record<ChatProposal["status"], { label: string; tone: Tone }> = {
  pending: { label: "Waiting for you", tone: "warning" },
  approved: { label: "Approved", tone: "success" },
  rejected: { label: "Rejected", tone: "neutral" },
  replaced: { label: "Replaced", tone: "neutral" },
  cancelled: { label: "Cancelled", tone: "neutral" },
  unknown: { label: "Unknown outcome", tone: "danger" },
};

function ChangeCard({ proposal, onReview }: { proposal: ChatProposal; onReview: () => void }): ReactNode {
  return (
    <Card
      icon={GitCompareArrows}
      title={proposal.to_draft ? "Proposed change to the draft" : "Proposed change"}
      status={proposal.status}
    >
      <p className="wrap-anywhere">{proposal.summary}</p>
      <Button size="sm" className="self-start" onClick={onReview}>
        {proposal.status === "pending" ? "Review" : "View"}
      </Button>
    </Card>
  );
}

interface CallCardProps {
  chatId: string;
  proposal: ChatProposal;
  call: NonNullable<ChatProposal["call"]>;
}

function CallCard({ chatId, proposal: { id, status, summary }, call }: CallCardProps): ReactNode {
  const decide = useMutation(useTRPC().chats.decide.mutationOptions());
  const answer = (action: "approved" | "rejected"): void => decide.mutate({ id: chatId, proposal: id, action });
  return (
    <Card icon={ShieldCheck} title={summary} status={status}>
      <CallArguments args={call.arguments} />
      {status === "pending" && (
        <div className="flex gap-2">
          <Button variant="primary" disabled={decide.isPending} onClick={() => answer("approved")}>
            Approve and send
          </Button>
          <Button disabled={decide.isPending} onClick={() => answer("rejected")}>
            Decline
          </Button>
        </div>
      )}
      {status === "unknown" && (
        <Notice tone="warning">
          It was sent, but no answer was stored, so it may or may not have happened. Check with the service before you
          ask for it again.
        </Notice>
      )}
    </Card>
  );
}

interface CardProps extends Pick<ChatProposal, "status"> {
  icon: LucideIcon;
  title: string;
  children: ReactNode;
}

function Card({ icon: Icon, title, status, children }: CardProps): ReactNode {
  const { label, tone } = STATUSES[status];
  return (
    <div className="flex flex-col gap-2 rounded-lg border p-3">
      <div className="flex items-center gap-2">
        <Icon size={14} className="text-muted" />
        <p className="wrap-anywhere min-w-0 flex-1 font-semibold">{title}</p>
        <Badge tone={tone}>{label}</Badge>
      </div>
      {children}
    </div>
  );
}

/** The builder's open questions. One that is left blank is the builder's to decide. */
function Questions({ questions, onSend }: { questions: Question[]; onSend: (text: string) => void }): ReactNode {
  const [answers, setAnswers] = useState(questions.map(() => ""));
  const answer = (index: number, text: string): void => setAnswers(answers.with(index, text));
  return (
    <form
      aria-label="The builder’s questions"
      className="flex flex-col gap-3.5 rounded-lg border p-3"
      onSubmit={(event) => {
        event.preventDefault();
        onSend(answers.map((text, index) => `${index + 1}. ${text.trim() || "You decide."}`).join("\n"));
      }}
    >
      {questions.map(({ question, options = [] }, index) => (
        <Labelled key={index} label={question}>
          <Input
            placeholder="You decide"
            value={answers[index]}
            onChange={(event) => answer(index, event.target.value)}
          />
          <div className="flex flex-wrap gap-1.5 empty:hidden">
            {[...new Set(options)].map((option) => (
              <Button
                key={option}
                size="sm"
                className="max-w-full aria-pressed:bg-fill"
                aria-pressed={answers[index] === option}
                onClick={() => answer(index, option)}
              >
                <span className="truncate">{option}</span>
              </Button>
            ))}
          </div>
        </Labelled>
      ))}
      <Button type="submit" variant="primary" className="self-start">
        Answer
      </Button>
    </form>
  );
}

type ToolMessage = Extract<ChatMessage, { role: "tool" }>;

const SHOWN_BY_A_CARD = ["ask_questions", "save_app", "write_artifact"];

function ToolRow({ message, isUndone }: { message: ToolMessage; isUndone: boolean }): ReactNode {
  const { tool, ok, text } = message;
  if (ok && SHOWN_BY_A_CARD.includes(tool)) return null;
  const summary = isUndone ? (
    <>
      <Undo2 size={13} />
      <span className="truncate line-through">{describe(message)}</span> (undone)
    </>
  ) : (
    <>
      {ok ? <Check size={13} className="text-success" /> : <CircleAlert size={13} className="text-warning" />}
      <span className="truncate">{describe(message)}</span>
    </>
  );
  return (
    <Fold summary={summary}>
      {!isUndone && <p>{text}</p>}
      <CallArguments args={message.arguments} />
    </Fold>
  );
}

function describe({ tool, ok, arguments: args }: ToolMessage): string {
  if (tool === "save_app") return "The validator found problems";
  if (tool === "start_builder") return "Started the builder";
  const parts: unknown[] = isRecord(args) ? [args, args.field, args.stage] : [];
  const names = parts.filter(isRecord).map(({ id, url, query }) => id ?? url ?? query);
  const name = names.find((value) => typeof value === "string");
  return `${idAsWords(tool)}${name ? `: ${name}` : ""}${ok ? "" : " (failed)"}`;
}
