import type { components } from "./schema";

export type Schemas = components["schemas"];

export type Attempt = Schemas["Attempt"];
export type ChangedFile = Schemas["ChangedFile"];
export type GateResult = Schemas["GateResult"];
export type Message = Schemas["Message"];
export type Plan = Schemas["Plan"];
export type Project = Schemas["ProjectView"];
export type Run = Schemas["Run"];
export type Spec = Schemas["Spec"];
export type Status = Schemas["Status"];
export type Summary = Schemas["TaskSummary"];
export type Task = Schemas["TaskView"];
