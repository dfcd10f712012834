// Draws each chart type in each theme, and writes docs/gallery.md with its pictures. Build first. The data is made up.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { renderChart, renderPng } from "../dist/charts.js";

const table = (header, ...lines) =>
  lines.map((line) => Object.fromEntries(header.split(" ").map((field, at) => [field, line[at]])));
const grid = (rows, columns, make) =>
  rows.flatMap((row, down) => columns.map((column, across) => make(row, column, down, across)));
const flows = (...links) => ({
  nodes: [...new Set(links.flatMap((link) => link.slice(0, 2)))].map((name) => ({ name })),
  links: table("source target value", ...links),
});
const branch = (name, leaves) => ({ name, children: table("name value", ...Object.entries(leaves)) });
/** Repeatable scatter between 0 and 1. */
const noise = (at) => ((at * at * 7919 + at * 104_729) % 1009) / 1009;

const months = Array.from({ length: 12 }, (_, at) => `2026-${String(at + 1).padStart(2, "0")}`);
const reasons = {
  type: "nested",
  data: {
    name: "Declined",
    children: [
      branch("Credit", { "Low score": 1400, "Short history": 650, Arrears: 420 }),
      branch("Income", { "Too low": 920, Unverified: 480 }),
      branch("Identity", { Mismatch: 380, "Expired ID": 310 }),
    ],
  },
};
const cities = table(
  "city lon lat cases",
  ["Madrid", -3.7, 40.4, 2140],
  ["Paris", 2.35, 48.85, 3310],
  ["Milan", 9.19, 45.46, 1480],
  ["Warsaw", 21, 52.2, 960],
  ["Dublin", -6.26, 53.35, 520],
  ["Athens", 23.7, 38, 410],
);
const states =
  "AL AK AZ AR CA CO CT DE FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO NE NV NH NJ NM NY NC OH OK OR PA RI SC TN TX UT VT VA WA WV WI";
const decisions = {
  Inputs: ["Age", "Income", "Debts", "History"],
  Scores: ["Affordability", "Risk"],
  Outcomes: ["Eligibility", "Rate", "Offer"],
};

const requests = {
  bar: {
    name: "Refunds by region",
    rows: grid(["North", "East", "South", "West"], ["Online", "Store"], (region, channel, down, across) => ({
      region,
      channel,
      refunds: 6000 + Math.round(noise(down * 2 + across + 3) * 150) * 100,
    })),
    encodings: { x: "region", y: { field: "refunds", currency: "EUR" }, color: "channel" },
  },
  line: {
    name: "Decisions a month",
    rows: grid(["Cards", "Loans", "Leases"], months, (queue, month, down, across) => ({
      month,
      queue,
      decisions: Math.round(5200 - down * 1900 + across * (140 - down * 45) + noise(down * 12 + across) * 500),
    })),
    encodings: { x: "month", y: "decisions", color: "queue" },
  },
  area: {
    name: "Who decides",
    rows: grid(["Rules", "Reviewers"], [2020, 2021, 2022, 2023, 2024, 2025], (decided_by, year, down, across) => ({
      year,
      decided_by,
      cases: down === 0 ? 4000 + across ** 2 * 1500 : 21_000 - across * 2600,
    })),
    encodings: { x: "year", y: "cases", color: "decided_by" },
  },
  scatter: {
    name: "Score against income",
    rows: Array.from({ length: 36 }, (_, at) => {
      const score = Math.round(540 + at * 5 + noise(at) * 90);
      return {
        income: 22_000 + at * 1900,
        score,
        outcome: score > 700 ? "Approve" : score > 640 ? "Refer" : "Decline",
      };
    }),
    encodings: { x: { field: "income", currency: "USD" }, y: "score", color: "outcome", shape: "outcome" },
  },
  heatmap: {
    name: "Tickets by day and hour",
    rows: grid(["Mon", "Tue", "Wed", "Thu", "Fri"], [8, 10, 12, 14, 16, 18], (day, hour, down, across) => ({
      day,
      hour: `${hour}:00`,
      tickets: Math.round(70 - 9 * Math.abs(across - 2) - down * 5 + noise(down * 6 + across) * 14),
    })),
    encodings: { x: "hour", y: "day", color: "tickets" },
  },
  treemap: { name: "Reasons for decline", hierarchy: reasons },
  sunburst: { name: "Reasons for decline", hierarchy: reasons },
  sankey: {
    name: "From application to loan",
    sankey: flows(
      ["Applied", "Approved", 540],
      ["Applied", "Reviewed", 460],
      ["Approved", "Funded", 470],
      ["Approved", "Withdrawn", 70],
      ["Reviewed", "Funded", 190],
      ["Reviewed", "Declined", 270],
    ),
  },
  force_graph: {
    name: "What an offer depends on",
    network: {
      nodes: Object.entries(decisions).flatMap(([group, ids]) => ids.map((id) => ({ id, group }))),
      links: [
        "Age Eligibility",
        "Income Affordability",
        "Debts Affordability",
        "Debts Risk",
        "History Risk",
        "Affordability Eligibility",
        "Risk Rate",
        "Eligibility Offer",
        "Rate Offer",
      ].map((pair) => table("source target", pair.split(" "))[0]),
    },
  },
  chord: {
    name: "Tickets passed between teams",
    chord: flows(
      ["Billing", "Support", 42],
      ["Support", "Billing", 67],
      ["Support", "Fraud", 25],
      ["Fraud", "Billing", 18],
      ["Sales", "Support", 38],
      ["Billing", "Sales", 12],
    ),
  },
  choropleth: {
    name: "Claims by state",
    geo: {
      map: "us-states",
      rows: states.split(" ").map((state, at) => ({ state, claims: Math.round(100 + noise(at + 5) * 800) })),
      join: { dataKey: "state", featureProperty: "name" },
      valueField: "claims",
    },
  },
  bubble_map: {
    name: "Cases by office",
    geo: { rows: cities, longitudeField: "lon", latitudeField: "lat", sizeField: "cases" },
  },
  flow_map: {
    name: "Cases sent on from Frankfurt",
    geo: {
      map: "world",
      rows: cities
        .map(({ city, lon, lat, cases }) => ({
          from: "Frankfurt",
          to: city,
          fromLon: 8.68,
          fromLat: 50.1,
          lon,
          lat,
          cases,
        }))
        .filter(({ to }) => to !== "Milan"),
      originLongitudeField: "fromLon",
      originLatitudeField: "fromLat",
      destinationLongitudeField: "lon",
      destinationLatitudeField: "lat",
      strengthField: "cases",
      curvature: 0.2,
    },
  },
};

const folder = new URL("../docs/gallery/", import.meta.url);
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);
const page = [
  "# Chart gallery",
  "The thirteen types of [chart](charts.md), in each theme, with made-up data. `node scripts/gallery.js` writes this page, and holds the requests. The sentence under each heading is the chart's generated description.",
];
for (const [chartType, request] of Object.entries(requests)) {
  const pictures = [];
  let description;
  for (const theme of ["light", "dark", "hc"]) {
    const output = await renderChart({ chartType, ...request, theme, output: { svg: true, width: 480, height: 340 } });
    const [issue] = [...(output.errors ?? []), ...output.warnings];
    if (issue) throw new Error(`${chartType}: ${issue.message}`);
    const file = `${chartType}-${theme}.png`;
    writeFileSync(new URL(file, folder), await renderPng(output.svg));
    pictures.push(`![${request.name}, ${theme} theme](gallery/${file})`);
    description = output.a11yDescription;
  }
  page.push(`## \`${chartType}\``, description, `| light | dark | hc |\n|---|---|---|\n| ${pictures.join(" | ")} |`);
}
writeFileSync(new URL("../gallery.md", folder), `${page.join("\n\n")}\n`);
