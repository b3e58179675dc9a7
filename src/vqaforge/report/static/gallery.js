// The gallery's filters. Without this script every item shows.
"use strict";

const list = document.getElementById("items");
if (list) {
  const filters = document.getElementById("filters");
  const more = document.getElementById("more");
  const step = Number(list.dataset.step);
  const items = [...list.children].map((element) => ({
    element,
    facets: new Map(Object.entries(JSON.parse(element.dataset.facets))),
    text: element.textContent.toLowerCase(),
  }));
  let limit = step;

  // Scroll each frame, and not the page, to the first thing that the answer rests on.
  const reveal = (element) => {
    for (const frame of element.querySelectorAll(".frame")) {
      const mark = [...frame.querySelectorAll(".used")].find((one) => one.getClientRects().length);
      if (!mark) continue;
      const [inner, outer] = [mark.getBoundingClientRect(), frame.getBoundingClientRect()];
      if (inner.bottom > outer.bottom) frame.scrollTop += inner.top - outer.top - outer.height / 2;
    }
  };

  const show = () => {
    const words = filters.querySelector("input").value.toLowerCase().split(/\s+/);
    const chosen = [...filters.querySelectorAll("select")]
      .filter((menu) => menu.value)
      .map((menu) => [JSON.parse(menu.name), JSON.parse(menu.value)]);
    const matches = items.filter(
      ({ facets, text }) =>
        words.every((word) => text.includes(word)) && chosen.every(([name, value]) => facets.get(name)?.includes(value)),
    );
    const shown = new Set(matches.slice(0, limit));
    for (const item of items) item.element.hidden = !shown.has(item);
    for (const item of shown) if (!item.seen) reveal(item.element);
    for (const item of items) item.seen = shown.has(item);
    filters.querySelector("output").textContent = `${matches.length} of ${items.length}`;
    more.hidden = matches.length <= limit;
  };

  filters.addEventListener("input", () => {
    limit = step;
    show();
  });
  more.addEventListener("click", () => {
    limit += 2 * step;
    show();
  });
  filters.hidden = false;
  show();
}
