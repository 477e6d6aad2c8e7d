import { createContext, type ReactNode, use, useState } from "react";

const ShowDialog = createContext<(dialog: ReactNode) => void>(() => undefined);

/** The place for a dialog that must stay open when what opened it leaves the page. */
export function LastingDialogHost({ children }: { children: ReactNode }): ReactNode {
  const [dialog, show] = useState<ReactNode>(null);
  return (
    <ShowDialog value={show}>
      {children}
      {dialog}
    </ShowDialog>
  );
}

/** Gives the function that shows a dialog there. Null closes it. */
export function useLastingDialog(): (dialog: ReactNode) => void {
  return use(ShowDialog);
}
