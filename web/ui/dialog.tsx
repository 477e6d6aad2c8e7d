import { clsx } from "clsx";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ComponentProps, type ReactNode, type SyntheticEvent, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { DOUBLE_PRESS_MS } from "../api/act-once.ts";
import { Button } from "./button.tsx";

interface SubmitProps extends Pick<ComponentProps<typeof Button>, "variant" | "icon" | "busy" | "disabled"> {
  label: ReactNode;
  cancelLabel?: string;
}

interface DialogProps {
  title: string;
  description?: ReactNode;
  onClose: () => void;
  /** Makes the dialog a form: Enter, or a `type="submit"` button among the actions, calls it. */
  onSubmit?: () => void;
  /** The usual end of a form: a button that closes it, and one that submits it. They follow any `actions`. */
  submit?: SubmitProps;
  actions?: ReactNode;
  wide?: boolean;
  /** It shows something that cannot be had again, so only its buttons close it. */
  shownOnce?: boolean;
  children?: ReactNode;
}

const FOOTER = "flex flex-wrap items-center justify-end gap-2 border-t px-5 py-3";
/** A choice or a search is made again in a moment, and is not worth a question. */
const TEXT_BOX = "textarea, [contenteditable], input:not([type=checkbox], [type=radio], [type=range], [type=search])";

function holdsText(box: Element): boolean {
  const isField = box instanceof HTMLInputElement || box instanceof HTMLTextAreaElement;
  return box.isConnected && (isField ? box.value !== "" || box.validity.badInput : box.textContent !== "");
}

/** Open for as long as it is mounted, so that its state starts afresh each time. */
export function Dialog({
  title,
  description,
  onClose,
  onSubmit,
  submit,
  actions,
  wide,
  shownOnce,
  children,
}: DialogProps): ReactNode {
  // Radix gives the focus back only to a trigger of its own.
  const [opener] = useState(document.activeElement);
  const [openedAt] = useState(performance.now());
  const holdsInput = useRef(false);
  const typedIn = useRef(new Set<Element>());
  const holdsFiles = useRef(false);
  /** While it asks whether to discard the input: where the focus goes back to. */
  const [asking, setAsking] = useState<{ from: Element | null }>();

  function noteInput({ target, nativeEvent }: SyntheticEvent): void {
    holdsInput.current = true;
    setAsking(undefined);
    if (!(target instanceof Element)) return;
    if (nativeEvent.type === "drop" || target.matches("[type=file]")) holdsFiles.current = true;
    const box = target.closest(TEXT_BOX);
    if (box) typedIn.current.add(box);
  }

  function keepEditing(): void {
    // The focus may have been on one of the actions, which must show again first.
    flushSync(() => setAsking(undefined));
    if (asking?.from instanceof HTMLElement) asking.from.focus();
  }

  /** Escape is also pressed to close a calendar or a list of suggestions, and often once too many. */
  function guardEscape(event: KeyboardEvent): void {
    if (!shownOnce && !asking && !holdsFiles.current && ![...typedIn.current].some(holdsText)) return;
    event.preventDefault();
    if (asking) keepEditing();
    else if (!shownOnce) setAsking({ from: document.activeElement });
  }

  function guardClickOutside(event: Event): void {
    // The second half of a double click on its opener lands outside it.
    const isDoubleClick = performance.now() - openedAt < DOUBLE_PRESS_MS;
    if (shownOnce || holdsInput.current || isDoubleClick) event.preventDefault();
  }

  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 bg-scrim" />
        <Radix.Content
          {...(description ? {} : { "aria-describedby": undefined })}
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
          onPointerDownOutside={guardClickOutside}
          onEscapeKeyDown={guardEscape}
          className={clsx(
            "floating fixed inset-x-3 top-[10dvh] z-40 mx-auto data-[state=open]:animate-appear rounded-xl outline-none",
            wide ? "max-w-180" : "max-w-120",
          )}
        >
          <form
            noValidate
            onInputCapture={noteInput}
            onChangeCapture={noteInput}
            onPasteCapture={noteInput}
            onDropCapture={noteInput}
            className="flex max-h-[80dvh] flex-col"
            onSubmit={(event) => {
              event.preventDefault();
              // React bubbles events out of a portal, to any form that the dialog was opened from.
              event.stopPropagation();
              setAsking(undefined);
              onSubmit?.();
            }}
          >
            <div className="px-5 pt-4.5 pr-12 pb-3">
              <Radix.Title className="font-semibold text-lg">{title}</Radix.Title>
              {description && <Radix.Description className="mt-0.5 text-muted">{description}</Radix.Description>}
            </div>
            {children && <div className="flex min-h-0 flex-col gap-4 overflow-y-auto px-5 pt-1 pb-5">{children}</div>}
            {(submit || actions) && (
              <div hidden={asking !== undefined} className={FOOTER}>
                {actions}
                {submit && <SubmitActions {...submit} onCancel={onClose} />}
              </div>
            )}
            {asking && (
              <div className={FOOTER}>
                <p role="alert" className="mr-auto font-medium max-sm:w-full">
                  Close, and lose what you entered?
                </p>
                <Button variant="danger" onClick={onClose}>
                  Discard
                </Button>
                <Button variant="primary" autoFocus onClick={keepEditing}>
                  Keep editing
                </Button>
              </div>
            )}
          </form>
          <Radix.Close
            aria-label="Close"
            className="absolute top-3.5 right-3.5 rounded-md p-1.5 text-muted hover:bg-fill hover:text-ink"
          >
            <X size={15} />
          </Radix.Close>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

function SubmitActions({
  label,
  cancelLabel = "Cancel",
  onCancel,
  ...submit
}: SubmitProps & { onCancel: () => void }): ReactNode {
  return (
    <>
      <Button onClick={onCancel}>{cancelLabel}</Button>
      <Button type="submit" variant="primary" {...submit}>
        {label}
      </Button>
    </>
  );
}
