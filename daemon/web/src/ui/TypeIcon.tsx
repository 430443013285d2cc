import {
  Bot,
  Braces,
  Cloud,
  Combine,
  Database,
  DatabaseZap,
  FileInput,
  FileOutput,
  FileText,
  Globe,
  Layers,
  ListChecks,
  type LucideIcon,
  Mail,
  Merge,
  Puzzle,
  Split,
  SquareFunction,
  Table,
  Zap,
} from "lucide-react";
import type { Spec } from "../api/shapes";

const icons = new Map<string, LucideIcon>([
  ["load-file", FileInput],
  ["write-file", FileOutput],
  ["static-data", Table],
  ["trigger", Zap],
  ["sql-query", Database],
  ["sql-write", DatabaseZap],
  ["sql-exec", DatabaseZap],
  ["http", Globe],
  ["salesforce", Cloud],
  ["message", Mail],
  ["ai-prompt", Bot],
  ["union", Layers],
  ["join", Combine],
  ["formula", SquareFunction],
  ["operation", Merge],
  ["exceptions", Split],
  ["schema", ListChecks],
  ["script", Braces],
  ["template", FileText],
]);

export function TypeIcon({ spec }: { spec?: Spec }) {
  const Icon = icons.get(spec?.type ?? "") ?? Puzzle;
  return (
    <span className={`type-icon ${spec?.role ?? ""}`}>
      <Icon />
    </span>
  );
}
