import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { getRouteApi } from "@tanstack/react-router";
import { clsx } from "clsx";
import { Eye, Play } from "lucide-react";
import type { FormEvent, ReactNode } from "react";
import { type Outputs, useTRPC, useTRPCClient } from "../api/trpc.ts";
import { AppForm, useFormIssues } from "../form/form.tsx";
import { type UploadTarget, UploadTargetContext, useIsUploading } from "../form/upload.ts";
import { isOvertaken, LOOK_FOR_VERSION_MS, StartNotices, useOpenForm } from "../runs/start/open-form.tsx";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { CARD, VisitorFrame, VisitorHeading } from "./visitor-frame.tsx";

const route = getRouteApi("/p/$token");

export function PublicFormPage(): ReactNode {
  const { token } = route.useParams();
  const { visits } = useTRPCClient();
  const uploads: UploadTarget = {
    url: `/api/public/${encodeURIComponent(token)}/files`,
    preview: (input) => visits.previewFile.mutate({ ...input, token }),
    correct: (input) => visits.correctFile.mutate({ ...input, token }),
  };
  return (
    <VisitorFrame
      query={useQuery(useTRPC().visits.form.queryOptions({ token }, { refetchInterval: LOOK_FOR_VERSION_MS }))}
    >
      {(form) => (
        <UploadTargetContext value={uploads}>
          <VisitorHeading app={form}>{form.description}</VisitorHeading>
          {form.closed && <Notice tone="warning">{form.closed}</Notice>}
          <PublicForm token={token} form={form} />
        </UploadTargetContext>
      )}
    </VisitorFrame>
  );
}

function PublicForm({ token, form }: { token: string; form: Outputs["visits"]["form"] }): ReactNode {
  const fields = form.input_schema;
  const [{ visits }, queryClient] = [useTRPC(), useQueryClient()];
  const navigate = route.useNavigate();
  const { input, change, update } = useOpenForm({ id: token, version: form.version, input_schema: fields });
  const uploading = useIsUploading();
  const start = useMutation(
    visits.start.mutationOptions({
      meta: { inline: true },
      onSuccess: ({ id }) => navigate({ to: "/p/$token/$visitId", params: { token, visitId: id } }),
      onError: (error) => isOvertaken(error) && queryClient.invalidateQueries(visits.form.queryFilter({ token })),
    }),
  );
  const { ref, issues, otherError } = useFormIssues(fields, input, start);

  function submit(event: FormEvent): void {
    event.preventDefault();
    start.mutate({ token, input, expected_version: form.version });
  }

  return (
    <form
      ref={ref}
      noValidate
      aria-label={`Run ${form.name}`}
      onSubmit={submit}
      // An iPhone zooms in on a control whose text is under 16 px.
      className={clsx(
        CARD,
        "flex flex-col gap-4 p-4 md:p-6 max-md:[&_.control]:min-h-10 max-md:[&_.control]:text-[16px]",
      )}
    >
      {fields.length > 0 && <AppForm fields={fields} value={input} onChange={change} issues={issues} />}
      <StartNotices update={update} error={otherError} />
      <p className="flex gap-2 text-muted text-sm">
        <Eye size={14} className="mt-0.5" />
        {form.owner_name}, who owns this App, sees what you enter and what comes of it.
      </p>
      <Button
        type="submit"
        variant="primary"
        size="lg"
        icon={Play}
        busy={start.isPending}
        disabled={uploading || form.closed !== null}
      >
        Run
      </Button>
    </form>
  );
}
