// Starts the page.
import "@mantine/core/styles.css";
import "./styles/tokens.css";
import "./styles/shell.css";
import { MantineProvider } from "@mantine/core";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { queryClient } from "./service/queries.ts";
import { takeKeyFromAddress } from "./service/session.ts";
import { App } from "./shell/app.tsx";
import { styleNonce, theme } from "./shell/theme.ts";

takeKeyFromAddress();
addEventListener("hashchange", takeKeyFromAddress);

createRoot(document.getElementById("root")!).render(
  <MantineProvider theme={theme} defaultColorScheme="auto" getStyleNonce={() => styleNonce}>
    <QueryClientProvider client={queryClient}>
      <App />
    </QueryClientProvider>
  </MantineProvider>,
);
