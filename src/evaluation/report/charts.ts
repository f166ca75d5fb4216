// Charts as inline SVG.
import { html, type Markup } from "./markup.ts";

type Point = [x: number, y: number];

export interface Series {
  name: string;
  points: Point[];
  /** An index into the palette; by default the series' own. */
  colour?: number;
  /** Dashed if it is a line, hollow if it is dots. */
  faint?: boolean;
  /** Whether a line has a dot at each point. */
  marked?: boolean;
}

export interface Axes {
  x: string;
  y: string;
  xRange?: Point;
  yRange?: Point;
}

/** Okabe and Ito's colours, which colour-blind readers can tell apart, and three more. */
const PALETTE = [
  "#0072b2",
  "#d55e00",
  "#009e73",
  "#cc79a7",
  "#e69f00",
  "#56b4e9",
  "#332288",
  "#882255",
  "#999933",
  "#555555",
];
/** In the SVG's units. At this width, its text is still legible on a phone. */
const [WIDTH, HEIGHT, LEFT, BOTTOM, MARGIN] = [340, 260, 48, 40, 12];
/** The smallest cell of a confusion matrix. A larger matrix than fits is scrolled. */
const LEAST_CELL = 19;

function colourOf(index: number): string {
  return PALETTE[index % PALETTE.length];
}

function extent(values: number[]): Point {
  const [low, high] = values.reduce<Point>(
    ([least, most], value) => [Math.min(least, value), Math.max(most, value)],
    [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY],
  );
  const pad = (high - low || 1) * 0.03;
  return [low - pad, high + pad];
}

function ticksOf([low, high]: Point): number[] {
  const rough = (high - low) / 5;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((multiple) => multiple * unit >= rough) ?? 10);
  const first = Math.ceil(low / step - 1e-9);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, i) =>
    Number(((first + i) * step).toPrecision(6)),
  );
}

function legend(entries: { name: string; mark: Markup }[]): Markup {
  return html`<ul class="legend">${entries.map(({ name, mark }) => html`<li><svg viewBox="0 0 22 12" width="22">${mark}</svg>${name}</li>`)}</ul>`;
}

function plot(
  series: Series[],
  axes: Axes,
  draw: (points: Point[], each: Series, colour: number) => Markup,
  sample: Point[],
): Markup {
  const all = series.flatMap(({ points }) => points);
  const [xRange, yRange] = [axes.xRange ?? extent(all.map(([x]) => x)), axes.yRange ?? extent(all.map(([, y]) => y))];
  const toX = (x: number): number => LEFT + ((x - xRange[0]) / (xRange[1] - xRange[0])) * (WIDTH - LEFT - MARGIN);
  const toY = (y: number): number =>
    HEIGHT - BOTTOM - ((y - yRange[0]) / (yRange[1] - yRange[0])) * (HEIGHT - BOTTOM - MARGIN);
  return html`<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${axes.y} against ${axes.x}">
${ticksOf(yRange).map((y) => html`<path class="grid" d="M${LEFT} ${toY(y)}H${WIDTH - MARGIN}"/><text x="${LEFT - 6}" y="${toY(y) + 4}" text-anchor="end">${String(y)}</text>`)}
${ticksOf(xRange).map((x) => html`<path class="grid" d="M${toX(x)} ${MARGIN}V${HEIGHT - BOTTOM}"/><text x="${toX(x)}" y="${HEIGHT - BOTTOM + 16}" text-anchor="middle">${String(x)}</text>`)}
<text x="${(LEFT + WIDTH) / 2}" y="${HEIGHT - 6}" text-anchor="middle">${axes.x}</text>
<text transform="translate(12 ${(HEIGHT - BOTTOM) / 2}) rotate(-90)" text-anchor="middle">${axes.y}</text>
${series.map((each, index) =>
  draw(
    each.points.map(([x, y]) => [toX(x), toY(y)]),
    each,
    each.colour ?? index,
  ),
)}
</svg>${legend(series.map((each, index) => ({ name: each.name, mark: draw(sample, each, each.colour ?? index) })))}`;
}

export function lineChart(series: Series[], axes: Axes): Markup {
  const line = (points: Point[], { faint, marked }: Series, colour: number): Markup =>
    html`<polyline fill="none" stroke="${colourOf(colour)}" stroke-width="2" stroke-dasharray="${faint ? "5 3" : "none"}" points="${points.map(([x, y]) => html`${x},${y} `)}"/>${marked ? points.map(([x, y]) => html`<circle cx="${x}" cy="${y}" r="3" fill="${colourOf(colour)}"/>`) : ""}`;
  return plot(series, axes, line, [
    [0, 6],
    [22, 6],
  ]);
}

/** Past the palette's end, circles give way to diamonds. */
export function scatterChart(series: Series[], axes: Axes): Markup {
  const dots = (points: Point[], { faint, name }: Series, colour: number): Markup => {
    const mark = ([x, y]: Point): Markup =>
      Math.floor(colour / PALETTE.length) % 2
        ? html`<path d="M${x} ${y - 4}l4 4-4 4-4-4z"/>`
        : html`<circle cx="${x}" cy="${y}" r="3"/>`;
    return html`<g stroke="${colourOf(colour)}" fill="${faint ? "none" : colourOf(colour)}" opacity="0.8"><title>${name}</title>${points.map(mark)}</g>`;
  };
  return plot(series, axes, dots, [[11, 6]]);
}

/** Horizontal bars of shares from 0 to 1, one for each series in each row. */
export function barChart(rows: string[], series: { name: string; values: number[] }[]): Markup {
  const [left, bar] = [140, 12];
  const [pitch, span] = [bar * series.length + 9, WIDTH - left - 26];
  const barOf = (value: number, y: number, colour: number): Markup =>
    html`<rect x="${left}" y="${y}" width="${value * span}" height="${bar - 1.5}" fill="${colourOf(colour)}"/><text class="small" x="${left + value * span + 4}" y="${y + 9}">${(100 * value).toFixed(0)}</text>`;
  return html`<svg viewBox="0 0 ${WIDTH} ${rows.length * pitch}" role="img" aria-label="Bar chart">
${rows.map((name, row) => html`<text x="${left - 8}" y="${row * pitch + (bar * series.length) / 2 + 4}" text-anchor="end">${shortened(name, 21)}</text>${series.map(({ values }, index) => barOf(values[row], row * pitch + index * bar, index))}`)}
</svg>${legend(series.map(({ name }, index) => ({ name, mark: html`<rect x="5" width="12" height="12" fill="${colourOf(index)}"/>` })))}`;
}

function shortened(text: string, length: number): string {
  return [...text].length > length ? `${[...text].slice(0, length - 1).join("")}…` : text;
}

/** Each row in percent of its clips. */
export function confusionChart(labels: string[], counts: number[][]): Markup {
  const [edge, cell] = [100, Math.max(LEAST_CELL, Math.min(40, (WIDTH - 100) / labels.length))];
  const size = edge + cell * labels.length;
  const cellOf = (share: number, row: number, column: number): Markup =>
    html`<g transform="translate(${edge + column * cell} ${edge + row * cell})"><title>${labels[row]} taken for ${labels[column]}: ${100 * share}%</title><rect width="${cell - 1}" height="${cell - 1}" fill="${colourOf(row === column ? 0 : 1)}" opacity="${0.04 + 0.8 * Math.sqrt(share)}"/>${share >= 0.005 ? html`<text class="small" x="${cell / 2}" y="${cell / 2 + 3}" text-anchor="middle">${(100 * share).toFixed(0)}</text>` : ""}</g>`;
  return html`<div class="scroll"><svg viewBox="0 0 ${Math.max(WIDTH, size)} ${size}" style="min-width:${0.85 * size}px" role="img" aria-label="Confusion matrix">
${labels.map((label, i) => html`<text x="${edge - 5}" y="${edge + (i + 0.5) * cell + 4}" text-anchor="end">${shortened(label, 14)}</text><text transform="translate(${edge + (i + 0.5) * cell + 4} ${edge - 5}) rotate(-90)">${shortened(label, 14)}</text>`)}
${counts.map((row, i) => row.map((count, j) => cellOf(count / (row.reduce((a, b) => a + b) || 1), i, j)))}
</svg></div>`;
}
