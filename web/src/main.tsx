import "./styles/index.css";

import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";

import { askForChange, queries } from "./api/queries";
import { redeemCode } from "./api/session";
import { App } from "./shell/App";

// Pasting a new address into an open tab changes only the fragment.
addEventListener("hashchange", () => location.hash.startsWith("#code=") && location.reload());

await redeemCode();
const reviewed = /\/tasks\/(\d+)\/changes$/.exec(location.pathname)?.[1];
if (reviewed) await askForChange(Number(reviewed));

createRoot(document.getElementById("board")!).render(
  <QueryClientProvider client={queries}>
    <App />
  </QueryClientProvider>,
);
