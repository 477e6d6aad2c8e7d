import { getRouteApi, Link } from "@tanstack/react-router";
import { Plus } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Button } from "../ui/button.tsx";
import { withModifier } from "../ui/kbd.tsx";
import { PageHeader } from "../ui/page-header.tsx";
import { SearchInput } from "../ui/search-input.tsx";
import { TAB_CLASSES } from "../ui/tabs.tsx";

const route = getRouteApi("/workspace/");

const SHELVES = [
  { show: undefined, label: "All" },
  { show: "mine", label: "Mine" },
  { show: "team", label: "Team" },
  { show: "archived", label: "Archived" },
] as const;

export function LibraryHeader({ onImport, onNew }: { onImport: () => void; onNew: () => void }): ReactNode {
  const { q } = route.useSearch();
  return (
    <PageHeader
      title="Apps"
      tabs={SHELVES.map(({ show, label }) => (
        <Link
          key={label}
          to="/"
          search={{ show, q }}
          activeOptions={{ explicitUndefined: true }}
          className={TAB_CLASSES}
        >
          {label}
        </Link>
      ))}
    >
      <LibrarySearch />
      <Button onClick={onImport}>Import</Button>
      <Button variant="primary" icon={Plus} onClick={onNew}>
        New app
      </Button>
    </PageHeader>
  );
}

function LibrarySearch(): ReactNode {
  const { show, q = "" } = route.useSearch();
  const navigate = route.useNavigate();
  const box = useRef<HTMLInputElement>(null);
  // The address follows a moment behind the keys, and a box that waited for it would lose its caret.
  const [typed, setTyped] = useState<string | null>(null);

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      if (event.key !== "k" || !(event.metaKey || event.ctrlKey)) return;
      event.preventDefault();
      box.current?.select();
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);

  return (
    <SearchInput
      ref={box}
      label="Search apps and tags"
      shortcut={withModifier("K")}
      className="w-24 max-w-65 grow sm:w-40"
      value={typed ?? q}
      onBlur={() => setTyped(null)}
      onChange={({ target: { value } }) => {
        setTyped(value);
        void navigate({ search: { show, q: value || undefined }, replace: true });
      }}
    />
  );
}
