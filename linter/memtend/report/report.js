"use strict";
// The page is whole without this script, which adds views, filters and the theme switch.
// The address holds the state, as in #facts?q=retry&status=core, so links and the back button work.

const PAGE_SIZE = 200;
const views = [];
const lists = new Map();

const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function passes(row, name, value) {
  if (name === "status" && value === "current") return "current" in row.dataset;
  if (name === "fact") return row.dataset.fact.split(" ").includes(value);
  return row.dataset[name] === value;
}

// A view's rows under its filters. Only a page of them is laid out at a time.
class List {
  constructor(form) {
    this.form = form;
    this.box = form.nextElementSibling;
    this.rows = [...this.box.querySelectorAll(":scope > .row")];
    this.texts = new Map();
    this.order = "";
    this.more = Object.assign(document.createElement("button"), { type: "button", className: "next" });
    this.box.after(this.more);
    this.more.addEventListener("click", () => this.showMore());
    form.hidden = this.rows.length === 0;
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("input", () => this.changed());
    form.addEventListener("reset", (event) => {
      event.preventDefault();
      this.fill(new URLSearchParams());
      this.changed();
      form.elements.q.focus();
    });
    this.apply();
  }

  get settings() {
    return [...new FormData(this.form)].filter(([, value]) => value);
  }

  fill(query) {
    for (const field of this.form.querySelectorAll("[name]")) field.value = query.get(field.name) ?? "";
  }

  changed() {
    const query = new URLSearchParams(this.settings).toString();
    history.replaceState(null, "", `#${this.form.closest("section").id}${query && "?"}${query}`);
    this.apply();
  }

  // Labels are left out, or every row would match a word such as "origin".
  text(row) {
    if (!this.texts.has(row)) {
      const parts = [...row.querySelectorAll("summary, .prose, .dates .id")];
      this.texts.set(row, fold(parts.map((part) => part.textContent).join(" ")));
    }
    return this.texts.get(row);
  }

  apply() {
    const { q = "", sort = "", ...filters } = Object.fromEntries(this.settings);
    const words = fold(q).split(/\s+/).filter(Boolean);
    const chosen = Object.entries(filters);
    const byKey = (a, b) => b.dataset[sort].localeCompare(a.dataset[sort], "en", { numeric: true });
    const ordered = sort ? [...this.rows].sort(byKey) : this.rows;
    if (sort !== this.order) for (const row of ordered) this.box.append(row);
    this.order = sort;
    this.matches = ordered.filter(
      (row) => chosen.every((pair) => passes(row, ...pair)) && words.every((word) => this.text(row).includes(word)),
    );
    const [found, total] = [this.matches, this.rows].map((rows) => rows.length.toLocaleString("en"));
    this.form.querySelector("output").textContent = this.matches.length ? `${found} of ${total}` : "Nothing matches";
    this.form.querySelector("[type=reset]").hidden = this.settings.length === 0;
    this.show(0, PAGE_SIZE);
  }

  show(start, end) {
    const shown = new Set(this.matches.slice(start, end));
    for (const row of this.rows) if (row.hidden === shown.has(row)) row.hidden = !row.hidden;
    Object.assign(this, { start, end });
    const left = this.matches.length - shown.size;
    this.box.hidden = shown.size === 0 && this.rows.length > 0;
    this.more.hidden = left === 0;
    this.more.textContent = `Show more (${left.toLocaleString("en")} left)`;
  }

  showMore() {
    const next = this.matches[this.end];
    if (next) this.show(this.start, this.end + PAGE_SIZE);
    else this.show(Math.max(0, this.start - PAGE_SIZE), this.end);
    (next ?? this.matches[this.start]).firstElementChild.focus();
  }

  reveal(row) {
    const start = Math.floor(this.matches.indexOf(row) / PAGE_SIZE) * PAGE_SIZE;
    this.show(start, start + PAGE_SIZE);
  }
}

function route(event) {
  const [name, query] = location.hash.slice(1).split("?");
  const target = document.getElementById(name);
  const view = target?.closest("main > section") ?? views[0];
  for (const each of views) each.hidden = each !== view;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${view.id}` ? "page" : null;
  const list = lists.get(view);
  list?.fill(new URLSearchParams(query));
  list?.apply();
  if (target?.matches(".row")) {
    list.reveal(target);
    target.open = true;
    target.scrollIntoView();
    target.firstElementChild.focus({ preventScroll: true });
  } else {
    if (event) view.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

function searchOnSlash(event) {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
  event.preventDefault();
  if (!lists.has(views.find((view) => !view.hidden))) {
    history.pushState(null, "", "#facts");
    route();
  }
  document.querySelector("section:not([hidden]) [name=q]").focus();
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}

// Nothing is laid out until the views are hidden: with thousands of logs that would take many seconds.
document.documentElement.classList.add("loading");
addEventListener("DOMContentLoaded", () => {
  document.documentElement.classList.remove("loading");
  views.push(...document.querySelectorAll("main > section"));
  for (const form of document.querySelectorAll(".filters")) lists.set(form.parentElement, new List(form));
  Object.assign(document.getElementById("theme"), { hidden: false, onclick: switchTheme });
  addEventListener("keydown", searchOnSlash);
  addEventListener("hashchange", route);
  route();
});
