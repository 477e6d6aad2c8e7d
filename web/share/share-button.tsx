import { Share2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "../ui/button.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { ShareDialog } from "./share-dialog.tsx";

export function ShareRunButton({ runId }: { runId: string }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button icon={Share2} onClick={() => setOpen(true)}>
        Share
      </Button>
      {isOpen && (
        <ShareDialog
          title="Share this run"
          description="A link shows the form’s answers, the progress and the final artifacts, without edits made in chat. Those who can open the App also see each stage’s trace and artifacts."
          subject={{ execution_id: runId }}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}

export function ShareArtifactButton({ artifact }: { artifact: { id: string; name: string } }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <IconButton icon={Share2} size="sm" label="Share by a link" onClick={() => setOpen(true)} />
      {isOpen && (
        <ShareDialog
          title={`Share ${artifact.name}`}
          description="A link shows this artifact, and nothing else of the run."
          subject={{ artifact_id: artifact.id }}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}
