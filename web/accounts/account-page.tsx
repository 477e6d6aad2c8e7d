import type { ReactNode } from "react";
import { Logo } from "../ui/logo.tsx";
import { usePageTitle } from "../ui/use-page-title.ts";

interface AccountPageProps {
  title: string;
  description?: ReactNode;
  footer?: ReactNode;
  children?: ReactNode;
}

/** The frame of the pages that come before the sign-in. */
export function AccountPage({ title, description, footer, children }: AccountPageProps): ReactNode {
  usePageTitle(title);
  return (
    <main className="dotted flex min-h-dvh flex-col items-center justify-center gap-5 px-4 pt-8 pb-[12dvh]">
      <div className="flex items-center gap-2.5 font-semibold text-lg">
        <Logo />
        Stagecraft
      </div>
      <div className="flex w-full max-w-96 flex-col gap-5 rounded-xl border bg-surface p-7 shadow-card">
        <div>
          <h1 className="font-semibold text-xl">{title}</h1>
          {description && <p className="mt-1 text-muted">{description}</p>}
        </div>
        {children}
      </div>
      {footer && <p className="max-w-96 px-4 text-center text-muted text-sm">{footer}</p>}
    </main>
  );
}

/** Loads the workspace afresh, so that nothing cached for the last person remains. It never leaves this site. */
export function enter(path = "/"): void {
  const target = new URL(path, location.origin);
  location.replace(target.origin === location.origin ? target : "/");
}
