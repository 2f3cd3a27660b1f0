import type { ReactNode } from "react";
import { Link } from "wouter";

export function Tab({
  href,
  isCurrent,
  children,
}: {
  href: string;
  isCurrent: boolean;
  children: ReactNode;
}) {
  return (
    <Link href={href} className="tab" aria-current={isCurrent ? "page" : undefined}>
      {children}
    </Link>
  );
}
