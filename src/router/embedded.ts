// The entry `ruling/router` as bundlers get it. A bundle has no package around it, so the router's files are in its code.
import { supplyAssets } from "./assistant/assets.ts";

export * from "./index.ts";

const dataUrls = import.meta.glob<string>("../../assets/router/*", {
  query: "?url&inline",
  import: "default",
  eager: true,
});

supplyAssets((name) => {
  const url = dataUrls[`../../assets/router/${name}`];
  const text = atob(url.slice(url.indexOf(",") + 1));
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
});
