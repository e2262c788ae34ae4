// The address names the view or the open row, and the filters: #facts?status=core, #fact-retry-cap?q=retry.
// Each history entry also keeps its scroll position, focus and open rows, so that Back returns to the same place.

const FOCUSABLE = "a, button, summary, input, select";
// Browsers limit how often a page may write to its history.
const REMEMBER_AFTER_MS = 200;
const MISSING = { fact: "No fact has the id", session: "No log has the name", code: "Nothing is recorded about" };

const views = [];
const lists = new Map();
let currentView;
let rememberTimer;

const addressed = () => location.hash.slice(1).split("?")[0];

// An element as the id of the nearest element that has one, and its position in that.
function locate(element) {
  const home = element?.closest("[id]");
  return home ? [home.id, [...home.querySelectorAll(FOCUSABLE)].indexOf(element)] : null;
}

function located([id, position]) {
  const home = document.getElementById(id);
  return home?.querySelectorAll(FOCUSABLE)[position] ?? home;
}

function remember(address) {
  clearTimeout(rememberTimer);
  const list = lists.get(currentView);
  const place = {
    top: scrollY,
    focus: locate(document.activeElement),
    open: [...currentView.querySelectorAll("details[open] > summary")].map(locate),
    page: list && [list.start, list.end],
    made: document.body.dataset.made,
  };
  history.replaceState(place, "", address);
}

function rememberSoon() {
  clearTimeout(rememberTimer);
  rememberTimer = setTimeout(remember, REMEMBER_AFTER_MS);
}

function restore(place, list) {
  const open = new Set(place.open.map((summary) => located(summary)?.parentElement));
  for (const details of [...currentView.querySelectorAll("details[open]"), ...open]) {
    if (details) details.open = open.has(details);
  }
  list?.show(...place.page);
  if (place.focus) located(place.focus)?.focus({ preventScroll: true });
  scrollTo(0, place.top);
}

function arrive(target, list, isFirst) {
  for (const row of currentView.querySelectorAll(".row[open]")) row.open = false;
  if (!target || target === currentView) {
    if (!isFirst) currentView.focus({ preventScroll: true });
    scrollTo(0, 0);
    return;
  }
  const isRow = target.matches(".row");
  for (const details of isRow ? [target] : target.querySelectorAll("details.more")) details.open = true;
  if (isRow) list.reveal(target);
  else target.tabIndex = -1;
  target.scrollIntoView();
  (isRow ? target.firstElementChild : target).focus({ preventScroll: true });
}

function sayIfMissing(name, target) {
  const notice = document.getElementById("missing");
  notice.hidden = Boolean(target) || !name;
  if (notice.hidden) return;
  const typed = new URLSearchParams(`name=${name}`).get("name"); // unlike decodeURIComponent, it takes a stray %
  const [, kind, rest] = typed.match(/^(fact|session|code)-(.*)/s) ?? [typed, "", typed];
  notice.querySelector("span").textContent = MISSING[kind] ?? "This page has nothing called";
  notice.querySelector("code").textContent = rest;
  notice.querySelector("a").setAttribute("href", `#facts?${new URLSearchParams({ q: rest })}`);
}

// A report that was made again since has other rows in other places, so what was remembered of it is dropped.
function route(isFirst = false) {
  clearTimeout(rememberTimer);
  const name = addressed();
  const target = document.getElementById(name)?.closest("main > section") && document.getElementById(name);
  currentView = target?.closest("main > section") ?? views[0];
  for (const view of views) view.hidden = view !== currentView;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${currentView.id}` ? "page" : null;
  }
  sayIfMissing(name, target);
  const list = lists.get(currentView);
  list?.set(new URLSearchParams(location.hash.slice(name.length + 2)));
  if (list) offerOtherViews(list);
  if (history.state?.made === document.body.dataset.made) {
    if (target?.matches(".row")) list.reveal(target);
    restore(history.state, list);
  } else arrive(target, list, isFirst);
}

function go(address) {
  remember();
  history[address === location.hash ? "replaceState" : "pushState"](null, "", address);
  route();
  remember();
}

function followLink(event) {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  link.focus({ preventScroll: true }); // Safari gives a clicked link no focus
  go(link.getAttribute("href"));
}

// The address names `row`, else the row that it names already while that stays open, else any that is open.
function nameInAddress(row) {
  const open = [...currentView.querySelectorAll(".row[open]:not([hidden])")];
  const named = row ?? open.find((each) => each.id === addressed()) ?? open[0] ?? currentView;
  const query = lists.get(currentView).query.toString();
  remember(`#${named.id}${query && "?"}${query}`);
}

// The row is opened here, since the toggle event comes later and cannot tell the reader's doing from ours.
function toggleRow(event) {
  const row = event.target.closest(".row > summary")?.parentElement;
  if (!row) return;
  event.preventDefault();
  row.open = !row.open;
  showMatches(row, lists.get(currentView).terms);
  nameInAddress(row.open ? row : undefined);
}

function offerOtherViews(list) {
  const q = list.form.elements.q.value;
  for (const link of list.form.querySelectorAll("a[data-view]")) {
    const { rows } = lists.get(document.getElementById(link.dataset.view));
    const found = list.terms.length ? rows.filter((row) => hasTerms(row, list.terms)) : [];
    link.hidden = found.length === 0;
    link.setAttribute("href", `#${link.dataset.view}?${new URLSearchParams({ q })}`);
    link.textContent = `${number(found)} in ${link.dataset.view}`;
  }
}

function startNavigation() {
  history.scrollRestoration = "manual";
  views.push(...document.querySelectorAll("main > section"));
  const filtersChanged = () => {
    offerOtherViews(lists.get(currentView));
    nameInAddress();
  };
  for (const view of views) if (view.querySelector(".filters")) lists.set(view, new List(view, filtersChanged));
  addEventListener("click", followLink);
  addEventListener("click", toggleRow);
  for (const event of ["scroll", "focusin"]) addEventListener(event, rememberSoon);
  addEventListener("popstate", () => route());
  // A typed address also makes the browser scroll and move the focus, after popstate.
  addEventListener("hashchange", () => route());
  route(true);
}
