// The few files that charts read from large packages. The build copies them, so that users need not install the rest.
const { fileURLToPath } = process.getBuiltinModule("node:url");

export const VENDORED = [
  "vega/build/vega.min.js",
  "vega-lite/build/vega-lite.min.js",
  "echarts/dist/echarts.min.js",
  "world-atlas/countries-110m.json",
  "world-atlas/countries-50m.json",
  "us-atlas/states-10m.json",
  "i18n-iso-countries/codes.json",
  "i18n-iso-countries/langs/en.json",
  "@expo-google-fonts/arimo/400Regular/Arimo_400Regular.ttf",
  "@expo-google-fonts/arimo/700Bold/Arimo_700Bold.ttf",
] as const;

export type Vendored = (typeof VENDORED)[number];

export function vendoredPath(file: Vendored | `.cache/${string}`): string {
  const folder = import.meta.url.endsWith(".ts") ? "../../node_modules/" : "./vendor/";
  return fileURLToPath(new URL(folder + file, import.meta.url));
}
