// The tables and charts of a multiple-choice question, and the cells that its proof uses.

import { loadPicture } from "./api.js";
import { button, dialog, h } from "./dom.js";
import { Viewer } from "./viewer.js";

const TAGS = /^(table|caption|thead|tbody|tfoot|tr|th|td|abbr|b|br|dd|del|div|dl|dt|em|hr|i|li|ol|p|s|small|strike|strong|sub|sup|u|ul)$/;
const CHART_WIDTH = 480;

function build(node) {
  if (typeof node === "string") return node;
  const [tag, attributes, children] = node;
  const element = h(TAGS.test(tag) ? tag : "span");
  element.append(...children.map(build));
  for (const name of ["colspan", "rowspan", "title", "align", "bgcolor"]) {
    if (attributes[name]) element.setAttribute(name, attributes[name]);
  }
  element.style.cssText = attributes.style ?? "";
  if (attributes.color) element.style.color = attributes.color;
  return element;
}

// A long table scrolls under its headers.
function pinHeaders(table) {
  const rows = [...table.rows];
  const body = rows.findIndex((row) => row.querySelector("td"));
  const headers = rows.slice(0, body > 3 ? 0 : Math.max(0, body));
  const top = headers[0]?.getBoundingClientRect().top;
  const places = headers.map((row) => row.getBoundingClientRect().top - top);
  headers.forEach((row, at) => {
    row.classList.add("pinned");
    for (const cell of row.cells) cell.style.top = `${places[at]}px`;
  });
}

function dataTable({ columns, rows, usedRows, usedCells }) {
  const isUsed = (y, x) => usedCells?.some(([row, column]) => row === y && column === x) ?? usedRows.includes(y);
  const line = (row, y) => h("tr", {}, row.map((value, x) => h(isUsed(y, x) ? "td.used" : "td", {}, value ?? "")));
  const head = h("tr", {}, columns.map((name) => h("th", {}, name)));
  return h("table.numbers", {}, h("caption", {}, "The proof's data"), head, rows.map(line));
}

export class Sources {
  constructor(sources) {
    this.parts = sources.map((source) => this.part(source));
    const tools = [
      button("Next source", "t", () => this.focusNext(), ".quiet"),
      button("Layout", "l", () => this.element.classList.toggle("beside"), ".quiet.wide-only"),
    ];
    this.tools = h(".row", {}, tools);
    this.element = h(".sources", {}, this.parts.map((part) => part.element));
  }

  part(source) {
    const content = source.table ? build(source.table) : h("img.chart", { alt: source.label });
    const pane = h(".pane", { tabIndex: 0, dir: "auto", "aria-label": source.label }, content);
    const zoom = () => dialog(".zoom", source.label, new Viewer({ file: source.file, name: source.caption ?? "" }).element);
    if (!source.table) {
      loadPicture(content, source.file);
      content.onclick = zoom;
      pane.classList.add("pictured");
    }
    const title = h("bdi.name", { title: source.heading ?? "" }, source.heading || source.label);
    const key = source.table ? null : ["z", "shift+z", "v"][(this.charts = (this.charts ?? -1) + 1)];
    const head = h(".row.spread.head", {}, title, key && button("Zoom", key, zoom, ".quiet"));
    const captions = [source.caption, source.change].filter(Boolean).map((text) => h("p.caption", { dir: "auto" }, text));
    return { name: source.name, content, pane, element: h("section.source", {}, head, pane, captions) };
  }

  // Side by side if they fit, else one above the other.
  arrange() {
    const widths = this.parts.map(({ content }) => (content.rows ? content.offsetWidth + 24 : CHART_WIDTH));
    this.element.classList.toggle("beside", widths.reduce((sum, one) => sum + one) <= this.element.clientWidth);
    this.parts.forEach(({ element, content }, at) => {
      element.style.setProperty("--width", widths[at]);
      element.style.setProperty("--height", content.rows ? Math.min(content.offsetHeight + 60, 700) : 460);
    });
    for (const { content } of this.parts) if (content.rows) pinHeaders(content);
  }

  light(cells) {
    for (const { name, content, pane } of this.parts) {
      const lit = cells[name];
      if (!lit) continue;
      const all = content.querySelectorAll("td, th");
      for (const look of ["read", "used"]) for (const at of lit[look] ?? []) all[at]?.classList.add(look);
      const holder = lit.columns ? pane.appendChild(h(".beneath", {}, dataTable(lit))) : pane;
      const scroller = content.rows ? pane : holder;
      const used = [...holder.querySelectorAll(".used")].map((cell) => cell.getBoundingClientRect());
      const frame = scroller.getBoundingClientRect();
      if (!used.length) continue;
      const right = Math.max(...used.map((cell) => cell.right));
      const seen = used[0].top > frame.top + 40 && used.at(-1).bottom < frame.bottom;
      scroller.scrollBy(Math.max(0, right + 24 - frame.right), seen ? 0 : used[0].top - frame.top - frame.height / 2);
    }
  }

  focusNext() {
    const panes = this.parts.map((part) => part.pane);
    panes[(panes.indexOf(document.activeElement) + 1) % panes.length].focus();
  }
}
