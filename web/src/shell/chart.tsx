// Shows a chart that the service has drawn, at the width of its place and in the page's theme.
import { useComputedColorScheme } from "@mantine/core";
import { useDebouncedValue, useElementSize } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import { useEffect, useState } from "react";
import type { Chart } from "../service/replies.ts";
import { Empty, Loaded, Note } from "./states.tsx";
import { inWords } from "./words.ts";

export interface Look {
  theme: "light" | "dark";
  width: number;
  height: number;
}

const WIDTH_STEP = 20;

/** `draw` gives no chart where there is nothing to draw. */
export function useChart<Drawn extends { chart?: Chart }>(
  subject: unknown[],
  height: number,
  draw: (look: Look, signal: AbortSignal) => Promise<Drawn>,
) {
  const { ref, width: measured } = useElementSize();
  const [width] = useDebouncedValue(Math.floor(measured / WIDTH_STEP) * WIDTH_STEP, 200, { leading: true });
  const look = { theme: useComputedColorScheme("light", { getInitialValueInEffect: false }), width, height };
  const query = useQuery({
    queryKey: ["chart", ...subject, look],
    queryFn: ({ signal }) => draw(look, signal),
    enabled: width > 0,
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
  });
  return { ref, query, height };
}

export function ChartFrame({ ref, query, height }: ReturnType<typeof useChart>) {
  return (
    <div
      className="chart"
      ref={ref}
      aria-busy={query.isPlaceholderData}
      style={{ minHeight: query.data ? undefined : height }}
    >
      <Loaded query={query} doing="Drawing">
        {({ chart }) => {
          if (!chart) return <Empty icon={ChartColumn} title="Nothing to draw" />;
          if (chart.status !== "error") return <Picture svg={chart.svg!} alt={chart.a11yDescription} />;
          return <Note tone="warn">{inWords(chart.errors[0])}</Note>;
        }}
      </Loaded>
    </div>
  );
}

/** As an image, the SVG can run nothing, whatever text the data holds. */
function Picture({ svg, alt }: { svg: string; alt: string }) {
  const [src, setSrc] = useState<string>();
  useEffect(() => {
    const url = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    setSrc(url);
    // The image may still be loading.
    return () => void setTimeout(URL.revokeObjectURL, 5000, url);
  }, [svg]);
  return src && <img src={src} alt={alt} />;
}
