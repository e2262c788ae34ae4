// A view's rows under its search and filters. Only a page of them is laid out at a time.

const PAGE_SIZE = 200;
// The filters for which a row can have several values.
const MANY_VALUED = ["mark", "fact"];

const number = (items) => items.length.toLocaleString("en");

function passes(row, name, value) {
  if (name === "status" && value === "current") return "current" in row.dataset;
  return MANY_VALUED.includes(name) ? row.dataset[name].split(" ").includes(value) : row.dataset[name] === value;
}

class List {
  // `onChange` is called when the reader has changed a filter.
  constructor(view, onChange) {
    this.view = view;
    this.form = view.querySelector(".filters");
    this.box = view.querySelector(".rows");
    this.rows = [...this.box.querySelectorAll(":scope > .row")];
    // Rows that a search finds, but that no filter or count is about.
    this.documents = [...view.querySelectorAll(".documents .row")];
    this.order = "";
    this.earlier = this.button("beforebegin", () => this.extend(this.start - 1, -PAGE_SIZE, 0));
    this.later = this.button("afterend", () => this.extend(this.end, 0, PAGE_SIZE));
    this.form.hidden = this.rows.length + this.documents.length === 0;
    this.form.addEventListener("submit", (event) => event.preventDefault());
    this.form.addEventListener("input", () => {
      this.apply();
      onChange();
    });
    this.form.addEventListener("reset", (event) => {
      event.preventDefault();
      this.set(new URLSearchParams());
      onChange();
      this.form.elements.q.focus();
    });
    this.set(new URLSearchParams());
  }

  button(side, onclick) {
    const made = Object.assign(document.createElement("button"), { type: "button", className: "next", onclick });
    return this.box.insertAdjacentElement(side, made);
  }

  get query() {
    return new URLSearchParams([...new FormData(this.form)].filter(([, value]) => value));
  }

  // A value that a menu lacks is added to it. Ignoring it would list every row under a link that promised none.
  set(query) {
    for (const field of this.form.querySelectorAll("[name]")) {
      const value = query.get(field.name) ?? "";
      field.value = value;
      if (field.value !== value && field.options && field.name !== "sort") field.add(new Option(value, value, false, true));
    }
    this.apply();
  }

  apply() {
    const { q = "", sort = "", in: source = "", ...filters } = Object.fromEntries(this.query);
    const chosen = Object.entries(filters);
    // A count that no filter can express names its rows itself, in the element that `in` points to.
    const { rows: named = "", label = "not on this page" } = document.getElementById(source)?.dataset ?? {};
    const wanted = new Set(named.split(" "));
    const isWanted = (row) => !source || wanted.has(row.id.slice(row.id.indexOf("-") + 1));
    const byKey = (a, b) => b.dataset[sort].localeCompare(a.dataset[sort], "en", { numeric: true });
    const ordered = sort ? [...this.rows].sort(byKey) : this.rows;
    if (sort !== this.order) for (const row of ordered) this.box.append(row);
    this.order = sort;
    this.terms = termsOf(q);
    // A file with no row of its own is answered by the folders that cover it.
    const isFound = (row) => hasTerms(row, this.terms) || (q.includes("/") && q.trim().startsWith(row.dataset.folder ?? "\0"));
    this.matches = ordered.filter((row) => isWanted(row) && chosen.every((pair) => passes(row, ...pair)) && isFound(row));
    for (const row of this.documents) row.hidden = Boolean(source || chosen.length) || !hasTerms(row, this.terms);
    this.describe(source && label);
    this.show(0, PAGE_SIZE);
  }

  describe(label) {
    const documents = this.documents.filter((row) => !row.hidden);
    const tally = `${number(this.matches)} of ${number(this.rows)}${label && `: ${label}`}`;
    const more = this.terms.length && documents.length ? `, and ${number(documents)} of the documents below` : "";
    this.form.querySelector("output").textContent = this.matches.length || more ? tally + more : "Nothing matches";
    this.form.querySelector("[type=reset]").hidden = this.query.size === 0;
    this.view.querySelector(".documents")?.toggleAttribute("hidden", documents.length === 0);
  }

  show(start, end) {
    const shown = new Set(this.matches.slice(start, end));
    for (const row of this.rows) if (row.hidden === shown.has(row)) row.hidden = !row.hidden;
    for (const row of [...shown, ...this.documents]) showMatches(row, this.terms);
    Object.assign(this, { start, end });
    this.box.hidden = shown.size === 0 && this.rows.length > 0;
    const [above, below] = [this.matches.slice(0, start), this.matches.slice(end)];
    const word = this.view.id === "sessions" ? "newer" : "earlier";
    Object.assign(this.earlier, { hidden: !above.length, textContent: `Show ${word} (${number(above)} left)` });
    Object.assign(this.later, { hidden: !below.length, textContent: `Show more (${number(below)} left)` });
  }

  // The focus goes to the nearest of the new rows.
  extend(nearest, before, after) {
    this.show(Math.max(0, this.start + before), this.end + after);
    this.matches[nearest].firstElementChild.focus();
  }

  // Filters that would hide the row give way.
  reveal(row) {
    const isDocument = this.documents.includes(row);
    if (isDocument ? row.hidden : !this.matches.includes(row)) this.set(new URLSearchParams());
    const start = isDocument ? 0 : Math.floor(this.matches.indexOf(row) / PAGE_SIZE) * PAGE_SIZE;
    this.show(start, start + PAGE_SIZE);
  }
}
