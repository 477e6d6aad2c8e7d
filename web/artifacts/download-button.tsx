import { useMutation } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ChevronDown, Download } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { toast } from "sonner";
import { EXPORTS, type ExportFormat, exportsOf } from "../../shared/files.ts";
import type { Artifact } from "../../shared/run/run.ts";
import { Button } from "../ui/button.tsx";
import { Menu, type MenuItem } from "../ui/menu.tsx";
import { saveAs, saveBlob } from "../ui/save-blob.ts";
import { Spinner } from "../ui/spinner.tsx";
import { artifactUrl, fetchArtifact, fetchText } from "./artifact-queries.ts";
import { inertHtml } from "./inert-html.ts";

interface DownloadButtonProps extends Pick<ComponentProps<typeof Button>, "variant" | "size"> {
  artifact: Artifact;
  /** Only some of its rows are on screen, so the button says that it takes them all. */
  isFiltered?: boolean;
}

export function DownloadButton({ artifact, isFiltered, size = "sm", variant }: DownloadButtonProps): ReactNode {
  const { name, format } = artifact;
  const work = useMutation({
    mutationFn: (task: () => Promise<void>) => task(),
    onError: (error) => toast.error(error.message),
  });
  const others: MenuItem[] = exportsOf(format).map((to) => ({
    label: `${EXPORTS[to].label} (.${to})`,
    onSelect: () => work.mutate(() => saveExport(artifact, to)),
  }));
  if (format === "csv")
    others.push({ label: "CSV, exactly as stored", onSelect: () => saveAs(artifactUrl(artifact), name) });
  if (format === "html") {
    const print = async (): Promise<void> => printHtml(await fetchText(artifact));
    others.push({ label: "Print or save as PDF…", onSelect: () => work.mutate(print) });
  }
  const look = { size, variant };
  return (
    <div className="inline-flex shrink-0">
      <Button asChild icon={Download} {...look} className={clsx(others.length > 0 && "rounded-r-none")}>
        <a
          href={artifactUrl(artifact, format === "csv" ? "spreadsheet" : undefined)}
          download
          aria-label={`Download ${isFiltered ? "all of " : ""}${name}`}
        >
          {isFiltered ? "Download all" : "Download"}
        </a>
      </Button>
      {others.length > 0 && (
        <Menu
          items={others}
          trigger={
            <Button {...look} aria-label={`Other formats of ${name}`} className="-ml-px rounded-l-none px-1!">
              {work.isPending ? <Spinner /> : <ChevronDown size={14} />}
            </Button>
          }
        />
      )}
    </div>
  );
}

/** Fetched first, since a conversion takes a while and may be refused, and a plain link would show neither. */
async function saveExport(artifact: Artifact, format: ExportFormat): Promise<void> {
  const response = await fetchArtifact(artifact, { format });
  saveBlob(await response.blob(), artifact.name.replace(/\w+$/, format));
}

const FRAME_ID = "print-frame";

/** Opens the browser's print dialog on the page alone. */
function printHtml(html: string): void {
  // Browsers differ on when they are done with a frame, so it stays until the next one.
  document.getElementById(FRAME_ID)?.remove();
  const frame = document.createElement("iframe");
  // Calling `print` needs the same origin. Never add `allow-scripts`: with both, the page could act as the user.
  frame.sandbox.add("allow-same-origin", "allow-modals");
  Object.assign(frame, { id: FRAME_ID, srcdoc: inertHtml(html), className: "invisible fixed size-0" });
  frame.addEventListener("load", () => frame.contentWindow?.print(), { once: true });
  document.body.append(frame);
}
