import { useEffect } from "react";

const parts: { subject?: string; page?: string } = {};

function usePart(part: keyof typeof parts, text: string | undefined): void {
  useEffect(() => {
    const show = (shown: string | undefined): void => {
      parts[part] = shown;
      document.title = [parts.subject, parts.page, "Stagecraft"].filter(Boolean).join(" · ");
    };
    show(text);
    return () => show(undefined);
  }, [part, text]);
}

export function usePageTitle(title: string): void {
  usePart("page", title);
}

/** What is open within the page, such as one run. It goes first, since a narrow tab shows only the start. */
export function usePageSubject(subject: string | undefined): void {
  usePart("subject", subject);
}
