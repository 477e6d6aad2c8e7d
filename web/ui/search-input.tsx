import { clsx } from "clsx";
import { Search } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

interface SearchInputProps extends ComponentProps<"input"> {
  /** Its placeholder and its accessible name. */
  label: string;
  shortcut?: string;
}

export function SearchInput({ label, shortcut, className, ...props }: SearchInputProps): ReactNode {
  return (
    <label className={clsx("control flex min-h-7.5 items-center gap-2", className)}>
      <Search size={13} className="text-muted" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        className="min-w-0 flex-1 text-ellipsis outline-none placeholder:text-muted"
        {...props}
      />
      {shortcut && <kbd className="font-sans text-muted text-sm max-md:hidden">{shortcut}</kbd>}
    </label>
  );
}

/** As a search compares it: without case and accents. */
export function foldText(text: string): string {
  return text
    .normalize("NFD")
    .replace(/\p{Diacritic}/gu, "")
    .toLowerCase();
}
