import { clsx } from "clsx";
import { Check, type LucideIcon } from "lucide-react";
import { DropdownMenu, ContextMenu as RadixContextMenu } from "radix-ui";
import type { ReactElement, ReactNode } from "react";

interface MenuAction {
  label: string;
  onSelect: () => void;
  icon?: LucideIcon;
  shortcut?: string;
  /** Makes it one of a set of choices, ticked when true. */
  checked?: boolean;
  disabled?: boolean;
  danger?: boolean;
}

export type MenuItem = MenuAction | "separator";

const CONTENT = {
  collisionPadding: 8,
  className:
    "floating z-50 max-h-(--radix-popper-available-height) min-w-44 data-[state=open]:animate-appear overflow-y-auto p-1 outline-none",
  /** The keyboard goes back to the trigger, unless the chosen action has already taken it somewhere. */
  onCloseAutoFocus(event: Event): void {
    if (document.activeElement !== document.body) event.preventDefault();
  },
};

interface MenuProps extends Pick<DropdownMenu.DropdownMenuContentProps, "side" | "align"> {
  trigger: ReactElement;
  items: readonly MenuItem[];
  heading?: ReactNode;
  open?: boolean;
  onOpenChange?: (open: boolean) => void;
}

export function Menu({ trigger, items, heading, open, onOpenChange, side, align = "end" }: MenuProps): ReactNode {
  return (
    <DropdownMenu.Root modal={false} open={open} onOpenChange={onOpenChange}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content side={side} align={align} sideOffset={6} {...CONTENT}>
          {heading && <DropdownMenu.Label className="px-2 py-1.5">{heading}</DropdownMenu.Label>}
          <Items parts={DropdownMenu} items={items} />
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function ContextMenu({ items, children }: { items: readonly MenuItem[]; children: ReactElement }): ReactNode {
  return (
    <RadixContextMenu.Root modal={false}>
      <RadixContextMenu.Trigger asChild>{children}</RadixContextMenu.Trigger>
      <RadixContextMenu.Portal>
        <RadixContextMenu.Content {...CONTENT}>
          <Items parts={RadixContextMenu} items={items} />
        </RadixContextMenu.Content>
      </RadixContextMenu.Portal>
    </RadixContextMenu.Root>
  );
}

interface ItemsProps {
  parts: Pick<typeof DropdownMenu, "Item" | "Separator">;
  items: readonly MenuItem[];
}

function Items({ parts: { Item, Separator }, items }: ItemsProps): ReactNode {
  return items.map((item, index) => {
    const key = `${index}`;
    if (item === "separator") return <Separator key={key} className="-mx-1 my-1 border-t" />;
    const { label, icon: Icon, shortcut, checked, disabled, danger, onSelect } = item;
    return (
      <Item
        key={key}
        {...(checked === undefined ? {} : { role: "menuitemradio", "aria-checked": checked })}
        disabled={disabled}
        onSelect={() => onSelect()}
        className={clsx(
          "flex h-7.5 cursor-default items-center gap-2 rounded-md px-2 outline-none",
          "data-highlighted:bg-fill data-disabled:opacity-45",
          danger && "text-danger",
        )}
      >
        {Icon && <Icon size={14} className={clsx(!danger && "text-muted")} />}
        <span className="flex-1 truncate">{label}</span>
        {shortcut && <span className="pl-4 text-muted text-sm">{shortcut}</span>}
        {checked && <Check size={14} />}
      </Item>
    );
  });
}
