import type { Findings, Table } from "./findings.ts";
import { html, type Markup } from "./markup.ts";

/** On a phone, a table with more columns than this becomes a list for each row. */
const MOST_NARROW_COLUMNS = 4;

/** A label such as "washing_machine" may wrap after its underscore. */
function breakable(text: string): Markup[] {
  return text.split(/(?<=_)/).map((part) => html`${part}<wbr>`);
}

function tableOf({ title, rows: [heading, ...rows], textColumns = 1, note = "" }: Table): Markup {
  const kind = (column: number): string => (column < textColumns ? "text" : "number");
  const rowOf = (row: string[]): Markup =>
    html`<tr>${row.map((cell, column) => html`<td class="${kind(column)}" data-heading="${heading[column]}">${breakable(cell)}</td>`)}</tr>`;
  const table = heading
    ? html`<div class="scroll"><table class="${heading.length > MOST_NARROW_COLUMNS ? "wide" : ""}"><thead><tr>${heading.map((cell, column) => html`<th class="${kind(column)}">${cell}</th>`)}</tr></thead><tbody>${rows.map(rowOf)}</tbody></table></div>`
    : "";
  return html`<section><h2>${title}</h2>${table}<p>${note}</p></section>`;
}

/** The findings as one HTML page that needs no other file. */
export function reportPage({ title, summary, tables, figures, record }: Findings): string {
  return html`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<title>${title}</title>
<style>
body{font:15px/1.5 system-ui,sans-serif;color:#1c2430;background:#f4f5f7;max-width:1160px;margin:auto;padding:24px}
h1{font-size:26px;line-height:1.25;margin:0}h2{font-size:16px;margin:0 0 10px}p{color:#566070;margin:8px 0 0}p:empty{display:none}
header{margin-bottom:20px;overflow-wrap:anywhere}
section,details{background:#fff;border-radius:10px;padding:18px 20px;margin-bottom:16px;box-shadow:0 1px 3px #0002;break-inside:avoid}
.figures{columns:340px;gap:16px;margin-bottom:16px}.scroll,pre{overflow-x:auto}pre{max-height:30em}
table{border-collapse:collapse;font-variant-numeric:tabular-nums;min-width:60%}
th,td{padding:6px 14px;text-align:right;vertical-align:top;border-bottom:1px solid #e3e6ea}th{color:#566070;font-weight:600;vertical-align:bottom}
td.number{white-space:nowrap}.text{text-align:left}tr>:first-child{padding-left:0}
text{font-size:12px;fill:#39424e}.small{font-size:11px;fill:#111}.grid{stroke:#e3e6ea}
.legend{list-style:none;padding:0;margin:8px 0 0;display:flex;flex-wrap:wrap;gap:2px 14px;font-size:13px;overflow-wrap:anywhere}.legend svg{margin-right:4px}
@media (max-width:640px){
body{padding:12px 6px}header{padding:0 8px}h1{font-size:21px}section,details{padding:12px 8px;margin-bottom:10px}
table{width:100%;font-size:14px}th,td{padding:6px 0 6px 8px}
.wide thead,.wide td:empty{display:none}.wide,.wide tbody,.wide tr{display:block}.wide tr+tr{margin-top:12px}
.wide td{display:flex;justify-content:space-between;gap:8px;padding:3px 0}.wide td.text{font-weight:600}
.wide td.number::before{content:attr(data-heading);color:#566070;white-space:normal;text-align:left}
}
</style>
<header><h1>${title}</h1><p>${summary}</p></header>
${tables.map(tableOf)}
<div class="figures">${figures.map(({ title, chart, note = "" }) => html`<section><h2>${title}</h2>${chart}<p>${note}</p></section>`)}</div>
<details><summary>Settings, seeds and draws</summary><pre>${JSON.stringify(record, null, 1)}</pre></details>
</html>
`.text;
}
