const GROUPS_AT_ONCE = 50;
const FIRST_FIXES = 10;
const OPEN_UP_TO = 3; // groups
const MAX_OPTIONS = 5000;
const SECTIONS = { "": "To do", new: "New", baseline: "In the baseline", ignored: "Ignored", fixed: "Fixed" };
const CHANGES = { new: "newly broken", fixed: "fixed" };
const SELECTS = ["page", "verdict", "reason", "host"];
const controls = byId("controls");
let shown = { groups: [], state: {} };
let isTyping = false;

function showHeader({ summary, headline, started, rowsLeftOut, possibleChanges }) {
  Object.assign(byId("possible-changes"), { hidden: !possibleChanges, textContent: printable(possibleChanges ?? "") });
  byId("headline").textContent = headline;
  const changes = Object.keys(CHANGES).filter((name) => summary.changes[name])
    .flatMap((name) => [" · ", stateLink({ section: name }, `${number(summary.changes[name])} ${CHANGES[name]}`)]);
  byId("about").append(joined(day(started), `${counted(summary.pages_read, "page")} read`), ...changes);
  if (summary.not_checked) byId("not-checked").append(element("strong", {}, "Not checked: "), printable(summary.not_checked));
  const notices = [
    summary.why && `The audit is incomplete: ${summary.why}.`,
    summary.structural,
    ...data.notices,
    rowsLeftOut && `${counted(rowsLeftOut, "more row")} did not fit in this page. The CSV and JSON reports have them all.`,
  ];
  byId("notices").append(...notices.filter(Boolean).map((text) => element("p", { className: "notice" }, printable(text))));
}

const option = (value, label) => element("option", { value }, label);

// A select with more options is slow, so a large site gets a box that narrows them.
function fillPages() {
  const words = folded(byId("page-search").value).split(/\s+/).filter(Boolean);
  const found = pages.filter((page) => words.every((word) => wordsOf(page).includes(word)));
  const byName = found.slice(0, MAX_OPTIONS).map((page) => [joined(shortUrl(page.url), page.title && pageName(page)), pageKey(page)]).sort();
  const rest = found.length - byName.length;
  byId("page").replaceChildren(
    option("", words.length ? `${counted(found.length, "page")} found` : "Every page"),
    ...byName.map(([label, key]) => option(key, label)),
    rest ? element("option", { disabled: true }, `${number(rest)} more: type in “Find a page”`) : "",
  );
}

function fillControls() {
  for (const name of ["verdict", "reason", "host"]) {
    const groups = grouped(targets.filter((target) => target[name]), (target) => target[name]).sort((a, b) => b.length - a.length);
    byId(name).append(...groups.slice(0, MAX_OPTIONS).map(([{ [name]: value }]) => option(value, name === "host" ? value : value.replaceAll("_", " "))));
  }
  byId("page-search").hidden = pages.length <= MAX_OPTIONS;
  fillPages();
  byId("sections").append(...Object.entries(SECTIONS).map(([value, label]) => element(
    "label", {}, element("input", { type: "radio", name: "section", value }), label, span("tally"),
  )));
}

function showControls(state, found) {
  controls.elements.view[Number(state.view === "page")].checked = true;
  if (byId("search").value !== (state.search ?? "")) byId("search").value = state.search ?? "";
  for (const name of SELECTS) {
    const [select, value] = [byId(name), state[name] ?? ""];
    select.value = value;
    // The address may be from another day's report.
    if (select.selectedIndex < 0) select.appendChild(option(value, shortUrl(value))).selected = true;
  }
  for (const box of controls.querySelectorAll("[type=checkbox]")) box.checked = state[box.name] === box.value;
  for (const radio of controls.elements.section) {
    radio.checked = radio.value === state.section;
    radio.parentNode.hidden = !radio.checked && !targets.some((target) => isInSection({ target }, radio.value)) && radio.value !== "";
    radio.parentNode.lastChild.textContent = number(distinct(found.filter((row) => isInSection(row, radio.value)), (row) => row.target.url));
  }
  byId("sections").hidden = byId("sections").querySelectorAll("label:not([hidden])").length < 2;
  const filters = [
    state.target && `Target: ${shortUrl(state.target)}`,
    state.under && `Targets in ${shortUrl(state.under.replace(/#$/, ""))}`,
  ];
  byId("chosen").textContent = joined(...filters);
  const others = SELECTS.map((name) => state[name] && `${name}: ${byId(name).selectedOptions[0].text}`);
  const all = joined(...filters, ...others, state.search && `search: ${state.search}`, state.fix === "known" && "with a replacement", state.ticked === "hide" && "not ticked off");
  byId("clear").hidden = !all;
  byId("described").textContent = joined(SECTIONS[state.section], all);
}

// All but the list itself.
function applyState() {
  const state = currentState();
  if (!Object.hasOwn(SECTIONS, state.section)) state.section = "";
  const everywhere = matching(state);
  const found = everywhere.filter((row) => isInSection(row, state.section));
  const groups = groupsOf(found, state);
  const byPage = state.view === "page";
  shown = { groups, state };
  showControls(state, everywhere);
  const tally = `${counted(groups.length, byPage ? "page" : "target")}, ${counted(found.length, "row")}`;
  const nothing = byId("clear").hidden ? "Nothing to list." : "Nothing matches.";
  byId("count").textContent = found.length ? tally : everywhere.length ? `${nothing} The other tabs have ${counted(everywhere.length, "row")}.` : nothing;
  byId("csv").disabled = !found.length;
  byId("first").classList.toggle("unprinted", !byId("clear").hidden || Boolean(state.section));
}

function showState() {
  applyState();
  const { groups, state } = shown;
  byId("list").replaceChildren();
  const isOpen = state.open === "all" || (groups.length <= OPEN_UP_TO && !byId("clear").hidden);
  paged(byId("list"), "list", groups, GROUPS_AT_ONCE, (group) => (state.view === "page" ? pageView : targetView)(group, isOpen, state));
}

function showFirstFixes() {
  byId("first-list").replaceChildren();
  paged(byId("first-list"), "first", data.problems, FIRST_FIXES, firstFix);
}

// The list is drawn again for its counts, and the focus goes to the box that takes this one's place.
function hideTicked(box) {
  const boxes = () => [...byId("list").querySelectorAll(".tick input")].filter((one) => one.checkVisibility());
  const [earlier, scroll] = [boxes(), scrollY];
  const index = earlier.includes(box) ? earlier.slice(0, earlier.indexOf(box)).filter((one) => !one.checked).length : -1;
  showState();
  scrollTo(0, scroll);
  boxes()[index]?.focus({ preventScroll: true });
}

// The other filters are dropped, and the tab is one in which the page has rows.
function choosePage(page) {
  const { section, open, ticked } = shown.state;
  const found = matching({ page });
  const withRows = [section, ...Object.keys(SECTIONS)].find((one) => found.some((row) => isInSection(row, one)));
  go({ view: "page", page, section: withRows, open, ticked: found.every(isTicked) ? "" : ticked });
}

function onInput({ target: { id, name, value, type, checked } }) {
  if (id === "page-search") return fillPages();
  if (name === "page" && value) return choosePage(value);
  const state = { ...currentState(), [name]: type === "checkbox" && !checked ? "" : value };
  // Back undoes a whole search, and not one letter of it.
  go(state, isTyping && name === "search");
  isTyping = name === "search";
}

function preparePrint(isPrinting) {
  byId("printed").replaceChildren(isPrinting ? printed(shown.groups, shown.state.view === "page") : "");
}

loadTicks();
showHeader(data);
byId("charts").append(...charts(data));
byId("first").hidden = !data.problems.length;
byId("fix-hint").hidden = !rows.some((row) => row.replacement && !row.isGuess && row.target.verdict === "broken");
fillControls();
history.scrollRestoration = "manual";
restorePlace();
showTicks();

controls.oninput = onInput;
document.onchange = ({ target }) => {
  if (shown.state.ticked === "hide" && tickBoxes.has(target)) hideTicked(target);
};
// The second click of a double click would land on the entry that has moved up.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && shown.state.ticked === "hide" && event.target.closest("#list .tick")) event.preventDefault();
}, true);
document.onscrollend = onpagehide = savePlace;
controls.onsubmit = (event) => event.preventDefault();
byId("search").onblur = () => (isTyping = false);
byId("clear").onclick = () => {
  const { view, section, open } = shown.state;
  go({ view, section, open });
  byId("count").focus();
};
byId("csv").onclick = () => downloadCsv(shown.groups);
byId("print").onclick = () => print();
onpopstate = () => {
  isTyping = false;
  restorePlace();
};
onstorage = () => {
  loadTicks();
  showTicks();
};
onbeforeprint = () => preparePrint(true);
onafterprint = () => preparePrint(matchMedia("print").matches);
matchMedia("print").onchange = ({ matches }) => preparePrint(matches);
document.onkeydown = (event) => {
  if (event.key === "/" && !event.target.matches("#search, select") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    byId("search").focus();
  }
};
