// The page's address holds its view, as in #language=IT&subset=N&results=Pearson,ascending.
// Controls only change the address, and show() makes the page agree with it.
const toolbar = document.querySelector("form.toolbar");
const collator = new Intl.Collator(undefined, { numeric: true });
const view = () => new URLSearchParams(location.hash.slice(1));
const label = (choice) => (choice.labels?.[0] ?? choice).textContent.trim();
const choices = (name) => [...toolbar.querySelectorAll(`input[name="${name}"], [name="${name}"] option`)];

function change(name, value) {
  const next = view();
  next.set(name, value);
  location.replace(`#${next}`);
  show();
}

function show() {
  const wanted = view();
  if (toolbar) applySwitches(wanted);
  for (const table of document.querySelectorAll("table[data-sort]")) {
    const [, title, order] = wanted.get(table.dataset.sort)?.match(/^(.*),(ascending|descending)$/) ?? [];
    const header = [...table.tHead.rows[0].cells].find((cell) => cell.textContent === title);
    if (header && header.getAttribute("aria-sort") !== order && table.offsetParent) sort(header, order);
  }
}

// An element with data-when="language=1 subset=0" shows only while the switches stand so.
function applySwitches(wanted) {
  toolbar.reset();
  for (const name of new Set(new FormData(toolbar).keys())) {
    const choice = choices(name).find((one) => label(one) === wanted.get(name));
    if (choice) choice.checked = choice.selected = true;
  }
  const chosen = new Set([...new FormData(toolbar)].map((entry) => entry.join("=")));
  for (const element of document.querySelectorAll("[data-when]")) {
    element.hidden = !element.dataset.when.split(" ").every((condition) => chosen.has(condition));
  }
}

// Numbers that look equal keep the order in which the page lists them, which follows the exact figures.
function sort(header, order) {
  const sign = order === "ascending" ? 1 : -1;
  const listed = order === header.dataset.first ? 1 : -1;
  const isText = header.classList.contains("text");
  const body = header.closest("table").tBodies[0];
  body.listed ??= [...body.rows];
  const entries = body.listed.map((row, place) => {
    const cell = row.cells[header.cellIndex];
    return { row, place, key: isText ? cell.textContent : parseFloat(cell.dataset.value ?? cell.textContent) };
  });
  const byText = (a, b) => sign * collator.compare(a.key, b.key);
  // A missing value comes last in either order.
  const byNumber = (a, b) => isNaN(a.key) - isNaN(b.key) || sign * (a.key - b.key) || listed * (a.place - b.place);
  body.append(...entries.sort(isText ? byText : byNumber).map((entry) => entry.row));
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", order);
}

// A header stays in view while its table does. CSS cannot do that for a table that also scrolls sideways.
function holdHeaders() {
  const top = toolbar?.getBoundingClientRect().bottom ?? 0;
  for (const table of document.querySelectorAll("table[data-sort]")) {
    const box = table.getBoundingClientRect();
    const shift = Math.min(top - box.top, box.height - 2 * table.tHead.offsetHeight);
    table.tHead.style.transform = shift > 0 ? `translateY(${shift}px)` : "";
  }
}

// A header's data-first is the order of its first click.
for (const header of document.querySelectorAll("th[data-first]")) {
  header.addEventListener("click", () => {
    const current = header.getAttribute("aria-sort");
    const order = current ? (current === "ascending" ? "descending" : "ascending") : header.dataset.first;
    change(header.closest("table").dataset.sort, `${header.textContent},${order}`);
  });
}
toolbar?.addEventListener("change", ({ target }) => change(target.name, label(target.selectedOptions?.[0] ?? target)));
addEventListener("hashchange", show);
addEventListener("scroll", holdHeaders, { passive: true });
show();
