// The keys that belong to no node type, described as a spec would describe them.
import type { Setting } from "../api/shapes";

const timeout: Setting = { name: "timeout", kind: "duration", help: "How long it may take, such as 5m." };
const retry: Setting = {
  name: "retry",
  kind: "object",
  help: "Try again after a failure.",
  fields: [
    { name: "attempts", kind: "int", default: "3" },
    { name: "delay", kind: "duration", default: "1s" },
  ],
};

export const guards: Setting[] = [
  { name: "when", kind: "text", code: "expression", help: "The node is skipped while this is false." },
  {
    name: "notify",
    kind: "text",
    enum: ["failure", "success", "always", "never"],
    default: "failure",
    help: "When its notify port fires.",
  },
  timeout,
  retry,
];

export const workflowSettings: Setting[] = [
  { name: "title", kind: "text" },
  { name: "description", kind: "text" },
  {
    name: "schedule",
    kind: "object",
    fields: [
      { name: "cron", kind: "text", help: "Such as 30 6 * * MON-FRI, @daily or @every 10m." },
      { name: "timezone", kind: "text", default: "UTC", help: "Such as Europe/London." },
      { name: "deadline", kind: "text", help: "When a run must have succeeded, as 09:00 or 2h." },
      {
        name: "catchUp",
        kind: "text",
        enum: ["latest", "all", "none"],
        default: "latest",
        help: "Which missed times still run.",
      },
      {
        name: "overlap",
        kind: "text",
        enum: ["queue", "skip"],
        default: "queue",
        help: "What a run does while the last goes on.",
      },
    ],
  },
  {
    name: "params",
    kind: "record",
    help: 'Each has a default, which gives its type. Write a list as ["a", "b"]. Quotes keep a number a text.',
  },
  { name: "audit", kind: "bool", help: "Record each run, so that its cells can be asked about later." },
  timeout,
  retry,
  { name: "alert", kind: "text", help: "The workflow that starts when a run has failed for good, or is late." },
  { name: "output", kind: "text", help: "The node whose rows a workflow that calls this one gets." },
  {
    name: "commit",
    kind: "text",
    enum: ["each", "together"],
    default: "each",
    help: "With together, no sink commits unless all are ready.",
  },
  { name: "concurrency", kind: "int", default: "1", help: "How many triggered runs may go at once." },
  {
    name: "triggers",
    kind: "object",
    help: "What else starts it.",
    fields: [
      { name: "webhook", kind: "object", fields: [{ name: "secret", kind: "text", required: true }] },
      {
        name: "file",
        kind: "object",
        fields: [
          { name: "path", kind: "text", required: true, help: "A glob. Each file that arrives starts a run." },
          { name: "param", kind: "text", help: "The parameter that is given the file's path." },
          { name: "settle", kind: "duration", help: "How long the file must have stayed the same." },
        ],
      },
      { name: "after", kind: "list", help: "The workflows whose success starts this one." },
    ],
  },
];
