import {
  ArrowDownUp,
  Bot,
  Braces,
  Cloud,
  Combine,
  Database,
  DatabaseZap,
  FileInput,
  FileOutput,
  FileText,
  Funnel,
  Globe,
  Layers,
  ListChecks,
  type LucideIcon,
  Mail,
  Merge,
  Puzzle,
  Sigma,
  Split,
  SquareFunction,
  Table,
  TableProperties,
  Workflow,
  Zap,
} from "lucide-react";
import type { Form, Spec } from "../api/shapes";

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
  ["workflow", Workflow],
  ["schema", ListChecks],
  ["script", Braces],
  ["template", FileText],
]);

const formIcons = { summarize: Sigma, pivot: TableProperties, filter: Funnel, sort: ArrowDownUp };

export function TypeIcon({ spec, form }: { spec?: Spec; form?: Form["kind"] }) {
  const Icon = form ? formIcons[form] : (icons.get(spec?.type ?? "") ?? Puzzle);
  return (
    <span className={`type-icon ${spec?.role ?? ""}`}>
      <Icon />
    </span>
  );
}
