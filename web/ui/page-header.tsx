import { createContext, type ReactNode, use } from "react";
import { createPortal } from "react-dom";
import { usePageTitle } from "./use-page-title.ts";

interface PageHeaderProps {
  title: string;
  /** What stands in for the plain title, such as an App's icon, name and badge. */
  heading?: ReactNode;
  /** Links dressed in `TAB_CLASSES`. */
  tabs?: ReactNode;
  children?: ReactNode;
}

export function PageHeader({ title, heading, tabs, children }: PageHeaderProps): ReactNode {
  usePageTitle(title);
  return (
    <header className="flex min-h-13 shrink-0 flex-wrap items-center gap-x-6 gap-y-2 border-b px-4 py-2.5">
      {heading ?? <h1 className="font-semibold text-md">{title}</h1>}
      {tabs && (
        <nav aria-label={title} className="flex gap-0.5 overflow-x-auto max-md:order-last max-md:w-full">
          {tabs}
        </nav>
      )}
      <div className="flex min-w-0 grow items-center justify-end gap-2">{children}</div>
    </header>
  );
}

export const AppHeaderSlot = createContext<HTMLElement | null>(null);

/** Shows its children at the far end of the App's header. */
export function AppHeaderActions({ children }: { children: ReactNode }): ReactNode {
  const slot = use(AppHeaderSlot);
  return slot && createPortal(children, slot);
}
