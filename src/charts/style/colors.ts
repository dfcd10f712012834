// Colour arithmetic: mixing, ramps and contrast.

function channels(color: string): number[] {
  const value = Number.parseInt(color.length === 4 ? color.slice(1).replace(/./g, "$&$&") : color.slice(1), 16);
  return [value >> 16, (value >> 8) & 255, value & 255];
}

export function mix(from: string, to: string, share: number): string {
  const target = channels(to);
  const [red, green, blue] = channels(from).map((value, index) => Math.round(value + (target[index] - value) * share));
  return `#${((1 << 24) | (red << 16) | (green << 8) | blue).toString(16).slice(1)}`;
}

/** The colour at a position from 0 to 1 along evenly spaced stops. */
export function alongRamp(stops: readonly string[], position: number): string {
  const scaled = Math.min(1, Math.max(0, position)) * (stops.length - 1);
  const index = Math.min(stops.length - 2, Math.floor(scaled));
  return mix(stops[index], stops[index + 1], scaled - index);
}

/** Black or white, whichever has the higher WCAG contrast on the fill. One of them always has 4.5:1. */
export function inkOn(fill: string): string {
  const [red, green, blue] = channels(fill).map((value) =>
    value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4,
  );
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? "#000000" : "#ffffff";
}
